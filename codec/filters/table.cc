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

std::vector<FilterType>& known_types() {
  constexpr auto kAcross = &Size::width, kDown = &Size::height;
  const auto sides = [](double min, double max) {
    return std::vector<FilterNumber>{{"Side", min, max, 2, 3}};
  };
  static std::vector<FilterType> types = {
      {"restore", "", "", nullptr},
      {"progressive", "", "Fields matched, or else deinterlaced", make_progressive},
      {"deinterlace",
       "[=frame|field]",
       "One frame from three",
       make_deinterlacer,
       "frame",
       {"frame", "field"}},
      {"deinterlace-mc",
       "[=frame|field]",
       "The same along the motion",
       make_compensating_deinterlacer,
       "frame",
       {"frame", "field"}},
      {"ivtc", "", "Four film frames from five", make_ivtc},
      {"denoise",
       "[=SIGMA[:CHROMA_SIGMA]]",
       "One frame from seven, along motion",
       make_denoiser,
       "",
       {""},
       {{"Luma", 0, 32, 0.5, 5, ':'}, {"Chroma", 0, 32, 0.5, 5}}},
      {"despot", "", "Spots in one frame of five, filled along motion", make_despotter},
      {"fps",
       "=RATE",
       "Twice the frames, along motion",
       make_rate_changer,
       "",
       {"23.976", "29.97", "59.94"},
       {{"Rate", 1, 120, 1, 50}}},
      {"scale",
       "=WxH",
       "Lanczos, to half the size",
       make_scaler,
       "",
       {},
       {{"Width", 0, 3, 2, 1, 'x', kAcross}, {"Height", 0, 3, 4, 1, ' ', kDown}}},
      {"crop",
       "=WxH+X+Y|auto",
       "The middle, of half the size",
       make_cropper,
       "",
       {"auto"},
       {{"Width", 0, 1, 2, 1, 'x', kAcross},
        {"Height", 0, 1, 4, 1, '+', kDown},
        {"Left", 0, 1, 2, 0, '+', kAcross},
        {"Top", 0, 1, 4, 0, ' ', kDown}}},
      {"median",
       "=N",
       "Median of a square window",
       window_filter<median, 3, kMaxMedianSide>,
       "3",
       {},
       sides(3, kMaxMedianSide)},
      {"dilate",
       "=N",
       "Maximum of a square window",
       window_filter<dilate, 1, kMaxMorphologySide>,
       "3",
       {},
       sides(1, kMaxMorphologySide)},
      {"erode",
       "=N",
       "Minimum of a square window",
       window_filter<erode, 1, kMaxMorphologySide>,
       "3",
       {},
       sides(1, kMaxMorphologySide)},
      {"tonemap",
       "[=NITS]",
       "PQ and BT.2020 to BT.709",
       make_tone_mapper,
       "",
       {""},
       {{"Nits", 100, 10000, 100, 1000}}}};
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
