#include "codec/media/output/sound_watch.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

SoundWatch::SoundWatch(const OtherTrack& track) : name_(track.name()) {
  const AVCodecParameters& sound = *track.codec;
  const AVCodec* codec = avcodec_find_decoder(sound.codec_id);
  const bool can_change =
      av_match_name(avcodec_get_name(sound.codec_id), "mp2,mp3,ac3,eac3,dts,aac_latm") != 0 ||
      (sound.codec_id == AV_CODEC_ID_AAC && sound.extradata_size == 0);
  if (codec == nullptr || !can_change) return;
  decoder_ = make_codec_context(codec);
  if (avcodec_open2(decoder_.get(), codec, nullptr) < 0) decoder_.reset();
}

void SoundWatch::inspect(const AVPacket& packet, const Notify& notify) {
  constexpr int kInterval = 8;  // This many packets last about a fifth of a second.
  const bool is_due = packets_ % kInterval == 0;
  ++packets_;
  if (!decoder_ || !is_due || avcodec_send_packet(decoder_.get(), &packet) < 0) return;
  const AvFrame frame = make_frame();
  while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) {
    const std::string now =
        fmt::format("{} channels at {} Hz", frame->ch_layout.nb_channels, frame->sample_rate);
    if (!first_) first_ = now;
    if (now != first_)
      notify(fmt::format(
          "{} changes from {} to {}; the output states only the first, so the rest may not play",
          name_, *first_, now));
  }
}

}  // namespace wavebrook::media
