// The calls of HIP's runtime that we make. All work is done at once, in ordinary memory, so a
// stream or an event has nothing to wait for.
#pragma once

#include <chrono>
#include <cstring>
#include <new>

#include "tests/emulator/scheduler.h"

// NOLINTBEGIN(readability-identifier-naming): these are HIP's names.

#define HIP_VERSION_MAJOR 7

enum hipError_t {
  hipSuccess,
  hipErrorInsufficientDriver,
  hipErrorNoDevice,
  hipErrorNotReady,
  hipErrorNotSupported
};
enum hipMemcpyKind { hipMemcpyDefault };
enum : unsigned {
  hipEventBlockingSync = 1,
  hipEventDisableTiming = 2,
  hipHostMallocPortable = 4,
  hipHostMallocCoherent = 8,
  hipStreamNonBlocking = 16
};
using hipStream_t = char*;
using hipEvent_t = std::chrono::steady_clock::time_point*;

struct hipFuncAttributes {};
struct hipDeviceProp_t {
  const char* name = "emulated";
  const char* gcnArchName = "none";
  size_t totalGlobalMem = size_t{4} << 30;
  int multiProcessorCount = 2;
};

inline const char* hipGetErrorString(hipError_t /*error*/) { return "an emulated call failed"; }
inline hipError_t hipGetLastError() { return hipSuccess; }

inline hipError_t hipGetDeviceCount(int* count) {
  *count = wavebrook::emulator::wave_size() > 0 ? 1 : 0;
  return hipSuccess;
}
inline hipError_t hipGetDevice(int* index) {
  *index = 0;
  return hipSuccess;
}
inline hipError_t hipSetDevice(int index) { return index == 0 ? hipSuccess : hipErrorNoDevice; }
inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* /*gpu*/, int index) {
  return hipSetDevice(index);
}
inline hipError_t hipFuncGetAttributes(hipFuncAttributes* /*attributes*/, const void* /*kernel*/) {
  return hipSuccess;
}

inline constexpr std::align_val_t kDeviceAlignment{256};
inline hipError_t hipMalloc(void** data, size_t bytes) {
  *data = operator new(bytes, kDeviceAlignment, std::nothrow);
  return *data != nullptr ? hipSuccess : hipErrorNotSupported;
}
inline hipError_t hipFree(void* data) {
  operator delete(data, kDeviceAlignment);
  return hipSuccess;
}
inline hipError_t hipHostMalloc(void** data, size_t bytes, unsigned /*flags*/) {
  return hipMalloc(data, bytes);
}
inline hipError_t hipHostFree(void* data) { return hipFree(data); }
inline hipError_t hipDeviceSynchronize() { return hipSuccess; }
inline hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  *free = *total = hipDeviceProp_t().totalGlobalMem;
  return hipSuccess;
}

inline hipError_t hipMemsetAsync(void* data, int byte, size_t bytes, hipStream_t /*stream*/) {
  std::memset(data, byte, bytes);
  return hipSuccess;
}
inline hipError_t hipMemset2DAsync(void* data, size_t stride, int byte, size_t bytes, size_t rows,
                                   hipStream_t /*stream*/) {
  for (size_t y = 0; y < rows; ++y) std::memset(static_cast<char*>(data) + y * stride, byte, bytes);
  return hipSuccess;
}
inline hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind /*kind*/,
                                 hipStream_t /*stream*/) {
  if (bytes > 0) std::memcpy(to, from, bytes);
  return hipSuccess;
}
inline hipError_t hipMemcpy2DAsync(void* to, size_t to_stride, const void* from, size_t from_stride,
                                   size_t bytes, size_t rows, hipMemcpyKind kind,
                                   hipStream_t stream) {
  for (size_t y = 0; y < rows; ++y)
    hipMemcpyAsync(static_cast<char*>(to) + y * to_stride,
                   static_cast<const char*>(from) + y * from_stride, bytes, kind, stream);
  return hipSuccess;
}

inline hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  *stream = new char;
  return hipSuccess;
}
inline hipError_t hipStreamDestroy(hipStream_t stream) {
  delete stream;
  return hipSuccess;
}
inline hipError_t hipStreamQuery(hipStream_t /*stream*/) { return hipSuccess; }
inline hipError_t hipStreamWaitEvent(hipStream_t /*stream*/, hipEvent_t /*event*/,
                                     unsigned /*flags*/) {
  return hipSuccess;
}

inline hipError_t hipEventCreate(hipEvent_t* event) {
  *event = new std::chrono::steady_clock::time_point;
  return hipSuccess;
}
inline hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
  return hipEventCreate(event);
}
inline hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return hipSuccess;
}
inline hipError_t hipEventRecord(hipEvent_t event, hipStream_t /*stream*/) {
  *event = std::chrono::steady_clock::now();
  return hipSuccess;
}
inline hipError_t hipEventQuery(hipEvent_t /*event*/) { return hipSuccess; }
inline hipError_t hipEventSynchronize(hipEvent_t /*event*/) { return hipSuccess; }
inline hipError_t hipEventElapsedTime(float* ms, hipEvent_t first, hipEvent_t second) {
  *ms = std::chrono::duration<float, std::milli>(*second - *first).count();
  return hipSuccess;
}

template <class Kernel, class... Arguments>
void hipLaunchKernelGGL(Kernel kernel, dim3 blocks, int threads, int /*shared_bytes*/,
                        hipStream_t /*stream*/, const Arguments&... arguments) {
  wavebrook::emulator::run_grid(blocks, threads, [&] { kernel(arguments...); });
}

// NOLINTEND(readability-identifier-naming)
