// The least of an array of floats, and the lowest index that holds it.
//
// Zeros of both signs are equal. A NaN is never the least, unless there is nothing else.
#pragma once

#include <span>

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/stream.h"

namespace wavebrook {

struct Minimum {
  float value;
  uint32_t index;
};

// What a GPU's thread blocks share. It is zero between calls.
struct ArgminScratch {
  unsigned long long best;  // The type that atomics take.
  uint32_t finished_blocks;
};

WB_OPERATION(argmin, void(Stream&, std::span<const float> values, Minimum* result, ArgminScratch*));

class Argmin {
 public:
  static Result<Argmin> create(Stream& stream) {
    Buffer scratch = WB_TRY(stream.allocate(sizeof(ArgminScratch), Memory::kDevice));
    return Argmin(stream, std::move(scratch));
  }

  // Queues the work, and allocates nothing. Takes 1 to 2^31 values that start at a multiple of 16
  // bytes. They and the result are in device memory.
  void find(std::span<const float> values, Minimum* result) const {
    argmin(*stream_, values, result, scratch_.data<ArgminScratch>());
  }

 private:
  Argmin(Stream& stream, Buffer scratch) : stream_(&stream), scratch_(std::move(scratch)) {}

  Stream* stream_;
  Buffer scratch_;
};

}  // namespace wavebrook
