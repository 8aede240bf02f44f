// Unpacking and packing are byte shuffles. Memory is the limit, so 128-bit vectors do and no
// dispatch is needed. Rows pass through padded copies, which stay in the cache.
#include <hwy/highway.h>

#include <array>
#include <cstring>
#include <vector>

#include "kernels/convert/convert.h"
#include "kernels/runtime/cpu/strips_cpu.h"

namespace wavebrook::cpu {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kVector = 16;
constexpr uint8_t kNoByte = 0x80;
constexpr hn::Full128<uint8_t> d8;
constexpr hn::Full128<uint16_t> d16;
constexpr hn::Full128<uint32_t> d32;
using Bytes = hn::Vec<decltype(d8)>;
using Mask = std::array<uint8_t, kVector>;

Bytes pick(const uint8_t* from, const Mask& mask) {
  return hn::TableLookupBytesOr0(hn::LoadU(d8, from), hn::LoadU(d8, mask.data()));
}

// A row of each plane, with room for whole periods of any shuffle.
class PaddedRows {
 public:
  explicit PaddedRows(const Image& image) : image_(image) {
    for (int plane = 0; plane < kComponents; ++plane) {
      bytes_[plane] = image.plane_bytes(plane).width;
      rows_[plane].resize(bytes_[plane] + 4 * kSlackBytes);
    }
  }

  uint8_t* operator[](int plane) { return rows_[plane].data(); }
  void load(int plane, int y) { std::memcpy(rows_[plane].data(), at(plane, y), bytes_[plane]); }
  void store(int plane, int y) const {
    std::memcpy(at(plane, y), rows_[plane].data(), bytes_[plane]);
  }
  int bytes(int plane) const { return bytes_[plane]; }

 private:
  uint8_t* at(int plane, int y) const { return image_.planes[plane] + y * image_.strides[plane]; }

  Image image_;
  int bytes_[kComponents] = {};
  std::vector<uint8_t> rows_[kComponents];
};

// Makes the rows of one plane from those of another layout. Its pattern repeats every three
// vectors, which suits pixels of 1, 2, 3, 4, 6 and 8 bytes.
class Shuffle {
 public:
  Shuffle(const PixelLayout& from, const PixelLayout& to, int plane)
      : right_(from.shift), left_(to.shift) {
    for (Mask& spare : spare_) spare.fill(0xFF);
    for (int c = 0; c < kComponents; ++c) {
      if (to.places[c].plane == plane) add_component(from, to, c);
    }
  }

  void run(PaddedRows& from, uint8_t* to, int bytes) const {
    for (int vector = 0; vector < kVectors; ++vector) {
      const std::vector<Term>& terms = terms_[vector];
      for (size_t first = 0; first < terms.size(); first += 2)
        add_pair(from, terms[first], terms[std::min(first + 1, terms.size() - 1)],
                 first == 0 ? spare_[vector].data() : nullptr, to + vector * kVector,
                 divide_up(bytes, kPeriod));
    }
  }

 private:
  static constexpr int kVectors = 3;
  static constexpr int kPeriod = kVectors * kVector;

  // What one vector of a period takes from one vector of the source.
  struct Term {
    int plane, offset, period;
    Mask mask;
  };

  // To `start`, or else to what is there. Byte stores might change anything, so all is in locals.
  void add_pair(PaddedRows& from, const Term a, const Term b, const uint8_t* start, uint8_t* to,
                int periods) const {
    const uint8_t *source_a = from[a.plane] + a.offset, *source_b = from[b.plane] + b.offset;
    const uint8_t* before = start != nullptr ? start : to;
    const int step = start != nullptr ? 0 : kPeriod, right = right_, left = left_;
    for (int i = 0; i < periods; ++i) {
      auto bits = hn::BitCast(
          d16, pick(source_a + i * a.period, a.mask) | pick(source_b + i * b.period, b.mask));
      if (right != left) bits = hn::ShiftLeftSame(hn::ShiftRightSame(bits, right), left);
      hn::StoreU(hn::LoadU(d8, before + i * step) | hn::BitCast(d8, bits), d8, to + i * kPeriod);
    }
  }

