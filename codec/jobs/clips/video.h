// A Video is what a program knows of a file that it reads. It costs little while it is idle, as it
// opens readers only when they are needed. Any thread may use it.
#pragma once

#include "codec/jobs/clips/image_reader.h"
#include "codec/media/input/sound_samples.h"
#include "codec/pipeline/frame_feed.h"

namespace wavebrook {

class Video : Immovable {
 public:
  struct Facts {
    ImagePlan plan;
    std::optional<std::string> timecode;
    std::optional<int> sample_rate;
    int clock_factor = 1;
    int64_t first_pts = 0;
  };

  // The request has a device, and a pool of decoders. An index may be given if it is this file's.
  Video(SourceRequest request, Filters filters, const PixelLayout& layout,
        std::optional<media::FrameIndex> index);

  const SourceRequest& request() const { return request_; }
  NoteList& notes() { return notes_; }

  // Learns the facts and then makes the index, unless that has been done. A decoder that is opened
  // for this may use so many cores.
  Status open(int cores, const Observer& observer);
  Status make_index(int cores, const Observer& observer);
  // Says whether the frames up to this one are better found without an index of the whole file.
  bool is_near_start(int64_t frame) const;

  // These need the video to be open.
  const Facts& facts() const { return facts_.value(); }
  bool picks() const { return picks_; }
  Result<FeedModel> model(const Observer& observer);
  Result<media::SoundSamples> sound(double start, std::optional<double> stop,
                                    const Observer& observer);
  // This is null until there is an index.
  const media::FrameIndex* index() const { return has_index_ ? &index_ : nullptr; }
  // Gives the time of each output frame in seconds, or null until make_index() has succeeded.
  const std::vector<double>* times() const { return has_times_ ? &times_ : nullptr; }

  // Reads frames with a reader of their own. Their numbers must rise, and `take` gets each one.
  // Says whether all are there. With `is_strict`, damage is an error and not a note.
  using Take = std::function<Status(ImageReader&, const Frame&)>;
  Result<bool> pick(std::span<const int64_t> numbers, int cores, bool is_strict, const Take& take,
                    const Observer& observer);
  // These three use a reader that reads ahead, and lasts until stop_reading(). They are for one
  // thread at a time, and none may run beside the first call of make_index().
  Result<ImageReader*> reader_in_order(const Observer& observer);
  Result<std::optional<ReadFrame>> read_in_order(int64_t number, const Observer& observer);
  void stop_reading();

  // The latest reader is kept for the next call, until this is called.
  void drop_spare();

 private:
  using Lent = std::unique_ptr<ImageReader>;

  Result<Lent> open_reader(int cores, bool may_pick);
  Result<Lent> borrow(int cores);
  void give_back(Lent lent);
  Status learn(Reader& reader, const Observer& observer);
  Result<int64_t> count_outputs(ImageReader& lent, const Observer& observer);
  const Filters& filters() const { return facts().plan.load.filters; }

  SourceRequest request_;
  bool is_pipe_;
  Filters asked_filters_;
  PixelLayout layout_;
  NoteList notes_;

  std::mutex learning_;  // What is learnt under this mutex never changes.
  std::optional<Facts> facts_;
  media::FrameIndex index_;
  std::vector<double> times_;
  std::atomic<bool> has_index_ = false, has_times_ = false, picks_ = true;

  std::mutex lending_;
  Lent spare_;
  Lent in_order_;
  int64_t next_in_order_ = 0;
};

}  // namespace wavebrook
