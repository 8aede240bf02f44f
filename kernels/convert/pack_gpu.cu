// All of it waits for memory. A warp's lanes take neighbouring samples, so that the cache joins
// their narrow loads and stores, and each thread takes a few rows to have several in flight.
#include "kernels/convert/convert.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kRows = 4;
using Column = Patches<1, kRows>;
using Single = Patches<1, 1>;

template <class Sample>
__device__ Sample& sample_at(const PictureView& picture, int component, int x, int y) {
  return reinterpret_cast<Sample*>(picture.planes[component] + y * picture.strides[component])[x];
}

template <class Sample>
__device__ Sample& placed_at(const Image& image, int component, int x, int y) {
  const ComponentPlace place = image.layout.places[component];
  return *reinterpret_cast<Sample*>(image.planes[place.plane] + y * image.strides[place.plane] +
                                    place.offset + x * place.step);
}

__device__ uint32_t in_byte_order(const PixelLayout& layout, uint32_t value) {
  return layout.is_big_endian ? (value >> 8 & 0xFF) | (value & 0xFF) << 8 : value;
}

// The grid has a layer for each component.
template <class Sample, bool kPacks>
__global__ void __launch_bounds__(Column::kThreads)
    move_samples(WB_GRID_CONSTANT const Image image, WB_GRID_CONSTANT const PictureView picture) {
  const auto component = static_cast<int>(blockIdx.z);
  const Size size = picture.format.plane_size(component);
  if (Column::is_outside(size)) return;
  const int x = Column::left();
  uint32_t values[kRows];
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    const int y = inside(Column::top() + i, size.height);
    values[i] = kPacks ? sample_at<Sample>(picture, component, x, y)
                       : placed_at<Sample>(image, component, x, y);
  }
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    const int y = Column::top() + i;
    if (y >= size.height) break;
    if constexpr (kPacks) {
      placed_at<Sample>(image, component, x, y) =
          in_byte_order(image.layout, values[i] << image.layout.shift);
    } else {
      sample_at<Sample>(picture, component, x, y) =
          in_byte_order(image.layout, values[i]) >> image.layout.shift;
    }
  }
}

// A thread for each word of v210, whose three samples continue the sequence Cb Y Cr Y.
template <bool kPacks>
__global__ void __launch_bounds__(Single::kThreads)
    move_v210(WB_GRID_CONSTANT const Image image, WB_GRID_CONSTANT const PictureView picture,
              Size words) {
  if (Single::is_outside(words)) return;
  const int y = Single::top();
  auto* place =
      reinterpret_cast<uint32_t*>(image.planes[0] + y * image.strides[0]) + Single::left();
  uint32_t word = kPacks ? 0 : *place;
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    const int position = 3 * Single::left() + i;
    const int component = position % 2 != 0 ? 0 : 1 + position / 2 % 2;
    const int x = position / (component == 0 ? 2 : 4);
    if (x >= picture.format.plane_size(component).width) continue;
    uint16_t& sample = sample_at<uint16_t>(picture, component, x, y);
    if constexpr (kPacks) {
      word |= (sample & 0x3FFU) << 10 * i;
    } else {
      sample = word >> 10 * i & 0x3FF;
    }
  }
  if constexpr (kPacks) *place = word;
}

template <bool kPacks>
void move_image(Stream& stream, const Image& image, const PictureView& picture) {
  GpuStream& gpu = GpuStream::of(stream);
  if (image.layout.is_v210) {
    const Size words{image.plane_bytes(0).width / 4, image.size.height};
    return gpu.launch(move_v210<kPacks>, Single::grid(words), Single::kThreads, image, picture,
                      words);
  }
  dim3 grid = Column::grid(image.size);
  grid.z = kComponents;
  with_sample_type(picture.format, [&]<class Sample>(Sample /*zero*/) {
    gpu.launch(move_samples<Sample, kPacks>, grid, Column::kThreads, image, picture);
  });
}

// Whether the components leave some bytes of the first plane unwritten.
bool has_spare_bytes(const Image& image) {
  int used = 0;
  for (int c = 0; c < kComponents; ++c) {
    if (image.layout.places[c].plane == 0)
      used += image.format().plane_size(c).width * image.layout.sample_bytes();
  }
  return !image.layout.is_v210 && used < image.plane_bytes(0).width;
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_unpack_image(Stream& stream, const Image& from, const PictureView& to) {
  gpu::move_image<false>(stream, from, to);
}

void wavebrook::gpu_pack_image(Stream& stream, const PictureView& from, const Image& to) {
  if (gpu::has_spare_bytes(to)) {
    const Size bytes = to.plane_bytes(0);
    gpu::GpuStream::of(stream).call([&](hipStream_t queue) {
      return hipMemset2DAsync(to.planes[0], to.strides[0], 0xFF, bytes.width, bytes.height, queue);
    });
  }
  gpu::move_image<true>(stream, to, from);
}