  void add_component(const PixelLayout& from, const PixelLayout& to, int component) {
    const ComponentPlace source = from.places[component];
    const ComponentPlace target = to.places[component];
    const int samples = kPeriod / target.step;
    int latest_vector = -1;
    for (int x = 0; x < samples; ++x) {
      const int from_byte = source.offset + x * source.step;
      const int to_byte = target.offset + x * target.step;
      std::vector<Term>& terms = terms_[to_byte / kVector];
      if (std::exchange(latest_vector, to_byte / kVector) != to_byte / kVector ||
          from_byte + from.sample_bytes() > terms.back().offset + kVector) {
        terms.push_back({source.plane, from_byte, samples * source.step});
        terms.back().mask.fill(kNoByte);
      }
      for (int i = 0; i < to.sample_bytes(); ++i) {
        const int swapped = from.is_big_endian != to.is_big_endian ? 1 - i : i;
        terms.back().mask[to_byte % kVector + i] = from_byte + swapped - terms.back().offset;
        spare_[to_byte / kVector][to_byte % kVector + i] = 0;
      }
    }
  }

  int right_, left_;
  std::array<Mask, kVectors> spare_;
  std::vector<Term> terms_[kVectors];
};

// v210 counts its samples in the order Cb Y Cr Y, three to a word.
constexpr int luma_in_sequence(int x) { return 2 * x + 1; }
constexpr int chroma_in_sequence(int component, int x) { return 4 * x + 2 * (component - 1); }

// Brings the two bytes that hold each sample of a group into a lane, and moves its bits to the top.
struct V210Lanes {
  constexpr void add(int lane, int in_sequence) {
    const int bit = in_sequence / 3 * 32 + in_sequence % 3 * 10;
    mask[2 * lane] = bit / 8;
    mask[2 * lane + 1] = bit / 8 + 1;
    factors[lane] = 1 << (6 - bit % 8);
  }

  hn::Vec<decltype(d16)> read(const uint8_t* group) const {
    return hn::ShiftRight<6>(hn::BitCast(d16, pick(group, mask)) * hn::LoadU(d16, factors));
  }

