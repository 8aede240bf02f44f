#include "codec/media/output/track_converter.h"

#include <numeric>

#include "codec/media/ffmpeg.h"
#include "codec/media/output/sound_mix.h"

namespace wavebrook::media {
namespace {

Result<int> check_step(int result) { return checked(result, "cannot convert a track"); }

// Sound becomes AAC in a transport stream or MP4, 24 bits for RTP and MXF, and otherwise lossless
// PCM.
std::pair<AVCodecID, AVSampleFormat> sound_codec_for(std::string_view container,
                                                     const AVCodecContext& decoder) {
  if (container == "mpegts" || container == "mp4") return {AV_CODEC_ID_AAC, AV_SAMPLE_FMT_FLTP};
  if (container == "rtp") return {AV_CODEC_ID_PCM_S24BE, AV_SAMPLE_FMT_S32};
  if (container == "mxf") return {AV_CODEC_ID_PCM_S24LE, AV_SAMPLE_FMT_S32};
  const AVSampleFormat samples = av_get_packed_sample_fmt(decoder.sample_fmt);
  if (samples == AV_SAMPLE_FMT_S16 || samples == AV_SAMPLE_FMT_U8)
    return {AV_CODEC_ID_PCM_S16LE, AV_SAMPLE_FMT_S16};
  if (samples != AV_SAMPLE_FMT_S32) return {AV_CODEC_ID_PCM_F32LE, AV_SAMPLE_FMT_FLT};
  if (decoder.bits_per_raw_sample == 24) return {AV_CODEC_ID_PCM_S24LE, samples};
  return {AV_CODEC_ID_PCM_S32LE, samples};
}

class SoundConverter final : public TrackConverter {
 public:
  explicit SoundConverter(std::vector<int> picks) : picks_(std::move(picks)) {}

  Result<std::vector<AvPacket>> convert(const AVPacket* packet) override {
    std::vector<AvPacket> packets;
    if (avcodec_send_packet(decoder_.get(), packet) < 0) has_skipped_ = true;
    const AvFrame decoded = make_frame();
    while (avcodec_receive_frame(decoder_.get(), decoded.get()) >= 0) {
      WB_TRY(feed(*decoded));
      while (has_whole_frame()) WB_TRY(encode_frame(packets));
    }
    if (packet != nullptr || !resampler_) return packets;
    while (WB_TRY(encode_frame(packets))) continue;
    WB_TRY(send(nullptr, packets));
    return packets;
  }

 private:
  bool start(std::string_view container) override {
    constexpr int kAacBitsPerChannel = 128'000;
    const auto [codec, samples] = sound_codec_for(container, *decoder_);
    const bool is_aac = codec == AV_CODEC_ID_AAC;
    encoder_ = make_codec_context(avcodec_find_encoder(codec));
    encoder_->sample_fmt = samples;
    encoder_->sample_rate = is_aac || container == "mxf" ? 48000 : decoder_->sample_rate;
    encoder_->time_base = {1, encoder_->sample_rate};
    const AVChannelLayout& given = decoder_->ch_layout;
    const int channels = picks_.empty() ? given.nb_channels : static_cast<int>(picks_.size());
    const bool keeps_labels = picks_.empty() && given.order != AV_CHANNEL_ORDER_UNSPEC;
    // AAC would give labels to channels that have none, and leave little of its low-frequency one.
    const bool is_stereo_at_most =
        container == "mp4" || (!keeps_labels && (is_aac || channels <= 2));
    if (is_stereo_at_most) {
      av_channel_layout_default(&encoder_->ch_layout, std::min(channels, 2));
    } else if (!keeps_labels) {
      encoder_->ch_layout = {AV_CHANNEL_ORDER_UNSPEC, channels};
    } else if (av_channel_layout_copy(&encoder_->ch_layout, &given) < 0) {
      return false;
    }
    if (container == "mp4") encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (!is_aac) return true;
    encoder_->bit_rate = int64_t{kAacBitsPerChannel} * encoder_->ch_layout.nb_channels;
    // At this rate the other coder is slower, and overshoots by several dB where a tone begins.
    av_opt_set(encoder_->priv_data, "aac_coder", "fast", 0);
    return true;
  }

  int frame_size() const { return encoder_->frame_size > 0 ? encoder_->frame_size : 1024; }

  bool has_whole_frame() const {
    constexpr int kFilterLength = 256;
    return swr_get_delay(resampler_.get(), encoder_->sample_rate) >= frame_size() + kFilterLength;
  }

