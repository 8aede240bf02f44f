// The one header that knows HIP from CUDA. GPU code is written with HIP's names; this maps the
// few that we call, because HIP's own NVIDIA headers do not compile with current nvcc.
#pragma once

#include <cstdint>
#include <string>

#ifdef __HIP__

#include <hip/hip_runtime.h>

#define WB_GRID_CONSTANT

namespace wavebrook::gpu {

inline constexpr const char* kToolchain = "hip";
inline constexpr const char* kTargetsOption = "WAVEBROOK_HIP_TARGETS";
inline std::string architecture_of(const hipDeviceProp_t& gpu) { return gpu.gcnArchName; }

// A "warp" is 32 lanes everywhere. A 64-wide wave runs two, each blind to the other.
__device__ inline uint32_t shuffle(uint32_t value, int lane) { return __shfl(value, lane, 32); }
__device__ inline uint32_t shuffle_up(uint32_t value, int by) { return __shfl_up(value, by, 32); }
__device__ inline uint32_t shuffle_xor(uint32_t value, int mask) {
  return __shfl_xor(value, mask, 32);
}
__device__ inline uint32_t ballot(bool vote) {
  return static_cast<uint32_t>(__ballot(static_cast<int>(vote)) >> (__lane_id() & 32));
}
__device__ inline void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
  __builtin_amdgcn_wave_barrier();
}

}  // namespace wavebrook::gpu

#else

#include <cuda_runtime.h>

#define hipDeviceProp_t cudaDeviceProp
#define hipError_t cudaError_t
#define hipErrorInsufficientDriver cudaErrorInsufficientDriver
#define hipErrorNoDevice cudaErrorNoDevice
#define hipEvent_t cudaEvent_t
#define hipEventBlockingSync cudaEventBlockingSync
#define hipEventCreate cudaEventCreate
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDestroy cudaEventDestroy
#define hipEventDisableTiming cudaEventDisableTiming
#define hipEventElapsedTime cudaEventElapsedTime
#define hipEventRecord cudaEventRecord
#define hipEventSynchronize cudaEventSynchronize
#define hipFree cudaFree
#define hipFuncAttributes cudaFuncAttributes
#define hipFuncGetAttributes cudaFuncGetAttributes
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipHostFree cudaFreeHost
#define hipHostMalloc cudaHostAlloc
#define hipHostMallocPortable cudaHostAllocPortable
#define hipMalloc cudaMalloc
#define hipMemcpy2DAsync cudaMemcpy2DAsync
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemsetAsync cudaMemsetAsync
#define hipSetDevice cudaSetDevice
#define hipStream_t cudaStream_t
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipSuccess cudaSuccess

// On a kernel's parameter: index it or take its address without a copy for each thread.
#define WB_GRID_CONSTANT __grid_constant__

#if __CUDA_ARCH__ >= 800
#define WAVEBROOK_HAS_WARP_REDUCTIONS
#endif

namespace wavebrook::gpu {

inline constexpr const char* kToolchain = "cuda";
inline constexpr const char* kTargetsOption = "WAVEBROOK_CUDA_TARGETS";
inline std::string architecture_of(const hipDeviceProp_t& gpu) {
  return "sm_" + std::to_string(gpu.major) + std::to_string(gpu.minor);
}

__device__ inline uint32_t shuffle(uint32_t value, int lane) {
  return __shfl_sync(~0U, value, lane);
}
__device__ inline uint32_t shuffle_up(uint32_t value, int by) {
  return __shfl_up_sync(~0U, value, by);
}
__device__ inline uint32_t shuffle_xor(uint32_t value, int mask) {
  return __shfl_xor_sync(~0U, value, mask);
}
__device__ inline uint32_t ballot(bool vote) { return __ballot_sync(~0U, vote); }
__device__ inline void sync_warp() { __syncwarp(); }

}  // namespace wavebrook::gpu

#endif
