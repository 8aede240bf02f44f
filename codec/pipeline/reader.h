// The one reader: it gives a video's frames loaded and filtered, in order or by number.
#pragma once

#include <atomic>

#include "codec/pipeline/change_watch.h"
#include "codec/pipeline/loader.h"

namespace wavebrook {

struct ReadOptions {
  Stream* stream = nullptr;  // Without one, the reader opens its own on the request's device.
  // With threads, a range of frames is read ahead, and this many are loaded side by side. Without
  // a count, as many load as suit the device.
  bool has_threads = false;
  std::optional<int> load_threads;
  size_t history = 0;  // This many of the latest input frames can be had again without a seek.
  bool watches_changes = false;  // If so, `notify` hears where frames depart from the first.
  bool is_lossless = false;
  Notify notify = ignore_notice;
  // It hears of each input frame and of the end, on the thread that reads, and may fail the read.
  std::function<Status(const std::optional<SourceFrame>&)> on_read;
};

// The pictures are in device memory, with their work queued.
struct ReadFrame {
  Frame frame;
  Frame by_checker;  // It is there if the request names a checker.
};

struct LoadedFrame : ReadFrame {
  SourceFrame source;
};

// A caller says with this whether it is likely to ask for the next frame too.
enum class Reading { kAtRandom, kInOrder };

// One thread at a time may use it, unless a call says otherwise.
class Reader : Immovable {
 public:
  static Result<std::unique_ptr<Reader>> open(SourceRequest request, Notify notify);
  explicit Reader(std::unique_ptr<Source> source) : source_(std::move(source)) {}
  ~Reader() { cancel(); }

  Source& source() const { return *source_; }

  // Makes a pass over the file that lets seeks jump, unless that has been done. A whole index may
  // be made on another thread.
  Result<const media::FrameIndex*> make_index(const Observer& observer,
                                              int64_t enough = FrameRange::kEndless);
  // Takes the whole index that another reader has made of the same file.
  void take_index(media::FrameIndex index);
  // Gives null until the whole file is indexed.
  const media::FrameIndex* index() const { return is_indexed_ ? &index_ : nullptr; }
  // These two undo each other. They count input frames and seconds from the first frame, and go by
  // the frame rate where no index has times.
  double seconds_at(double frame) const;
  double frame_at(double seconds) const;
  // Makes the input frame the next to be read, and says whether it got there.
  Result<bool> seek(FrameRange inputs, const Observer& observer = {});

  // Gives the filters that the video turns out to need. The observer hears of what is chosen.
  Result<Filters> settle(const Filters& filters, const Observer& observer, bool is_live = false);
  Result<Findings> find(Questions questions, const Observer& observer);

  // Call it before any of the rest, and again to change the plan. If a range is given, its frames
  // are decoded while the device starts.
  Status start(LoadPlan plan, ReadOptions options, FrameRange range = {0, 0});
  const LoadPlan& plan() const { return plan_; }
  Stream& stream() const { return lanes_.front().stream; }
  bool has_threads() const { return options_.has_threads; }
  ChainInput chain_input() const;
  Stream* checker() const { return checker_.get(); }

  // Chooses the output frames that next() gives.
  Status select(FrameRange range);
  Result<std::optional<ReadFrame>> next(const Observer& observer = {});
  // Gives one output frame. While frames are asked for in a row, the filters keep what they hold
  // and the input is read ahead.
  Result<std::optional<ReadFrame>> at(int64_t number, const Observer& observer = {},
                                      Reading reading = Reading::kAtRandom);
  // Passes these output frames, which must rise, to `take`, and says whether all are there. It
  // reads no input twice. A decoder that it borrows may use so many cores.
  Result<bool> pick(std::span<const int64_t> numbers, int cores,
                    const std::function<Status(const Frame&)>& take, const Observer& observer);
  // Gives one input frame, as the filters take it.
  Result<std::optional<LoadedFrame>> load(int64_t number, const Observer& observer = {});
  // Reading in order does not count a frame that is lost. This finds the one that the index means.
  Result<std::optional<LoadedFrame>> load_as_indexed(int64_t number);
  // Gives the time that load() has taken so far.
  double loading_ms() const { return loading_ms_; }

  // Frees the frames and buffers of the plan, until start() is called again.
  void rest();
  // Ends all reading for good, and waits for that.
  void end_reading();
  // Fails all reading ahead, now and later. Any thread may call it.
  void cancel();

 private:
  // A lane takes frames through one backend: the device's, or the checker's.
  struct Lane {
    Lane(Stream& on, const LoadPlan& plan, const ChainInput& input, int threads, int spare)
        : stream(on),
          loader(on, plan),
          chain(on, plan.filters, input),
          loaders(on, threads, spare) {}

    Stream& stream;
    Loader loader;
    FilterChain chain;
    Workers<LoadedFrame> loaders;
  };

  const media::FrameIndex& index_so_far() const { return is_indexed_ ? index_ : partial_index_; }
  std::span<const int64_t> times() const;
  Status open_lanes();
  bool selects_onwards(Reading reading) const;
  Status filter(const std::optional<LoadedFrame>& input);
  Result<std::optional<LoadedFrame>> fetch(int64_t number, const Observer& observer);
  Result<LoadedFrame> load_here(const SourceFrame& source);
  Result<std::optional<SourceFrame>> read_source();
  Result<std::optional<SourceFrame>> next_source();
  Status read_ahead(const std::stop_token& stop);
  Result<std::optional<LoadedFrame>> take_ahead();
  void stop_reading_ahead();

  std::unique_ptr<Source> source_;
  media::FrameIndex index_, partial_index_;
  std::atomic<bool> is_indexed_ = false;
  Findings findings_;

  LoadPlan plan_;
  ReadOptions options_;
  std::optional<ChangeWatch> changes_;
  std::unique_ptr<Stream> own_stream_, checker_;
  std::deque<Lane> lanes_;
  int load_threads_ = 0;
  std::deque<SourceFrame> backlog_;  // These were read while the device was starting.
  std::deque<LoadedFrame> recent_;   // A change of plan leaves them only their sources.
  double loading_ms_ = 0;

  FrameRange range_{0, 0}, inputs_{0, 0};  // `inputs_` shrinks as its frames are filtered.
  std::deque<ReadFrame> ready_;
  std::optional<Status> end_;           // It follows the frames that are ready.
  std::optional<ReadFrame> latest_;     // at() has given this last.
  std::optional<int64_t> next_in_row_;  // This frame would follow it.
  int64_t row_length_ = 0;              // That one followed this many others.

  int64_t next_ahead_ = 0;  // While the thread runs, it gives this input frame next.
  Status read_status_;      // The thread ends with this.
  std::jthread thread_;
};

}  // namespace wavebrook
