#include "codec/media/output/tracks/track_converter.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

std::unique_ptr<TrackConverter> TrackConverter::open(const OtherTrack& from,
                                                     const ConverterRequest& request) {
  const AVCodec* codec = avcodec_find_decoder(from.codec->codec_id);
  const std::string container(request.container);
  if (codec == nullptr ||
      av_match_name(container.c_str(), "matroska,mov,mp4,mxf,mpegts,rtp,f32le") == 0)
    return nullptr;
  std::unique_ptr<TrackConverter> converter;
  if (codec->type == AVMEDIA_TYPE_AUDIO) converter = make_sound_converter();
  if (codec->type == AVMEDIA_TYPE_SUBTITLE)
    converter =
        codec->id == AV_CODEC_ID_EIA_608 ? make_caption_converter() : make_subtitle_converter();
  if (!converter) return nullptr;
  converter->on_loss_ = request.on_loss;
  converter->decoder_ = make_codec_context(codec);
  AVCodecContext* decoder = converter->decoder_.get();
  decoder->pkt_timebase = to_av(from.time_base);
  const bool works = avcodec_parameters_to_context(decoder, from.codec) >= 0 &&
                     avcodec_open2(decoder, codec, nullptr) >= 0 &&
                     converter->start(from, request) &&
                     avcodec_open2(converter->encoder_.get(), nullptr, nullptr) >= 0;
  return works ? std::move(converter) : nullptr;
}

}  // namespace wavebrook::media
