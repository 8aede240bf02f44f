// Finds where the slices of a picture lie. Each High Quality slice says where the next one starts.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kernels/runtime/dispatch.h"
#include "kernels/slices/decode/unpacker.h"

namespace wavebrook {

// Gives the unit's bytes from its start: at least this many, if it has them.
using MoreBytes = std::function<std::span<const uint8_t>(size_t)>;

// On the host, appends the spans of `count` slices from number `first` on, which start at
// `position`. Returns where they end, or nothing if the bytes run out.
std::optional<size_t> find_slices(const SliceSyntax& syntax, int first, int count, size_t position,
                                  const MoreBytes& more, std::vector<SliceSpan>& slices);

// All the slices of a picture, which should fill its unit from byte `start` on.
struct SliceRun {
  std::span<const uint8_t> unit;
  const uint8_t* device_unit;  // The same bytes in device memory, aligned as a Buffer is on a GPU.
  uint32_t start;
  int count;
  SliceSyntax syntax;
};

// Queues the work. `slices` is in device memory, and those that the bytes do not hold get size 0.
// `last` is in host memory, and gets a copy of the last.
WB_OPERATION(locate_slices,
             Status(Stream&, const SliceRun&, SliceSpan* slices, SliceSpan* last, Buffer& scratch));

// Finds them on a stream's device.
class SliceFinder {
 public:
  explicit SliceFinder(Stream& stream) : stream_(stream) {}

  // Queues the work.
  Result<const SliceSpan*> find(const SliceRun& run);
  // Once the work is done: whether the slices did fill the unit.
  bool did_fill() const;

 private:
  Stream& stream_;

  Buffer on_device_;
  Buffer scratch_;
  Buffer last_;  // The span of the last slice, on the host.
  size_t unit_size_ = 0;
};

}  // namespace wavebrook
