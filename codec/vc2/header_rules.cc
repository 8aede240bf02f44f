#include "codec/vc2/header_rules.h"

#include <algorithm>

namespace wavebrook::vc2 {
namespace {

// Levels 64 to 66 map pictures to the fixed rates of SDI links.
constexpr bool is_link_level(uint32_t level) { return level >= 64 && level <= 66; }
constexpr bool is_general_level(uint32_t level) { return level >= 1 && level <= 7; }

template <class... Choices>
constexpr bool is_one_of(uint32_t value, Choices... choices) {
  return ((value == static_cast<uint32_t>(choices)) || ...);
}

struct Faults {
  template <class... Args>
  void unless(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds) lines.push_back(fmt::format(format, std::forward<Args>(args)...));
  }
  void unless_defined(std::string_view name, uint32_t index, size_t count) {
    unless(index < count, "{} {} is not defined", name, index);
  }

  std::vector<std::string> lines;
};

void check_ratio(Faults& faults, std::string_view name,
                 const std::optional<Preset<Rational>>& preset, size_t presets) {
  if (!preset) return;
  faults.unless_defined(name, preset->index, presets);
  faults.unless(preset->index > 0 || preset->numbers.is_positive(), "the {} has a zero in it",
                name);
}

// Takes from the header what the level lets it override. Says whether the rest suits the level.
bool take_allowed_overrides(SequenceHeader& header) {
  const uint32_t base = header.base_format;
  const auto take_frame_rate = [&](uint32_t index) {
    if (header.frame_rate && header.frame_rate->index == index) header.frame_rate.reset();
  };
  const auto take_progressive_frames = [&] {
    if (header.coding_mode == 1) return true;
    const bool is_progressive = header.scan == 0U;
    header.scan.reset();
    return is_progressive;
  };
  const bool has_frames = header.coding_mode == 0;
  const bool is_low_delay = header.profile == static_cast<uint32_t>(Profile::kLowDelay);
  const auto [width, height] = header.frame_size.value_or(std::array{0U, 0U});
  switch (header.level) {
    case 1:
      return base >= 1 && base <= 6 && has_frames;
    case 2:
      if (base == 7 && width == 720 && height >= 480 && height <= 486) header.frame_size.reset();
      return is_one_of(base, 7, 8, 22) && take_progressive_frames();
    case 3:
      if (is_one_of(base, 11, 12)) return take_progressive_frames();
      return is_one_of(base, 9, 10, 13, 14, 21) && has_frames;
    case 4:
      take_frame_rate(11);
      return base == 15 && has_frames;
    case 5:
      return base == 16 && has_frames;
    case 6:
      return is_one_of(base, 17, 18) && has_frames;
    case 7:
      return is_one_of(base, 19, 20) && has_frames;
    case 64:
      if (base == 13) take_frame_rate(8);
      return is_one_of(base, 13, 14) && has_frames && is_low_delay;
    case 65:
      if (is_one_of(base, 11, 12) && width == 1440 && height == 1080 && header.pixel_aspect &&
          header.pixel_aspect->index == 6 && header.clean_area) {
        header.frame_size.reset();
        header.pixel_aspect.reset();
        header.clean_area.reset();
      }
      if (has_frames) return is_one_of(base, 9, 10) && is_low_delay;
      return is_one_of(base, 11, 12) && is_low_delay;
    default:
      return is_one_of(base, 17, 18) && has_frames && !is_low_delay;
  }
}

bool keeps_level(SequenceHeader header) {
  return take_allowed_overrides(header) && !header.frame_size && !header.chroma && !header.scan &&
         !header.frame_rate && !header.pixel_aspect && !header.clean_area && !header.signal_range &&
         !header.colour;
}

struct LinkCoding {
  Wavelet wavelet;
  int depth;
  Size slices;
  Rational slice_bytes;

  bool operator==(const LinkCoding&) const = default;
};

LinkCoding link_coding(const SequenceHeader& header) {
  if (header.level == 64) return {Wavelet::kHaarWithShift, 2, {120, 270}, {64, 1}};
  if (header.level == 66) return {Wavelet::kLeGall53, 3, {120, 270}};
  const bool is_50_hz = header.base_format % 2 == 0;
  if (header.coding_mode == 0)
    return {Wavelet::kLeGall53, 3, {80, 90}, {is_50_hz ? 288U : 243U, 5}};
  if (header.frame_size) return {Wavelet::kLeGall53, 3, {90, 68}, {is_50_hz ? 1152U : 972U, 17}};
  return {Wavelet::kLeGall53, 3, {120, 68}, {is_50_hz ? 864U : 729U, 17}};
}

bool has_equal_slices(const SliceGeometry& geometry) {
  const auto divides = [&](int component) {
    const Size dc = geometry.transform.band_size(geometry.format.plane_size(component), 0);
    return dc.width % geometry.slices.width == 0 && dc.height % geometry.slices.height == 0;
  };
  return divides(0) && divides(1);
}

}  // namespace

