// Every front end makes its requests from these options.
#pragma once

#include "codec/core/settings.h"
#include "codec/jobs/encode.h"
#include "codec/jobs/options/picture_options.h"

namespace wavebrook {

class DeviceOptions {
 public:
  Options declare();
  // Gives nothing for "auto". It also limits the threads.
  Result<std::optional<Backend>> backend();
  int gpu_index() const { return static_cast<int>(gpu_index_.value_or(0)); }
  // Has "auto" stand for the CPU, as a job without kernels need not wait for a GPU to start.
  void prefer_cpu() { prefers_cpu_ = true; }
  Result<PendingDevice> start();
  // Starts every GPU, unless one was named or the backend is another.
  Result<std::vector<PendingDevice>> start_all();

 private:
  std::optional<std::string> backend_;
  std::optional<int64_t> gpu_index_, threads_;
  bool prefers_cpu_ = false;
};

struct CheckOptions {
  Options declare();
  // Gives the backend to verify against, if any.
  Result<std::optional<Backend>> checker() const;

  bool verifies = false;
  bool compares_speed = false;
  std::optional<std::string> against;
};

struct FilterOptions {
  Options declare();
  Result<Filters> filters() const;

  std::optional<std::string> chain, field_order;
};

// These options say which frames to read, and in what form.
struct FrameOptions {
  Options declare();
  Status apply(TranscodeRequest& request) const;

  std::optional<std::string> pixel_format, size, rate, input_pixel_format;
  std::optional<int64_t> start, frames, programme;
  bool is_strict = false;
  media::LabelOptions labels;
};

// These are all the options of a job from one video to another. Each front end declares those that
// it can use.
struct TranscodeOptions {
  // Declares what every such job takes, after `own`.
  Options declare(const Options& own);
  Option declare_decoder();
  Option declare_md5s();
  Option declare_live();

  Result<TranscodeRequest> request() const;
  // Plain pictures may have any layout, so --pix-fmt takes more names for them.
  Result<TranscodeRequest> picture_request() const;
  // Without a profile, the name of the output chooses one.
  Result<EncodeRequest> encode_request() const;
  Result<EncodeRequest> ffv1_request() const;

  std::string input;
  media::Destination output;
  CodingOptions coding;
  FilterOptions filters;
  FrameOptions frames;
  CheckOptions checks;
  DeviceOptions device;
  std::optional<std::string> decoder, md5_path;
  PictureOptions pictures;
};

}  // namespace wavebrook
