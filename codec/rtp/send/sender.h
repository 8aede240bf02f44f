// A sender sends video and sound, their parity, and the reports that keep them in step.
#pragma once

#include "codec/core/frame.h"
#include "codec/rtp/fec.h"
#include "codec/rtp/sdp.h"
#include "codec/rtp/secure/srtp.h"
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
  // Gives how many tracks have ports that exist, and that are not those of another path.
  size_t max_sound_tracks() const;
  // Fails if the packets would go to a public address unencrypted, unless that is allowed.
  Status check_privacy() const;

  std::vector<Address> to;
  int mtu = 1500;
  std::optional<FecShape> fec;
  int ttl = 16;
  std::optional<uint32_t> ssrc;  // A sender with a key chooses its own.
  std::optional<Key> key;
  bool allows_public = false;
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
                                              const std::vector<SoundFormat>& sound,
                                              const Notify& notify);

  std::string sdp() const;
  // Waits until the frame before is sent. Times are in seconds of the video.
  Status send_frame(std::span<uint8_t> units, double time, std::string_view timecode = {});
  // Never waits. A track's samples must follow on from those before, so only its first time counts.
  Status send_sound(size_t track, Bytes samples, double time);
  // Ends the sequence, and waits until all is sent.
  Result<SendCounts> finish();

 private:
  // A flow is one RTP stream, with its parity.
  struct Flow {
    uint32_t timestamp_at(double time) const;

    Port port;
    int clock_rate;
    uint32_t first_timestamp;
    SenderReport report;
    std::optional<FecEncoder> fec;
    std::unique_ptr<Pacer> pacer;
  };
  struct Track {
    SoundFormat format;
    size_t packet_bytes;
    Header next;
    std::vector<uint8_t> held;  // These samples do not fill a packet yet.
    std::optional<Time> due;    // The next packet is to leave then.
  };

  void add_flow(Port port, int clock_rate, uint8_t type, std::unique_ptr<Pacer> pacer);
  std::shared_ptr<Datagrams> take_empty(Port port);
  Status queue_video(std::shared_ptr<Datagrams> video, int multiple, Burst burst);
  Status queue_sound(size_t index, Bytes samples);
  Status report_if_due(double time);
  // These two give the datagrams as they go on the wire.
  Result<std::shared_ptr<Datagrams>> protect(Flow& flow, std::shared_ptr<Datagrams> packets);
  Result<std::shared_ptr<Datagrams>> seal(std::shared_ptr<Datagrams> packets);

  SendOptions options_;
  VideoFormat video_format_;
  uint32_t first_source_ = 0;
  std::optional<Encrypter> encrypter_;
  Packetiser packetiser_{{}};
  std::vector<Track> tracks_;
  uint64_t start_ntp_ = ntp_now();
  std::optional<double> last_report_;
  SendCounts counts_;
  // Only frames are pooled, or each waiting packet of sound might hold the room of a frame.
  Pool<Datagrams> frame_pool_;
  std::vector<Flow> flows_;  // The video's comes first, and then one for each track.
};

}  // namespace wavebrook::rtp
