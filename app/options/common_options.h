// The options that several subcommands share.
#pragma once

#include "app/options/command.h"
#include "codec/pipeline/transcode.h"

namespace wavebrook::app {

class DeviceOptions {
 public:
  void declare(Options& options);
  // Nothing stands for auto. It also limits the threads.
  Result<std::optional<Backend>> backend();
  int gpu_index() const { return static_cast<int>(gpu_index_.value_or(0)); }
  Result<PendingDevice> start();
  // Every GPU, unless one was named or the backend is another.
  Result<std::vector<PendingDevice>> start_all();

 private:
  std::optional<std::string> backend_;
  std::optional<int64_t> gpu_index_;
  std::optional<int64_t> threads_;
};

struct ReportOptions {
  bool is_json = false;
  bool is_quiet = false;

  void declare(Options& options);
};

struct CheckOptions {
  bool verifies = false;
  bool compares_speed = false;
  std::optional<std::string> against;

  void declare(Options& options);
  // The backend to verify against, if any.
  Result<std::optional<Backend>> checker() const;
};

struct FilterOptions {
  std::optional<std::string> chain, field_order;

  Options declare();
  Result<Filters> filters() const;
};

// Which frames to read, and in what form.
struct FrameOptions {
  std::optional<std::string> pixel_format, size, rate, input_pixel_format;
  std::optional<int64_t> start, frames, programme;
  bool is_strict = false;

  Options declare();
  // Only those that choose and describe the input's frames.
  Options declare_input();
  Status apply(TranscodeRequest& request) const;
};

// Two numbers with `separator` between them, as in 1920x1080.
std::optional<std::pair<int, int>> parse_pair(const std::string& text, char separator);

Result<Wavelet> parse_wavelet(const std::string& name);

// For a subcommand that turns one file into another.
struct TranscodeOptions {
  std::string input;
  media::Destination output;
  FrameOptions frames;
  std::optional<std::string> decoder, md5_path;
  CheckOptions checks;
  DeviceOptions device;
  ReportOptions report;

  // The subcommand's own options come after the input and the output.
  Options declare(const std::string& output_help, const Options& own);
  Option declare_md5s();
  Option declare_live();
  Result<TranscodeRequest> plain_request() const;
  // The same, and it settles what Ctrl+C does.
  Result<TranscodeRequest> request() const;
};

// For one whose output is plain pictures, which may have any layout.
struct PictureOptions : TranscodeOptions {
  bool is_raw = false;
  std::optional<double> crf;

  Option declare_crf();
  Options declare(Options own);
  Result<TranscodeRequest> request();
};

}  // namespace wavebrook::app
