#include "app/bench/bench.h"
#include "codec/jobs/study/footage.h"
#include "codec/jobs/study/kernels.h"
#include "codec/jobs/study/opencv.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook::bench {
namespace {

// The same work in OpenCV.
using Peer = std::function<void(const cv::Mat& from, cv::Mat& to)>;

// An operation for each of many sets of inputs, so that no call finds its data in the cache.
class InputSets {
 public:
  Status prepare(const Setting& setting, const Kernel& kernel, const KernelSettings& settings) {
    make_ = WB_TRY(kernel.prepare(kernel, settings));
    const int sample_bytes = kernel.input == Input::kLuma || kernel.input == Input::kFrames ? 1
                             : kernel.input == Input::kShorts                               ? 2
                                                                                            : 4;
    const int count = frames_beyond_cache(settings.size.area() * sample_bytes);
    const std::vector<Picture> pictures =
        WB_TRY(load_footage(reference_stream(), setting.footage, {settings.size, kernel.chroma()},
                            round_up(count, kernel.pictures), Memory::kHost));
    on_host_ = WB_TRY(inputs_from(pictures, kernel, settings));
    on_device_ = WB_TRY(copy_planes(setting.stream, views_of(on_host_), Memory::kDevice));
    const std::vector<AnyPlane> inputs = views_of(on_device_);
    const int planes = kernel.pictures * kernel.planes();
    for (size_t i = 0; i < inputs.size(); i += planes) {
      Operation operation = WB_TRY(make_(setting.stream, std::span(inputs).subspan(i, planes)));
      operations_.push_back(std::move(operation));
    }
    return {};
  }

  int count() const { return static_cast<int>(operations_.size()); }
  Status queue(int step) const { return operations_[step % count()].queue(); }

  Status check(Stream& stream) const {
    const std::vector<Plane> outputs =
        WB_TRY(copy_planes(stream, operations_[0].outputs, Memory::kHost));
    const auto checker = WB_TRY(open_checker(stream));
    return verify(stream, views_of(outputs), *checker, make_, views_of(on_host_));
  }

  // On the same planes. Its results must be ours.
  Result<double> time_peer(Stream& stream, const Peer& peer) const {
    cv::setNumThreads(cpu_threads());
    const cv::Mat ours = mat_over(operations_[0].outputs[0]).clone();
    const auto step = [&](int i) {
      cv::Mat to = mat_over(operations_[i % count()].outputs[0]);
      peer(mat_over(on_device_[i % count()].view()), to);
      return Status();
    };
    const Measurement time = WB_TRY(time_steps(stream, 1, step));
    if (cv::norm(ours, mat_over(operations_[0].outputs[0]), cv::NORM_INF) == 0) return time.ms;
    return mismatch("OpenCV gives another result");
  }

 private:
  MakeOperation make_;
  std::vector<Plane> on_host_, on_device_;
  std::vector<Operation> operations_;
};

// Waking the host takes longer than most of these kernels, so it waits once for many calls.
Result<double> time_batches(Stream& stream, const InputSets& sets) {
  constexpr int kCalls = 500;
  std::vector<double> times(5);
  for (double& time : times) {
    const Stopwatch batch;
    for (int i = 0; i < kCalls; ++i) WB_TRY(sets.queue(i));
    WB_TRY(stream.wait());
    time = batch.ms() / kCalls;
  }
  return median_of(times);
}

Result<Measurement> time_kernel(const Setting& setting, std::string_view name,
                                const KernelSettings& settings, const Peer& peer) {
  Stream& stream = setting.stream;
  const Kernel& kernel = *std::find_if(kernels().begin(), kernels().end(),
                                       [&](const Kernel& one) { return one.name == name; });
  InputSets sets;
  WB_TRY(sets.prepare(setting, kernel, settings));
  const bool is_gpu = stream.backend() == Backend::kGpu;
  Measurement time = WB_TRY(time_steps(stream, is_gpu ? sets.count() : 1, [&](int i) -> Status {
    WB_TRY(sets.queue(i));
    return stream.wait();
  }));
  if (is_gpu) time.ms = WB_TRY(time_batches(stream, sets));
  WB_TRY(sets.check(stream));
  if (peer && stream.backend() == Backend::kCpu)
    time.opencv_ms = WB_TRY(sets.time_peer(stream, peer));
  return time;
}

Peer opencv_median(int side) {
  return [=](const cv::Mat& from, cv::Mat& to) { cv::medianBlur(from, to, side); };
}

Peer opencv_dilate(int side) {
  return [square = cv::Mat(cv::Mat::ones(side, side, CV_8U))](const cv::Mat& from, cv::Mat& to) {
    cv::dilate(from, to, square);
  };
}

}  // namespace

std::vector<Case> kernel_cases() {
  const auto of = [](std::string_view kernel, const KernelSettings& settings,
                     const Peer& peer = {}) {
    return [=](const Setting& setting) { return time_kernel(setting, kernel, settings, peer); };
  };
  const auto uhd = [](int side) { return KernelSettings{.size = {3840, 2160}, .side = side}; };
  return {
      {"haar-4096", "one level of 4096x4096, 16 bits in and out", of("haar", {{4096, 4096}})},
      {"median3-4k", "3x3 on a 2160p 8-bit plane", of("median", uhd(3), opencv_median(3))},
      {"median5-4k", "5x5 on the same", of("median", uhd(5), opencv_median(5))},
      {"median7-4k", "7x7 on the same", of("median", uhd(7), opencv_median(7))},
      {"dilate3-4k", "3x3 on the same", of("dilate", uhd(3), opencv_dilate(3))},
      {"dilate31-4k", "31x31 on the same", of("dilate", uhd(31), opencv_dilate(31))},
      {"deinterlace-4k", "one frame of the same", of("deinterlace", uhd(0))},
      {"deinterlace-mc-1080p", "one frame of 8-bit 4:2:0", of("deinterlace-mc", {})},
      {"denoise-1080p", "the same, with noise of sigma 10", of("denoise", {.adds_noise = true})},
      {"scale-4k", "a 2160p frame of 8-bit 4:2:0 to 1080p", of("scale", uhd(0))},
      {"sad-1080p", "exhaustive, 16x16 blocks, range 16", of("sad", {})},
      {"sad-hierarchical-1080p", "16x16 blocks, range 64", of("sad", {.search = {16, 64, true}})},
      {"stereo-1080p", "9x9, 128 disparities", of("stereo", {.stereo = {.disparities = 128}})},
      {"stereo-sgm-1080p", "128 disparities, filled",
       of("stereo-sgm", {.stereo = {.disparities = 128}})},
      {"argmin-64k", "2^16 floats", of("argmin", {{256, 256}})},
      {"argmin-64m", "2^26 floats", of("argmin", {{8192, 8192}})},
      {"sort-1m", "2^20 32-bit keys", of("sort", {{1024, 1024}})}};
}

}  // namespace wavebrook::bench
