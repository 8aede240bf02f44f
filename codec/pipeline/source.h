// The frames of an input, in order.
#pragma once

#include <variant>

#include "codec/media/decode/video_decoder.h"
#include "codec/media/input/frame_index.h"
#include "codec/media/labels.h"
#include "codec/media/output/muxer.h"
#include "codec/media/reversible.h"
#include "codec/pipeline/coded_video.h"

namespace wavebrook {

struct SourceFrame {
  // One of these two is null: we decode VC-2 and Dirac, and FFmpeg all else.
  const CodedVideoFrame* coded() const { return std::get_if<CodedVideoFrame>(&content); }
  const media::VideoFrame* decoded() const { return std::get_if<media::VideoFrame>(&content); }
  SampleTraits samples() const;
  // As the frame itself is labelled.
  Scan scan() const;

  int64_t number = 0;
  int64_t pts = 0;
  Siting siting;
  bool is_from_gpu = false;  // Whether a GPU has decoded it.
  std::variant<media::VideoFrame, CodedVideoFrame> content;
};

struct SourceRequest {
  std::string path;
  media::InputHints hints;
  DecodeRules decoding;
};

class Source {
 public:
  // Reads up to the first frame, which gives the format.
  static Result<std::unique_ptr<Source>> open(SourceRequest request, Notify notify);

  // Makes a pass over the file of its own, so any thread may call it. Fails for a pipe.
  Result<media::FrameIndex> index(const std::function<bool(int64_t frames)>& wants_more) const;
  // Makes `frame` the next to be read, and says whether there is one. Where the index has no way
  // there, it decodes its way. It may replace the input.
  Result<bool> seek(const media::FrameIndex& index, int64_t frame);
  void stop_before(int64_t frame) { frame_limit_ = frame; }
  // Null once read() has been called, until the next seek().
  const SourceFrame* upcoming() const { return upcoming_.get(); }

  // Null at the end, which comes early if the job is stopped.
  Result<std::shared_ptr<const SourceFrame>> read();
  // The packets of other tracks that belong with the frames read so far.
  std::vector<media::AvPacket> take_other_packets();

  // These are of the first frame. The picture format is left for the caller to choose.
  const media::Track& track() const { return track_; }
  const SampleTraits& samples() const { return samples_; }

  const SourceLayout& layout() const { return layout_; }
  const media::Properties& first_properties() const { return first_properties_; }
  // What a lossless stream says of its own source.
  const std::optional<SourceLayout>& recorded_layout() const { return recorded_layout_; }
  media::Properties properties_of(const SourceFrame& frame) const;
  // At the end, if the last frame lasts longer than the frame rate says.
  std::optional<int64_t> last_duration() const;
  const media::Input& input() const { return *input_; }
  // Any thread may call it. It ends an input for which reading might wait for ever.
  void interrupt() const;
  // Or a link, or a feed.
  bool is_pipe() const {
    return request_.hints.link || request_.hints.feed || media::is_pipe(request_.path);
  }
  // Null unless the input is VC-2 or Dirac.
  const CodedVideo* coded() const { return coded_.get(); }
  // Whether anything read so far was damaged, lost or cut off. Each case has been notified.
  bool is_damaged() const { return is_damaged_; }
  std::optional<double> progress() const;
  std::string why_software() const { return decoder_ ? decoder_->why_software() : ""; }

 private:
  Status open_input();
  Status start();
  void learn_from(const SourceFrame& first);
  Result<bool> skip_to(const media::FrameIndex& index, int64_t frame);
  Result<bool> jump(const media::SeekPoint& point);
  Result<std::shared_ptr<SourceFrame>> advance();
  void report_damage(const std::string& line);
  void tell_damage(const std::string& line);
  Result<std::shared_ptr<SourceFrame>> next_frame(std::optional<int64_t>& pts);
  void stamp(SourceFrame& frame, std::optional<int64_t> pts);

  SourceRequest request_;
  Notify notify_;
  std::optional<int64_t> frame_limit_;
  std::unique_ptr<media::Input> input_;
  media::Track track_;
  SampleTraits samples_;
  SourceLayout layout_;
  std::optional<SourceLayout> recorded_layout_;
  media::Properties first_properties_;
  bool is_woven_ = false;

  std::unique_ptr<media::VideoDecoder> decoder_;
  std::unique_ptr<CodedVideo> coded_;

  // The timestamps so far. Frames without one count on from the latest that had one.
  struct Clock {
    std::optional<int64_t> last;
    int64_t anchor_number = 0;
    int64_t anchor_pts = 0;
    int64_t correction = 0;
  };

  std::shared_ptr<SourceFrame> upcoming_;
  std::optional<int64_t> first_pts_;
  int64_t frames_ = 0;  // The number of the next to be decoded.
  int64_t sought_frame_ = 0;
  Clock clock_;
  bool has_ended_ = false;
  bool is_skipping_ = false;
  // Met while skipping, since the latest intra frame. The frames after it may be predicted from it.
  std::vector<std::string> skipped_damage_;
  bool is_damaged_ = false;
  std::vector<std::string> early_damage_;  // Held back until it is clear that there is a frame.
};

}  // namespace wavebrook
