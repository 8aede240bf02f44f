// Gives the frames of an input their numbers and times, and finds them again by number.
#pragma once

#include "codec/filters/chain.h"
#include "codec/media/input/frame_index.h"
#include "codec/media/output/muxer.h"
#include "codec/pipeline/frame_source.h"
#include "codec/pipeline/observer.h"

namespace wavebrook {

inline Status read_only_once() { return bad_usage("a pipe can be read only once"); }

class Source : Immovable {
 public:
  // Reads up to the first frame, which gives the format.
  static Result<std::unique_ptr<Source>> open(SourceRequest request, Notify notify);

  // Makes a pass of its own over the file, so any thread may call it. It stops after `enough`
  // frames, and fails for a pipe.
  Result<media::FrameIndex> index(const Observer& observer, int64_t enough) const;
  // Makes `frame` the next to be read, and says whether it got there. Where the index has no way
  // there, it decodes its way. It may replace the input. Later frames are checked against the
  // index, which must last until the next seek.
  Result<bool> seek(const media::FrameIndex& index, int64_t frame, const Observer& observer);
  // A source whose request has a pool of decoders may decode only the frames that are named here,
  // in rising order, and then sought in turn. Any other frame, and any trouble, ends that for good.
  void want(const media::FrameIndex& index, std::span<const int64_t> frames, int cores);
  bool picks() const { return frames_from_->picker() != nullptr; }
  // Goes to a key frame near this share of the input. Later frames have wrong numbers.
  bool jump_near(double share);
  // Gives up to this many of the next frames, with rough times. They are still there to be read.
  std::vector<SourceFrame> peek(int count);
  void stop_before(int64_t frame) { frame_limit_ = frame; }
  // The next frame is at hand after opening or seeking, until it is read.
  const std::optional<SourceFrame>& upcoming() const { return upcoming_; }
  int64_t position() const { return upcoming_ ? upcoming_->number : frames_; }

  // The end comes early if the request's stop token says so.
  Result<std::optional<SourceFrame>> read();
  // Gives the packets of other tracks that belong with the frames read so far.
  std::vector<media::AvPacket> take_other_packets();
  // Drops them instead, except for those that last into the next frame.
  void skip_other_packets();
  // Gives those that start before this time, even if they are stored after later frames. No frame
  // can be read after this.
  std::vector<media::AvPacket> take_late_packets(double seconds);
  // Ends an input for which reading might wait for ever. Any thread may call it, unless a seek
  // may be going back.
  void interrupt() const { frames_from_->interrupt(); }

  // These five describe the first frame. The picture format is left for the caller to choose.
  const media::Track& track() const { return track_; }
  const SampleTraits& samples() const { return samples_; }
  const SourceLayout& layout() const { return layout_; }
  // A lossless stream records the layout of its own source.
  const std::optional<SourceLayout>& recorded_layout() const { return recorded_layout_; }
  const media::Properties& first_properties() const { return first_properties_; }

  const SourceRequest& request() const { return request_; }
  const FrameSource& frames() const { return *frames_from_; }
  const media::InputInfo& info() const { return frames_from_->info(); }
  // At the end, it gives the last frame's duration if that is longer than the frame rate says.
  std::optional<int64_t> last_duration() const;
  // Says whether anything read so far was damaged, lost or cut off. Each case has been notified.
  bool is_damaged() const { return is_damaged_; }
  // A master is VC-2, Dirac or FFV1 that has been stored, and can tell of its own damage.
  bool is_damaged_master() const;
  media::InputState state() const { return frames_from_->state(); }
  std::optional<double> progress() const;

 private:
  // Frames without a timestamp count on from the latest that had one.
  struct Clock {
    std::optional<int64_t> last;
    int64_t anchor_number = 0;
    int64_t anchor_pts = 0;
    int64_t correction = 0;
  };

  Result<int64_t> count_undecodable(const media::InputHints& hints, int64_t packets) const;
  Status open_frames();
  Status start();
  media::Labels labels_of(const SourceFrame& frame) const;
  void learn_from(const SourceFrame& first);
  bool pick(const media::FrameIndex& index, int64_t frame);
  Status skip_to(const media::FrameIndex& index, int64_t frame, const Observer& observer);
  Status decode_to(int64_t frame, const Observer& observer);
  Result<bool> jump(const media::SeekPoint& point);
  Result<std::optional<SourceFrame>> decode();
  Result<std::optional<SourceFrame>> advance();
  bool skips_indexed_frame(const std::optional<SourceFrame>& frame) const;
  void label(SourceFrame& frame) const;
  Status stamp(SourceFrame& frame);
  Status take_captions(const SourceFrame& frame);
  double seconds_read() const;
  void report_damage(const std::string& line);
  void tell_damage(const std::string& line);

  SourceRequest request_;
  Notify notify_;
  std::unique_ptr<FrameSource> frames_from_;
  media::Track track_;
  SampleTraits samples_;
  SourceLayout layout_;
  std::optional<SourceLayout> recorded_layout_;
  media::Properties first_properties_;
  // index() goes by these and not by the input, which a seek on another thread may replace.
  std::optional<int64_t> first_pts_;
  bool is_woven_ = false, is_cursory_ = false, holds_dirac_ = false;

  std::optional<SourceFrame> upcoming_;
  std::deque<Result<std::optional<SourceFrame>>> peeked_;  // These follow the upcoming frame.
  int64_t frames_ = 0;  // The next frame to be decoded gets this number.
  int64_t sought_frame_ = 0;
  // After a jump, the numbers of frames are only right as long as they follow this index.
  const media::FrameIndex* jumped_by_ = nullptr;
  bool has_left_index_ = false;
  int64_t frame_limit_ = FrameRange::kEndless;
  Clock clock_;
  bool has_ended_ = false;
  bool is_done_ = false;  // What is still decoded then is not used, so its damage is none.

  bool is_damaged_ = false;
  bool is_skipping_ = false;
  // Damage since the latest intra frame counts even if it is skipped, as later frames inherit it.
  std::vector<std::string> skipped_damage_;
  std::optional<uint32_t> next_coded_number_;
  bool has_skipped_a_gap_ = false;
  std::vector<std::string>
      early_damage_;  // It is held back until it is clear that there is a frame.
};

}  // namespace wavebrook
