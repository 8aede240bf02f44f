// Takes the inputs of `encode`, `filter` and `decode`, which may be many if the output is a folder.
#pragma once

#include "app/output/report.h"
#include "codec/jobs/batch.h"

namespace wavebrook::app {

class BatchOptions {
 public:
  BatchOptions(TranscodeOptions& common, const ReportOptions& report, media::Content content)
      : common_(common), report_(report), content_(content) {}

  Options declare();
  // This option takes the place of the single input.
  Option declare_inputs();
  // Checks the options, gives the first input to the common ones, and says whether it is a batch.
  Result<bool> settle();
  const std::string& extension() const { return extension_; }
  // Fails if any file does.
  Status run(const BatchJob& job);

 private:
  TranscodeOptions& common_;
  const ReportOptions& report_;
  media::Content content_;
  std::vector<std::string> inputs_;
  std::optional<std::string> container_;
  std::optional<int64_t> jobs_;
  std::string extension_;
};

}  // namespace wavebrook::app
