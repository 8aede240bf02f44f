// A job runs a reader's frames through a stage into a sink, with the input's other tracks.
// Verification runs the same stage on another backend beside it.
#pragma once

#include "codec/core/stage.h"
#include "codec/pipeline/notices.h"
#include "codec/pipeline/reader.h"
#include "codec/pipeline/request.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {

struct Difference {
  int64_t frame;
  std::string place;
};

// These are the steps in which one job differs from another.
template <class Output>
struct Steps {
  // Without threads, the stage must do its work as it is given.
  std::function<std::unique_ptr<Stage<Output>>(Stream&, bool has_threads)> make_stage;
  // Says where the first output differs from the second.
  std::function<std::optional<Difference>(const Output&, const Output&)> compare;
  std::function<Status(Output&)> write;  // Outputs are written on the caller's thread, in order.
  MakeWorkload timed_work;               // If set, -p times this in place of the stage.
};

class Job : Immovable {
 public:
  // Opens the input at the request's start, once it is clear that the output may be written. The
  // observer must outlast the job.
  static Result<std::unique_ptr<Job>> open(const TranscodeRequest& request,
                                           const PendingDevice& device, const Observer& observer);
  Job(const TranscodeRequest& request, const PendingDevice& device, const Observer& observer)
      : request_(request),
        device_(device),
        observer_(observer),
        notices_(observer.notify, request.is_strict) {}

  // The request has the filters that the input has turned out to need.
  const TranscodeRequest& request() const { return request_; }
  // This is the CPU if the GPU, which nobody asked for, has no room for the job.
  const PendingDevice& device() const { return device_; }
  // Once the job runs, its stage may take this much of the device's memory.
  int64_t stage_bytes() const { return *memory_ - reader_bytes_; }
  const Source& source() const { return reader_->source(); }
  Result<const media::FrameIndex*> make_index() {
    return reader_->make_index({.stop = observer_.stop});
  }
  // Gives the source's track with these labels, and with the clock that the filters give it.
  media::Track output_track(media::Labels labels) const;
  Notifiers notifiers() { return notices_.notifiers(); }
  Notify notifier() { return notifiers().loss; }
  Notify adviser() { return notifiers().advice; }

  // Narrows the job to these frames of output, counted from the request's start. They keep their
  // numbers. With none, the job only finishes its sink.
  Status select(int64_t first, std::optional<int64_t> count);
  // These two give null unless the request asks for a list of MD5s. The job finishes the list.
  Result<std::shared_ptr<media::FrameMd5>> list_inputs();
  Result<std::shared_ptr<media::FrameMd5>> list_outputs();
  // Once all frames are written, gives the last one's duration if it is longer than the others'.
  std::optional<int64_t> last_duration() const;

  template <class Output>
  Result<TranscodeReport> run(const LoadPlan& plan, const Steps<Output>& steps, media::Sink& sink) {
    const bool has_frames = range_.end > range_.first;
    Status transferred;
    if (has_frames) transferred = transfer(plan, steps, sink);
    TranscodeReport report = WB_TRY(finish(plan, sink, transferred));
    if (!has_frames || !request_.compares_speed) return report;
    const MakeWorkload replay_stage = [&](Stream& stream) {
      const std::shared_ptr<Stage<Output>> stage = steps.make_stage(stream, false);
      return replay(stream, *stage, [stage]() -> Result<bool> {
        return WB_TRY(stage->collect(Wait::kNo)).has_value();
      });
    };
    report.speed = WB_TRY(compare_speed(contender_, plan.labels.video.picture.size, timed_frames(),
                                        steps.timed_work ? steps.timed_work : replay_stage));
    return report;
  }

 private:
  // A Collect takes a stage's next output, and says whether there was one.
  using Collect = std::function<Result<bool>()>;
  // Companions were read along with a frame, or after the last.
  struct Companions {
    std::vector<media::AvPacket> other_packets;
    std::optional<double> progress;
    std::optional<int64_t> first_output;
    double seconds = -INFINITY;  // This is the frame's time.
  };

  template <class Output>
  Status transfer(const LoadPlan& plan, const Steps<Output>& steps, media::Sink& sink) {
    WB_TRY(start(plan));
    const auto stage = steps.make_stage(reader_->stream(), has_threads_);
    std::unique_ptr<Stage<Output>> checking;
    if (reader_->checker() != nullptr)
      checking = steps.make_stage(*reader_->checker(), has_threads_);
    return drive(*stage, checking.get(), [&]() -> Result<bool> {
      std::optional<Output> output = WB_TRY(stage->collect(Wait::kYes));
      if (!output) return false;
      if (checking) {
        const std::optional<Output> expected = WB_TRY(checking->collect(Wait::kYes));
        if (!expected) return false;
        if (const auto difference = steps.compare(*output, *expected)) return refute(*difference);
      }
      const timeline::Span span(Activity::kWriting);
      int64_t frames = 1;
      if constexpr (std::ranges::sized_range<Output>) frames = std::ssize(*output);
      WB_TRY(deliver(frames, sink).about(request_.output.path));
      WB_TRY(steps.write(*output));
      return true;
    });
  }

  Status open_reader();
  Status settle_filters();
  int clock_factor() const { return request_.filters.clock_factor(source().track().time_base); }
  Result<bool> has_room_on_device();
  void claim_memory(const LoadPlan& plan);
  Result<std::shared_ptr<media::FrameMd5>> open_md5s(const media::Track& track, FrameRange range);
  Status start(const LoadPlan& plan);
  Status take_companions(const std::optional<SourceFrame>& frame);
  Status drive(FrameConsumer& stage, FrameConsumer* checking, const Collect& collect);
  Status feed(FrameConsumer& stage, FrameConsumer* checking,
              const std::function<Status()>& after_each);
  Status deliver(int64_t frames, media::Sink& sink);
  Status ends_too_soon() const;
  Status check() const;
  Status refute(const Difference& difference) const;
  Result<TranscodeReport> finish(const LoadPlan& plan, media::Sink& sink, Status status);
  int timed_frames() const { return static_cast<int>(std::min(max_timed_frames_, frames_)); }
  Result<Workload> replay(Stream& stream, FrameConsumer& stage, const Collect& collect) const;

  TranscodeRequest request_;
  PendingDevice device_;
  const Observer& observer_;
  Notices notices_;
  Stopwatch stopwatch_;
  FrameRange range_;    // The range numbers the output as if the request had no start.
  int64_t origin_ = 0;  // See media::Track.
  DeviceChoice choice_, contender_;
  bool has_threads_ = false;
  std::shared_ptr<const int64_t> memory_;
  int64_t reader_bytes_ = 0;
  std::shared_ptr<media::FrameMd5> md5s_;
  DecoderUse decoders_;
  std::optional<double> end_seconds_;  // The range ends at this time of the input.
  bool is_past_range_ = false;

  std::mutex mutex_;  // The mutex guards `undelivered_`.
  std::deque<Companions> undelivered_;
  int64_t frames_ = 0;
  std::optional<double> progress_;

  std::unique_ptr<Reader> reader_;
  int64_t max_timed_frames_ = 0;
  std::vector<SourceFrame> timed_inputs_;
};

}  // namespace wavebrook
