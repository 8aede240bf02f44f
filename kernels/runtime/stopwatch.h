#pragma once

#include <chrono>

namespace wavebrook {

// Wall-clock time since construction.
class Stopwatch {
 public:
  double ms() const { return std::chrono::duration<double, std::milli>(now() - start_).count(); }
  double seconds() const { return ms() / 1000; }

 private:
  static std::chrono::steady_clock::time_point now() { return std::chrono::steady_clock::now(); }

  std::chrono::steady_clock::time_point start_ = now();
};

}  // namespace wavebrook
