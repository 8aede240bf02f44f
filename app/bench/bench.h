// Each benchmark works on real pictures, more of them than a GPU's cache holds, and checks what it
// produced.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/runtime/picture.h"

namespace wavebrook::bench {

struct Measurement {
  double ms = 0;                    // The host's clock gives this median for a frame or call.
  std::optional<double> device_ms;  // A GPU's clock gives this mean, without launching or waking.
  std::optional<int64_t> bytes;     // The bytes and the PSNR are means over all frames.
  std::optional<double> psnr;
  std::optional<double> opencv_ms;  // OpenCV takes this long for the same work on the same threads.
  std::optional<double> upload_ms;  // Only bringing the same frames to a GPU takes this long.
};

struct Benchmark {
  std::string_view name;
  std::string_view description;
  // The footage is the path of any video or image.
  std::function<Result<Measurement>(Stream&, const std::string& footage)> run;
};

std::vector<Benchmark> codec_cases();
std::vector<Benchmark> kernel_cases();

// Calls step(i) for i = 0, 1, ... after a round of `warm_up` calls, until the median is steady.
// Each step waits for its own work.
Result<Measurement> time_steps(Stream& stream, int warm_up, const std::function<Status(int)>& step);
Result<double> median_ms(int repeats, const std::function<Status()>& work);
double median_of(std::vector<double> values);

// Gives the backend that checks the results of `stream`.
inline Backend checker_of(const Stream& stream) {
  return stream.backend() == Backend::kCpu ? Backend::kReference : Backend::kCpu;
}

}  // namespace wavebrook::bench
