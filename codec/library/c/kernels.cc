#include "codec/library/array_kernels.h"
#include "codec/library/c/boundary.h"

// Arrays in host memory are worked on there, whatever the device.
struct WavebrookKernels {
  std::unique_ptr<wavebrook::Stream> device, host;
  bool has_callers_stream;
  wavebrook::library::ArrayKernels on_device{*device}, on_host{*host};
};

namespace wavebrook::library {
namespace {

using Arrays = std::span<const StridedArray>;

Result<StridedArray> array_of(const WavebrookArray& array) {
  constexpr int kElementBytes[] = {1, 2, 2, 4};
  WB_TRY(check_range("type", array.type, WAVEBROOK_UINT8, WAVEBROOK_INT32));
  for (const int side : array.shape)
    WB_TRY(check_range("each side of an array", side, 1, INT64_MAX));
  const StridedArray elements{.data = static_cast<uint8_t*>(array.data),
                              .element_bytes = kElementBytes[array.type],
                              .is_signed = array.type >= WAVEBROOK_INT16,
                              .size = {array.shape[1], array.shape[0]},
                              .channels = array.shape[2],
                              .row_step = array.strides[0],
                              .column_step = array.strides[1],
                              .channel_step = array.strides[2]};
  if (elements.data != nullptr && has_aligned_elements(elements)) return elements;
  return bad_usage("an array is null, or its elements do not lie at multiples of their size");
}

// Checks the caller's arrays, and calls `work` with them and with the kernels for their memory.
template <class Work>
int run_on_arrays(WavebrookKernels* kernels, std::initializer_list<const WavebrookArray*> given,
                  Work work) {
  return guarded({kernels}, [&]() -> Status {
    if (std::ranges::count(given, nullptr) > 0) return bad_usage("a pointer is null");
    const int memory = (*given.begin())->memory;
    std::vector<StridedArray> arrays;
    for (const WavebrookArray* array : given) {
      if (array->memory != memory) return bad_usage("the arrays must all be in the same memory");
      arrays.push_back(WB_TRY(array_of(*array)));
    }
    Stream& device = *kernels->device;
    if (WB_TRY(memory_for(device, memory)) == Memory::kHost) return work(kernels->on_host, arrays);
    WB_TRY(work(kernels->on_device, arrays));
    return kernels->has_callers_stream ? device.mark().status() : device.wait();
  });
}

int filter_array(WavebrookKernels* kernels, const WavebrookArray* from, const WavebrookArray* to,
                 std::string_view name, int side) {
  return run_on_arrays(kernels, {from, to}, [&](ArrayKernels& on, Arrays all) {
    return on.filter(name, side, all[0], all[1]);
  });
}

int unless_zero(int given, int usual) { return given != 0 ? given : usual; }

}  // namespace
}  // namespace wavebrook::library

using namespace wavebrook;
using namespace wavebrook::library;

int wavebrook_kernels_open(WavebrookKernels** kernels, const WavebrookDevice* device) {
  return open_handle(kernels, {}, [&]() -> Result<std::unique_ptr<WavebrookKernels>> {
    const WavebrookDevice given = device_or_default(device);
    auto own = WB_TRY(open_stream(given));
    auto host = WB_TRY(Stream::open({std::min(own->backend(), Backend::kCpu)}));
    // NOLINTNEXTLINE(modernize-make-unique): Clang 14 cannot make an aggregate in place.
    return std::unique_ptr<WavebrookKernels>(
        new WavebrookKernels{std::move(own), std::move(host), given.stream != nullptr});
  });
}

int wavebrook_median(WavebrookKernels* kernels, const WavebrookArray* from,
                     const WavebrookArray* to, int side) {
  return filter_array(kernels, from, to, "median", side);
}

int wavebrook_dilate(WavebrookKernels* kernels, const WavebrookArray* from,
                     const WavebrookArray* to, int side) {
  return filter_array(kernels, from, to, "dilate", side);
}

int wavebrook_erode(WavebrookKernels* kernels, const WavebrookArray* from, const WavebrookArray* to,
                    int side) {
  return filter_array(kernels, from, to, "erode", side);
}

int wavebrook_scale(WavebrookKernels* kernels, const WavebrookArray* from,
                    const WavebrookArray* to) {
  return run_on_arrays(kernels, {from, to},
                       [&](ArrayKernels& on, Arrays all) { return on.scale(all[0], all[1]); });
}

int wavebrook_haar(WavebrookKernels* kernels, const WavebrookArray* picture,
                   const WavebrookArray* bands, int levels, int is_inverse) {
  return run_on_arrays(kernels, {picture, bands}, [&](ArrayKernels& on, Arrays all) {
    return on.transform({std::nullopt, levels, is_inverse != 0}, all[0], all[1]);
  });
}

int wavebrook_wavelet(WavebrookKernels* kernels, const WavebrookArray* picture,
                      const WavebrookArray* bands, int wavelet, int levels, int is_inverse) {
  return run_on_arrays(kernels, {picture, bands}, [&](ArrayKernels& on, Arrays all) -> Status {
    WB_TRY(check_range("wavelet", wavelet, 0, kWavelets - 1));
    return on.transform({static_cast<Wavelet>(wavelet), levels, is_inverse != 0}, all[0], all[1]);
  });
}

int wavebrook_motion(WavebrookKernels* kernels, const WavebrookArray* previous,
                     const WavebrookArray* current, const WavebrookArray* matches,
                     const WavebrookMotionSettings* settings) {
  const auto given = settings != nullptr ? *settings : WavebrookMotionSettings{};
  const SearchSettings usual;
  const SearchSettings search{unless_zero(given.block, usual.block),
                              unless_zero(given.range, usual.range), given.is_hierarchical != 0};
  return run_on_arrays(kernels, {previous, current, matches}, [&](ArrayKernels& on, Arrays all) {
    return on.find_motion(search, all[0], all[1], all[2]);
  });
}

int wavebrook_stereo(WavebrookKernels* kernels, const WavebrookArray* left,
                     const WavebrookArray* right, const WavebrookArray* disparity,
                     const WavebrookStereoSettings* settings) {
  const auto given = settings != nullptr ? *settings : WavebrookStereoSettings{};
  const StereoSettings usual;
  const int side = unless_zero(given.window, usual.window.width);
  const StereoSettings stereo{.window = {side, side},
                              .min_disparity = given.min_disparity,
                              .disparities = unless_zero(given.disparities, usual.disparities),
                              .is_semi_global = given.is_semi_global != 0,
                              .fills = given.fills != 0};
  return run_on_arrays(kernels, {left, right, disparity}, [&](ArrayKernels& on, Arrays all) {
    return on.find_disparity(stereo, all[0], all[1], all[2]);
  });
}

void wavebrook_kernels_close(WavebrookKernels* kernels) { close_handle(kernels); }
