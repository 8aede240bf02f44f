// A thread makes one sample. What it shares with its neighbours comes from the cache.
#include "kernels/deinterlace/compensate.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

using Rules = Compensation;
using Patch = Patches<1, 2>;
constexpr int kExtraBits = kAlignedBits - 8;

// What one neighbour offers.
struct Offer {
  __device__ Offer(const int16_t* own, const int16_t* other, int stride)
      : detail(Rules::kOwnRow * (other[0] - own[0])) {
    uint32_t sum = 0;
#pragma unroll
    for (int side = -1; side <= 1; side += 2) {
      const int row = side * stride;
      detail += Rules::kOneRowOff * (other[row] - own[row]) +
                Rules::kTwoRowsOff * (other[2 * row] - own[2 * row]);
#pragma unroll
      for (int dx = -1; dx <= 1; ++dx) sum = __sad(other[row + dx], own[row + dx], sum);
    }
    detail >>= 4;
    miss = min(static_cast<int>(sum >> kExtraBits), Rules::kMaxMiss);
  }

  __device__ int doubt() const { return (miss + Rules::kMinMiss) * (miss + Rules::kMinMiss); }

  int detail, miss;
};

__device__ int share_of(uint32_t part, uint32_t rest) {
  return static_cast<int>((part << Rules::kShareBits) / (part + rest));
}

template <class Sample>
__global__ void __launch_bounds__(Patch::kThreads) compensate_rows(const Compensation job) {
  const int x = Patch::left();
  const int y = Patch::top() + 1 - job.kept_parity;
  if (x >= job.picture.size.width || y >= job.picture.size.height) return;
  const int stride = static_cast<int>(job.aligned.first.stride);
  const int16_t* own = job.aligned[0].row(y) + x;
  const Offer earlier(own, own + job.aligned.step, stride),
      later(own, own + 2 * job.aligned.step, stride);
  const int detail = earlier.detail +
                     (share_of(earlier.doubt(), later.doubt()) * (later.detail - earlier.detail) >>
                      Rules::kShareBits);

  uint32_t activity = 0;
#pragma unroll
  for (int dx = -1; dx <= 1; ++dx) activity = __sad(own[dx - stride], own[dx + stride], activity);
  const int trust =
      share_of(Rules::kTolerance + Rules::kTolerancePerActivity * (activity >> kExtraBits),
               min(earlier.miss, later.miss));

  const auto sample = [&](const AnyPlane& plane) -> Sample& {
    return reinterpret_cast<Sample*>(plane.data + y * plane.stride)[x];
  };
  const int estimate = sample(job.picture);
  const int reach = Rules::kReachPerDifference *
                    max(abs(sample(job.before) - estimate), abs(sample(job.after) - estimate));
  const int shift = kAlignedBits + Rules::kShareBits - job.picture.bit_depth;
  const int change = (trust * detail + (1 << (shift - 1))) >> shift;
  sample(job.picture) =
      inside(estimate + min(max(change, -reach), reach), 1 << job.picture.bit_depth);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_compensate_missing_rows(Stream& stream, const Compensation& job) {
  with_sample_type(job.picture, [&]<class Sample>(Sample /*zero*/) {
    gpu::GpuStream::of(stream).launch(gpu::compensate_rows<Sample>,
                                      gpu::Patch::grid(job.picture.size), gpu::Patch::kThreads,
                                      job);
  });
}
