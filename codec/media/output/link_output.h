// Sends an encoder's packets over RTP, with the input's sound tracks and timecode.
#pragma once

#include "codec/media/output/muxer.h"
#include "codec/media/output/sink.h"
#include "codec/rtp/send/sender.h"

namespace wavebrook::media {

struct LinkDestination {
  rtp::SendOptions options;
  std::optional<Destination> sdp;
};

class LinkOutput final : public PacketSink {
 public:
  // `notify` hears of what is lost, and `advise` of what receivers may get wrong.
  static Result<std::unique_ptr<LinkOutput>> open(const LinkDestination& destination,
                                                  const Track& track, const Notify& notify,
                                                  const Notify& advise);

  Status write(std::span<uint8_t> units, PacketTiming timing,
               std::shared_ptr<const void> owner) override;
  Status write_others(std::vector<AvPacket> packets) override;
  Result<int64_t> finish() override;

  // The counts are there after finish().
  const rtp::SendCounts& counts() const { return counts_; }

 private:
  struct Sound {
    int index;  // The input's packets have this stream index.
    std::unique_ptr<TrackConverter> converter;
  };

  std::vector<rtp::SoundFormat> choose_sound(const InputInfo& input, size_t max_tracks);
  Status send_sound(size_t track, Result<std::vector<AvPacket>> packets);
  std::string timecode_at(double time);

  Rational time_base_;
  Notify notify_;
  Rational frame_rate_;
  std::string first_timecode_;
  std::optional<double> first_time_;
  std::vector<Sound> sound_;
  std::unique_ptr<rtp::Sender> sender_;
  rtp::SendCounts counts_;
};

}  // namespace wavebrook::media
