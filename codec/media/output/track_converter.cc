#include "codec/media/output/track_converter.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

Result<int> check_step(int result) { return checked(result, "cannot convert a track"); }

// To PCM, which loses nothing, in a transport stream or MP4 to AAC, or for RTP to 24 bits.
class SoundConverter final : public TrackConverter {
 public:
  Result<std::vector<AvPacket>> convert(const AVPacket* packet) override {
    std::vector<AvPacket> packets;
    if (avcodec_send_packet(decoder_.get(), packet) < 0) has_skipped_ = true;
    const AvFrame decoded = make_frame();
    while (avcodec_receive_frame(decoder_.get(), decoded.get()) >= 0) {
      WB_TRY(feed(*decoded));
      while (swr_get_delay(resampler_.get(), encoder_->sample_rate) >= frame_size() + kFilterLength)
        WB_TRY(encode_frame(packets));
    }
    if (packet != nullptr || !resampler_) return packets;
    while (WB_TRY(encode_frame(packets))) continue;
    WB_TRY(send(nullptr, packets));
    return packets;
  }

 private:
  static constexpr int kFilterLength = 256;

  bool start(std::string_view container) override {
    constexpr int kAacBitsPerChannel = 128'000;
    const bool is_aac = container == "mpegts" || container == "mp4";
    const bool is_l24 = container == "rtp";
    const AVSampleFormat samples =
        is_l24 ? AV_SAMPLE_FMT_S32 : av_get_packed_sample_fmt(decoder_->sample_fmt);
    const bool is_wide = samples == AV_SAMPLE_FMT_S32;
    const bool is_short = samples == AV_SAMPLE_FMT_S16 || samples == AV_SAMPLE_FMT_U8;
    const AVCodecID wide = is_l24                                ? AV_CODEC_ID_PCM_S24BE
                           : decoder_->bits_per_raw_sample == 24 ? AV_CODEC_ID_PCM_S24LE
                                                                 : AV_CODEC_ID_PCM_S32LE;
    const AVCodecID pcm = is_short ? AV_CODEC_ID_PCM_S16LE : is_wide ? wide : AV_CODEC_ID_PCM_F32LE;
    encoder_.reset(avcodec_alloc_context3(avcodec_find_encoder(is_aac ? AV_CODEC_ID_AAC : pcm)));
    encoder_->sample_fmt = is_aac     ? AV_SAMPLE_FMT_FLTP
                           : is_short ? AV_SAMPLE_FMT_S16
                           : is_wide  ? samples
                                      : AV_SAMPLE_FMT_FLT;
    encoder_->sample_rate = is_aac ? 48000 : decoder_->sample_rate;
    encoder_->time_base = {1, encoder_->sample_rate};
    const int channels = decoder_->ch_layout.nb_channels;
    if (decoder_->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
      av_channel_layout_default(&decoder_->ch_layout, channels);
    if (container == "mp4") {
      av_channel_layout_default(&encoder_->ch_layout, std::min(channels, 2));
      encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    } else if (av_channel_layout_copy(&encoder_->ch_layout, &decoder_->ch_layout) < 0) {
      return false;
    }
    if (is_aac) encoder_->bit_rate = int64_t{kAacBitsPerChannel} * encoder_->ch_layout.nb_channels;
    return true;
  }

  int frame_size() const { return encoder_->frame_size > 0 ? encoder_->frame_size : 1024; }

  // The resampler holds the samples, and fills any gap in their timestamps with silence.
  Status feed(AVFrame& frame) {
    const int64_t ticks = int64_t{frame.sample_rate} * encoder_->sample_rate;
    const std::array shape = {frame.format, frame.sample_rate, frame.ch_layout.nb_channels};
    const bool is_first = !resampler_;
    if (std::exchange(shape_, shape) != shape) {
      SwrContext* made = nullptr;
      const int result = swr_alloc_set_opts2(&made, &encoder_->ch_layout, encoder_->sample_fmt,
                                             encoder_->sample_rate, &frame.ch_layout,
                                             static_cast<AVSampleFormat>(frame.format),
                                             frame.sample_rate, 0, nullptr);
      resampler_.reset(made);
      WB_TRY(check_step(result));
      av_opt_set_double(made, "min_comp", 0.001, 0);
      av_opt_set_double(made, "min_hard_comp", 0.03, 0);
      WB_TRY(check_step(swr_init(made)));
    }
    if (frame.pts != AV_NOPTS_VALUE) {
      const AVRational unit = decoder_->pkt_timebase;
      const int64_t next =
          swr_next_pts(resampler_.get(), av_rescale(frame.pts, unit.num * ticks, unit.den));
      if (is_first) next_time_ = next / frame.sample_rate;
    }
    const auto** samples = const_cast<const uint8_t**>(frame.extended_data);
    return check_step(swr_convert(resampler_.get(), nullptr, 0, samples, frame.nb_samples))
        .status();
  }

  // Says whether there were any samples.
  Result<bool> encode_frame(std::vector<AvPacket>& packets) {
    const AvFrame frame = make_frame();
    frame->format = encoder_->sample_fmt;
    frame->nb_samples = frame_size();
    WB_TRY(check_step(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout)));
    WB_TRY(check_step(av_frame_get_buffer(frame.get(), 0)));
    // No input at all would flush the filter.
    const bool is_last =
        swr_get_delay(resampler_.get(), encoder_->sample_rate) < frame_size() + kFilterLength;
    const uint8_t* none[64] = {};
    frame->nb_samples = WB_TRY(check_step(swr_convert(resampler_.get(), frame->extended_data,
                                                      frame_size(), is_last ? nullptr : none, 0)));
    if (frame->nb_samples == 0) return false;
    frame->pts = std::exchange(next_time_, next_time_ + frame->nb_samples);
    WB_TRY(send(frame.get(), packets));
    return true;
  }

