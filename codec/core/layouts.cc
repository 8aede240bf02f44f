#include "codec/core/layouts.h"

#include <algorithm>
#include <vector>

namespace wavebrook {
namespace {

// `order` lists the samples of each plane, with "|" between the planes. A is alpha, and x is
// unused.
struct Arrangement {
  std::string_view name, order;
  Chroma chroma;
  int bit_depth = 8;
  bool is_in_high_bits = false;
};

PixelLayout layout_from(const Arrangement& given) {
  const bool is_rgb = given.order.find('R') != std::string_view::npos;
  PixelLayout layout{.chroma = given.chroma,
                     .bit_depth = given.bit_depth,
                     .is_rgb = is_rgb,
                     .shift = given.is_in_high_bits ? 16 - given.bit_depth : 0};
  const auto place_of = [&](char letter) {
    const size_t at = given.order.find(letter);
    const size_t start = given.order.rfind('|', at) + 1;
    const std::string_view plane = given.order.substr(start, given.order.find('|', at) - start);
    return ComponentPlace{static_cast<int>(std::ranges::count(given.order.substr(0, at), '|')),
                          static_cast<int>(at - start) * layout.sample_bytes(),
                          static_cast<int>(std::ssize(plane) / std::ranges::count(plane, letter)) *
                              layout.sample_bytes()};
  };
  const std::string_view letters = is_rgb ? "GBR" : "YUV";
  std::ranges::transform(letters, layout.places, place_of);
  if (given.order.find('A') != std::string_view::npos) layout.alpha = place_of('A');
  return layout;
}

std::vector<NamedLayout> list_layouts() {
  using enum Chroma;
  constexpr Arrangement kOthers[] = {
      {"nv12", "Y|UV", k420},           {"nv21", "Y|VU", k420},
      {"nv16", "Y|UV", k422},           {"nv24", "Y|UV", k444},
      {"nv42", "Y|VU", k444},           {"nv20", "Y|UV", k422, 10},
      {"uyvy422", "UYVY", k422},        {"yuyv422", "YUYV", k422},
      {"yvyu422", "YVYU", k422},        {"y210", "YUYV", k422, 10, true},
      {"y212", "YUYV", k422, 12, true}, {"vuya", "VUYA", k444},
      {"ayuv64", "AYUV", k444, 16},     {"rgb24", "RGB", k444},
      {"bgr24", "BGR", k444},           {"rgba", "RGBA", k444},
      {"bgra", "BGRA", k444},           {"argb", "ARGB", k444},
      {"abgr", "ABGR", k444},           {"rgb0", "RGBx", k444},
      {"bgr0", "BGRx", k444},           {"0rgb", "xRGB", k444},
      {"0bgr", "xBGR", k444},           {"rgb48", "RGB", k444, 16},
      {"bgr48", "BGR", k444, 16},       {"rgba64", "RGBA", k444, 16},
      {"bgra64", "BGRA", k444, 16}};
  std::vector<NamedLayout> all = {{"v210", PixelLayout::v210()}};
  const auto add = [&](const Arrangement& given) {
    PixelLayout layout = layout_from(given);
    all.push_back({fmt::format("{}{}", given.name, given.bit_depth > 8 ? "le" : ""), layout});
    layout.is_big_endian = true;
    if (given.bit_depth > 8 && layout.shift == 0)
      all.push_back({fmt::format("{}be", given.name), layout});
  };
  for (const int bits : {8, 10, 12, 14, 16}) {
    const std::string depth = bits > 8 ? std::to_string(bits) : "";
    add({"gbrp" + depth, "G|B|R", k444, bits});
    for (const auto& [chroma, digits] : {std::pair{k420, "420"}, {k422, "422"}, {k444, "444"}}) {
      add({fmt::format("yuv{}p{}", digits, depth), "Y|U|V", chroma, bits});
      if (bits > 8 && bits != 14)
        add({fmt::format("p{}{}", digits[2], bits), "Y|UV", chroma, bits, true});
    }
  }
  for (const Arrangement& other : kOthers) add(other);
  return all;
}

}  // namespace

std::span<const NamedLayout> named_layouts() {
  static const std::vector<NamedLayout> kAll = list_layouts();
  return kAll;
}

Result<int> find_layout(std::string_view name) {
  const std::span<const NamedLayout> all = named_layouts();
  const std::string full = std::string(name) + "le";
  for (int i = 0; i < std::ssize(all); ++i) {
    if (all[i].name == name || all[i].name == full) return i;
  }
  return bad_usage(
      "there is no layout \"{}\": use one such as yuv420p, yuv422p10, nv12, p010, uyvy422, v210, "
      "rgb24, bgra or rgb48",
      name);
}

}  // namespace wavebrook
