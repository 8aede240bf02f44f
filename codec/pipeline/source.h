// The frames of an input, in order. VC-2 frames come still coded, for the lanes to decode.
#pragma once

#include <deque>
#include <variant>

#include "codec/media/labels.h"
#include "codec/media/muxer.h"
#include "codec/media/pixel_format.h"
#include "codec/media/video_decoder.h"
#include "codec/vc2/frame_reader.h"

namespace wavebrook {

struct SourceFrame {
  int64_t number = 0;
  int64_t timestamp = 0;
  std::variant<media::Frame, vc2::CodedFrame> content;

  media::SampleTraits samples() const;
  // As the frame itself is labelled.
  Scan scan() const;
};

class Source {
 public:
  // Reads up to the first frame, which gives the format. Reading stops after `frame_limit`.
  static Result<std::unique_ptr<Source>> open(const std::string& path,
                                              std::optional<int64_t> frame_limit, Notify notify);

  // Null at the end.
  Result<std::shared_ptr<const SourceFrame>> read();
  // The packets of other tracks that belong with the frames read so far.
  std::vector<media::Packet> take_other_packets();

  // These two are of the first frame. The picture format is left for the caller to choose.
  const media::Track& track() const { return track_; }
  const media::SampleTraits& samples() const { return samples_; }

  const media::Input& input() const { return *input_; }
  // Whether anything read so far was damaged, lost or cut off. Each case has been notified.
  bool is_damaged() const { return is_damaged_; }
  std::optional<double> progress() const;

 private:
  Status start(const std::string& path);
  void report_damage(const std::string& line);
  std::span<const uint8_t> next_vc2_bytes();
  Result<std::shared_ptr<SourceFrame>> next_frame(std::optional<int64_t>& timestamp);
  void stamp(SourceFrame& frame, std::optional<int64_t> timestamp);

  Notify notify_;
  std::optional<int64_t> frame_limit_;
  std::unique_ptr<media::Input> input_;
  media::Track track_;
  media::SampleTraits samples_;

  std::unique_ptr<media::VideoDecoder> decoder_;
  std::optional<vc2::FrameReader> vc2_reader_;
  media::Packet vc2_packet_;
  uint64_t vc2_bytes_ = 0;
  // Where each packet that is still being read begins in the stream, and its timestamp.
  std::deque<std::pair<uint64_t, std::optional<int64_t>>> vc2_packets_;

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
