#include "codec/filters/filter.h"
#include "kernels/despot/despot.h"

namespace wavebrook {
namespace {

// Despots a whole frame, or with a parity one of its fields.
Status despot_picture(Despotter& despotter, const FilterInput& from, std::optional<int> parity,
                      const PictureView& to) {
  const auto part_of = [&](const PictureView& picture, int c) {
    return parity ? field_of(plane_of(picture, c), *parity) : plane_of(picture, c);
  };
  DespotInput input{.chroma = to.format.chroma};
  for (const int offset : {0, -1, 1, -2, 2}) {
    if (!from.has(offset)) continue;
    const int layer = input.planes[0].count;
    input.layers[kDespotReach + offset] = layer;
    for (int c = 0; c < kComponents; ++c) {
      input.planes[c].at[layer] = part_of(from.at(offset), c);
      input.planes[c].count = layer + 1;
    }
  }
  const AnyPlane planes[] = {part_of(to, 0), part_of(to, 1), part_of(to, 2)};
  return despotter.despot(input, planes);
}

class DespotFilter final : public Filter {
 public:
  int reach() const override { return kDespotReach; }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    // A frame and its fields differ in size. No despotter takes memory until it is used.
    struct Despotters {
      explicit Despotters(Stream& stream) : frame(stream), top(stream), bottom(stream) {}
      Despotter frame, top, bottom;
    };
    const auto despotters = std::make_shared<Despotters>(setting.stream);
    return FilterWork([despotters](const FilterInput& from, const NextOutput& next) -> Status {
      const PictureView to = WB_TRY(next());
      if (from.scan == Scan::kProgressive)
        return despot_picture(despotters->frame, from, std::nullopt, to);
      WB_TRY(despot_picture(despotters->top, from, 0, to));
      return despot_picture(despotters->bottom, from, 1, to);
    });
  }
};

}  // namespace

Result<FilterPointer> make_despotter(std::string_view name,
                                     std::optional<std::string_view> argument) {
  if (argument) return takes_no_setting(name, *argument);
  return std::make_shared<DespotFilter>();
}

}  // namespace wavebrook
