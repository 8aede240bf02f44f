#include "codec/pipeline/filters.h"

#include <charconv>

#include "kernels/median/median.h"

namespace wavebrook {
namespace {

Status add_deinterlacer(Filters& filters, std::optional<std::string_view> mode) {
  if (filters.deinterlacing) return bad_usage("a chain can deinterlace only once");
  if (mode && mode != "frame" && mode != "field") {
    return bad_usage("deinterlace takes frame or field, not \"{}\"", *mode);
  }
  filters.deinterlacing = Deinterlacing{.keeps_both_fields = mode == "field"};
  return {};
}

Status add_filter(Filters& filters, std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  std::optional<std::string_view> value;
  if (equals != std::string_view::npos) value = text.substr(equals + 1);
  if (name == "deinterlace") return add_deinterlacer(filters, value);
  if (name != "median" && name != "dilate" && name != "erode") {
    return bad_usage("there is no filter \"{}\": use deinterlace, median, dilate, erode", name);
  }
  const std::string_view digits = value.value_or("3");
  int64_t side = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), side);
  if (error != std::errc() || end != digits.end()) {
    return bad_usage("{} takes the side of its window, as in {}=3, not \"{}\"", name, name, digits);
  }
  const SpatialFilter filter = WB_TRY(spatial_filter(name, side));
  (filters.deinterlacing ? filters.late : filters.early).push_back(filter);
  return {};
}

}  // namespace

Result<Filters> parse_filters(std::string_view chain) {
  Filters filters;
  for (size_t start = 0; start <= chain.size();) {
    const size_t end = std::min(chain.find(',', start), chain.size());
    WB_TRY(add_filter(filters, chain.substr(start, end - start)));
    start = end + 1;
  }
  return filters;
}

Result<SpatialFilter> spatial_filter(std::string_view name, int64_t side) {
  const bool is_median = name == "median";
  const int least = is_median ? 3 : 1;
  const int most = is_median ? kMaxMedianSide : kMaxMorphologySide;
  if (side < least || side > most || side % 2 == 0) {
    return bad_usage("the window of {} must be odd and {} to {}, not {}", name, least, most, side);
  }
  if (is_median) return Median{static_cast<int>(side)};
  return Morphology{name == "dilate", static_cast<int>(side)};
}

void apply(Stream& stream, const SpatialFilter& filter, const AnyPlane& from, const AnyPlane& to) {
  if (const auto* how = std::get_if<Morphology>(&filter)) return morph(stream, from, to, *how);
  median(stream, from, to, std::get<Median>(filter).side);
}

}  // namespace wavebrook
