#include "codec/media/output/tracks/sound_watch.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

bool SoundWatch::watches(const AVCodecParameters& sound) {
  return av_match_name(avcodec_get_name(sound.codec_id), "mp2,mp3,ac3,eac3,dts,aac_latm") != 0 ||
         (sound.codec_id == AV_CODEC_ID_AAC && sound.extradata_size == 0);
}

SoundWatch::SoundWatch(const OtherTrack& track) : name_(track.name()) {
  const AVCodec* codec = avcodec_find_decoder(track.codec->codec_id);
  if (codec == nullptr || !watches(*track.codec)) return;
  decoder_ = make_codec_context(codec);
  if (avcodec_open2(decoder_.get(), codec, nullptr) < 0) decoder_.reset();
}

std::optional<std::string> SoundWatch::inspect(const AVPacket& packet) {
  constexpr int kInterval = 8;  // This many packets last about a fifth of a second.
  const bool is_due = packets_ % kInterval == 0;
  ++packets_;
  if (!decoder_ || !is_due || avcodec_send_packet(decoder_.get(), &packet) < 0) return std::nullopt;
  std::optional<std::string> change;
  const AvFrame frame = make_frame();
  while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) {
    const std::string now =
        fmt::format("{} channels at {} Hz", frame->ch_layout.nb_channels, frame->sample_rate);
    if (!first_) first_ = now;
    if (now != first_)
      change = fmt::format(
          "{} changes from {} to {}; the output states only the first, so the rest may not play",
          name_, *first_, now);
  }
  return change;
}

}  // namespace wavebrook::media
