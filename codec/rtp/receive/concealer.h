// Makes whole frames of the pictures that arrive. A missing slice is copied from the picture
// before, still coded. So a recording shows the same as a decoder does, and any decoder plays it.
#pragma once

#include "codec/rtp/receive/depacketiser.h"

namespace wavebrook::rtp {

struct LinkFrame {
  // A sequence header, any labels, and a picture or two. They are yet to be numbered and linked.
  std::vector<uint8_t> units;
  // On the video's clock, from the first frame on. It never goes back, whatever senders do.
  int64_t pts = 0;
  uint32_t timestamp = 0;
  Time arrival;
  std::vector<bool> is_concealed;  // For each slice, in either field. Empty if none is.
  std::optional<SoundFormat> sound;
};

class Concealer {
 public:
  Concealer(std::function<void(LinkFrame)> on_frame, ReceiveCounts& counts)
      : on_frame_(std::move(on_frame)), counts_(counts) {}

  void take(WirePicture picture);
  // Completes a frame whose second field is missing. The next picture may be anyone's.
  void end_run();

 private:
  struct Latest {
    uint32_t number, timestamp;
    Time arrival;
  };

  void fill_gap(const WirePicture& picture, const Latest& latest);
  void add_stand_in(uint32_t number, uint32_t timestamp, Time arrival);
  void add(WirePicture picture);
  bool conceal(WirePicture& picture, const WirePicture* previous);
  int64_t pts_of(const WirePicture& picture);

  std::function<void(LinkFrame)> on_frame_;
  ReceiveCounts& counts_;
  std::optional<WirePicture> previous_[2];  // By field.
  std::optional<Latest> latest_;            // Of this run's pictures.
  std::optional<LinkFrame> frame_;
  uint32_t version_ = 0;                 // Of that frame.
  std::optional<LinkFrame> last_frame_;  // Only its times.
  bool has_new_clock_ = true;
};

}  // namespace wavebrook::rtp
