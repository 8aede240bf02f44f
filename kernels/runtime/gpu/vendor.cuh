// The one header that knows HIP from CUDA. GPU code is written with HIP's names; this maps the
// few that we call, because HIP's own NVIDIA headers do not compile with current nvcc.
#pragma once

#include <cstdint>
#include <string>

#include "kernels/runtime/amd_cards.h"

#ifdef __HIP__

#include <hip/hip_runtime.h>

#ifdef WAVEBROOK_WITH_SORT
#include <rocprim/device/device_radix_sort.hpp>
#endif

#define WB_GRID_CONSTANT
// A call would cost scratch memory, and every register that there is.
#define WB_ONE_COPY __forceinline__
// HIP's second bound counts waves, and not blocks. Shared memory limits these kernels anyway.
#define WB_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads)
// Before a loop with a warp's collectives, which hipcc cannot unroll.
#define WB_UNROLL_COLLECTIVES

namespace wavebrook::gpu {

#ifdef WAVEBROOK_WITH_SORT
// Without scratch space, it only says how much it needs.
template <class Key>
hipError_t radix_sort(void* scratch, size_t& bytes, const Key* from, Key* to, uint32_t count,
                      hipStream_t stream) {
  return rocprim::radix_sort_keys(scratch, bytes, from, to, count, 0, 8 * sizeof(Key), stream);
}
#endif

// Before version 6, HIP aborts at its first call if the build lacks one of the cards that it sees.
// These variables change what it sees.
inline Status check_cards() {
  for (const char* name :
       {"HSA_OVERRIDE_GFX_VERSION", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}) {
    if (std::getenv(name) != nullptr) return {};
  }
  return HIP_VERSION_MAJOR < 6 ? check_amd_cards(WAVEBROOK_GPU_TARGETS) : Status();
}

// Kernels write small results straight to pinned memory.
inline constexpr unsigned kPinnedFlags = hipHostMallocPortable | hipHostMallocCoherent;

template <class... Parameters, class... Arguments>
void launch_kernel(void (*kernel)(Parameters...), dim3 blocks, int threads, hipStream_t stream,
                   Arguments... arguments) {
  hipLaunchKernelGGL(kernel, blocks, threads, 0, stream, arguments...);
}

// HIP has no kernels that start before the one before them has ended.
inline bool can_chain(const hipFuncAttributes& /*kernel*/) { return false; }
__device__ inline void follow_previous_kernel() {}
template <class... Parameters, class... Arguments>
hipError_t launch_early(void (*)(Parameters...), dim3, int, hipStream_t, Arguments...) {
  return hipErrorNotSupported;
}

// What a thread's calls go to. HIP 6.4 crashes at exit if another thread has loaded it and the main
// one calls it, so without a card it is left alone.
inline int current_context() {
  int index = -1;
  static const bool may_call = check_cards().ok() && hipGetDevice(&index) == hipSuccess;
  return may_call && hipGetDevice(&index) == hipSuccess ? index : -1;
}
inline void set_context(int index) {
  if (index >= 0) static_cast<void>(hipSetDevice(index));
}

inline void* cuda_context() { return nullptr; }

// No buffer of OpenGL is shared with an AMD card, as that could not be tested.
using GlResource = void*;
inline GlResource register_gl_buffer(unsigned /*name*/) { return nullptr; }
inline void unregister_gl_buffer(GlResource) {}
inline hipError_t map_gl_buffer(GlResource, uint8_t*&, hipStream_t) { return hipErrorNotSupported; }
inline hipError_t unmap_gl_buffer(GlResource, hipStream_t) { return hipErrorNotSupported; }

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

// Each of the four low nibbles of `selectors` picks one of the bytes of `low` and then `high`. The
// instruction takes a byte for each, and HIP's own __byte_perm goes through memory instead.
__device__ inline uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selectors) {
  const uint32_t pairs = (selectors & 0xFF) | (selectors & 0xFF00) << 8;
  return __builtin_amdgcn_perm(high, low, (pairs | pairs << 4) & 0x07070707);
}
// These two work on both unsigned 16-bit halves.
using Halves = uint16_t __attribute__((ext_vector_type(2)));
__device__ inline uint32_t min_of_pairs(uint32_t a, uint32_t b) {
  return __builtin_bit_cast(uint32_t, __builtin_elementwise_min(__builtin_bit_cast(Halves, a),
                                                                __builtin_bit_cast(Halves, b)));
}
__device__ inline uint32_t max_of_pairs(uint32_t a, uint32_t b) {
  return __builtin_bit_cast(uint32_t, __builtin_elementwise_max(__builtin_bit_cast(Halves, a),
                                                                __builtin_bit_cast(Halves, b)));
}
// Adds the absolute differences of four bytes to `sum`.
__device__ inline uint32_t add_byte_differences(uint32_t a, uint32_t b, uint32_t sum) {
  return __builtin_amdgcn_sad_u8(a, b, sum);
}
// The product is rounded even if it goes into a sum, as it is on every CPU.
__device__ inline float unfused_product(float a, float b) {
#pragma clang fp contract(off)
  return a * b;
}
// Of unsigned bytes, added to `sum`. The compiler finds the instruction where there is one.
__device__ inline uint32_t dot_of_bytes(uint32_t a, uint32_t b, uint32_t sum = 0) {
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xFF) * (b >> shift & 0xFF);
  return sum;
}
// Adds byte `i` of `bytes` times a weight of 16 bits to `sum`.
__device__ inline int add_weighted_byte(uint32_t bytes, int i, int weight, int sum) {
  return sum + weight * static_cast<int>(bytes >> 8 * i & 0xFF);
}

}  // namespace wavebrook::gpu