  // The resampler holds the samples, and fills any gap in their timestamps with silence.
  Status feed(AVFrame& frame) {
    const int64_t ticks = int64_t{frame.sample_rate} * encoder_->sample_rate;
    const std::array shape = {frame.format, frame.sample_rate, frame.ch_layout.nb_channels};
    const bool is_first = !resampler_;
    if (shape != shape_) {
      shape_ = shape;
      SwrContext* made = nullptr;
      const int result = swr_alloc_set_opts2(&made, &encoder_->ch_layout, encoder_->sample_fmt,
                                             encoder_->sample_rate, &frame.ch_layout,
                                             static_cast<AVSampleFormat>(frame.format),
                                             frame.sample_rate, 0, nullptr);
      resampler_.reset(made);
      WB_TRY(check_step(result));
      av_opt_set_double(made, "min_comp", 0.001, 0);
      av_opt_set_double(made, "min_hard_comp", 0.03, 0);
      WB_TRY(set_mix(frame.ch_layout));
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

  // FFmpeg's own mix clips, and leaves out some channels. It serves only to spread fewer over more.
  Status set_mix(const AVChannelLayout& inputs) {
    const int outputs = encoder_->ch_layout.nb_channels;
    std::vector<int> picks = picks_;
    if (picks.empty()) {
      if (inputs.nb_channels <= outputs || outputs > 2) return {};
      picks.resize(inputs.nb_channels);
      std::iota(picks.begin(), picks.end(), 0);
    }
    // Floats would not hold every sample of 32 bits.
    av_opt_set_sample_fmt(resampler_.get(), "internal_sample_fmt", AV_SAMPLE_FMT_DBLP, 0);
    const std::vector<double> matrix = mixing_matrix(inputs, picks, outputs);
    return check_step(swr_set_matrix(resampler_.get(), matrix.data(), inputs.nb_channels)).status();
  }

  // Says whether there were any samples.
  Result<bool> encode_frame(std::vector<AvPacket>& packets) {
    const AvFrame frame = make_frame();
    frame->format = encoder_->sample_fmt;
    frame->nb_samples = frame_size();
    WB_TRY(check_step(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout)));
    WB_TRY(check_step(av_frame_get_buffer(frame.get(), 0)));
    // No input at all would flush the filter.
    const bool is_last = !has_whole_frame();
    const uint8_t* none[64] = {};
    frame->nb_samples = WB_TRY(check_step(swr_convert(resampler_.get(), frame->extended_data,
                                                      frame_size(), is_last ? nullptr : none, 0)));
    if (frame->nb_samples == 0) return false;
    if (encoder_->codec_id == AV_CODEC_ID_AAC) limiter_.limit(*frame);
    frame->pts = next_time_;
    next_time_ += frame->nb_samples;
    WB_TRY(send(frame.get(), packets));
    return true;
  }

  Status send(const AVFrame* frame, std::vector<AvPacket>& packets) {
    WB_TRY(check_step(avcodec_send_frame(encoder_.get(), frame)));
    while (true) {
      AvPacket packet = make_packet();
      if (avcodec_receive_packet(encoder_.get(), packet.get()) < 0) return {};
      packets.push_back(std::move(packet));
    }
  }

  std::vector<int> picks_;
  PeakLimiter limiter_;
  Owned<SwrContext> resampler_;
  std::array<int, 3> shape_{};
  int64_t next_time_ = 0;
};

// Converts between the kinds of text that Matroska and MOV hold.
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
    const int size = avcodec_encode_subtitle(encoder_.get(), coded.data, kMaxBytes, &subtitle);
    WB_TRY(check_step(size));
    av_shrink_packet(&coded, size);
    coded.pts = coded.dts = packet->pts;
    coded.duration = packet->duration;
    return packets;
  }

 private:
  bool start(std::string_view container) override {
    if (container == "mpegts" || container == "mxf" || decoder_->subtitle_header == nullptr)
      return false;
    const bool is_mov = container == "mov" || container == "mp4";
    const AVCodecID codec = is_mov ? AV_CODEC_ID_MOV_TEXT : AV_CODEC_ID_SUBRIP;
    encoder_ = make_codec_context(avcodec_find_encoder(codec));
    encoder_->time_base = decoder_->pkt_timebase;
    encoder_->subtitle_header = reinterpret_cast<uint8_t*>(
        av_strdup(reinterpret_cast<const char*>(decoder_->subtitle_header)));
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    return (avcodec_descriptor_get(decoder_->codec_id)->props & AV_CODEC_PROP_TEXT_SUB) != 0;
  }
};

}  // namespace

std::unique_ptr<TrackConverter> TrackConverter::open(const OtherTrack& from,
                                                     std::string_view container,
                                                     const std::vector<int>& channels) {
  const AVCodec* codec = avcodec_find_decoder(from.codec->codec_id);
  if (codec == nullptr ||
      av_match_name(std::string(container).c_str(), "matroska,mov,mp4,mxf,mpegts,rtp") == 0)
    return nullptr;
  std::unique_ptr<TrackConverter> converter;
  if (codec->type == AVMEDIA_TYPE_AUDIO) converter = std::make_unique<SoundConverter>(channels);
  if (codec->type == AVMEDIA_TYPE_SUBTITLE) converter = std::make_unique<SubtitleConverter>();
  if (!converter) return nullptr;
  converter->decoder_ = make_codec_context(codec);
  AVCodecContext* decoder = converter->decoder_.get();
  decoder->pkt_timebase = to_av(from.time_base);
  const bool works = avcodec_parameters_to_context(decoder, from.codec) >= 0 &&
                     avcodec_open2(decoder, codec, nullptr) >= 0 && converter->start(container) &&
                     avcodec_open2(converter->encoder_.get(), nullptr, nullptr) >= 0;
  return works ? std::move(converter) : nullptr;
}

}  // namespace wavebrook::media
