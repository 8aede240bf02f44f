// Every job from one video to another takes this request, and gives this report.
#pragma once

#include "codec/media/files/raw_output.h"
#include "codec/media/output/picture_output.h"
#include "codec/pipeline/source.h"
#include "codec/pipeline/speed.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook {

struct TranscodeRequest {
  // An output that is there already does not finish a job that lacks its list of MD5s.
  bool lacks_md5s() const {
    std::error_code ignored;
    return md5_path && !std::filesystem::is_regular_file(*md5_path, ignored);
  }
  SourceRequest source_on(const PendingDevice& device) const {
    return {input, hints, device, decoding, checker, compares_speed, feed};
  }

  std::string input;
  media::Destination output;
  std::optional<PictureFormat> pixel_format;  // Only its chroma and bit depth count.
  std::optional<int64_t> frame_limit;         // The limit counts output frames, as `start` does.
  std::optional<Backend> checker;             // This backend, if set, must give the same results.
  bool compares_speed = false;                // If so, the first frames are timed afterwards.
  Filters filters;
  media::InputHints hints;
  int64_t start = 0;
  bool is_strict = false;          // If so, the job fails if anything cannot be kept.
  bool is_lossless = false;        // If so, no conversion may lose anything.
  bool wants_progressive = false;  // If so, interlaced video is deinterlaced even without a filter.
  std::optional<std::string> md5_path;
  media::Decoding decoding;
  media::PictureRequest pictures;   // Only an output that is not coded heeds this.
  std::string recipe;               // See codec/jobs/options/recipe.h.
  std::string stamp;                // See media::Track.
  std::shared_ptr<FrameFeed> feed;  // With a feed, `input` only names it.
};

// Runs a job, with the input's other tracks if the output can hold them. If one of them turns out
// to start late, it runs the job again.
template <class Request, class Run>
auto with_other_tracks(Request request, bool holds_tracks, Run run) {
  using media::OtherTracks;
  if (!holds_tracks) return run(request);
  const bool can_restart = !media::is_pipe(request.output.path) && !request.output.is_live;
  request.hints.other_tracks = can_restart ? OtherTracks::kCopiedOrRestart : OtherTracks::kCopied;
  auto result = run(request);
  if (result.status().code() != Status::Code::kLateTrack) return result;
  request.hints.other_tracks = OtherTracks::kSearchedFor;
  return run(request);
}

// Takes a job's status, and gives the bytes written. After a failure, a live output is still
// finished with what it has.
inline Result<int64_t> finish_sink(media::Sink& sink, const media::Destination& output,
                                   const Status& status) {
  if (status.ok()) return about(output.path, sink.finish());
  if (output.is_live && sink.end(std::nullopt).ok()) static_cast<void>(sink.finish());
  return status;
}

// Counts the input's frames by who decoded them.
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
  std::optional<timeline::Seconds> busy;  // These times are there if the timeline was running.
  std::string layout;  // The output's layout is named if it is not planar Y'CbCr.
};

}  // namespace wavebrook
