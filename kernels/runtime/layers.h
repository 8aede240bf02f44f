// Several planes of one size in one allocation, each with a margin all round.
#pragma once

#include "kernels/runtime/plane.h"

namespace wavebrook {

template <class T>
struct Layers {
  static constexpr Layers of(PlaneView<T> plane) { return {plane, 0, 1}; }

  constexpr Size size() const { return first.size; }
  constexpr PlaneView<T> operator[](int layer) const {
    return {first.data + layer * step, first.size, first.stride};
  }
  constexpr Layers without_first() const { return {(*this)[1], step, count - 1}; }

  PlaneView<T> first;
  std::ptrdiff_t step = 0;  // In samples.
  int count = 0;
};

// Sample (0, 0) of each layer lies at `origin` within `whole`. New storage is zeroed.
template <class T>
Result<Layers<T>> layers_in(Plane& storage, Stream& stream, int count, Size size, Size whole,
                            Size origin = {}) {
  WB_TRY(storage.reshape(stream, {{whole.width, whole.height * count}, 8 * sizeof(T)}));
  const PlaneView<T> all = storage.view().as<T>();
  return Layers<T>{
      {all.row(origin.height) + origin.width, size, all.stride}, all.stride * whole.height, count};
}

}  // namespace wavebrook
