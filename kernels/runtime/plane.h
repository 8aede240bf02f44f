// One plane of samples whose type is known only at run time, in host or device memory.
#pragma once

#include <algorithm>

#include "kernels/runtime/picture.h"
#include "kernels/runtime/threads.h"

namespace wavebrook {

struct PlaneFormat {
  Size size;
  int bit_depth = 8;  // Up to 64. A sample is the narrowest integer that holds it.

  constexpr int sample_bytes() const { return 1 << ceil_log2(divide_up(bit_depth, 8)); }
  constexpr int64_t row_bytes() const { return int64_t{size.width} * sample_bytes(); }
  constexpr int64_t bytes() const { return row_bytes() * size.height; }
  bool operator==(const PlaneFormat&) const = default;
};

// On a GPU, kernels need rows that start at multiples of 16 bytes and may be read up to the next
// one, as those of a Plane or a Picture do. No kernel writes past the last sample of a row.
struct AnyPlane : PlaneFormat {
  uint8_t* data = nullptr;
  std::ptrdiff_t stride = 0;  // In bytes.

  template <class Sample>
  PlaneView<Sample> as() const {
    return {reinterpret_cast<Sample*>(data), size,
            stride / static_cast<std::ptrdiff_t>(sizeof(Sample))};
  }
  // These two are for host memory.
  uint64_t sample(int x, int y) const;
  void set_sample(int x, int y, uint64_t value) const;
  // Positions outside the plane repeat its edge.
  int clamped(int x, int y) const {
    return static_cast<int>(
        sample(std::clamp(x, 0, size.width - 1), std::clamp(y, 0, size.height - 1)));
  }
};

AnyPlane plane_of(const PictureView& picture, int component);
// Every other row, from row `parity`. It may have none.
AnyPlane field_of(AnyPlane plane, int parity);

// Calls `function` with a zero of the sample type, for up to 16 bits.
template <class Function>
auto with_sample_type(const PlaneFormat& format, Function function) {
  return format.bit_depth > 8 ? function(uint16_t{}) : function(uint8_t{});
}

template <class Function>
void for_each_position(Size size, Function function) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) function(x, y);
  }
}

// The same with the rows on all threads, so no call may touch what another writes.
template <class Function>
void for_each_position_in_parallel(Size size, Function function) {
  constexpr int kMinPositions = 256;
  parallel_for(size.height, divide_up(kMinPositions, size.width + 1), [&](int top, int bottom) {
    for_each_position({size.width, bottom - top}, [&](int x, int y) { function(x, top + y); });
  });
}

class Plane {
 public:
  static Result<Plane> create(Stream& stream, const PlaneFormat& format, Memory memory);
  // Queues the copy.
  static Result<Plane> copy_of(Stream& stream, const AnyPlane& plane, Memory memory);

  // Keeps the storage if it already has this format. New storage is zeroed.
  Status reshape(Stream& stream, const PlaneFormat& format, Memory memory = Memory::kDevice);

  const AnyPlane& view() const { return view_; }

 private:
  Buffer storage_;
  AnyPlane view_;
};

// Both planes have one format.
RowCopy plane_copy(const AnyPlane& from, const AnyPlane& to);
inline void copy_plane(Stream& stream, const AnyPlane& from, const AnyPlane& to) {
  stream.copy(plane_copy(from, to));
}

// Names the first x and y at which two host planes of one format differ.
std::optional<std::string> first_difference(const AnyPlane& actual, const AnyPlane& expected);

}  // namespace wavebrook
