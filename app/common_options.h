// The options that several subcommands share.
#pragma once

#include <tbb/global_control.h>

#include "app/command.h"
#include "codec/pipeline/transcode.h"

namespace wavebrook::app {

class DeviceOptions {
 public:
  void declare(Options& options);
  // Also limits the threads, for as long as this object lives.
  Result<PendingDevice> start();

 private:
  std::optional<std::string> backend_;
  std::optional<int64_t> gpu_index_;
  std::optional<int64_t> threads_;
  std::optional<tbb::global_control> thread_limit_;
};

struct ReportOptions {
  bool is_json = false;
  bool is_quiet = false;

  void declare(Options& options);
};

struct CheckOptions {
  bool verifies = false;
  bool compares_speed = false;

  void declare(Options& options);
};

class FilterOptions {
 public:
  Options declare();
  Result<Filters> filters() const;

 private:
  std::optional<std::string> chain_, field_order_;
};

Result<Wavelet> parse_wavelet(const std::string& name);

inline constexpr const char* kPictureOutputHelp =
    "The output: .y4m, .yuv, .mkv (FFV1), images such as frame-%04d.png, or - for Y4M on "
    "standard output";

// For a subcommand that turns one file into another.
struct TranscodeOptions {
  std::string input;
  media::Destination output;
  std::optional<std::string> pixel_format;
  std::optional<int64_t> frames;
  CheckOptions checks;
  DeviceOptions device;
  ReportOptions report;

  // The subcommand's own options come after the input and the output.
  Options declare(const std::string& output_help, const Options& own);
  Result<TranscodeRequest> request() const;
};

}  // namespace wavebrook::app
