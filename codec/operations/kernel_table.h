// The table of the kernels that can be run alone. The command line, the benchmarks, the viewer, the
// C library and Python all set their kernels up through it.
#pragma once

#include "codec/core/options.h"
#include "codec/filters/filter.h"
#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook {

struct KernelSettings {
  Size size = {1920, 1080};
  int bit_depth = 8;
  int window_side = 3;
  int levels = 1;
  Wavelet wavelet = Wavelet::kDeslauriersDubuc97;
  bool is_grey = false;       // The wavelet transform takes one plane in place of three.
  bool inverts = false;       // A run follows each transform by its inverse.
  bool has_values = false;    // Each key of a sort carries a value.
  bool keeps_volume = false;  // Stereo matching gives its costs as a second output.
  SearchSettings search;
  StereoSettings stereo;
  int channels = 1;  // The rows of a window filter hold whole pixels of this many samples.

  bool operator==(const KernelSettings&) const = default;
};

using PlaneSpan = std::span<const AnyPlane>;
// Queues work on planes in device memory, whose formats are those that the settings imply.
using KernelWork = std::function<Status(PlaneSpan inputs, PlaneSpan outputs)>;

// A kernel with its scratch space, for one stream and one set of settings.
struct PreparedKernel {
  // The caller supplies a plane of each of these formats. An output that already has data can lie
  // nowhere else, and must be passed as it is.
  std::vector<AnyPlane> outputs;
  KernelWork queue;
  KernelWork queue_inverse;  // Only transforms have an inverse.
};

// KernelInput says what a kernel takes from each picture.
enum class KernelInput {
  kLuma,
  kPlanes444,
  kPlanes420,
  kShorts,  // Luma is centred on zero, in 16 bits.
  kPixels,  // The three samples share 32 bits.
  kFloatList,
  kKeyList,
};

// KernelOutput says what a kernel's first outputs hold.
enum class KernelOutput {
  kPlane,
  kFrames,  // Each frame is three planes.
  kHaarBands,
  kCoefficients,
  kMatches,
  kDisparities,
  kMin,
  kSortedKeys,
  kV210AndRgb,
};

struct Kernel {
  // Applies what the kernel's name implies, and fails for settings that the kernel does not take.
  Result<KernelSettings> settle(KernelSettings settings) const;
  Result<PreparedKernel> prepare(Stream& stream, const KernelSettings& settings) const;

  bool heeds(std::string_view option) const { return std::ranges::count(options, option) > 0; }
  int max_levels() const { return output == KernelOutput::kHaarBands ? kMaxLevels : 4; }
  // A list is a plane of a single row.
  bool takes_list() const {
    return input == KernelInput::kFloatList || input == KernelInput::kKeyList;
  }
  int planes_per_picture() const {
    return input == KernelInput::kPlanes444 || input == KernelInput::kPlanes420 ? kComponents : 1;
  }
  PictureFormat picture_format(const KernelSettings& settings) const {
    const Chroma chroma = input == KernelInput::kPlanes420 ? Chroma::k420 : Chroma::k444;
    return {settings.size, chroma, settings.bit_depth};
  }

  std::string_view name;
  std::string_view description;
  Names options;  // The kernel heeds these options of the command line.
  KernelInput input;
  KernelOutput output;
  int pictures;
  Result<PreparedKernel> (*set_up)(const Kernel&, Stream&, const KernelSettings&);
  void (*imply)(KernelSettings&) = nullptr;  // A variant of another kernel fixes some settings.
  const FilterType* filter = nullptr;
};

const std::vector<Kernel>& kernels();
// The name must be in the table.
const Kernel& kernel_named(std::string_view name);

// Views the first three planes as a picture in device memory.
PictureView picture_over(PlaneSpan planes, Chroma chroma);

}  // namespace wavebrook
