// Gives another program any frame of a video, in the layout and the memory of its choice.
#pragma once

#include "codec/pipeline/change_watch.h"
#include "codec/pipeline/request.h"

namespace wavebrook {

class FrameReader : Immovable {
 public:
  // The request's input, hints and decoding count. Any thread may hear from the observer, and
  // cancelling ends only the call that is under way.
  static Result<std::unique_ptr<FrameReader>> open(const TranscodeRequest& request, Device device,
                                                   Observer observer);
  FrameReader(Device device, Observer observer)
      : device_(device.backend, device.gpu_index), observer_(std::move(observer)) {}

  const SampleTraits& samples() const { return source_->samples(); }
  // Call it once, before any of the following.
  Status deliver_as(const PixelLayout& layout);

  // As the frames are given: upright, and all of the first one's size.
  const VideoFormat& video() const { return video_; }
  Stream& stream() const { return *stream_; }
  // The first call of either makes a pass over the file. Times are in seconds, as a player has
  // them.
  Result<int64_t> frame_count();
  Result<std::vector<double>> times();

  // Queues the work, and says whether there is such a frame. From the second of frames in a row,
  // another thread reads ahead.
  Result<bool> read(int64_t number, const Image& to);

 private:
  using SharedFrame = std::shared_ptr<const SourceFrame>;

  Status start(const TranscodeRequest& request);
  Status make_index();
  Result<SharedFrame> fetch(int64_t number);
  Result<SharedFrame> seek_and_read(int64_t number);
  Result<SharedFrame> take_next();
  Result<SharedFrame> read_from_source();
  void stop_reading_ahead();

  PendingDevice device_;
  Observer observer_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Source> source_;
  double first_time_ = 0;
  std::optional<media::FrameIndex> index_;
  LoadRules rules_;
  VideoFormat video_;
  Conversion how_;
  std::optional<ChangeWatch> changes_;
  std::unique_ptr<Loader> loader_;
  std::unique_ptr<FilterChain> upright_;
  std::unique_ptr<Converter> converter_;
  SharedFrame latest_;
  int64_t next_ = 0;        // The frame that comes without a seek.
  bool is_in_row_ = false;  // Whether the latest did.
  int ahead_ = 0;           // Frames that the other thread has been asked for.
  std::unique_ptr<Workers<SharedFrame>> reading_;
};

}  // namespace wavebrook
