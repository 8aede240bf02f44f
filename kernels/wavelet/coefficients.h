// A picture's wavelet coefficients, with their layout, on a stream's device.
#pragma once

#include <memory>

#include "kernels/runtime/stream.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook {

// How large coefficients can get, which decides the arithmetic that is still exact on them.
enum class Magnitude {
  kShort,        // Below 2^15. The cpu and gpu backends store these in 16 bits.
  kMostlyShort,  // As kMedium, but the cpu backend tries 16 bits until a picture needs more.
  kMedium,       // Below 2^18.3, where dividing by way of a float is exact.
  kLong,         // Anything: deep pictures, and whatever a stream holds.
};

// The worst case over all pictures of this format, also for DC residuals if they are asked for.
Magnitude magnitude_after_analysis(const SliceGeometry& geometry, bool with_dc_residuals);

class Coefficients {
 public:
  // All zero. Analysis never writes the padding of blocks, so packers may count on its zeros.
  static Result<std::unique_ptr<Coefficients>> create(Stream& stream, const SliceGeometry& geometry,
                                                      Magnitude magnitude);

  Coefficients(Stream& stream, const SliceGeometry& geometry, Magnitude magnitude)
      : stream_(stream), layout_(geometry), magnitude_(magnitude) {}

  Stream& stream() const { return stream_; }
  const SliceLayout& layout() const { return layout_; }
  const SliceGeometry& geometry() const { return layout_.geometry(); }
  Magnitude magnitude() const { return magnitude_; }
  // Values are int16_t if so, and otherwise int32_t.
  bool is_short() const {
    if (magnitude_ == Magnitude::kMostlyShort) return stream_.backend() == Backend::kCpu;
    return magnitude_ == Magnitude::kShort && stream_.backend() != Backend::kReference;
  }
  // Turns kMostlyShort into kMedium. All values become zero.
  void widen();
  size_t value_bytes() const { return is_short() ? sizeof(int16_t) : sizeof(int32_t); }

  // On a CPU it allows for widening, and for 32-bit work between levels.
  size_t room_per_value() const {
    return stream_.backend() == Backend::kGpu ? value_bytes() : sizeof(int32_t);
  }

  template <class T = int32_t>
  T* values() const {
    return values_.data<T>();
  }
  const LayoutTables& tables() const { return tables_; }
  const Block* blocks_of(int slice) const { return tables_.blocks + slice * kComponents; }
  LevelMap level_map(int component, int level) const {
    return layout_.level_map(tables_, component, level);
  }

 private:
  Stream& stream_;
  SliceLayout layout_;
  Magnitude magnitude_;
  Buffer values_;
  LayoutTables tables_{};
  Buffer table_copies_[4];
};

}  // namespace wavebrook
