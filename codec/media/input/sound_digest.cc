#include "codec/media/input/sound_digest.h"

#include <isa-l/crc64.h>

#include "codec/media/ffmpeg.h"
#include "codec/media/input/packet_spool.h"

namespace wavebrook::media {
namespace {

class Digester {
 public:
  Digester(const OtherTrack& track, bool trims) : track_(track), trims_(trims) {
    const AVCodec* codec = avcodec_find_decoder(track.codec->codec_id);
    if (codec == nullptr) return;
    decoder_ = make_codec_context(codec);
    decoder_->pkt_timebase = to_av(track.time_base);
    if (!trims) decoder_->flags2 |= AV_CODEC_FLAG2_SKIP_MANUAL;
    if (avcodec_parameters_to_context(decoder_.get(), track.codec) < 0 ||
        avcodec_open2(decoder_.get(), codec, nullptr) < 0)
      decoder_.reset();
  }

  // Sound that cannot be decoded goes by its bytes.
  Status take(const AVPacket& packet) {
    if (packet.stream_index != track_.index) return {};
    if (!trims_ && is_edited_out(packet, track_.time_base)) return {};
    const AvPacket copy = allocated(av_packet_clone(&packet));
    if (!trims_) copy->flags &= ~AV_PKT_FLAG_DISCARD;
    if (decoder_ && avcodec_send_packet(decoder_.get(), copy.get()) >= 0) return take_frames();
    crc_ = crc64_ecma_refl(crc_, packet.data, packet.size);
    return {};
  }

  Result<uint64_t> finish() {
    if (decoder_ && avcodec_send_packet(decoder_.get(), nullptr) >= 0) WB_TRY(take_frames());
    return crc_;
  }

 private:
  Status take_frames() {
    const AvFrame frame = make_frame();
    while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) {
      const std::array shape = {frame->format, frame->ch_layout.nb_channels};
      if (shape != std::exchange(shape_, shape)) WB_TRY(start_converter(*frame));
      std::vector<double> samples(int64_t{frame->nb_samples} * frame->ch_layout.nb_channels);
      auto* bytes = reinterpret_cast<uint8_t*>(samples.data());
      const auto** planes = const_cast<const uint8_t**>(frame->extended_data);
      WB_TRY(checked(
          swr_convert(converter_.get(), &bytes, frame->nb_samples, planes, frame->nb_samples),
          "cannot read its sound"));
      std::erase(samples, 0.0);
      crc_ = crc64_ecma_refl(crc_, bytes, samples.size() * sizeof(double));
    }
    return {};
  }

  Status start_converter(AVFrame& frame) {
    SwrContext* made = nullptr;
    const int result =
        swr_alloc_set_opts2(&made, &frame.ch_layout, AV_SAMPLE_FMT_DBL, 1, &frame.ch_layout,
                            static_cast<AVSampleFormat>(frame.format), 1, 0, nullptr);
    converter_.reset(made);
    return checked(result < 0 ? result : swr_init(made), "cannot read its sound").status();
  }

  OtherTrack track_;
  bool trims_;
  Owned<AVCodecContext> decoder_;
  Owned<SwrContext> converter_;
  std::array<int, 2> shape_{};
  uint64_t crc_ = 0;
};

}  // namespace

Result<std::vector<SoundDigest>> digest_sound(Input& input) {
  std::vector<SoundDigest> digests;
  std::vector<Digester> digesters;
  for (const OtherTrack& track : input.info().tracks) {
    if (track.codec->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    digests.push_back({track.name()});
    for (const bool trims : {false, true}) digesters.emplace_back(track, trims);
  }
  const auto take = [&](const AvPacket& packet) -> Status {
    for (Digester& digester : digesters) WB_TRY(digester.take(*packet));
    return {};
  };
  for (bool has_more = true; has_more;) {
    has_more = WB_TRY(input.next()).has_value();
    WB_TRY(for_each_packet(input.take_other_packets(INFINITY), take));
  }
  for (size_t i = 0; i < digesters.size(); ++i)
    digests[i / 2].crcs.at(i % 2) = WB_TRY(digesters[i].finish());
  return digests;
}

}  // namespace wavebrook::media
