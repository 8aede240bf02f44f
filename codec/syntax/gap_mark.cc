#include "codec/syntax/gap_mark.h"

#include <sstream>

namespace wavebrook {
namespace {

constexpr std::string_view kGapTag = "wavebrook-gap";

}  // namespace

std::optional<GapMark> GapMark::read(std::span<const uint8_t> unit) {
  if (!is_sealed(unit)) return std::nullopt;
  std::istringstream text(std::string(unit.begin() + ParseInfo::kSize, unit.end()));
  std::string tag;
  GapMark mark;
  text >> tag >> mark.milliseconds >> mark.concealed_slices >> mark.missing_before >>
      mark.lacks_sound;
  return text && tag == kGapTag ? std::optional(mark) : std::nullopt;
}

void GapMark::append_to(std::vector<uint8_t>& units) const {
  append_sealed_unit(fmt::format("{} {} {} {} {:d}\n", kGapTag, milliseconds, concealed_slices,
                                 missing_before, lacks_sound),
                     units);
}

}  // namespace wavebrook
