// The frames of an input, in order.
#pragma once

#include "codec/media/labels.h"
#include "codec/media/muxer.h"
#include "codec/media/pixel_format.h"
#include "codec/media/video_decoder.h"
#include "codec/pipeline/coded_video.h"

namespace wavebrook {

struct SourceFrame {
  int64_t number = 0;
  int64_t timestamp = 0;
  FrameContent content;

  // Null unless it is VC-2 or Dirac.
  const Sequence* sequence() const;
  media::SampleTraits samples() const;
  // As the frame itself is labelled.
  Scan scan() const;
};

class Source {
 public:
  // Reads up to the first frame, which gives the format. Reading stops after `frame_limit`.
  static Result<std::unique_ptr<Source>> open(const std::string& path,
                                              std::optional<int64_t> frame_limit, Notify notify,
                                              const DiracReading& reading = {});

  // Null at the end.
  Result<std::shared_ptr<const SourceFrame>> read();
  // The packets of other tracks that belong with the frames read so far.
  std::vector<media::Packet> take_other_packets();

  // These two are of the first frame. The picture format is left for the caller to choose.
  const media::Track& track() const { return track_; }
  const media::SampleTraits& samples() const { return samples_; }

  const media::Input& input() const { return *input_; }
  // Null unless the input is long-GOP Dirac.
  const CodedVideo* long_gop() const {
    return coded_ && coded_->is_long_gop() ? coded_.get() : nullptr;
  }
  // Whether anything read so far was damaged, lost or cut off. Each case has been notified.
  bool is_damaged() const { return is_damaged_; }
  std::optional<double> progress() const;

 private:
  Status start(const std::string& path, const DiracReading& reading);
  void report_damage(const std::string& line);
  Result<std::shared_ptr<SourceFrame>> next_frame(std::optional<int64_t>& timestamp);
  void stamp(SourceFrame& frame, std::optional<int64_t> timestamp);

  Notify notify_;
  std::optional<int64_t> frame_limit_;
  std::unique_ptr<media::Input> input_;
  media::Track track_;
  media::SampleTraits samples_;

  std::unique_ptr<media::VideoDecoder> decoder_;
  std::unique_ptr<CodedVideo> coded_;

  std::shared_ptr<SourceFrame> first_;
  int64_t frames_ = 0;
  int64_t last_timestamp_ = 0;
  // The latest frame that had a timestamp of its own. Those without one count on from it.
  int64_t anchor_number_ = 0;
  int64_t anchor_timestamp_ = 0;
  int64_t clock_correction_ = 0;
  bool has_ended_ = false;
  bool is_damaged_ = false;
  std::vector<std::string> early_damage_;  // Held back until it is clear that there is a frame.
};

}  // namespace wavebrook
