// The one pipeline from a file to another: source -> loader -> filters -> stage -> output. A job
// supplies the last two. Verification runs the same path again on another backend.
#pragma once

#include "codec/pipeline/change_watch.h"
#include "codec/pipeline/notices.h"
#include "codec/pipeline/path.h"
#include "codec/pipeline/request.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {

struct Difference {
  int64_t frame;
  std::string place;
};

template <class Output>
struct Job {
  // Without threads, the stage must do its work as it is given.
  std::function<std::unique_ptr<Stage<Output>>(Stream&, bool has_threads)> make_stage;
  // Says where the first output differs from the second.
  std::function<std::optional<Difference>(const Output&, const Output&)> compare;
  // On the caller's thread, in order. It must call Transcode::deliver().
  std::function<Status(Output&)> write;
};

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
  // The source's track, with the clock and the frame rate that the request's filters give it.
  const media::Track& output_track() const { return track_; }
  Notify notifier() { return notices_.of_loss(); }
  Notify adviser() { return notices_.of_advice(); }

  // Narrows the job to these frames of output, counted from the request's start. They keep their
  // numbers.
  Status select(const media::FrameIndex& index, int64_t first, std::optional<int64_t> count);

  // Null unless the request asks for one. It lists the frames that are selected, as they are read
  // or as they are written.
  Result<std::shared_ptr<media::FrameMd5>> open_md5s(bool lists_source) const;

  template <class Output>
  Status run(const LoadRules& rules, const Job<Output>& job) {
    WB_TRY(start_device(rules));
    const auto stage = job.make_stage(*stream_, setup_.has_threads);
    const auto checking = checker_ ? job.make_stage(*checker_, setup_.has_threads) : nullptr;
    return drive(*stage, checking.get(), [&]() -> Result<bool> {
      std::optional<Output> output = WB_TRY(stage->collect(Wait::kYes));
      const auto expected =
          output && checking ? WB_TRY(checking->collect(Wait::kYes)) : std::nullopt;
      if (!output || (checking && !expected)) return false;
      if (const auto difference = expected ? job.compare(*output, *expected) : std::nullopt)
        return about_frame(difference->frame, differs_at(difference->place));
      const timeline::Span span(Activity::kWriting);
      WB_TRY(job.write(*output));
      return true;
    });
  }
  // Counts frames as written, and gives the packets of other tracks that go before them. With no
  // frames, after the run, it gives those that follow the last.
  std::vector<media::AvPacket> deliver(int64_t frames);
  // After the run, if the last frame of output lasts longer than the others.
  std::optional<int64_t> last_duration() const;
  // Fails if the job is strict and has lost something, or is cancelled.
  Status check() const;
  // Call when the output is finished.
  TranscodeReport report(int64_t bytes) const;

  // If the request compares speed: the job's stage on its first frames, from host memory.
  template <class Output>
  Result<std::optional<SpeedComparison>> time(const Job<Output>& job) const {
    return time_workload([&](Stream& stream) {
      const std::shared_ptr<Stage<Output>> stage = job.make_stage(stream, false);
      return replay(stream, *stage, [stage]() -> Result<bool> {
        return WB_TRY(stage->collect(Wait::kNo)).has_value();
      });
    });
  }
  // Or any other work, on as many frames.
  Result<std::optional<SpeedComparison>> time_workload(const MakeWorkload& make) const;

 private:
  // Takes a stage's next output, and says whether there was one.
  using Collect = std::function<Result<bool>()>;
  // What was read along with a frame, or after the last.
  struct Reading {
    std::shared_ptr<const SourceFrame> frame;
    std::vector<media::AvPacket> other_packets;
    std::optional<double> progress;
    std::optional<int64_t> first_output;
  };

  Status start();
  Status start_device(const LoadRules& rules);
  Status drive(FrameConsumer& stage, FrameConsumer* checking, const Collect& collect);
  Status feed(std::deque<Path>& paths, const std::function<Status()>& after_each);
  Result<Reading> read();
  Status differs_at(const std::string& place) const;
  Result<Workload> replay(Stream& stream, FrameConsumer& stage, const Collect& collect) const;

  const TranscodeRequest& request_;
  const PendingDevice& device_;
  const Observer& observer_;
  Notices notices_;
  Stopwatch stopwatch_;
  std::unique_ptr<Source> source_;
  media::Track track_;
  PathSetup setup_;
  DeviceChoice choice_, contender_;
  std::unique_ptr<Stream> stream_, checker_;
  std::deque<Reading> backlog_;  // Read while the device was starting.
  std::mutex mutex_;
  std::deque<Reading> undelivered_;  // Without their frames.
  int64_t frames_ = 0;
  std::optional<double> progress_;
  DecoderUse decoders_;
  std::optional<ChangeWatch> changes_;

  int64_t frames_to_time_ = 0;
  std::vector<std::shared_ptr<const SourceFrame>> held_;  // For those.
};

}  // namespace wavebrook
