#include <random>

#include "app/bench/bench.h"
#include "codec/jobs/study/footage.h"
#include "codec/jobs/study/kernel_run.h"
#include "codec/jobs/study/opencv.h"

namespace wavebrook::bench {
namespace {

// A peer does a kernel's work in OpenCV.
using Peer = std::function<void(const cv::Mat& from, cv::Mat& to)>;

// Adds noise of sigma 10. The sum of three even throws is nearly normal.
void add_noise(const AnyPlane& plane, uint64_t seed) {
  std::mt19937_64 random(seed);
  for_each_position(plane.size, [&](int x, int y) {
    const uint64_t dice = random();
    const int noise = static_cast<int>(dice % 20 + dice / 20 % 20 + dice / 400 % 21) - 29;
    plane.set_sample(x, y, std::clamp(plane.clamped(x, y) + noise, 0, 255));
  });
}

int input_bytes_per_pixel(const Kernel& kernel) {
  if (kernel.input == KernelInput::kLuma || kernel.input == KernelInput::kPlanes420) return 1;
  return kernel.input == KernelInput::kShorts ? 2 : 4;
}

// Times the peer on the operations' own planes. Its results must equal theirs.
Result<double> time_peer(Stream& stream, const Peer& peer, std::span<const Plane> inputs,
                         std::span<const Operation> operations) {
  cv::setNumThreads(cpu_threads());
  const cv::Mat ours = mat_over(operations[0].outputs[0]).clone();
  const Measurement time = WB_TRY(time_steps(stream, 1, [&](int i) {
    cv::Mat to = mat_over(operations[i % operations.size()].outputs[0]);
    peer(mat_over(inputs[i % operations.size()].view()), to);
    return Status();
  }));
  if (cv::norm(ours, mat_over(operations[0].outputs[0]), cv::NORM_INF) == 0) return time.ms;
  return mismatch("OpenCV gives another result");
}

// Waking the host takes longer than most of these kernels, so it waits once for many calls.
Result<double> time_batches(Stream& stream, std::span<const Operation> operations) {
  constexpr int kCalls = 500;
  const auto batch = [&]() -> Status {
    for (int i = 0; i < kCalls; ++i) WB_TRY(operations[i % operations.size()].queue());
    return stream.wait();
  };
  return WB_TRY(median_ms(5, batch)) / kCalls;
}

struct KernelTimer {
  // There is an operation for each of many sets of inputs, so no call finds its data in the cache.
  Result<Measurement> operator()(Stream& stream, const std::string& footage) const {
    const Kernel& kernel = kernel_named(name);
    const std::vector<Plane> on_host = WB_TRY(load_inputs(kernel, footage));
    const std::vector<Plane> on_device =
        WB_TRY(copy_planes(stream, views_of(on_host), Memory::kDevice));
    const MakeOperation make = operation_of(kernel, settings);
    const int planes = kernel.pictures * kernel.planes_per_picture();
    std::vector<Operation> operations(on_device.size() / planes);
    for (size_t i = 0; i < operations.size(); ++i)
      operations[i] =
          WB_TRY(make(stream, views_of(std::span(on_device).subspan(i * planes, planes))));

    const bool is_gpu = stream.backend() == Backend::kGpu;
    const int warm_up = is_gpu ? static_cast<int>(operations.size()) : 1;
    Measurement time = WB_TRY(time_steps(stream, warm_up, [&](int i) -> Status {
      WB_TRY(operations[i % operations.size()].queue());
      return stream.wait();
    }));
    if (is_gpu) time.ms = WB_TRY(time_batches(stream, operations));

    const auto outputs = WB_TRY(copy_planes(stream, operations[0].outputs, Memory::kHost));
    WB_TRY(verify(stream, views_of(outputs), checker_of(stream), make,
                  views_of(std::span(on_host).first(planes))));
    if (peer && stream.backend() == Backend::kCpu)
      time.opencv_ms = WB_TRY(time_peer(stream, peer, on_device, operations));
    return time;
  }

