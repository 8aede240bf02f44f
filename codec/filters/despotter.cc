#include "codec/filters/by_fields.h"
#include "kernels/despot/despot.h"

namespace wavebrook {
namespace {

Status despot_picture(Despotter& despotter, const FilterInput& from, PicturePart part,
                      const PictureView& to) {
  DespotInput input{.chroma = to.format.chroma};
  for (const int offset : {0, -1, 1, -2, 2}) {
    if (!from.has(offset)) continue;
    const int layer = input.planes[0].count;
    input.layers[kDespotReach + offset] = layer;
    for (int c = 0; c < kComponents; ++c) {
      input.planes[c].at[layer] = part.of(from.at(offset), c);
      input.planes[c].count = layer + 1;
    }
  }
  return despotter.despot(input, part.of(to));
}

class DespotFilter final : public Filter {
 public:
  int reach() const override { return kDespotReach; }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    return by_fields(despot_picture, setting.stream);
  }
};

}  // namespace

Result<FilterPointer> make_despotter(std::string_view name,
                                     std::optional<std::string_view> argument) {
  if (argument) return takes_no_setting(name, *argument);
  return std::make_shared<DespotFilter>();
}

}  // namespace wavebrook
