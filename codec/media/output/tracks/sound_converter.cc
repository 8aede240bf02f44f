// Decodes sound, keeps it in step with its timestamps, and codes it again.
#include <numeric>

#include "codec/media/ffmpeg.h"
#include "codec/media/input/dv.h"
#include "codec/media/output/tracks/sound_mix.h"
#include "codec/media/output/tracks/track_converter.h"

namespace wavebrook::media {
namespace {

Result<int> check_step(int result) { return checked(result, "cannot convert a track"); }

// Sound becomes AAC in a transport stream or MP4, 24 bits for RTP and MXF, and otherwise lossless
// PCM.
std::pair<AVCodecID, AVSampleFormat> sound_codec_for(std::string_view container,
                                                     const AVCodecContext& decoder) {
  if (container == "mpegts" || container == "mp4") return {AV_CODEC_ID_AAC, AV_SAMPLE_FMT_FLTP};
  if (container == "rtp") return {AV_CODEC_ID_PCM_S24BE, AV_SAMPLE_FMT_S32};
  if (container == "f32le") return {AV_CODEC_ID_PCM_F32LE, AV_SAMPLE_FMT_FLT};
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
  Result<std::vector<AvPacket>> convert(const AVPacket& packet) override {
    const std::optional<int> rate =
        from_.steady_rate ? dv_sample_rate(packet, from_) : std::nullopt;
    WB_TRY(decode(&packet, rate));
    while (av_audio_fifo_size(waiting_.get()) >= frame_size()) WB_TRY(encode_frame());
    return std::exchange(packets_, {});
  }

  Result<std::vector<AvPacket>> fill_until(double seconds) override {
    if (first_time_) WB_TRY(add_silence(samples_until(seconds)));
    return std::exchange(packets_, {});
  }

  Result<std::vector<AvPacket>> finish(double seconds) override {
    WB_TRY(decode(nullptr, std::nullopt));
    if (resampler_) WB_TRY(resample(nullptr));
    if (first_time_) WB_TRY(add_silence(samples_until(seconds + max_lag_)));
    while (av_audio_fifo_size(waiting_.get()) > 0) WB_TRY(encode_frame());
    WB_TRY(send(nullptr));
    return std::exchange(packets_, {});
  }

 private:
  bool start(const OtherTrack& from, const ConverterRequest& request) override {
    constexpr int kAacBitsPerChannel = 128'000;
    const std::string_view container = request.container;
    from_ = from;
    picks_ = request.channels;
    max_lag_ = request.max_lag;
    const auto [codec, samples] = request.keeps_pcm
                                      ? std::pair(decoder_->codec_id, decoder_->sample_fmt)
                                      : sound_codec_for(container, *decoder_);
    const bool is_aac = codec == AV_CODEC_ID_AAC;
    encoder_ = make_codec_context(avcodec_find_encoder(codec));
    encoder_->sample_fmt = samples;
    encoder_->sample_rate =
        is_aac || container == "mxf" ? 48000 : from.steady_rate.value_or(decoder_->sample_rate);
    encoder_->time_base = {1, encoder_->sample_rate};
    if (request.covered_from)
      first_time_ = std::llround(*request.covered_from * encoder_->sample_rate);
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
    waiting_ =
        allocated(av_audio_fifo_alloc(samples, std::max(encoder_->ch_layout.nb_channels, 1), 1));
    if (container == "mp4") encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (!is_aac) return true;
    encoder_->bit_rate = int64_t{kAacBitsPerChannel} * encoder_->ch_layout.nb_channels;
    // At this rate the other coder is slower, and overshoots by several dB where a tone begins.
    av_opt_set(encoder_->priv_data, "aac_coder", "fast", 0);
    return true;
  }

  int frame_size() const { return encoder_->frame_size > 0 ? encoder_->frame_size : 1024; }

  // Counts the samples that are missing up to this time, in a track that covers the video.
  int64_t samples_until(double seconds) {
    if (!next_time_) next_time_ = first_time_;
    return std::llround(seconds * encoder_->sample_rate) - next_time_.value() -
           av_audio_fifo_size(waiting_.get());
  }

  bool is_lossy() const { return encoder_->codec_id == AV_CODEC_ID_AAC; }

  Status decode(const AVPacket* packet, std::optional<int> sample_rate) {
    if (avcodec_send_packet(decoder_.get(), packet) < 0)
      on_loss_("some sound is damaged, and is left out");
    const AvFrame frame = make_frame();
    while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) {
      frame->sample_rate = sample_rate.value_or(frame->sample_rate);
      WB_TRY(follow_settings(*frame));
      if (frame->pts != AV_NOPTS_VALUE) WB_TRY(keep_in_step(*frame));
      WB_TRY(resample(frame.get()));
    }
    return {};
  }

  Status follow_settings(AVFrame& frame) {
    const std::array shape = {frame.format, frame.sample_rate, frame.ch_layout.nb_channels};
    if (shape == shape_) return {};
    if (resampler_) WB_TRY(resample(nullptr));
    if (resampler_ && !is_lossy() && frame.sample_rate != shape_[1])
      on_loss_(fmt::format("the rate of {} changes, so it is resampled to {} Hz", from_.name(),
                           encoder_->sample_rate));
    const int channels = encoder_->ch_layout.nb_channels;
    if (resampler_ && !is_lossy() && frame.ch_layout.nb_channels > channels)
      on_loss_(fmt::format("{} gains channels midway, which are mixed down to {}", from_.name(),
                           channels));
    shape_ = shape;
    SwrContext* made = nullptr;
    const int result = swr_alloc_set_opts2(
        &made, &encoder_->ch_layout, encoder_->sample_fmt, encoder_->sample_rate, &frame.ch_layout,
        static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0, nullptr);
    resampler_.reset(made);
    WB_TRY(check_step(result));
    if (is_lossy()) av_opt_set_int(made, "flags", SWR_FLAG_RESAMPLE, 0);
    WB_TRY(set_mix(frame.ch_layout));
    return check_step(swr_init(made)).status();
  }

