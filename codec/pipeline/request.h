// Every job from one video to another takes this request, and gives this report.
#pragma once

#include "codec/core/memory_ledger.h"
#include "codec/media/files/raw_output.h"
#include "codec/media/output/pictures/picture_output.h"
#include "codec/pipeline/source.h"
#include "codec/pipeline/speed.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook {

struct TranscodeRequest {
  static constexpr double kReadingCost = 6;

  // An output that is there already does not finish a job that lacks its list of MD5s.
  bool lacks_md5s() const {
    std::error_code ignored;
    return md5_path && !std::filesystem::is_regular_file(*md5_path, ignored);
  }
  bool can_restart() const {
    const bool has_pipe = feed || media::is_pipe(input) || media::is_pipe(output.path) ||
                          (md5_path && media::is_pipe(*md5_path));
    return !has_pipe && !output.records();
  }
  bool is_live() const { return output.is_live || hints.link || is_sent; }
  void record_if_unrepeatable() {
    if ((feed || media::is_pipe(input)) && !output.is_live && !media::is_pipe(output.path))
      output.recording = std::make_shared<media::Recording>(media::Recording{feed != nullptr});
  }
  SourceRequest source_on(const PendingDevice& device) const {
    SourceRequest source{input, hints, device, decoding, checker, compares_speed, feed};
    if (!compares_speed) source.pixel_cost = kReadingCost + filters.pixel_cost() + stage_cost;
    return source;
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
  bool wants_progressive = false;  // If so, a chain that does not deinterlace gets `progressive`.
  bool is_sent = false;
  std::optional<std::string> md5_path;
  bool replaces_md5s = false;  // In a batch, a list belongs to its output and is made anew with it.
  media::Decoding decoding;
  // The job's stage takes the device memory of this many frames, and may use a multiple of that.
  int stage_frames = 16, stage_multiple = 1;
  double stage_cost = 0;                 // See SourceRequest::pixel_cost.
  std::shared_ptr<MemoryLedger> ledger;  // The jobs of a batch on one device share it.
  media::PictureRequest pictures;        // Only an output that is not coded heeds this.
  std::string recipe;                    // See codec/jobs/options/recipe.h.
  std::string stamp;                     // See media::Track.
  std::shared_ptr<FrameFeed> feed;       // With a feed, `input` only names it.
};

// Runs a job, with the input's other tracks if the output can hold them. After a surprise, it runs
// the job again.
template <class Request, class Run>
auto with_other_tracks(Request request, bool holds_tracks, Run run) {
  media::InputHints& hints = request.hints;
  hints.copies_tracks = holds_tracks;
  if (holds_tracks && request.can_restart())
    hints.foresight.found = std::make_shared<media::Surprises>();
  while (true) {
    auto result = run(request);
    if (result.status().code() != Status::Code::kLateTrack) return result;
    hints.foresight.expected = *hints.foresight.found;
  }
}

// Takes a job's status, and gives the bytes written. After a failure, a recording is still
// finished with what it has.
inline Result<int64_t> finish_sink(media::Sink& sink, const media::Destination& output,
                                   const Status& status) {
  if (status.ok()) return about(output.path, sink.finish());
  if (!output.records()) return status;
  if (output.recording) output.recording->has_failed = true;
  // What an encoder still holds may not fit the disk, and the rest must get its end all the same.
  if (!sink.end(std::nullopt).ok()) static_cast<void>(sink.end(std::nullopt));
  const Status kept = sink.finish().status();
  if (kept.code() != Status::Code::kStopped) return status;
  return Status(status.code(), fmt::format("{}; {}", status.message(), kept.message()));
}

// Counts the input's frames by who decoded them.
struct DecoderUse {
  int64_t on_gpu = 0, on_cpu = 0;
  std::string why_software;
};

// Fidelity says how the pictures that go into the encoder stand to the source.
enum class Fidelity {
  kSource,     // They hold all of its samples, which can be had back.
  kFiltered,   // They did so before the filters.
  kConverted,  // They were converted in a way that may not be undone.
};

struct TranscodeReport {
  // A copy of a damaged master is written, but must not pass for a good one.
  Status check(const std::string& input) const {
    if (!is_master_damaged) return {};
    return failure("{}: it is damaged; all that could be decoded was written", input);
  }

  DeviceChoice choice;
  VideoFormat video;
  int64_t frames = 0;
  int64_t bytes = 0;
  double seconds = 0;
  bool is_input_damaged = false;
  bool is_master_damaged = false;
  Fidelity fidelity = Fidelity::kConverted;
  DecoderUse decoders;
  std::optional<SpeedComparison> speed;
  std::optional<timeline::Seconds> busy;  // These times are there if the timeline was running.
  std::string layout;  // The output's layout is named if it is not planar Y'CbCr.
};

}  // namespace wavebrook
