// Converts from any pixel layout to any other of the same size. The steps, of which any may fall
// away, are: unpacking to planes, weighing by alpha, mapping tones, remixing, and packing.
#pragma once

#include "kernels/convert/image.h"
#include "kernels/convert/tonemap.h"

namespace wavebrook {

// Where subsampled chroma lies, in halves of a luma sample from the first that it covers.
struct Siting {
  int across = 0;
  int down = 1;
};

enum class Resampling {
  kSmooth,  // Catmull-Rom, with the edges mirrored.
  kRepeat,  // Widened chroma repeats its samples, so none is lost. Narrowed chroma skips some.
};

// An image that has no alpha gets the picture over black. One that has keeps the source's alpha.
struct Conversion {
  Encoding from, to;
  Siting siting;
  bool has_fields = false;  // If so, no row of 4:2:0 chroma mixes with the other field's.
  Resampling resampling = Resampling::kSmooth;
  std::optional<Light> light;  // If the source's light is given, it is mapped to BT.709's.
  // Colours that are premultiplied by their alpha can be filtered without hidden ones showing.
  bool is_from_premultiplied = false, is_to_premultiplied = false;

  bool keeps_colours() const { return from == to && !light; }
};

// A filter along one axis, from one plane's grid to another's.
struct Resampler {
  static constexpr int kWideningTaps = 5, kMaxTaps = 8;
  static constexpr int kTapBits = 12;  // Every tap is exact in these.

  // Where the taps for an output position begin.
  constexpr int first_input(int position) const { return (position << narrows >> widens) + first; }

  int widens = 0, narrows = 0;  // Each is 0 or 1.
  int fields = 1;               // With 2, positions count within a field.
  int first = 0, count = 1;
  int taps[2][2][kMaxTaps] = {};  // By field, and by the parity of the position within it.
};

// For positions beyond either end of a line.
constexpr int mirrored_position(int position, int extent) {
  if (position >= 0 && position < extent) return position;
  position = (position < 0 ? -1 - position : position) % (2 * extent);
  return position < extent ? position : 2 * extent - 1 - position;
}

// Makes those planes of `to` that share a grid. Each plane of `from` that they need is filtered
// down its columns and then along its rows, and rounded to kWorkingBits after each. An output is
// then (bias + the sum of those values times their weights) >> shift, clipped to its range.
struct Remix {
  static constexpr int kWorkingBits = 17;
  static constexpr int kWeightBits = 19;

  constexpr int shift() const { return kWorkingBits + kWeightBits - to.format.bit_depth; }
  constexpr bool needs(int input) const {
    for (int c = first_output; c < end_output; ++c) {
      if (weights[c][input] != 0) return true;
    }
    return false;
  }

  PictureView from, to;
  int first_output, end_output;
  Resampler down[2], across[2];  // For the first plane of `from`, and for the other two.
  int weights[kComponents][kComponents];
  int64_t biases[kComponents];
};

// Each queues the work, on device memory. Samples that a v210 group lacks are written as 0.
WB_OPERATION(unpack_image, void(Stream&, const Image& from, const PictureView& to));
WB_OPERATION(pack_image, void(Stream&, const PictureView& from, const Image& to));
WB_OPERATION(remix_planes, void(Stream&, const Remix&));

// Changes each sample in place, by multiplying its distance from black by alpha / opaque. Dividing
// undoes that, and gives black where alpha is 0. The product and the quotient are floats.
struct Weighing {
  AnyPlane samples, alpha;  // Both have one format.
  int black;
  bool divides;

  constexpr int opaque() const { return (1 << samples.bit_depth) - 1; }
};
WB_OPERATION(weigh_by_alpha, void(Stream&, const Weighing&));

class Converter {
 public:
  explicit Converter(Stream& stream) : stream_(stream), tone_mapper_(stream) {}

  // Queues the work. Either image may be in host memory, and `from` must outlast the work. It
  // allocates only for a new format.
  Status convert(const Image& from, const Image& to, const Conversion& how);

 private:
  Status convert_on_device(const Image& from, const Image& to, const Conversion& how);
  Status convert_411(const Image& from, const Image& to, const Conversion& how);
  Status convert_colours(const Image& from, const Image& to, const Conversion& how,
                         bool weighs_by_alpha);
  Status weigh(const PictureView& planes, const Conversion& how);
  Status write_alpha(const Image& to, bool is_opaque);
  Result<Image> upload(const Image& from);
  Result<Image> device_image_like(const Image& image, Buffer& buffer);

  Stream& stream_;
  ToneMapper tone_mapper_;
  Buffer uploaded_, to_download_, opaque_;
  Picture unpacked_, mapped_, remixed_, widened_, to_narrow_;
  Picture alpha_, subsampled_alpha_, rescaled_alpha_;  // Remixing takes whole pictures.
};

}  // namespace wavebrook
