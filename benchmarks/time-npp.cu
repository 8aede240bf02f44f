// Times NPP's filters as `wavebrook bench` times ours. Build it on a machine that has NPP:
//
//   nvcc -O2 benchmarks/time-npp.cu -o time-npp -lnppif -lnppim -lnppc
//   ffmpeg -i PHOTO -vf crop=3840:2160 -pix_fmt gray -f rawvideo - | ./time-npp
#include <npp.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr NppiSize kSize = {3840, 2160};
constexpr size_t kBytes = size_t{3840} * 2160;
constexpr int kPlanes = 17;  // Many more than the cache holds.
// NPP reads around a plane, where Wavebrook must repeat its edge.
constexpr size_t kMargin = 4 * 3840;

void check(bool has_worked, const char* what) {
  if (has_worked) return;
  std::fprintf(stderr, "time-npp: %s failed\n", what);
  std::exit(1);
}

Npp8u* allocate(size_t bytes) {
  Npp8u* data = nullptr;
  check(cudaMalloc(&data, bytes) == cudaSuccess, "allocating");
  return data;
}

NppStreamContext default_context() {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0) == cudaSuccess, "finding a GPU");
  NppStreamContext context{};
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  return context;
}

template <class Call>
double batched_ms(Call call) {
  constexpr int kCalls = 500;
  std::vector<double> times(5);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCalls; ++i) call(i);
    check(cudaDeviceSynchronize() == cudaSuccess, "a kernel");
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2] / kCalls;
}

template <class Call>
double alone_ms(Call call) {
  constexpr int kCalls = 100;
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreateWithFlags(&end, cudaEventBlockingSync);
  double total = 0;
  for (int i = 0; i < kCalls; ++i) {
    cudaEventRecord(start);
    call(i);
    cudaEventRecord(end);
    float ms = 0;
    cudaEventSynchronize(end);
    check(cudaEventElapsedTime(&ms, start, end) == cudaSuccess, "timing");
    total += ms;
  }
  return total / kCalls;
}

}  // namespace

int main() {
  std::vector<Npp8u> picture(kBytes);
  check(std::fread(picture.data(), 1, kBytes, stdin) == kBytes, "reading a 3840x2160 plane");
  const NppStreamContext context = default_context();
  Npp8u* inputs = allocate(kPlanes * kBytes + 2 * kMargin) + kMargin;
  Npp8u* outputs = allocate(kPlanes * kBytes);
  for (int i = 0; i < kPlanes; ++i) {
    cudaMemcpy(inputs + i * kBytes, picture.data(), kBytes, cudaMemcpyHostToDevice);
  }
  const auto report = [&](const char* name, int side, auto filter) {
    const auto call = [&](int i) {
      const size_t offset = i % kPlanes * kBytes;
      check(filter(inputs + offset, outputs + offset) == NPP_SUCCESS, name);
    };
    const double batched = batched_ms(call);
    std::printf("%s%d-4k  %.4f ms, and by the GPU's clock %.4f\n", name, side, batched,
                alone_ms(call));
  };

  for (const int side : {3, 5, 7}) {
    Npp32u bytes = 0;
    nppiFilterMedianGetBufferSize_8u_C1R_Ctx(kSize, {side, side}, &bytes, context);
    Npp8u* scratch = allocate(bytes + 1);
    report("median", side, [&](const Npp8u* from, Npp8u* to) {
      return nppiFilterMedian_8u_C1R_Ctx(from, kSize.width, to, kSize.width, kSize, {side, side},
                                         {side / 2, side / 2}, scratch, context);
    });
  }
  report("dilate", 3, [&](const Npp8u* from, Npp8u* to) {
    return nppiDilate3x3_8u_C1R_Ctx(from, kSize.width, to, kSize.width, kSize, context);
  });
}