  Mask mask{};
  uint16_t factors[kVector / 2] = {};
};

// Each store writes some lanes too many, which the next one replaces.
void unpack_v210_groups(const uint8_t* groups, int count, std::array<uint16_t*, kComponents> to) {
  V210Lanes luma, chroma;
  for (int x = 0; x < kV210Pixels; ++x) {
    luma.add(x, luma_in_sequence(x));
    chroma.add(x % 3 + x / 3 * 4, chroma_in_sequence(1 + x / 3, x % 3));
  }
  const hn::Half<decltype(d16)> half;
  for (int group = 0; group < count; ++group) {
    const auto both = chroma.read(groups + group * kV210GroupBytes);
    hn::StoreU(luma.read(groups + group * kV210GroupBytes), d16, to[0] + 6 * group);
    hn::StoreU(hn::LowerHalf(half, both), half, to[1] + 3 * group);
    hn::StoreU(hn::UpperHalf(half, both), half, to[2] + 3 * group);
  }
}

// Copies would cost more than the work, so only the end of a row passes through one.
void unpack_v210_row(const Image& from, const PictureView& to, int y) {
  const uint8_t* groups = from.planes[0] + y * from.strides[0];
  const int inner = std::max(from.size.width - 2, 0) / kV210Pixels;
  const auto row = [&](int plane) { return to.plane<uint16_t>(plane).row(y); };
  unpack_v210_groups(groups, inner, {row(0), row(1), row(2)});

  uint16_t end[kComponents][kVector];
  unpack_v210_groups(groups + inner * kV210GroupBytes,
                     divide_up(from.size.width, kV210Pixels) - inner, {end[0], end[1], end[2]});
  for (int plane = 0; plane < kComponents; ++plane) {
    const int done = inner * (plane == 0 ? 6 : 3);
    std::copy_n(end[plane], to.format.plane_size(plane).width - done, row(plane) + done);
  }
}

// The rows' padding is zero, and so fills the last group.
void pack_v210(PaddedRows& from, PaddedRows& to) {
  Mask masks[3][kComponents];  // By place in the word.
  for (auto& place : masks) {
    for (Mask& mask : place) mask.fill(kNoByte);
  }
  for (int c = 0; c < kComponents; ++c) {
    for (int x = 0; x < (c == 0 ? 6 : 3); ++x) {
      const int in_sequence = c == 0 ? luma_in_sequence(x) : chroma_in_sequence(c, x);
      for (const int i : {0, 1}) masks[in_sequence % 3][c][in_sequence / 3 * 4 + i] = 2 * x + i;
    }
  }
  const uint8_t *y = from[0], *cb = from[1], *cr = from[2];
  uint8_t* groups = to[0];
  for (int group = 0, count = to.bytes(0) / kV210GroupBytes; group < count; ++group) {
    const auto samples = [&](const Mask* place) {
      const Bytes all = pick(y + 12 * group, place[0]) | pick(cb + 6 * group, place[1]) |
                        pick(cr + 6 * group, place[2]);
      return hn::BitCast(d32, all) & hn::Set(d32, 0x3FF);
    };
    const auto words = samples(masks[0]) | hn::ShiftLeft<10>(samples(masks[1])) |
                       hn::ShiftLeft<20>(samples(masks[2]));
    hn::StoreU(hn::BitCast(d8, words), d8, groups + group * kV210GroupBytes);
  }
}

void move_strip(const Image& from, const Image& to, int top, int bottom) {
  PaddedRows inputs(from), outputs(to);
  std::vector<Shuffle> shuffles;
  const bool is_v210 = to.layout.is_v210;
  for (int plane = 0; plane < kComponents && !is_v210; ++plane)
    shuffles.emplace_back(from.layout, to.layout, plane);
  // The planes of 4:2:0 chroma hold nothing else, and take part in every other row.
  const auto for_each_row = [&](const Image& image, int y, auto visit) {
    const bool is_halved = image.layout.chroma == Chroma::k420;
    for (int plane = 0; plane < kComponents; ++plane) {
      if (image.plane_bytes(plane).area() > 0 && (plane == 0 || !is_halved || y % 2 == 0))
        visit(plane, plane > 0 && is_halved ? y / 2 : y);
    }
  };
  for (int y = top; y < bottom; ++y) {
    for_each_row(from, y, [&](int plane, int row) { inputs.load(plane, row); });
    if (is_v210) pack_v210(inputs, outputs);
    for_each_row(to, y, [&](int plane, int row) {
      if (!is_v210) shuffles[plane].run(inputs, outputs[plane], outputs.bytes(plane));
      // An odd width leaves the last pixel of a pair without its luma.
      if (!is_v210 && plane == 0) {
        const ComponentPlace luma = to.layout.places[0];
        const int missing = luma.offset + to.size.width * luma.step;
        if (luma.plane == 0 && missing < outputs.bytes(0))
          std::memset(outputs[0] + missing, 0xFF, to.layout.sample_bytes());
      }
      outputs.store(plane, row);
    });
  }
}

void move_image(const Image& from, const Image& to) {
  for_each_strip(from.size.height, 32,
                 [&](int top, int bottom) { move_strip(from, to, top, bottom); });
}

}  // namespace
}  // namespace wavebrook::cpu

void wavebrook::cpu_unpack_image(Stream& /*stream*/, const Image& from, const PictureView& to) {
  if (!from.layout.is_v210) return cpu::move_image(from, Image::of(to));
  cpu::for_each_strip(from.size.height, 32, [&](int top, int bottom) {
    for (int y = top; y < bottom; ++y) cpu::unpack_v210_row(from, to, y);
  });
}

void wavebrook::cpu_pack_image(Stream& /*stream*/, const PictureView& from, const Image& to) {
  cpu::move_image(Image::of(from), to);
}