  // A gap is filled with silence. Sound that is coded with loss anyway is stretched to follow a
  // drift, and other sound keeps its samples until it is nearly a frame out.
  Status keep_in_step(const AVFrame& frame) {
    constexpr double kMinStretchedLag = 0.005, kMaxStretchedLag = 0.03;
    // A faster correction would be heard as a change of pitch.
    constexpr double kSecondsToCatchUp = 2, kMaxStretch = 0.0075;
    const double max_lag = is_lossy() ? kMaxStretchedLag : max_lag_;
    const int rate = encoder_->sample_rate;
    const int64_t time = av_rescale_q(frame.pts, decoder_->pkt_timebase, encoder_->time_base);
    if (!next_time_) next_time_ = std::min(time, first_time_.value_or(time));
    const int64_t gap = time + correction_ - *next_time_ - av_audio_fifo_size(waiting_.get()) -
                        swr_get_delay(resampler_.get(), rate);
    const double seconds = static_cast<double>(gap) / rate;
    // After a jump of the clock, the video too goes on from where it was.
    if (seconds < -1) {
      correction_ -= gap;
      return {};
    }
    if (seconds > max_lag) return add_silence(gap);
    if (seconds < -max_lag) {
      if (!is_lossy())
        on_loss_(
            fmt::format("{} runs ahead of the video, so some samples are left out; .mkv keeps all",
                        from_.name()));
      const int64_t length = av_rescale(frame.nb_samples, rate, frame.sample_rate);
      return check_step(swr_drop_output(resampler_.get(), static_cast<int>(std::min(-gap, length))))
          .status();
    }
    if (!is_lossy() || std::abs(seconds) < kMinStretchedLag) return {};
    const auto samples =
        static_cast<int>(rate * std::clamp(seconds / kSecondsToCatchUp, -kMaxStretch, kMaxStretch));
    return check_step(swr_set_compensation(resampler_.get(), samples, rate)).status();
  }

  Status add_silence(int64_t samples) {
    for (; samples > 0; samples -= frame_size()) {
      const AvFrame silence =
          WB_TRY(make_sound(static_cast<int>(std::min<int64_t>(samples, frame_size()))));
      av_samples_set_silence(silence->extended_data, 0, silence->nb_samples,
                             silence->ch_layout.nb_channels, encoder_->sample_fmt);
      WB_TRY(queue(*silence));
      if (av_audio_fifo_size(waiting_.get()) >= frame_size()) WB_TRY(encode_frame());
    }
    return {};
  }

  // A null frame empties the resampler.
  Status resample(const AVFrame* frame) {
    const int count = frame != nullptr ? frame->nb_samples : 0;
    const auto** samples =
        frame != nullptr ? const_cast<const uint8_t**>(frame->extended_data) : nullptr;
    const int room = WB_TRY(check_step(swr_get_out_samples(resampler_.get(), count))) + 1;
    const AvFrame made = WB_TRY(make_sound(room));
    made->nb_samples = WB_TRY(
        check_step(swr_convert(resampler_.get(), made->extended_data, room, samples, count)));
    return queue(*made);
  }

  Result<AvFrame> make_sound(int samples) const {
    AvFrame frame = make_frame();
    frame->format = encoder_->sample_fmt;
    frame->nb_samples = samples;
    WB_TRY(check_step(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout)));
    WB_TRY(check_step(av_frame_get_buffer(frame.get(), 0)));
    return frame;
  }

  Status queue(const AVFrame& frame) {
    auto** planes = reinterpret_cast<void**>(frame.extended_data);
    WB_TRY(check_step(av_audio_fifo_write(waiting_.get(), planes, frame.nb_samples)));
    if (!first_time_ || !next_time_) return {};
    const int64_t early =
        std::clamp<int64_t>(*first_time_ - *next_time_, 0, av_audio_fifo_size(waiting_.get()));
    *next_time_ += early;
    return check_step(av_audio_fifo_drain(waiting_.get(), static_cast<int>(early))).status();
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

  Status encode_frame() {
    const AvFrame frame =
        WB_TRY(make_sound(std::min(frame_size(), av_audio_fifo_size(waiting_.get()))));
    av_audio_fifo_read(waiting_.get(), reinterpret_cast<void**>(frame->extended_data),
                       frame->nb_samples);
    if (is_lossy()) limiter_.limit(*frame);
    frame->pts = next_time_.value_or(0);
    next_time_ = frame->pts + frame->nb_samples;
    return send(frame.get());
  }

  Status send(const AVFrame* frame) {
    WB_TRY(check_step(avcodec_send_frame(encoder_.get(), frame)));
    while (true) {
      AvPacket packet = make_packet();
      if (avcodec_receive_packet(encoder_.get(), packet.get()) < 0) return {};
      packets_.push_back(std::move(packet));
    }
  }

  OtherTrack from_;
  std::vector<int> picks_;
  double max_lag_ = 0;
  PeakLimiter limiter_;
  Owned<SwrContext> resampler_;
  std::array<int, 3> shape_{};
  Owned<AVAudioFifo> waiting_;
  std::optional<int64_t> next_time_;   // The first sample that waits has this time.
  std::optional<int64_t> first_time_;  // Sound that must cover the video starts here.
  int64_t correction_ = 0;
  std::vector<AvPacket> packets_;
};

}  // namespace

std::unique_ptr<TrackConverter> make_sound_converter() {
  return std::make_unique<SoundConverter>();
}

}  // namespace wavebrook::media
