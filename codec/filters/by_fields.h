// Runs a temporal filter on whole frames, or on each field of interlaced ones.
#pragma once

#include "codec/filters/filter.h"

namespace wavebrook {

// A part is a whole picture, or with a parity one of its fields.
struct PicturePart {
  AnyPlane of(const PictureView& picture, int component) const {
    const AnyPlane plane = plane_of(picture, component);
    return parity ? field_of(plane, *parity) : plane;
  }
  std::array<AnyPlane, kComponents> of(const PictureView& picture) const {
    return {of(picture, 0), of(picture, 1), of(picture, 2)};
  }

  std::optional<int> parity;
};

// A frame and its fields differ in size, so each has a worker of its own, made from the arguments.
// None takes memory until it is used.
template <class Worker>
FilterWork by_fields(Status (*run)(Worker&, const FilterInput&, PicturePart, const PictureView&),
                     auto&... arguments) {
  const auto make = [&] { return std::make_shared<Worker>(arguments...); };
  return [run, frame = make(), top = make(), bottom = make()](const FilterInput& from,
                                                              const NextOutput& next) -> Status {
    const PictureView to = WB_TRY(next());
    if (from.scan == Scan::kProgressive) return run(*frame, from, {}, to);
    WB_TRY(run(*top, from, {0}, to));
    return run(*bottom, from, {1}, to);
  };
}

}  // namespace wavebrook
