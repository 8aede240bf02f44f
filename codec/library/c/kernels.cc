#include "codec/library/array_kernels.h"
#include "codec/library/c/boundary.h"

namespace wavebrook::library {

// Arrays in host memory are worked on there, whatever the device.
class KernelPlaces {
 public:
  KernelPlaces(std::unique_ptr<Stream> device, std::unique_ptr<Stream> host,
               bool has_callers_stream)
      : device_(std::move(device)),
        host_(std::move(host)),
        has_callers_stream_(has_callers_stream) {}

  // `work` takes the kernels, and the arrays in our terms.
  template <class Work>
  Status run(std::initializer_list<const WavebrookArray*> given, Work work) {
    const int memory = (*given.begin())->memory;
    std::vector<StridedArray> arrays;
    for (const WavebrookArray* array : given) {
      if (array->memory != memory) return bad_usage("the arrays must all be in the same memory");
      arrays.push_back(WB_TRY(array_of(*array)));
    }
    if (WB_TRY(memory_for(*device_, memory)) == Memory::kHost) return work(on_host_, arrays);
    WB_TRY(work(on_device_, arrays));
    return has_callers_stream_ ? device_->mark().status() : device_->wait();
  }

 private:
  static Result<StridedArray> array_of(const WavebrookArray& array) {
    constexpr int kElementBytes[] = {1, 2, 2, 4};
    WB_TRY(check_range("type", array.type, WAVEBROOK_UINT8, WAVEBROOK_INT32));
    for (const int side : array.shape)
      WB_TRY(check_range("each side of an array", side, 1, INT64_MAX));
    const int bytes = kElementBytes[array.type];
    const auto [row, column, channel] = array.strides;
    if (array.data == nullptr ||
        (reinterpret_cast<uintptr_t>(array.data) | row | column | channel) % bytes != 0)
      return bad_usage("an array is null, or its elements do not lie at multiples of their size");
    return StridedArray{static_cast<uint8_t*>(array.data),
                        bytes,
                        array.type >= WAVEBROOK_INT16,
                        {array.shape[1], array.shape[0]},
                        array.shape[2],
                        row,
                        column,
                        channel};
  }

  std::unique_ptr<Stream> device_, host_;
  bool has_callers_stream_;
  ArrayKernels on_device_{*device_}, on_host_{*host_};
};

}  // namespace wavebrook::library

struct WavebrookKernels : wavebrook::library::KernelPlaces {
  using KernelPlaces::KernelPlaces;
};

namespace wavebrook::library {
namespace {

using Arrays = std::span<const StridedArray>;

int filter_array(WavebrookKernels* kernels, const WavebrookArray* from, const WavebrookArray* to,
                 WindowFilter kind, int side) {
  return guarded({kernels, from, to}, [&] {
    return kernels->run({from, to}, [&](ArrayKernels& on, Arrays all) {
      return on.filter(kind, side, all[0], all[1]);
    });
  });
}

int transform_array(WavebrookKernels* kernels, const WavebrookArray* picture,
                    const WavebrookArray* bands, std::optional<int> wavelet, int levels,
                    int is_inverse) {
  return guarded({kernels, picture, bands}, [&]() -> Status {
    WB_TRY(check_range("wavelet", wavelet, 0, kWavelets - 1));
    const BandSettings settings{
        wavelet ? std::optional(static_cast<Wavelet>(*wavelet)) : std::nullopt, levels,
        is_inverse != 0};
    return kernels->run({picture, bands}, [&](ArrayKernels& on, Arrays all) {
      return on.transform(settings, all[0], all[1]);
    });
  });
}

int unless_zero(int given, int usual) { return given != 0 ? given : usual; }

}  // namespace
}  // namespace wavebrook::library

using namespace wavebrook;
using namespace wavebrook::library;

int wavebrook_kernels_open(WavebrookKernels** kernels, const WavebrookDevice* device) {
  return open_handle(kernels, {}, [&]() -> Result<std::unique_ptr<WavebrookKernels>> {
    auto own = WB_TRY(open_stream(device_or_default(device)));
    auto host = WB_TRY(Stream::open({std::min(own->backend(), Backend::kCpu)}));
    return std::make_unique<WavebrookKernels>(std::move(own), std::move(host),
                                              device_or_default(device).stream != nullptr);
  });
}

int wavebrook_median(WavebrookKernels* kernels, const WavebrookArray* from,
                     const WavebrookArray* to, int side) {
  return filter_array(kernels, from, to, WindowFilter::kMedian, side);
}

int wavebrook_dilate(WavebrookKernels* kernels, const WavebrookArray* from,
                     const WavebrookArray* to, int side) {
  return filter_array(kernels, from, to, WindowFilter::kDilate, side);
}

int wavebrook_erode(WavebrookKernels* kernels, const WavebrookArray* from, const WavebrookArray* to,
                    int side) {
  return filter_array(kernels, from, to, WindowFilter::kErode, side);
}

int wavebrook_haar(WavebrookKernels* kernels, const WavebrookArray* picture,
                   const WavebrookArray* bands, int levels, int is_inverse) {
  return transform_array(kernels, picture, bands, std::nullopt, levels, is_inverse);
}

int wavebrook_wavelet(WavebrookKernels* kernels, const WavebrookArray* picture,
                      const WavebrookArray* bands, int wavelet, int levels, int is_inverse) {
  return transform_array(kernels, picture, bands, wavelet, levels, is_inverse);
}

int wavebrook_motion(WavebrookKernels* kernels, const WavebrookArray* previous,
                     const WavebrookArray* current, const WavebrookArray* matches,
                     const WavebrookMotionSettings* settings) {
  return guarded({kernels, previous, current, matches}, [&]() -> Status {
    const WavebrookMotionSettings given =
        settings != nullptr ? *settings : WavebrookMotionSettings{};
    const SearchSettings usual;
    const SearchSettings search{unless_zero(given.block, usual.block),
                                unless_zero(given.range, usual.range), given.is_hierarchical != 0};
    return kernels->run({previous, current, matches}, [&](ArrayKernels& on, Arrays all) {
      return on.find_motion(search, all[0], all[1], all[2]);
    });
  });
}

int wavebrook_stereo(WavebrookKernels* kernels, const WavebrookArray* left,
                     const WavebrookArray* right, const WavebrookArray* disparity,
                     const WavebrookStereoSettings* settings) {
  return guarded({kernels, left, right, disparity}, [&]() -> Status {
    const WavebrookStereoSettings given =
        settings != nullptr ? *settings : WavebrookStereoSettings{};
    const StereoSettings usual;
    const int side = unless_zero(given.window, usual.window.width);
    const StereoSettings stereo{.window = {side, side},
                                .min_disparity = given.min_disparity,
                                .disparities = unless_zero(given.disparities, usual.disparities),
                                .is_semi_global = given.is_semi_global != 0,
                                .fills = given.fills != 0};
    return kernels->run({left, right, disparity}, [&](ArrayKernels& on, Arrays all) {
      return on.find_disparity(stereo, all[0], all[1], all[2]);
    });
  });
}

void wavebrook_kernels_close(WavebrookKernels* kernels) { close_handle(kernels); }
