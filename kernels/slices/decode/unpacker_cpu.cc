// Each block is read into a scratch array and dequantised from there, while still in the cache.

#include <vector>

#include "kernels/quantiser/dc_prediction.h"
#include "kernels/runtime/threads.h"
#include "kernels/slices/decode/read_codes_cpu.h"

namespace wavebrook {
namespace {

class CpuUnpacker final : public SliceUnpacker {
 public:
  using SliceUnpacker::SliceUnpacker;

  void unpack(const uint8_t* bytes, const SliceSpan* slices, const SliceSyntax& syntax) override {
    constexpr int64_t kValuesPerTask = 1 << 15;
    const int64_t grain = kValuesPerTask * slice_count() / coefficients().layout().size() + 1;
    parallel_for(slice_count(), static_cast<int>(grain), [&](int begin, int end) {
      std::vector<int32_t> scratch;
      for (int slice = begin; slice < end; ++slice) {
        unpack_slice(slice, read_slice_fields(bytes, slices[slice], syntax), syntax, scratch);
      }
    });
    if (syntax.is_low_delay) parallel_for(kComponents, [&](int c) { undo_dc_prediction(c); });
  }

 private:
  void unpack_slice(int slice, const SliceFields& fields, const SliceSyntax& syntax,
                    std::vector<int32_t>& scratch) const {
    const LayoutTables& tables = coefficients().tables();
    const Block* blocks = coefficients().blocks_of(slice);
    Dequantiser of_band[kMaxBands];
    for (int band = 0; band < coefficients().geometry().transform.bands(); ++band) {
      of_band[band] = kDequantisers[band_index(fields.index, syntax.matrix, band)];
    }
    const uint32_t chroma_count = blocks[1].count;
    const size_t room = std::max(blocks[0].count, 3 * chroma_count) + cpu::kScratchSlack;
    if (scratch.size() < room) scratch.resize(room);
    int32_t* interleaved = scratch.data() + chroma_count;

    for (int c = 0; c < kComponents; ++c) {
      if (c == 0 || !syntax.is_low_delay) {
        cpu::read_codes(fields.blocks[c], blocks[c].count, scratch.data());
      } else {
        if (c == 1) cpu::read_codes(fields.blocks[1], 2 * chroma_count, interleaved);
        for (size_t i = 0; i < chroma_count; ++i) scratch[i] = interleaved[2 * i + c - 1];
      }
      cpu::dequantise_block(scratch.data(), tables.bands + blocks[c].shape, blocks[c].count,
                            of_band, coefficients().values() + blocks[c].start);
    }
  }

  void undo_dc_prediction(int component) const {
    const LevelMap dc = coefficients().level_map(component, 0);
    std::vector<int32_t> row(dc.size.width);
    for (int y = 0; y < dc.size.height; ++y) {
      int32_t left = 0;
      int32_t above_left = 0;
      for (int x = 0; x < dc.size.width; ++x) {
        int32_t& value = coefficients().values()[dc.index(0, x, y)];
        value = add_prediction(value, predict_dc(x, y, left, row[x], above_left));
        above_left = row[x];
        row[x] = left = value;
      }
    }
  }
};

}  // namespace

std::unique_ptr<SliceUnpacker> cpu_slice_unpacker(Stream& /*stream*/, Coefficients& coefficients) {
  return std::make_unique<CpuUnpacker>(coefficients);
}

}  // namespace wavebrook
