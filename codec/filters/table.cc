#include "codec/core/numbers.h"
#include "codec/filters/filter.h"
#include "kernels/median/median.h"
#include "kernels/morphology/morphology.h"

namespace wavebrook {
namespace {

// Makes a filter of a kernel that takes (stream, from, to, side, channels), with an odd side in
// this range.
template <auto& kKernel, int kMin, int kMax>
Result<FilterPointer> window_filter(std::string_view name,
                                    std::optional<std::string_view> argument) {
  struct WindowFilter final : PlaneFilter {
    explicit WindowFilter(int window_side) : side(window_side) {}
    void apply(Stream& stream, const PlaneInput& from, const AnyPlane& to) const override {
      kKernel(stream, from.planes[0], to, side, from.channels);
    }
    int side;
  };
  const std::string_view digits = argument.value_or("3");
  const std::optional<int64_t> side = parse_number<int64_t>(digits);
  if (!side)
    return bad_usage("{} takes the side of its window, as in {}=3, not \"{}\"", name, name, digits);
  if (*side < kMin || *side > kMax || *side % 2 == 0)
    return bad_usage("the window of {} must be odd and {} to {}, not {}", name, kMin, kMax, *side);
  return std::make_shared<WindowFilter>(*side);
}

constexpr FilterType kFilterTypes[] = {
    {"restore", "", "", nullptr},
    {"progressive", "", "Fields matched, or else deinterlaced", make_progressive},
    {"deinterlace", "[=frame|field]", "One frame from three", make_deinterlacer, "frame"},
    {"deinterlace-mc", "[=frame|field]", "The same along the motion",
     make_compensating_deinterlacer, "frame"},
    {"ivtc", "", "Four film frames from five", make_ivtc},
    {"denoise", "[=SIGMA[:CHROMA_SIGMA]]", "One frame from seven, along motion", make_denoiser},
    {"despot", "", "Spots in one frame of five, filled along motion", make_despotter},
    {"fps", "=RATE", "Twice the frames, along motion", make_rate_changer},
    {"scale", "=WxH", "Lanczos, to half the size", make_scaler},
    {"crop", "=WxH+X+Y|auto", "The middle, of half the size", make_cropper},
    {"median", "=N", "Median of a square window", window_filter<median, 3, kMaxMedianSide>, "3"},
    {"dilate", "=N", "Maximum of a square window", window_filter<dilate, 1, kMaxMorphologySide>,
     "3"},
    {"erode", "=N", "Minimum of a square window", window_filter<erode, 1, kMaxMorphologySide>, "3"},
    {"tonemap", "[=NITS]", "PQ and BT.2020 to BT.709", make_tone_mapper}};

std::vector<FilterType>& known_types() {
  static std::vector<FilterType> types(std::begin(kFilterTypes), std::end(kFilterTypes));
  return types;
}

}  // namespace

std::string FilterType::example(Size picture, int window) const {
  const auto half = [](int side) { return round_up(divide_up(side, 2), 4); };
  if (takes_window()) return fmt::format("{}={}", name, window);
  if (make == make_rate_changer) return fmt::format("{}=50", name);
  if (!argument.starts_with("=WxH")) return std::string(name);
  Size size{half(picture.width), half(picture.height)};
  if (make == make_cropper)
    size = {std::min(size.width, picture.width), std::min(size.height, picture.height)};
  return fmt::format("{}={}x{}", name, size.width, size.height);
}

std::span<const FilterType> filter_types() { return known_types(); }

void add_filter_type(const FilterType& type) { known_types().push_back(type); }

}  // namespace wavebrook
