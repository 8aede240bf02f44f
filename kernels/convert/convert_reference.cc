#include <cmath>
#include <cstring>

#include "kernels/convert/convert.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {
namespace {

// A sample's bits within the little-endian word that starts at `bytes`.
struct SampleBits {
  SampleBits(const Image& image, int component, int x, int y) {
    const PixelLayout& layout = image.layout;
    const ComponentPlace place = layout.places[component];
    uint8_t* row = image.planes[place.plane] + y * image.strides[place.plane];
    const int in_sequence = component == 0 ? 2 * x + 1 : 4 * x + 2 * (component - 1);
    bytes = row + (layout.is_v210 ? in_sequence / 3 * 4 : place.offset + x * place.step);
    count = layout.is_v210 ? 4 : layout.sample_bytes();
    shift = layout.is_v210 ? in_sequence % 3 * 10 : layout.shift;
    is_big_endian = layout.is_big_endian;
  }

  uint8_t& byte(int significance) const {
    return bytes[is_big_endian ? count - 1 - significance : significance];
  }
  uint32_t word() const {
    uint32_t value = 0;
    for (int i = 0; i < count; ++i) value |= uint32_t{byte(i)} << 8 * i;
    return value;
  }
  void set_word(uint32_t value) const {
    for (int i = 0; i < count; ++i) byte(i) = value >> 8 * i;
  }

  uint8_t* bytes;
  int count, shift;
  bool is_big_endian;
};

// `sample_at` takes a position along the axis, in the whole plane.
template <class SampleAt>
int64_t filter_at(const Resampler& filter, int position, int extent, int shift,
                  SampleAt sample_at) {
  const int field = position % filter.fields;
  const int in_field = position / filter.fields;
  const int field_extent = divide_up(extent - field, filter.fields);
  int64_t sum = int64_t{1} << (shift - 1);
  for (int i = 0; i < filter.count; ++i) {
    const int input = mirrored_position(filter.first_input(in_field) + i, field_extent);
    sum += filter.taps[field][in_field % 2][i] * sample_at(input * filter.fields + field);
  }
  return sum >> shift;
}

int64_t resampled(const Remix& remix, int input, int x, int y) {
  const Size size = remix.from.format.plane_size(input);
  const int first_shift = Resampler::kTapBits + remix.from.format.bit_depth - Remix::kWorkingBits;
  const int peak = (1 << remix.from.format.bit_depth) - 1;
  return filter_at(remix.across[input > 0], x, size.width, Resampler::kTapBits, [&](int column) {
    return filter_at(remix.down[input > 0], y, size.height, first_shift, [&](int row) -> int64_t {
      return std::min(remix.from.sample(input, column, row), peak);
    });
  });
}

}  // namespace

void reference_unpack_image(Stream& /*stream*/, const Image& from, const PictureView& to) {
  for (int c = 0; c < kComponents; ++c) {
    for_each_position_in_parallel(to.format.plane_size(c), [&](int x, int y) {
      const SampleBits field(from, c, x, y);
      to.set_sample(
          c, x, y,
          static_cast<int>(field.word() >> field.shift & (from.layout.is_v210 ? 0x3FF : 0xFFFF)));
    });
  }
}

void reference_pack_image(Stream& /*stream*/, const PictureView& from, const Image& to) {
  const bool is_v210 = to.layout.is_v210;
  for (int plane = 0; plane < kComponents; ++plane) {
    const Size bytes = to.plane_bytes(plane);
    for (int y = 0; y < bytes.height; ++y)
      std::memset(to.planes[plane] + y * to.strides[plane], is_v210 ? 0 : 0xFF, bytes.width);
  }
  for (int c = 0; c < kComponents; ++c) {
    for_each_position_in_parallel(from.format.plane_size(c), [&](int x, int y) {
      const SampleBits field(to, c, x, y);
      const uint32_t sample = from.sample(c, x, y);
      field.set_word(is_v210 ? field.word() | (sample & 0x3FF) << field.shift
                             : sample << field.shift);
    });
  }
}

void reference_weigh_by_alpha(Stream& /*stream*/, const Weighing& job) {
  const auto opaque = static_cast<float>(job.opaque());
  for_each_position_in_parallel(job.samples.size, [&](int x, int y) {
    const auto alpha = static_cast<float>(job.alpha.sample(x, y));
    if (alpha >= opaque) return;
    const auto colour = static_cast<float>(job.samples.clamped(x, y) - job.black);
    float weighed = colour * alpha / opaque;
    if (job.divides) weighed = alpha > 0 ? colour * opaque / alpha : 0;
    const int64_t sample = job.black + std::llrint(weighed);
    job.samples.set_sample(x, y, std::clamp<int64_t>(sample, 0, job.opaque()));
  });
}

void reference_remix_planes(Stream& /*stream*/, const Remix& remix) {
  const int64_t peak = (1 << remix.to.format.bit_depth) - 1;
  for_each_position_in_parallel(remix.to.format.plane_size(remix.first_output), [&](int x, int y) {
    for (int c = remix.first_output; c < remix.end_output; ++c) {
      int64_t sum = remix.biases[c];
      for (int k = 0; k < kComponents; ++k) {
        if (remix.weights[c][k] != 0) sum += remix.weights[c][k] * resampled(remix, k, x, y);
      }
      remix.to.set_sample(c, x, y,
                          static_cast<int>(std::clamp<int64_t>(sum >> remix.shift(), 0, peak)));
    }
  });
}

}  // namespace wavebrook
