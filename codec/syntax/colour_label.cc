#include "codec/syntax/colour_label.h"

#include <sstream>

#include "codec/syntax/parse_unit.h"

namespace wavebrook {

void write_colour_label(const VideoFormat& video, const VideoFormat& in_header,
                        std::vector<uint8_t>& units) {
  const Colour& colour = video.colour;
  if (colour == in_header.colour && video.is_full_range == in_header.is_full_range) return;
  append_text_unit(fmt::format("wavebrook-colour {} {} {} {:d}", static_cast<int>(colour.primaries),
                               static_cast<int>(colour.matrix), static_cast<int>(colour.transfer),
                               video.is_full_range),
                   units);
}

void read_colour_label(std::span<const uint8_t> data, VideoFormat& video) {
  constexpr size_t kLongest = 64;
  std::istringstream text(
      std::string(data.begin(), data.begin() + std::min(data.size(), kLongest)));
  std::string kind;
  uint32_t primaries = 0, matrix = 0, transfer = 0;
  bool is_full_range = false;
  text >> kind >> primaries >> matrix >> transfer >> is_full_range;
  const Colour colour{Primaries{primaries}, ColourMatrix{matrix}, Transfer{transfer}};
  if (!text || kind != "wavebrook-colour" || !colour.is_defined()) return;
  video.colour = colour;
  video.is_full_range = is_full_range;
}

}  // namespace wavebrook
