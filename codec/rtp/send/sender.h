// A sender sends video, its parity, sound, and the reports that keep sound and video in step.
#pragma once

#include "codec/core/frame.h"
#include "codec/rtp/fec.h"
#include "codec/rtp/rtcp.h"
#include "codec/rtp/sdp.h"
#include "codec/rtp/send/pacer.h"
#include "codec/rtp/send/packetiser.h"

namespace wavebrook::rtp {

enum class Pacing {
  kNone,
  kSpread,  // Each frame goes as it comes, with its packets spread over most of its period.
  kTimed,   // Each frame is spread too, and first waits for its timestamp.
};

struct SendOptions {
  static constexpr int kMinMtu = 576, kMaxMtu = 65535;

  // Gives the bytes of slices that fit a packet on every path.
  uint32_t slice_cap() const;

  std::vector<Address> to;
  int mtu = 1500;
  std::optional<FecShape> fec;
  int ttl = 16;
  std::optional<uint32_t> ssrc;
  bool says_version_3 = false;
  Pacing pacing = Pacing::kTimed;
  std::stop_token stop;  // Once it is requested, no packet waits for its time.
};

// The counts hold for each path. Bytes are those of UDP's payloads.
struct SendCounts {
  int64_t video_packets = 0, fec_packets = 0, sound_packets = 0;
  int64_t bytes = 0;
};

class Sender : Immovable {
 public:
  static Result<std::unique_ptr<Sender>> open(const SendOptions& options, const VideoFormat& video,
                                              std::optional<SoundFormat> sound, Notify notify);
  Sender(const SendOptions& options, const VideoFormat& video, std::optional<SoundFormat> sound,
         std::vector<Pacer::Path> paths, Notify notify);

  std::string sdp() const;
  // These two wait until what came before is sent. Times are in seconds of the video.
  Status send_frame(std::span<uint8_t> units, double time);
  void send_sound(Bytes samples, double time);
  // Ends the sequence, and waits until all is sent.
  SendCounts finish();

 private:
  // A flow is one of the two RTP streams.
  struct Flow {
    uint32_t timestamp_at(double time) const;

    int clock_rate;
    uint32_t first_timestamp;
    SenderReport report;
  };

  std::shared_ptr<Datagrams> take_empty();
  std::shared_ptr<Datagrams> protect(std::shared_ptr<Datagrams> video, int multiple);
  void report_if_due(double time);
  void queue(Burst burst);

  SendOptions options_;
  VideoFormat video_format_;
  std::optional<SoundFormat> sound_format_;
  Flow video_, sound_;
  uint16_t sound_sequence_;
  Packetiser packetiser_;
  std::optional<FecEncoder> fec_;
  uint64_t start_ntp_ = ntp_now();
  std::optional<double> last_report_;
  SendCounts counts_;
  Pool<Datagrams> pool_;
  Pacer pacer_;
};

}  // namespace wavebrook::rtp
