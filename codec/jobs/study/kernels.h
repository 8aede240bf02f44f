// The kernels that can be run alone, and the inputs that they are given.
#pragma once

#include "codec/jobs/study/kernel_run.h"
#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"
#include "kernels/wavelet/filters.h"

namespace wavebrook::bench {

struct KernelSettings {
  Size size = {1920, 1080};
  int bit_depth = 8;
  int side = 3;  // Of a filter's window.
  int levels = 1;
  Wavelet wavelet = Wavelet::kDeslauriersDubuc97;
  bool inverts = false;  // After each forward transform.
  bool has_values = false;
  SearchSettings search;
  StereoSettings stereo;
  bool adds_noise = false;  // To the footage, of sigma 10.

  bool operator==(const KernelSettings&) const = default;
};

// What a kernel takes from each picture.
enum class Input {
  kLuma,
  kAllPlanes,
  kFrames,  // All planes too, but of 4:2:0.
  kShorts,  // Luma, centred on zero in 16 bits.
  kPixels,  // The three samples in 32 bits.
  kFloats,  // These two are a single row.
  kKeys,
};

// What a kernel's first outputs hold.
enum class Output {
  kPlane,
  kFrames,  // Three planes for each.
  kHaarBands,
  kCoefficients,
  kMatches,
  kDisparities,
  kVolume,  // The disparities, and then their costs.
  kMin,
  kKeys,
  kV210AndRgb,
};

struct Kernel {
  bool heeds(std::string_view option) const { return std::ranges::count(options, option) > 0; }
  int max_levels() const { return output == Output::kHaarBands ? 8 : 4; }
  Chroma chroma() const { return input == Input::kFrames ? Chroma::k420 : Chroma::k444; }
  // Of each picture.
  int planes() const {
    return input == Input::kAllPlanes || input == Input::kFrames ? kComponents : 1;
  }

  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> options;  // Those of the command line that it heeds.
  Input input;
  Output output;
  int pictures;
  // Fails for settings that the kernel does not take.
  Result<MakeOperation> (*prepare)(const Kernel&, const KernelSettings&);
};

const std::vector<Kernel>& kernels();

// Of the first three.
PictureView picture_over(std::span<const AnyPlane> planes, Chroma chroma = Chroma::k444);

// Fails if the run would need more memory than the machine has.
Status check_room(const KernelRun& request, const Kernel& kernel, const KernelSettings& settings);

// Takes the left and the right picture. It gives the disparities, and then the volume if asked.
MakeOperation stereo_operation(const StereoSettings& settings, bool keeps_volume);

// In host memory.
Result<std::vector<Picture>> noise_pictures(const PictureFormat& format, int count, uint64_t seed);
Result<std::vector<Plane>> inputs_from(std::span<const Picture> pictures, const Kernel& kernel,
                                       const KernelSettings& settings);

}  // namespace wavebrook::bench
