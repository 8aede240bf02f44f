#include "codec/vc2/ffmpeg_rules.h"

#include <algorithm>
#include <bit>

namespace wavebrook::vc2::ffmpeg {
namespace {

constexpr int kMaxDepth = 4;
constexpr int kMaxBitDepth = 12;
constexpr size_t kFrameRatePresets = 11;
constexpr size_t kColourPresets = 5;

constexpr uint8_t kBytesThatMustNotFollowABlock[] = {
    41,  43,  57,  59,  105, 107, 121, 123, 129, 131, 137, 139, 145, 147, 153,
    155, 161, 163, 169, 171, 177, 179, 185, 187, 225, 227, 233, 235, 249, 251};

template <class T>
Preset<T> preset_for(const T& value, std::span<const T> table) {
  const size_t index = std::find(table.begin() + 1, table.end(), value) - table.begin();
  return index < table.size() ? Preset<T>{static_cast<uint32_t>(index)} : Preset<T>{0, value};
}

Preset<SignalRange> signal_range(const VideoFormat& video) {
  const int extra_bits = video.picture.bit_depth - 8;
  const uint32_t middle = 128U << extra_bits;
  const bool may_say_full = extra_bits == 0 || video.picture.bit_depth > kMaxBitDepth;
  const SignalRange range =
      video.is_full_range && may_say_full
          ? SignalRange{0, 2 * middle - 1, middle, 2 * middle - 1}
          : SignalRange{16U << extra_bits, 219U << extra_bits, middle, 224U << extra_bits};
  return preset_for(range, std::span(kSignalRanges, 5));
}

Preset<ColourNumbers> colour(Colour wanted) {
  if (wanted.matrix == ColourMatrix::kFcc) wanted.matrix = ColourMatrix::kBt601;
  const Preset<Colour> preset = preset_for(wanted, std::span(kColours, kColourPresets));
  const auto if_allowed = [](auto value) -> std::optional<uint32_t> {
    const auto index = static_cast<uint32_t>(value);
    return index > 0 && index <= 3 ? std::optional(index) : std::nullopt;
  };
  if (preset.index > 0) return {preset.index};
  return {0,
          {if_allowed(wanted.primaries), if_allowed(wanted.matrix), if_allowed(wanted.transfer)}};
}

bool slices_stay_inside_bands(const SliceGeometry& geometry, int across) {
  for (int c = 0; c < 2; ++c) {
    for (int level = 1; level <= geometry.transform.depth; ++level) {
      const int width = geometry.transform.band_size(geometry.format.plane_size(c), level).width;
      for (int slice = across - 1; slice >= 0; --slice) {
        const int left = slice_edge(width, slice, across);
        const int right = slice_edge(width, slice + 1, across);
        if (right + 3 <= width) break;
        if (right - left > 2 && left + round_up(right - left, 4) > width) return false;
      }
    }
  }
  return true;
}

}  // namespace

SequenceHeader sequence_header(const VideoFormat& video, Profile profile, bool is_field_coded) {
  // Only the base format gives the field order.
  constexpr uint32_t kBottomFirstBase = 0;
  constexpr uint32_t kTopFirstBase = 12;
  constexpr uint32_t kBt2020Base = 18;
  const bool is_bottom_first = video.scan == Scan::kBottomFieldFirst;
  const bool inherits_colour = video.colour.matrix == ColourMatrix::kBt2020 && !is_bottom_first;
  const uint32_t top_first_base = inherits_colour ? kBt2020Base : kTopFirstBase;
  const auto width = static_cast<uint32_t>(video.picture.size.width);
  const auto height = static_cast<uint32_t>(video.picture.size.height);
  return {.major_version = profile == Profile::kLowDelay ? 1U : 2U,
          .profile = static_cast<uint32_t>(profile),
          .base_format = is_bottom_first ? kBottomFirstBase : top_first_base,
          .frame_size = std::array{width, height},
          .chroma = static_cast<uint32_t>(video.picture.chroma),
          .scan = video.scan == Scan::kProgressive ? 0 : 1,
          .frame_rate = preset_for(video.frame_rate, std::span(kFrameRates, kFrameRatePresets)),
          .pixel_aspect = preset_for<Rational>(video.pixel_aspect, kPixelAspects),
          .clean_area = CleanArea{width, height, 0, 0},
          .signal_range = signal_range(video),
          .colour = inherits_colour ? std::nullopt : std::optional(colour(video.colour)),
          .coding_mode = is_field_coded ? 1U : 0U};
}

int deepest_transform(const PictureFormat& format) {
  int depth = kMaxDepth;
  while (depth > 0 && format.plane_size(1).width <= 3 << depth) --depth;
  return depth;
}

int deepest_transform(const PictureFormat& format, Wavelet wavelet) {
  const bool overflows = wavelet == Wavelet::kFidelity && format.bit_depth == 8;
  return std::min(deepest_transform(format), overflows ? kMaxDepth - 1 : kMaxDepth);
}

int deepest_low_delay_transform(const PictureFormat& format, Wavelet wavelet) {
  // The sum of three neighbouring DC values amplifies a picture by at most this, at depths 1 to 4.
  constexpr int kGain[kWavelets][kMaxDepth] = {{11, 22, 44, 88}, {11, 24, 50, 100},
                                               {11, 22, 45, 88}, {3, 3, 3, 3},
                                               {6, 12, 24, 48},  {18, 76, 309, 1243}};
  if (format.bit_depth > kMaxBitDepth || wavelet == Wavelet::kDaubechies97) return kMaxDepth;
  const auto& gains = kGain[static_cast<int>(wavelet)];
  return static_cast<int>(std::count_if(std::begin(gains), std::end(gains), [&](int gain) {
    return gain << (format.bit_depth - 1) <= kMaxDcSum;
  }));
}

int safe_slices_across(const SliceGeometry& wanted) {
  const int across = wanted.slices.width;
  if (wanted.format.bit_depth == 8) return across;
  for (int distance = 0; across + distance <= wanted.format.size.width; ++distance) {
    for (const int candidate : {across - distance, across + distance}) {
      if (2 * candidate > across && slices_stay_inside_bands(wanted, candidate)) return candidate;
    }
  }
  return across;
}

SliceRules hq_slice_rules(std::optional<int> fixed_index, std::optional<uint32_t> slice_cap) {
  SliceRules rules;
  for (const uint8_t byte : kBytesThatMustNotFollowABlock) rules.avoided_lengths.add(byte);
  if (fixed_index) {
    rules.qps.add(*fixed_index);
    rules.prefix_bytes = rules.avoided_lengths.contains(*fixed_index) ? 1 : 0;
  }
  if (fixed_index && !slice_cap) return rules;
  for (int index = fixed_index.value_or(-1) + 1; index <= kMaxQuantIndex; ++index) {
    if (!rules.avoided_lengths.contains(index)) rules.qps.add(index);
  }
  if (slice_cap) rules.max_block_bytes = block_bytes_within(*slice_cap, rules.prefix_bytes);
  return rules;
}

uint32_t safe_low_delay_bytes(uint32_t bytes, int slices) {
  const uint32_t smaller = bytes / slices;
  if (std::has_single_bit(smaller)) return (smaller - 1) * slices;
  return std::has_single_bit(smaller + 1) ? smaller * slices : bytes;
}

std::optional<std::string> objection(const Sequence& sequence, Profile profile,
                                     const Transform& transform) {
  const PictureFormat format = sequence.picture_format();
  if (sequence.is_field_coded) return "FFmpeg cannot decode field coding";
  if (format.bit_depth > kMaxBitDepth) {
    return fmt::format("FFmpeg cannot decode {}-bit VC-2", format.bit_depth);
  }
  if (transform.vertical == Wavelet::kDaubechies97) {
    return "FFmpeg decodes the Daubechies wavelet wrongly";
  }
  if (transform.vertical == Wavelet::kFidelity && format.bit_depth == 8 && transform.depth > 3) {
    return "FFmpeg decodes the Fidelity wavelet wrongly at 8 bits and depth 4";
  }
  if (deepest_transform(format) == 0) {
    return "FFmpeg may decode wrongly a picture whose chroma is less than 7 samples wide";
  }
  if (profile == Profile::kLowDelay &&
      transform.depth > deepest_low_delay_transform(format, transform.vertical)) {
    return fmt::format("FFmpeg may decode {}-bit Low Delay wrongly at depth {}", format.bit_depth,
                       transform.depth);
  }
  return std::nullopt;
}

}  // namespace wavebrook::vc2::ffmpeg
