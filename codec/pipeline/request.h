// What every job from one file to another is told, and what it tells.
#pragma once

#include "codec/filters/chain.h"
#include "codec/media/decode/video_decoder.h"
#include "codec/media/files/raw_output.h"
#include "codec/media/output/picture_output.h"
#include "codec/pipeline/speed.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook {

struct TranscodeRequest {
  std::string input;
  media::Destination output;
  std::optional<PictureFormat> pixel_format;  // Its chroma and bit depth.
  std::optional<int64_t> frame_limit;         // Of the output.
  std::optional<Backend> checker;             // If set, it must give the same results.
  bool compares_speed = false;                // Afterwards, on the first frames.
  Filters filters;
  media::InputHints hints;
  int64_t start = 0;       // The frames of output to leave out.
  bool is_strict = false;  // Fails if anything cannot be kept.
  // Refuses any conversion that is not. A codec's settings must say so too.
  bool is_lossless = false;
  std::optional<std::string> md5_path;  // For a list of the frames' MD5s.
  media::Decoding decoding;
  media::PictureRequest pictures;  // For an output that is not coded.
  std::string recipe;  // All options that decide the bytes, in any words. Parts must agree on it.
  std::string stamp;   // As in media::Track.
};

// If so, an output that is there already does not finish the job.
inline bool lacks_md5s(const TranscodeRequest& request) {
  std::error_code ignored;
  return request.md5_path && !std::filesystem::is_regular_file(*request.md5_path, ignored);
}

// Runs a job, with the input's other tracks if its output holds them, or is a part, for which
// `join` keeps them. If one of them turns out to start late, it runs the job again.
template <class Request, class Run>
auto with_other_tracks(Request request, Run run, bool is_part = false) {
  using media::OtherTracks;
  if (!is_part && !media::has_extension(request.output.path, "mkv,mov,ts,mp4")) return run(request);
  request.hints.other_tracks = media::is_pipe(request.output.path) || request.output.is_live
                                   ? OtherTracks::kCopied
                                   : OtherTracks::kCopiedOrRestart;
  auto result = run(request);
  if (result.status().code() != Status::Code::kLateTrack) return result;
  request.hints.other_tracks = OtherTracks::kSearchedFor;
  return run(request);
}

// Passes on a job's status. After a failure, a live output is still finished with what it has.
template <class Output>
Status keep_if_live(const TranscodeRequest& request, Output& output, const Status& status) {
  if (!status.ok() && request.output.is_live && output.end(std::nullopt).ok())
    static_cast<void>(output.finish());
  return status;
}

struct Progress {
  int64_t frames;
  std::optional<double> share;
  double seconds;
  std::string detail;
};

// All but `notify` may be empty.
struct Observer {
  Notify notify = ignore_notice;
  std::function<void(const DeviceChoice&)> on_start;
  std::function<void(const Progress&)> on_progress;
  // Any thread may ask. Once it says so, the job fails.
  std::function<bool()> is_cancelled;

  Status check() const { return is_cancelled && is_cancelled() ? failure("cancelled") : Status(); }
};

// Who decoded how many of the input's frames.
struct DecoderUse {
  int64_t on_gpu = 0, on_cpu = 0;
  std::string why_software;
};

struct TranscodeReport {
  DeviceChoice choice;
  VideoFormat video;
  int64_t frames = 0;
  int64_t bytes = 0;
  double seconds = 0;
  bool is_input_damaged = false;
  DecoderUse decoders;
  std::optional<SpeedComparison> speed;
  std::optional<timeline::Seconds> busy;  // If the timeline was running.
  std::string layout;  // The name of the output's, if one was asked for that is not planar Y'CbCr.
};

}  // namespace wavebrook