  Status send(const AVFrame* frame, std::vector<AvPacket>& packets) {
    WB_TRY(check_step(avcodec_send_frame(encoder_.get(), frame)));
    for (AvPacket packet = make_packet(); avcodec_receive_packet(encoder_.get(), packet.get()) >= 0;
         packet = make_packet())
      packets.push_back(std::move(packet));
    return {};
  }

  Owned<SwrContext> resampler_;
  std::array<int, 3> shape_{};
  int64_t next_time_ = 0;
};

// Between the kinds of text that Matroska and MOV hold.
class SubtitleConverter final : public TrackConverter {
 public:
  Result<std::vector<AvPacket>> convert(const AVPacket* packet) override {
    constexpr int kMaxBytes = 1 << 16;
    std::vector<AvPacket> packets;
    AVSubtitle subtitle{};
    int is_there = 0;
    if (packet == nullptr) return packets;
    if (avcodec_decode_subtitle2(decoder_.get(), &subtitle, &is_there,
                                 const_cast<AVPacket*>(packet)) < 0)
      has_skipped_ = true;
    const std::unique_ptr<AVSubtitle, void (*)(AVSubtitle*)> owner(&subtitle, avsubtitle_free);
    if (is_there == 0 || subtitle.num_rects == 0) return packets;
    AVPacket& coded = *packets.emplace_back(make_packet());
    WB_TRY(check_step(av_new_packet(&coded, kMaxBytes)));
    av_shrink_packet(&coded, WB_TRY(check_step(avcodec_encode_subtitle(encoder_.get(), coded.data,
                                                                       kMaxBytes, &subtitle))));
    coded.pts = coded.dts = packet->pts;
    coded.duration = packet->duration;
    return packets;
  }

 private:
  bool start(std::string_view container) override {
    if (container == "mpegts" || decoder_->subtitle_header == nullptr) return false;
    encoder_.reset(avcodec_alloc_context3(avcodec_find_encoder(
        container == "mov" || container == "mp4" ? AV_CODEC_ID_MOV_TEXT : AV_CODEC_ID_SUBRIP)));
    encoder_->time_base = decoder_->pkt_timebase;
    encoder_->subtitle_header = reinterpret_cast<uint8_t*>(
        av_strdup(reinterpret_cast<const char*>(decoder_->subtitle_header)));
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    return (avcodec_descriptor_get(decoder_->codec_id)->props & AV_CODEC_PROP_TEXT_SUB) != 0;
  }
};

}  // namespace

std::unique_ptr<TrackConverter> TrackConverter::open(const OtherTrack& from,
                                                     std::string_view container) {
  const AVCodec* codec = avcodec_find_decoder(from.codec->codec_id);
  if (codec == nullptr ||
      av_match_name(std::string(container).c_str(), "matroska,mov,mp4,mpegts,rtp") == 0)
    return nullptr;
  std::unique_ptr<TrackConverter> converter;
  if (codec->type == AVMEDIA_TYPE_AUDIO) converter = std::make_unique<SoundConverter>();
  if (codec->type == AVMEDIA_TYPE_SUBTITLE) converter = std::make_unique<SubtitleConverter>();
  if (!converter) return nullptr;
  converter->decoder_.reset(avcodec_alloc_context3(codec));
  AVCodecContext* decoder = converter->decoder_.get();
  decoder->pkt_timebase = to_av(from.time_base);
  const bool works = avcodec_parameters_to_context(decoder, from.codec) >= 0 &&
                     avcodec_open2(decoder, codec, nullptr) >= 0 && converter->start(container) &&
                     avcodec_open2(converter->encoder_.get(), nullptr, nullptr) >= 0;
  return works ? std::move(converter) : nullptr;
}

}  // namespace wavebrook::media