std::vector<std::string> faults_in(const SequenceHeader& header,
                                   const std::optional<Sequence>& sequence) {
  Faults faults;
  faults.unless(header.minor_version == 0, "the minor version is {}, not 0", header.minor_version);
  faults.unless(header.is_vc2(), "profile {} is not part of VC-2", header.profile);
  faults.unless_defined("scan", header.scan.value_or(0), 2);
  check_ratio(faults, "frame rate", header.frame_rate, std::size(kFrameRates));
  check_ratio(faults, "pixel aspect ratio", header.pixel_aspect, std::size(kPixelAspects));
  if (header.colour) {
    const ColourNumbers& colour = header.colour->numbers;
    faults.unless_defined("colour preset", header.colour->index, std::size(kColours));
    faults.unless_defined("primaries index", colour.primaries.value_or(0), 5);
    faults.unless_defined("colour matrix", colour.matrix.value_or(0), 5);
    faults.unless_defined("transfer function", colour.transfer.value_or(0), 6);
  }
  if (is_general_level(header.level) || is_link_level(header.level)) {
    faults.unless(keeps_level(header), "level {} does not allow this video format", header.level);
  } else {
    faults.unless_defined("level", header.level, 1);
  }
  if (sequence) {
    const CleanArea area = sequence->clean_area;
    const Size frame = sequence->video.picture.size;
    faults.unless(int64_t{area.left} + area.width <= frame.width &&
                      int64_t{area.top} + area.height <= frame.height,
                  "the clean area of {}x{} at {},{} does not lie inside the {}x{} frame",
                  area.width, area.height, area.left, area.top, frame.width, frame.height);
  }
  return faults.lines;
}

std::vector<std::string> faults_in(const SequenceHeader& header,
                                   const TransformParameters& parameters,
                                   const PictureCoding& coding) {
  Faults faults;
  const uint32_t level = header.level;
  if (level == 0) return {};
  const Transform& transform = coding.geometry.transform;
  faults.unless(!parameters.horizontal_wavelet && !parameters.horizontal_only_depth,
                "level {} does not allow an asymmetric transform", level);
  if (is_general_level(level)) {
    const QuantMatrix& matrix = coding.syntax.matrix;
    faults.unless(parameters.wavelet <= 4 && parameters.depth <= 4,
                  "level {} does not allow wavelet {} at depth {}", level, parameters.wavelet,
                  parameters.depth);
    faults.unless(*std::max_element(matrix.begin(), matrix.end()) <= 127,
                  "level {} does not allow matrix entries above 127", level);
    faults.unless(has_equal_slices(coding.geometry), "level {} needs slices of equal size", level);
  } else if (is_link_level(level)) {
    const LinkCoding actual{transform.vertical, transform.depth, coding.geometry.slices,
                            parameters.slice_bytes};
    faults.unless(actual == link_coding(header) && !parameters.custom_matrix &&
                      parameters.prefix_bytes == 0 && parameters.size_scaler == 1,
                  "level {} prescribes other transform and slice parameters", level);
  }
  return faults.lines;
}

uint32_t min_major_version(const SequenceHeader& header) {
  const Preset<ColourNumbers> colour = header.colour.value_or(Preset<ColourNumbers>{});
  const bool names_new_preset = (header.frame_rate && header.frame_rate->index > 11) ||
                                (header.signal_range && header.signal_range->index > 4) ||
                                colour.index > 4 || colour.numbers.primaries > 3U ||
                                colour.numbers.matrix > 3U || colour.numbers.transfer > 3U;
  if (names_new_preset) return 3;
  return header.profile == static_cast<uint32_t>(Profile::kHighQuality) ? 2 : 1;
}

bool level_allows_order(uint32_t level, ParseCode previous, ParseCode next) {
  if (!is_link_level(level)) return true;
  if (previous == ParseCode::kSequenceHeader) return is_picture(next);
  return next == ParseCode::kSequenceHeader || next == ParseCode::kEndOfSequence;
}

}  // namespace wavebrook::vc2