#else

#include <cuda_runtime.h>
#include <dlfcn.h>

#ifdef WAVEBROOK_WITH_SORT
#include <cub/device/device_radix_sort.cuh>
#endif

#define hipDeviceProp_t cudaDeviceProp
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipError_t cudaError_t
#define hipErrorInsufficientDriver cudaErrorInsufficientDriver
#define hipErrorNoDevice cudaErrorNoDevice
#define hipErrorNotReady cudaErrorNotReady
#define hipEvent_t cudaEvent_t
#define hipEventBlockingSync cudaEventBlockingSync
#define hipEventCreate cudaEventCreate
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDestroy cudaEventDestroy
#define hipEventDisableTiming cudaEventDisableTiming
#define hipEventElapsedTime cudaEventElapsedTime
#define hipEventQuery cudaEventQuery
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
#define hipMalloc cudaMalloc
#define hipMemcpy2DAsync cudaMemcpy2DAsync
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemGetInfo cudaMemGetInfo
#define hipMemset2DAsync cudaMemset2DAsync
#define hipMemsetAsync cudaMemsetAsync
#define hipSetDevice cudaSetDevice
#define hipStream_t cudaStream_t
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipStreamQuery cudaStreamQuery
#define hipStreamWaitEvent cudaStreamWaitEvent
#define hipSuccess cudaSuccess

// On a kernel's parameter: index it or take its address without a copy for each thread.
#define WB_GRID_CONSTANT __grid_constant__
#define WB_ONE_COPY __noinline__
// With few enough registers for so many blocks on a multiprocessor.
#define WB_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#define WB_UNROLL_COLLECTIVES _Pragma("unroll 8")

#if __CUDA_ARCH__ >= 800
#define WAVEBROOK_HAS_WARP_REDUCTIONS
#endif