  Result<std::vector<Plane>> load_inputs(const Kernel& kernel, const std::string& footage) const {
    const int count = frames_beyond_cache(settings.size.area() * input_bytes_per_pixel(kernel));
    const std::vector<Picture> pictures =
        WB_TRY(load_footage(reference_stream(), footage, kernel.picture_format(settings),
                            round_up(count, kernel.pictures), Memory::kHost));
    std::vector<Plane> inputs = WB_TRY(inputs_from(pictures, kernel, settings));
    if (!adds_noise) return inputs;
    for (size_t i = 0; i < inputs.size(); ++i) add_noise(inputs[i].view(), i);
    return inputs;
  }

  std::string_view name;
  KernelSettings settings;
  Peer peer;
  bool adds_noise = false;
};

KernelTimer median_timer(Size size, int side) {
  const auto peer = [=](const cv::Mat& from, cv::Mat& to) { cv::medianBlur(from, to, side); };
  return {"median", {.size = size, .window_side = side}, peer};
}

KernelTimer dilate_timer(Size size, int side) {
  const cv::Mat square = cv::Mat::ones(side, side, CV_8U);
  const auto peer = [=](const cv::Mat& from, cv::Mat& to) { cv::dilate(from, to, square); };
  return {"dilate", {.size = size, .window_side = side}, peer};
}

}  // namespace

std::vector<Benchmark> kernel_cases() {
  const Size uhd{3840, 2160};
  const KernelSettings wide_search{.search = {16, 64, true}};
  const KernelSettings deep_stereo{.stereo = {.disparities = 128}};
  return {{"haar-4096", "one level of 4096x4096, 16 bits in and out",
           KernelTimer{"haar", {{4096, 4096}}}},
          {"median3-4k", "3x3 on a 2160p 8-bit plane", median_timer(uhd, 3)},
          {"median5-4k", "5x5 on the same", median_timer(uhd, 5)},
          {"median7-4k", "7x7 on the same", median_timer(uhd, 7)},
          {"dilate3-4k", "3x3 on the same", dilate_timer(uhd, 3)},
          {"dilate31-4k", "31x31 on the same", dilate_timer(uhd, 31)},
          {"deinterlace-4k", "one frame of the same", KernelTimer{"deinterlace", {uhd}}},
          {"deinterlace-mc-1080p", "one frame of 8-bit 4:2:0", KernelTimer{"deinterlace-mc"}},
          {"denoise-1080p", "the same, with noise of sigma 10",
           KernelTimer{.name = "denoise", .adds_noise = true}},
          {"despot-1080p", "one frame of 8-bit 4:2:0", KernelTimer{"despot"}},
          {"interpolate-1080p", "a new frame between two of the same", KernelTimer{"fps"}},
          {"scale-4k", "a 2160p frame of 8-bit 4:2:0 to 1080p", KernelTimer{"scale", {uhd}}},
          {"tonemap-4k", "a 2160p frame of 10-bit 4:2:0, taken for PQ",
           KernelTimer{"tonemap", {uhd, 10}}},
          {"sad-1080p", "exhaustive, 16x16 blocks, range 16", KernelTimer{"sad"}},
          {"sad-hierarchical-1080p", "16x16 blocks, range 64", KernelTimer{"sad", wide_search}},
          {"stereo-1080p", "9x9, 128 disparities", KernelTimer{"stereo", deep_stereo}},
          {"stereo-sgm-1080p", "128 disparities, filled", KernelTimer{"stereo-sgm", deep_stereo}},
          {"argmin-64k", "2^16 floats", KernelTimer{"argmin", {{256, 256}}}},
          {"argmin-64m", "2^26 floats", KernelTimer{"argmin", {{8192, 8192}}}},
          {"sort-1m", "2^20 32-bit keys", KernelTimer{"sort", {{1024, 1024}}}}};
}

}  // namespace wavebrook::bench
