// The inputs of `encode` and `filter`, which may be many if the output is a folder.
#pragma once

#include "app/output/report.h"
#include "codec/jobs/batch.h"

namespace wavebrook::app {

class BatchOptions {
 public:
  // The extensions that the outputs may have. The first is the default.
  BatchOptions(TranscodeOptions& common, const ReportOptions& report, Names containers)
      : common_(common), report_(report), containers_(std::move(containers)) {}

  Options declare();
  // In place of the single input.
  Option declare_inputs();
  // Checks the options, gives the first input to the common ones, and says whether it is a batch.
  Result<bool> settle();
  const std::string& extension() const { return extension_; }
  // Fails if any file does.
  Status run(const BatchJob& job);

 private:
  TranscodeOptions& common_;
  const ReportOptions& report_;
  Names containers_;
  std::vector<std::string> inputs_;
  std::optional<std::string> container_;
  std::optional<int64_t> jobs_;
  std::string extension_;
};

}  // namespace wavebrook::app
