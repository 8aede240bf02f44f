// Prints the result of `encode` and `send`.
#pragma once

#include "app/output/report.h"

namespace wavebrook::app {

class EncodePrinter {
 public:
  EncodePrinter(const TranscodeOptions& options, const ReportOptions& report)
      : options_(options), report_(report) {}

  Option declare_psnr();
  bool measures_quality() const { return measures_quality_; }
  // Has the job report each frame's quality, if that was asked for.
  void attach_to(EncodeRequest& request);
  // `more` is added to the JSON.
  void print(const EncodeRequest& request, const EncodeReport& report, const Json& more,
             Console& console);

 private:
  void print_frame(const FrameReport& frame);

  const TranscodeOptions& options_;
  const ReportOptions& report_;
  bool measures_quality_ = false;
  std::vector<Json> frames_;
};

}  // namespace wavebrook::app
