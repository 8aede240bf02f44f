// Low Delay slices, straight from the definition in packer.h.
#include <algorithm>
#include <numeric>

#include "kernels/slices/encode/packer.h"
#include "kernels/slices/encode/window.h"
#include "kernels/slices/reference.h"

namespace wavebrook {
namespace {

class ReferenceLdPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes) override {
    output_ = {};
    for (int c = 0; c < kComponents; ++c) decoded_dc_[c].resize(dc_band(c).size.area());
    for (int slice = 0; slice < slice_count(); ++slice) {
      const int64_t bits =
          8 * ((slice + 1L) * max_bytes / slice_count()) - static_cast<int64_t>(output_.size());
      const int length_bits = ceil_log2(bits - 7);
      const auto fits = [&](const Values& values) {
        return 7 + length_bits + reference::coded_bits(values.luma) +
                   reference::coded_bits(values.chroma) <=
               bits;
      };
      std::vector<int> indices(kMaxQuantIndex);
      std::iota(indices.begin(), indices.end(), 0);
      const auto guess = static_cast<int>(
          std::partition_point(
              indices.begin(), indices.end(),
              [&](int i) { return !fits(quantise(slice, i, i, Neighbours::kOriginal)); }) -
          indices.begin());
      int index = guess;
      // At the last index every value is zero.
      while (index < kMaxQuantIndex &&
             !fits(quantise(slice, index, std::min(index, guess + kWindow - 1),
                            Neighbours::kDecoded))) {
        ++index;
      }
      write_slice(quantise(slice, index, index, Neighbours::kDecoded), index, length_bits, bits);
    }
    return PackedSlices{output_.bytes().data(), max_bytes, 1};
  }

 private:
  enum class Neighbours { kOriginal, kDecoded };
  struct Values {
    std::vector<int32_t> luma;
    std::vector<int32_t> chroma;  // Interleaved.
  };

  LevelMap dc_band(int component) const { return coefficients().level_map(component, 0); }

  // Also notes what a decoder will make of the slice's DC values.
  std::vector<int32_t> quantise_block(int slice, int c, int dc_index, int index,
                                      Neighbours neighbours) {
    const Block& block = coefficients().blocks_of(slice)[c];
    std::vector<int32_t> values =
        reference::quantise_block(coefficients(), block, index, rules().matrix);
    const LevelMap dc = dc_band(c);
    const auto original = [&](int x, int y) { return coefficients().values()[dc.index(0, x, y)]; };
    const auto decoded = [&](int x, int y) -> int32_t& {
      return decoded_dc_[c][y * dc.size.width + x];
    };
    const int band_quantiser = band_index(dc_index, rules().matrix, 0);
    const Area area = dc.share_of(slice, coefficients().geometry().slices);
    auto value = values.begin();
    for (int y = area.top; y < area.bottom; ++y) {
      for (int x = area.left; x < area.right; ++x, ++value) {
        const int32_t prediction = neighbours == Neighbours::kOriginal
                                       ? reference::predict_dc(x, y, original)
                                       : reference::predict_dc(x, y, decoded);
        *value = reference::quantise(original(x, y) - prediction, band_quantiser);
        decoded(x, y) = prediction + reference::dequantise(*value, band_quantiser);
      }
    }
    return values;
  }

  Values quantise(int slice, int dc_index, int index, Neighbours neighbours) {
    const std::vector<int32_t> cb = quantise_block(slice, 1, dc_index, index, neighbours);
    const std::vector<int32_t> cr = quantise_block(slice, 2, dc_index, index, neighbours);
    std::vector<int32_t> chroma;
    for (size_t i = 0; i < cb.size(); ++i) chroma.insert(chroma.end(), {cb[i], cr[i]});
    return {
        reference::without_trailing_zeros(quantise_block(slice, 0, dc_index, index, neighbours)),
        reference::without_trailing_zeros(chroma)};
  }

  void write_slice(const Values& values, int index, int length_bits, int64_t bits) {
    const size_t end = output_.size() + bits;
    output_.write_bits(index, 7);
    output_.write_bits(reference::coded_bits(values.luma), length_bits);
    for (const int32_t value : values.luma) output_.write_sint(value);
    for (const int32_t value : values.chroma) output_.write_sint(value);
    while (output_.size() < end) output_.write_bit(true);
  }

  std::vector<int32_t> decoded_dc_[kComponents];
  BitWriter output_;
};

}  // namespace

std::unique_ptr<SlicePacker> reference_ld_packer(Stream& /*stream*/,
                                                 const Coefficients& coefficients,
                                                 const SliceRules& rules) {
  return std::make_unique<ReferenceLdPacker>(coefficients, rules);
}

}  // namespace wavebrook
