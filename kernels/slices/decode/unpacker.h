// From the coded slices of a picture to its dequantised coefficients.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/quantiser/quantiser.h"
#include "kernels/runtime/dispatch.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook {

// A slice among a picture's bytes. One that was lost has size 0, and decodes as zeros.
struct alignas(8) SliceSpan {
  uint32_t offset;
  uint32_t size;
};

struct SliceSyntax {
  bool is_low_delay = false;
  uint32_t prefix_bytes = 0;  // These two are for High Quality slices.
  uint32_t size_scaler = 1;
  QuantMatrix matrix{};
  uint32_t bytes_numerator = 1;  // The mean size of a Low Delay slice.
  uint32_t bytes_denominator = 1;
};

// Whatever the bytes hold, nothing outside a slice's span is read for it, and all backends agree.
// Low Delay DC prediction is undone here too.
class SliceUnpacker : Immovable {
 public:
  explicit SliceUnpacker(Coefficients& coefficients) : coefficients_(coefficients) {}
  virtual ~SliceUnpacker() = default;

  // Queues the work. `bytes` and `slices` are in device memory.
  virtual void unpack(const uint8_t* bytes, const SliceSpan* slices, const SliceSyntax& syntax) = 0;

  // Allocates whatever does not depend on the picture.
  virtual Status prepare() { return {}; }

 protected:
  Coefficients& coefficients() const { return coefficients_; }
  int slice_count() const { return coefficients_.geometry().slice_count(); }

 private:
  Coefficients& coefficients_;
};

// The coefficients must be of Magnitude::kLong. The result is yet to be prepared().
WB_OPERATION(slice_unpacker, std::unique_ptr<SliceUnpacker>(Stream&, Coefficients&));

}  // namespace wavebrook
