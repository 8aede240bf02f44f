// The benchmark cases. Each works on real pictures, more of them than a GPU's cache holds, and
// checks what it produced.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/runtime/picture.h"

namespace wavebrook::bench {

struct Setting {
  Stream& stream;
  std::string footage;  // Any video or image.
};

struct Measurement {
  double ms = 0;                    // The median for a frame or call, by the host's clock.
  std::optional<double> device_ms;  // The mean by a GPU's own clock: no launch, no waking the host.
  std::optional<int64_t> bytes;     // These two are the mean over all frames.
  std::optional<double> psnr;
  std::optional<double> opencv_ms;  // For the same work on the same threads.
  std::optional<double> upload_ms;  // For only bringing the same frames to a GPU.
};

struct Case {
  std::string_view name;
  std::string_view description;
  std::function<Result<Measurement>(const Setting&)> run;
};

std::vector<Case> codec_cases();

std::vector<Case> kernel_cases();

// Calls step(i) for i = 0, 1, ... after a round of `warm_up` calls, until the median is steady.
// Each step waits for its own work.
Result<Measurement> time_steps(Stream& stream, int warm_up, const std::function<Status(int)>& step);

double median_of(std::vector<double> values);

// The backend that checks the results of `stream`.
Result<std::unique_ptr<Stream>> open_checker(const Stream& stream);

}  // namespace wavebrook::bench
