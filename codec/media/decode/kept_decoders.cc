#include "codec/media/decode/kept_decoders.h"

#include <fmt/ranges.h>

#include "codec/media/decode/video_decoder.h"
#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

// Lists all that a decoder takes from its container.
std::string purpose_of(const AVCodecParameters& video, Rational time_base) {
  const int numbers[] = {video.codec_id,
                         static_cast<int>(video.codec_tag),
                         video.format,
                         video.width,
                         video.height,
                         video.profile,
                         video.level,
                         video.video_delay,
                         video.field_order,
                         video.color_range,
                         video.color_primaries,
                         video.color_trc,
                         video.color_space,
                         video.chroma_location,
                         video.sample_aspect_ratio.num,
                         video.sample_aspect_ratio.den,
                         to_av(time_base).num,
                         to_av(time_base).den};
  return fmt::format("{} {}", numbers, std::span(video.extradata, video.extradata_size));
}

}  // namespace

std::shared_ptr<KeptDecoders> make_kept_decoders() { return std::make_shared<KeptDecoders>(); }

OpenDecoder KeptDecoders::take(const AVCodecParameters& video, Rational time_base) {
  const std::string purpose = purpose_of(video, time_base);
  decltype(idle_) taken;
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(idle_, purpose, &decltype(idle_)::value_type::first);
  const bool suits = found != idle_.end();
  if (!idle_.empty()) taken.splice(taken.end(), idle_, suits ? found : idle_.begin());
  lock.unlock();
  return suits ? std::move(taken.front().second) : OpenDecoder();
}

void KeptDecoders::keep(const AVCodecParameters& video, Rational time_base, OpenDecoder decoder) {
  const std::lock_guard lock(mutex_);
  idle_.emplace_back(purpose_of(video, time_base), std::move(decoder));
}

}  // namespace wavebrook::media
