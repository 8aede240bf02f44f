// Planar Y'CbCr pictures in host or device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "kernels/runtime/arithmetic.h"
#include "kernels/runtime/stream.h"

namespace wavebrook {

inline constexpr int kComponents = 3;
inline constexpr int kRowAlignment = 64;  // In bytes.
inline constexpr int kMaxPictureSide = 16384;
inline constexpr int64_t kMaxPicturePixels = int64_t{1} << 27;

struct Size {
  int width = 0;
  int height = 0;

  constexpr int64_t area() const { return int64_t{width} * height; }
  bool operator==(const Size&) const = default;
};

// Fails for a picture that is empty or beyond the limits above.
Status check_picture_size(int64_t width, int64_t height);

// Numbered as in a sequence header.
enum class Chroma { k444, k422, k420 };

struct PictureFormat {
  Size size;
  Chroma chroma = Chroma::k420;
  int bit_depth = 8;

  constexpr Size plane_size(int component) const {
    if (component == 0) return size;
    return {divide_up(size.width, chroma == Chroma::k444 ? 1 : 2),
            divide_up(size.height, chroma == Chroma::k420 ? 2 : 1)};
  }
  // Whether the frame is a whole number of chroma samples, in each of its `pictures` (1 or 2).
  constexpr bool divides_evenly(int pictures) const {
    return size.width % (chroma == Chroma::k444 ? 1 : 2) == 0 &&
           size.height % (pictures * (chroma == Chroma::k420 ? 2 : 1)) == 0;
  }
  constexpr int sample_bytes() const { return bit_depth > 8 ? 2 : 1; }
  constexpr int64_t samples() const { return size.area() + 2 * plane_size(1).area(); }
  constexpr int64_t bytes() const { return samples() * sample_bytes(); }
  bool operator==(const PictureFormat&) const = default;
};

std::string_view name_of(Chroma chroma);
std::string_view component_name(int component);
// Such as "1920x1080 4:2:2 10-bit".
std::string describe(const PictureFormat& format);

// Borrowed samples: a crop or a field is another view, never a copy.
template <class T>
struct PlaneView {
  T* data = nullptr;
  Size size;
  std::ptrdiff_t stride = 0;  // In samples.

  constexpr T* row(int y) const { return data + y * stride; }
};

struct PictureView {
  PictureFormat format;
  Memory memory = Memory::kHost;
  uint8_t* planes[kComponents] = {};
  std::ptrdiff_t strides[kComponents] = {};  // In bytes.

  template <class Sample>
  PlaneView<Sample> plane(int component) const {
    return {reinterpret_cast<Sample*>(planes[component]), format.plane_size(component),
            strides[component] / static_cast<std::ptrdiff_t>(sizeof(Sample))};
  }
  // One sample of a picture in host memory.
  int sample(int component, int x, int y) const {
    return format.bit_depth > 8 ? plane<uint16_t>(component).row(y)[x]
                                : plane<uint8_t>(component).row(y)[x];
  }
  void set_sample(int component, int x, int y, int value) const {
    if (format.bit_depth > 8) {
      plane<uint16_t>(component).row(y)[x] = value;
    } else {
      plane<uint8_t>(component).row(y)[x] = value;
    }
  }
  // Every other row: 0 is the top field, 1 the bottom.
  PictureView field(int parity) const;
};

// Calls `function` with a zero of the format's sample type.
template <class Function>
auto with_sample_type(const PictureFormat& format, Function function) {
  return format.bit_depth > 8 ? function(uint16_t{}) : function(uint8_t{});
}

class Picture {
 public:
  // Keeps the storage if it already has this format and memory. New storage is zeroed.
  Status reshape(Stream& stream, const PictureFormat& format, Memory memory);
  // Waits until the host can read the picture, which is copied to here if it must be.
  Result<PictureView> fetch(Stream& stream, const PictureView& picture);
  // Always queues a copy to here.
  Status assign(Stream& stream, const PictureView& picture, Memory memory);

  const PictureView& view() const { return view_; }

 private:
  Buffer storage_;
  PictureView view_;
};

// Queues a copy between two pictures of one format.
void copy_picture(Stream& stream, const PictureView& from, const PictureView& to);
// Copies at once, between two pictures in host memory.
void copy_on_host(const PictureView& from, const PictureView& to);

// Names the first plane, x and y at which two host pictures of one format differ.
std::optional<std::string> first_difference(const PictureView& actual, const PictureView& expected);

}  // namespace wavebrook
