// Slices read as SMPTE ST 2042-1 describes them, one bit at a time.
#include "kernels/runtime/threads.h"
#include "kernels/slices/decode/unpacker.h"
#include "kernels/slices/reference.h"

namespace wavebrook {
namespace {

class ReferenceUnpacker final : public SliceUnpacker {
 public:
  using SliceUnpacker::SliceUnpacker;

  void unpack(const uint8_t* bytes, const SliceSpan* slices, const SliceSyntax& syntax) override {
    parallel_for(slice_count(), [&](int slice) {
      const BitReader reader({bytes + slices[slice].offset, slices[slice].size});
      const Block* blocks = coefficients().blocks_of(slice);
      if (syntax.is_low_delay) {
        read_ld_slice(reader, blocks, syntax);
      } else {
        read_hq_slice(reader, blocks, syntax);
      }
    });
    for (int c = 0; c < kComponents && syntax.is_low_delay; ++c) undo_dc_prediction(c);
  }

 private:
  void read_hq_slice(BitReader slice, const Block* blocks, const SliceSyntax& syntax) const {
    slice.read_block(size_t{8} * syntax.prefix_bytes);
    const int index = static_cast<int>(slice.read_bits(8));
    for (int c = 0; c < kComponents; ++c) {
      BitReader block = slice.read_block(size_t{8} * slice.read_bits(8) * syntax.size_scaler);
      for (uint32_t i = 0; i < blocks[c].count; ++i) read_value(block, blocks[c], i, index, syntax);
    }
  }

  void read_ld_slice(BitReader slice, const Block* blocks, const SliceSyntax& syntax) const {
    const int length_bits = ceil_log2(static_cast<int64_t>(slice.size()) - 7);
    const int index = static_cast<int>(slice.read_bits(7));
    BitReader luma = slice.read_block(slice.read_bits(length_bits));
    for (uint32_t i = 0; i < blocks[0].count; ++i) read_value(luma, blocks[0], i, index, syntax);
    for (uint32_t i = 0; i < blocks[1].count; ++i) {
      read_value(slice, blocks[1], i, index, syntax);
      read_value(slice, blocks[2], i, index, syntax);
    }
  }

  void read_value(BitReader& reader, const Block& block, uint32_t i, int slice_index,
                  const SliceSyntax& syntax) const {
    uint32_t successor = 1;
    bool is_zero = true;
    for (; !reader.read_bit(); is_zero = false) successor = successor << 1 | reader.read_bits(1);
    const bool negative = !is_zero && reader.read_bit();
    const auto value = static_cast<int32_t>(negative ? 1 - successor : successor - 1);
    const int band = coefficients().tables().bands[block.shape + i];
    coefficients().values()[block.start + i] =
        reference::dequantise(value, band_index(slice_index, syntax.matrix, band));
  }

  void undo_dc_prediction(int component) const {
    const LevelMap dc = coefficients().level_map(component, 0);
    const auto at = [&](int x, int y) -> int32_t& {
      return coefficients().values()[dc.index(0, x, y)];
    };
    for (int y = 0; y < dc.size.height; ++y) {
      for (int x = 0; x < dc.size.width; ++x) {
        at(x, y) = static_cast<int32_t>(int64_t{at(x, y)} + reference::predict_dc(x, y, at));
      }
    }
  }
};

}  // namespace

std::unique_ptr<SliceUnpacker> reference_slice_unpacker(Stream& /*stream*/,
                                                        Coefficients& coefficients) {
  return std::make_unique<ReferenceUnpacker>(coefficients);
}

}  // namespace wavebrook
