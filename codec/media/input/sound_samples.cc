#include "codec/media/input/sound_samples.h"

#include <cmath>
#include <cstring>

#include "codec/media/ffmpeg.h"
#include "codec/media/input/packet_spool.h"
#include "codec/media/output/tracks/track_converter.h"

namespace wavebrook::media {
namespace {

const OtherTrack* first_sound(const InputInfo& input) {
  const auto found =
      std::ranges::find(input.tracks, AVMEDIA_TYPE_AUDIO,
                        [](const OtherTrack& track) { return track.codec->codec_type; });
  return found != input.tracks.end() ? &*found : nullptr;
}

// After a seek, only a clock that counts the samples themselves says exactly where each belongs.
Status seek_sound(Input& input, const OtherTrack& track, double start) {
  constexpr double kSecondsToSettle = 1;
  const InputInfo& info = input.info();
  const bool counts_samples =
      track.time_base == Rational{1, static_cast<uint32_t>(track.codec->sample_rate)};
  if (!counts_samples || !info.is_cursory || info.container->duration <= 0) return {};
  const double seconds = static_cast<double>(info.container->duration) / AV_TIME_BASE;
  const double share = std::min((start - kSecondsToSettle) / seconds, 1.0);
  return share <= 0 || input.seek({.share = share}) ? Status() : failure("cannot seek in it");
}

}  // namespace

std::optional<int> sample_rate_of(const InputInfo& input) {
  const OtherTrack* track = first_sound(input);
  return track != nullptr ? std::optional(track->codec->sample_rate) : std::nullopt;
}

Result<SoundSamples> read_sound(Input& input, double start, std::optional<double> stop,
                                const Notify& notify, const std::function<Status()>& check) {
  const OtherTrack* track = first_sound(input.info());
  if (track == nullptr) return bad_usage("it has no sound");
  const auto converter = TrackConverter::open(*track, {.container = "f32le", .on_loss = notify});
  if (!converter) return failure("{} cannot be decoded", track->name());
  WB_TRY(seek_sound(input, *track, start));

  const int rate = converter->encoder().sample_rate;
  SoundSamples sound{converter->encoder().ch_layout.nb_channels};
  const int64_t first =
      std::llround(input.info().start_seconds * rate) + std::llround(start * rate);
  const int64_t length = stop ? std::llround(*stop * rate) - std::llround(start * rate) : INT64_MAX;
  if (stop) sound.samples.resize(length * sound.channels);
  const int64_t step = sound.channels * int64_t{sizeof(float)};
  int64_t reached = 0;
  const auto place = [&](const std::vector<AvPacket>& packets) {
    for (const AvPacket& packet : packets) {
      const int64_t offset = packet->pts - first;
      const int64_t begin = std::max<int64_t>(offset, 0);
      const int64_t end = std::min(offset + packet->size / step, length);
      reached = std::max(reached, end);
      if (end <= begin) continue;
      if (!stop) sound.samples.resize(reached * sound.channels);
      std::memcpy(&sound.samples[begin * sound.channels], packet->data + (begin - offset) * step,
                  (end - begin) * step);
    }
  };
  const auto take = [&](const AvPacket& packet) -> Status {
    if (packet->stream_index == track->index) place(WB_TRY(converter->convert(*packet)));
    return {};
  };
  bool has_more = true;
  while (has_more && reached < length) {
    WB_TRY(check());
    has_more = WB_TRY(input.next()).has_value();
    WB_TRY(for_each_packet(input.take_other_packets(INFINITY), take));
  }
  place(WB_TRY(converter->finish(0)));
  return sound;
}

}  // namespace wavebrook::media
