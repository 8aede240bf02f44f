// Low Delay's DC prediction in the cpu and gpu encoders. It leaves residuals among the
// coefficients, where they are then quantised and written like any other value.
#pragma once

#include "kernels/quantiser/dc_prediction.h"
#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook::ld {

// One component's DC band as plain planes, beside its places among the coefficients.
struct DcPlane {
  LevelMap map;
  int32_t* original;
  int32_t* decoded;
  int32_t* values;

  // Two passes over every position replace the values with residuals from unquantised neighbours.
  constexpr void save(int x, int y) const { original[position(x, y)] = values[map.index(0, x, y)]; }
  constexpr void predict_from_originals(int x, int y) const {
    const Around around = around_in(original, x, y);
    values[map.index(0, x, y)] -= predict_dc(x, y, around.left, around.above, around.above_left);
  }

  constexpr int slice_at(int x, int y) const {
    return map.rows[y].slice * map.slices_across + map.columns[x].slice;
  }
  // Stores the true residual and the decoded value. The neighbours must be done. Returns the
  // magnitude of their sum.
  constexpr uint32_t code(int x, int y, Dequantiser dequantise) const {
    const auto [left, above, above_left] = around_in(decoded, x, y);
    const int32_t prediction = predict_dc(x, y, left, above, above_left);
    const int32_t residual = values[map.index(0, x, y)] = original[position(x, y)] - prediction;
    const auto magnitude =
        static_cast<int32_t>(4U * (residual < 0 ? -residual : residual) / dequantise.factor);
    decoded[position(x, y)] = prediction + dequantise(residual < 0 ? -magnitude : magnitude);
    const int32_t sum = x > 0 && y > 0 ? left + above + above_left : 0;
    return sum < 0 ? -sum : sum;
  }

 private:
  struct Around {
    int32_t left, above, above_left;
  };

  constexpr int position(int x, int y) const { return y * map.size.width + x; }
  constexpr Around around_in(const int32_t* plane, int x, int y) const {
    const int32_t* here = plane + position(x, y);
    const std::ptrdiff_t left = x > 0 ? 1 : 0;
    const std::ptrdiff_t up = y > 0 ? map.size.width : 0;
    return {here[-left], here[-up], here[-left - up]};
  }
};

struct DcPlanes {
  DcPlane at[kComponents];

  static Result<DcPlanes> create(const Coefficients& coefficients, Buffer& storage) {
    const auto area = [&](int c) { return coefficients.level_map(c, 0).size.area(); };
    storage = WB_TRY(coefficients.stream().allocate(
        2 * sizeof(int32_t) * (area(0) + area(1) + area(2)), Memory::kDevice));
    DcPlanes planes{};
    auto* next = storage.data<int32_t>();
    for (int c = 0; c < kComponents; next += 2 * area(c++))
      planes.at[c] = {coefficients.level_map(c, 0), next, next + area(c), coefficients.values()};
    return planes;
  }
};

}  // namespace wavebrook::ld
