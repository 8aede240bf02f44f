// Makes whole frames of the pictures that arrive. A missing slice is copied from the picture
// before, still coded. So a recording shows the same as a decoder does, and any decoder plays it.
#pragma once

#include "codec/rtp/receive/depacketiser.h"

namespace wavebrook::rtp {

struct LinkFrame {
  double time() const { return static_cast<double>(pts) / kVideoClock; }

  // The units are a sequence header, any labels and a picture or two, not yet numbered or linked.
  std::vector<uint8_t> units;
  // The pts counts on the video's clock from the first frame, and never goes back for any sender.
  int64_t pts = 0;
  uint32_t timestamp = 0;
  Time arrival;
  std::vector<bool> is_concealed;  // Either field marks a slice. It is empty if neither does.
  std::vector<SoundFormat> sound;
  std::string timecode;        // It is empty if the sender has none.
  double seconds = 0;          // A frame lasts this long at the stream's rate.
  int64_t missing_before = 0;  // So many frames before this one have not even a stand-in.
  bool lacks_sound = false;    // Some sound has been lost since the frame before.
};

class Concealer {
 public:
  Concealer(std::function<void(LinkFrame)> on_frame, ReceiveCounts& counts)
      : on_frame_(std::move(on_frame)), counts_(counts) {}

  void take(WirePicture picture);
  // Completes a frame whose second field is missing. The next picture may be anyone's.
  void end_run();

 private:
  struct LatestPicture {
    uint32_t number, timestamp;
    Time arrival;
  };

  void fill_gap(const WirePicture& picture, const LatestPicture& latest);
  void add_stand_in(uint32_t number, uint32_t timestamp, Time arrival);
  void add(WirePicture picture);
  bool conceal(WirePicture& picture, const WirePicture* previous);
  void place_in_time(const WirePicture& picture, LinkFrame& frame);

  std::function<void(LinkFrame)> on_frame_;
  ReceiveCounts& counts_;
  std::optional<WirePicture> previous_[2];  // Each field has its own.
  std::optional<LatestPicture> latest_;     // It is empty at the start of a sender's run.
  std::optional<LinkFrame> frame_;
  uint32_t frame_version_ = 0;
  std::optional<LinkFrame> last_frame_;  // Only its times are kept.
  bool has_new_clock_ = true;
};

}  // namespace wavebrook::rtp
