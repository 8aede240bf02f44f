// What every job from one file to another has in common: reading, lanes, observers and the report.
#pragma once

#include "codec/pipeline/lanes.h"
#include "codec/pipeline/notices.h"
#include "codec/pipeline/shot_loader.h"
#include "codec/pipeline/speed.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {

struct TranscodeRequest {
  std::string input;
  media::Destination output;
  std::optional<PictureFormat> pixel_format;  // Its chroma and bit depth.
  std::optional<int64_t> frame_limit;         // Of the output.
  bool verifies = false;                      // Against the reference backend.
  bool compares_speed = false;                // Afterwards, on the first frames.
  Filters filters;
  media::RawFormat raw;
  int64_t start = 0;       // The frames of output to leave out.
  bool is_strict = false;  // Fails if anything cannot be kept.
};

struct Progress {
  int64_t frames;
  std::optional<double> share;
  double seconds;
};

// All but `notify` may be empty.
struct Observer {
  Notify notify;
  std::function<void(const DeviceChoice&)> on_start;
  std::function<void(const Progress&)> on_progress;
  // Sees, and may change, a frame's coded bytes or first row of samples before they are checked.
  std::function<void(int64_t frame, std::span<uint8_t>)> on_result;
  // Any thread may ask. Once it says so, the job fails.
  std::function<bool()> is_cancelled;

  Status check() const { return is_cancelled && is_cancelled() ? failure("cancelled") : Status(); }
};

struct TranscodeReport {
  DeviceChoice choice;
  VideoFormat video;
  int64_t frames = 0;
  int64_t bytes = 0;
  double seconds = 0;
  bool is_input_damaged = false;
  std::optional<SpeedComparison> speed;
};

// One lane's part in a job.
class FrameWorker {
 public:
  virtual ~FrameWorker() = default;

  // Sees each shot of a turn as it is taken, one lane at a time.
  virtual Status gather(const Shot& /*shot*/) { return {}; }
  // Whether the errors of process() say which frame they concern.
  virtual bool names_frames() const { return false; }
  // As in Lane, with the last shot of the turn.
  virtual Status process(const Shot& shot) = 0;
  virtual Status deliver(const Shot& shot, std::vector<media::Packet> other_packets) = 0;
};
using MakeWorker = std::function<std::unique_ptr<FrameWorker>(Stream&)>;

// For workers that take several frames at a time.
struct Pacing {
  int frames_per_turn = 1;
  std::function<int(Device)> lanes;
};

// Changes the track to what comes out of the filters, and gives them with the field order settled.
Filters settle_filters(Filters filters, media::Track& track, const Notify& notify);

class Transcode {
 public:
  // Opens the input at the request's start, once it is clear that the output may be written.
  static Result<std::unique_ptr<Transcode>> open(const TranscodeRequest& request,
                                                 const PendingDevice& device,
                                                 const Observer& observer);
  Transcode(const TranscodeRequest& request, const PendingDevice& device, const Observer& observer)
      : request_(request),
        device_(device),
        observer_(observer),
        notices_(observer.notify, request.is_strict) {}

  Source& source() const { return *source_; }
  // The source's track after the filters, and those with the field order settled.
  const media::Track& output_track() const { return track_; }
  const Filters& filters() const { return filters_; }
  Notify notifier() { return notices_.of_loss(); }
  Notify adviser() { return notices_.of_advice(); }

  // Narrows the job to these shots, counted from the request's start, which keep their numbers.
  Status select(const media::FrameIndex& index, int64_t first, std::optional<int64_t> count);
  // Fails if the job is strict and has lost something, or is cancelled. The run does so too.
  Status check() const;

  // Takes every frame through a worker. With `is_lossless`, all must have the first one's format.
  Status run(const LoadRules& rules, bool is_lossless, const MakeWorker& make_worker,
             const Pacing& pacing = {});
  // After the run: the packets of other tracks that follow the last frame.
  std::vector<media::Packet> last_other_packets() { return std::move(last_other_packets_); }
  // Call when the output is finished.
  TranscodeReport report(int64_t bytes) const;

  // The first shots, if the request compares speed. If it does, the two calls below time them.
  std::span<const Shot> held_shots() const { return held_; }
  Result<std::optional<SpeedComparison>> time_workload(const MakeWorkload& make) const;
  // The work takes a shot to its result in host memory.
  using MakeShotWork = std::function<std::function<Status(const Shot&)>(Stream&, FrameCache&)>;
  Result<std::optional<SpeedComparison>> time_shots(const MakeShotWork& make) const;

 private:
  class WorkerLane;
  Status start();
  Result<Turn> take(ShotSequence& shots);
  Status check_format(const SourceFrame& frame);

  const TranscodeRequest& request_;
  const PendingDevice& device_;
  const Observer& observer_;
  Notices notices_;
  Stopwatch stopwatch_;
  std::unique_ptr<Source> source_;
  media::Track track_;
  Filters filters_;
  ShotRange range_;
  std::vector<media::Packet> last_other_packets_;
  DeviceChoice choice_;
  DeviceChoice contender_;
  LoadRules rules_;
  bool is_lossless_ = false;
  bool has_ended_ = false;
  bool has_changed_format_ = false;
  std::optional<Scan> scan_;  // As the latest frame is labelled, until that changes.
  bool has_changed_scan_ = false;
  int64_t frames_ = 0;
  size_t frames_to_hold_ = 0;
  std::vector<Shot> held_;
};

Status about_frame(int64_t number, const Status& status);

// Fails if there is a difference.
Status check_against_reference(const Stream& stream, const std::optional<std::string>& difference);

}  // namespace wavebrook
