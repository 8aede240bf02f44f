// Runs kernels of the table on a caller's arrays, which may lie in the device's memory in any way.
// An array whose rows suit a kernel is used where it is, and any other goes through a copy.
#pragma once

#include <map>

#include "codec/operations/kernel_table.h"
#include "kernels/convert/strided.h"
#include "kernels/scale/scale.h"

namespace wavebrook::library {

// Gives NumPy's name for a type of element.
std::string_view element_type_name(int bytes, bool is_signed);
// Says whether the elements lie at multiples of their size, as all kernels need.
bool has_aligned_elements(const StridedArray& array);

// The bands of each level lie side by side in one array, with the coarsest at the top left.
struct BandSettings {
  const Kernel& kernel() const { return kernel_named(wavelet ? "wavelet" : "haar"); }
  // Rounds the picture's size up to a multiple of 2^levels.
  Result<Size> size_for(Size picture) const;

  std::optional<Wavelet> wavelet;  // Without a wavelet, the transform is Haar's in 16 bits.
  int levels = 1;
  bool is_inverse = false;
};

// Each call checks its arrays, and queues the work. It allocates only for new sizes or settings.
class ArrayKernels : Immovable {
 public:
  explicit ArrayKernels(Stream& stream) : stream_(stream) {}

  // Applies a window filter of the table, such as "median", to each channel by itself.
  Status filter(std::string_view name, int side, const StridedArray& from, const StridedArray& to);
  // Scales each channel by itself to the size of `to`, as the filter "scale" does.
  Status scale(const StridedArray& from, const StridedArray& to);
  // Writes the bands, or the picture if the settings ask for the inverse.
  Status transform(const BandSettings& settings, const StridedArray& picture,
                   const StridedArray& bands);
  // `matches` has dx, dy and the cost as channels of 32 bits.
  Status find_motion(const SearchSettings& settings, const StridedArray& previous,
                     const StridedArray& current, const StridedArray& matches);
  // The pictures are grey or RGB.
  Status find_disparity(const StereoSettings& settings, const StridedArray& left,
                        const StridedArray& right, const StridedArray& disparity);

 private:
  Result<const PreparedKernel*> prepare(const Kernel& kernel, const KernelSettings& settings);
  Result<const PictureScaler*> scaler_for(Size from, Size to);
  // Gives the array itself if a kernel can take its rows as planes of this depth, or else an array
  // in the scratch. Packed rows hold whole pixels, and others a single channel.
  Result<StridedArray> place_for(const StridedArray& array, int bit_depth, bool is_packed,
                                 Buffer& scratch);
  Result<AnyPlane> load(const StridedArray& array, int bit_depth, Buffer& scratch);
  // Calls work(inputs, outputs, channels) on planes that stand for the two pictures, and whose rows
  // hold pixels of that many channels.
  template <class Work>
  Status on_channels(const StridedArray& from, const StridedArray& to, Work work);
  // Queues work with one output, and brings that output to the array.
  Status write(const KernelWork& work, PlaneSpan inputs, const StridedArray& to, int bit_depth);
  void copy_bands(const BandSettings& settings, uint8_t* coefficients, const StridedArray& bands);

  Stream& stream_;
  Buffer inputs_[2], output_, half_scaled_;
  Plane matches_, pixels_[2];
  std::map<std::array<int, 4>, PictureScaler> scalers_;
  std::map<const Kernel*, std::pair<KernelSettings, PreparedKernel>> latest_;
};

}  // namespace wavebrook::library