namespace wavebrook::gpu {

#ifdef WAVEBROOK_WITH_SORT
template <class Key>
hipError_t radix_sort(void* scratch, size_t& bytes, const Key* from, Key* to, uint32_t count,
                      hipStream_t stream) {
  return cub::DeviceRadixSort::SortKeys(scratch, bytes, from, to, count, 0, 8 * sizeof(Key),
                                        stream);
}
#endif

inline Status check_cards() { return {}; }

inline constexpr unsigned kPinnedFlags = cudaHostAllocPortable;

template <class... Parameters, class... Arguments>
void launch_kernel(void (*kernel)(Parameters...), dim3 blocks, int threads, hipStream_t stream,
                   Arguments... arguments) {
  kernel<<<blocks, threads, 0, stream>>>(arguments...);
}

// Programmatic dependent launch, for code that was compiled for Hopper or later.
inline bool can_chain(const hipFuncAttributes& kernel) { return kernel.ptxVersion >= 90; }
// Waits for that kernel's results, and lets the next one take its places meanwhile.
__device__ inline void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}
template <class... Parameters, class... Arguments>
hipError_t launch_early(void (*kernel)(Parameters...), dim3 blocks, int threads, hipStream_t stream,
                        Arguments... arguments) {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t launch{blocks, dim3(threads), 0, stream, &early, 1};
  return cudaLaunchKernelEx(&launch, kernel, arguments...);
}

// Null without a driver.
template <class Signature>
Signature* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return driver == nullptr ? nullptr : reinterpret_cast<Signature*>(dlsym(driver, name));
}
// A thread may have no context, or one of its own. cudaSetDevice could put back neither.
inline void* current_context() {
  static auto* const get = driver_function<int(void**)>("cuCtxGetCurrent");
  void* context = nullptr;
  if (get != nullptr) get(&context);
  return context;
}
inline void set_context(void* context) {
  static auto* const set = driver_function<int(void*)>("cuCtxSetCurrent");
  if (set != nullptr) set(context);
}

inline void* cuda_context() { return current_context(); }

using GlResource = cudaGraphicsResource_t;
// Its header would need those of OpenGL, which a build without the viewer lacks.
extern "C" cudaError_t cudaGraphicsGLRegisterBuffer(GlResource*, unsigned name, unsigned flags);
// Null if OpenGL draws with another device.
inline GlResource register_gl_buffer(unsigned name) {
  GlResource resource = nullptr;
  cudaGraphicsGLRegisterBuffer(&resource, name, cudaGraphicsRegisterFlagsWriteDiscard);
  return cudaGetLastError() == cudaSuccess ? resource : nullptr;
}
inline void unregister_gl_buffer(GlResource resource) { cudaGraphicsUnregisterResource(resource); }
inline hipError_t map_gl_buffer(GlResource resource, uint8_t*& data, hipStream_t stream) {
  size_t bytes = 0;
  const hipError_t result = cudaGraphicsMapResources(1, &resource, stream);
  if (result != cudaSuccess) return result;
  return cudaGraphicsResourceGetMappedPointer(reinterpret_cast<void**>(&data), &bytes, resource);
}
inline hipError_t unmap_gl_buffer(GlResource resource, hipStream_t stream) {
  return cudaGraphicsUnmapResources(1, &resource, stream);
}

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

__device__ inline uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selectors) {
  return __byte_perm(low, high, selectors);
}
__device__ inline uint32_t min_of_pairs(uint32_t a, uint32_t b) { return __vminu2(a, b); }
__device__ inline uint32_t max_of_pairs(uint32_t a, uint32_t b) { return __vmaxu2(a, b); }
// __vsadu4 would need a second instruction for the sum.
__device__ inline uint32_t add_byte_differences(uint32_t a, uint32_t b, uint32_t sum) {
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
__device__ inline float unfused_product(float a, float b) { return __fmul_rn(a, b); }
__device__ inline uint32_t dot_of_bytes(uint32_t a, uint32_t b, uint32_t sum = 0) {
  return __dp4a(a, b, sum);
}
// A dot product whose other weight is zero saves taking the byte out.
__device__ inline int add_weighted_byte(uint32_t bytes, int i, int weight, int sum) {
  const uint32_t weights = i % 2 == 0 ? weight & 0xFFFF : static_cast<uint32_t>(weight) << 16;
  if (i < 2) {
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  } else {
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  }
  return sum;
}

}  // namespace wavebrook::gpu

#endif
