// Low Delay slices on the CPU: guess, settle, write. See ld_search.h.

#include "kernels/runtime/threads.h"
#include "kernels/slices/encode/codes/codes_cpu.h"
#include "kernels/slices/encode/ld_search.h"
#include "kernels/slices/encode/packer.h"

namespace wavebrook {
namespace {

constexpr int kSlicesPerTask = 32;

// Both chroma blocks, value by value in turn, as one block to write.
class InterleavedChroma {
 public:
  void write(const int32_t* cb, const int32_t* cr, cpu::Reciprocals reciprocals, uint32_t count,
             size_t end_bit, cpu::BitSink& sink) {
    const uint32_t padded = round_up(count, kBlockAlignment);
    const int32_t* values = weave(cb, cr, padded, values_);
    cpu::write_codes({.longs = values},
                     {weave(reciprocals.floats, reciprocals.floats, padded, floats_),
                      weave(reciprocals.doubles, reciprocals.doubles, padded, doubles_)},
                     2 * count, end_bit, sink);
  }

 private:
  template <class T>
  static const T* weave(const T* even, const T* odd, size_t count, std::vector<T>& woven) {
    if (even == nullptr) return nullptr;
    woven.resize(2 * count);
    for (size_t i = 0; i < count; ++i) {
      woven[2 * i] = even[i];
      woven[2 * i + 1] = odd[i];
    }
    return woven.data();
  }

  std::vector<int32_t> values_;
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

class CpuLdPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes) override {
    reciprocals_.trim();
    total_bytes_ = max_bytes;
    WB_TRY(coefficients().stream().reserve(output_, max_bytes, Memory::kDevice));
    parallel_for(kComponents, [&](int c) { predict_from_originals(c); });
    parallel_for(slice_count(), kSlicesPerTask, [&](int begin, int end) { guess(begin, end); });
    for (int slice = 0; slice < slice_count(); ++slice) {
      indices_[slice] = settle_slice(dc_, slice, guesses_[slice], slot(slice).room(),
                                     kDequantisers.data(), rules().matrix[0]);
    }
    parallel_for(slice_count(), kSlicesPerTask, [&](int begin, int end) { write(begin, end); });
    return PackedSlices{output_.data(), max_bytes, 1};
  }

 private:
  Status prepare() override {
    dc_storage_ = WB_TRY(
        coefficients().stream().allocate(DcPlanes::bytes_for(coefficients()), Memory::kDevice));
    dc_ = DcPlanes::over(coefficients(), dc_storage_.data<int32_t>());
    return {};
  }

  LdSlot slot(int slice) const { return {slice, slice_count(), total_bytes_}; }

  void predict_from_originals(int c) const {
    for (int y = 0; y < dc_.maps[c].size.height; ++y) {
      for (int x = 0; x < dc_.maps[c].size.width; ++x) {
        dc_.save(c, x, y);
        dc_.predict_from_originals(c, x, y);
      }
    }
  }

  void guess(int begin, int end) {
    int index = 0;
    for (int slice = begin; slice < end; ++slice) {
      const std::span blocks(coefficients().blocks_of(slice), kComponents);
      const auto measure = [&](Window window) {
        const cpu::WindowReciprocals reciprocals = reciprocals_.over(window);
        LdSizes sizes;
        for (int c = 0; c < kComponents; ++c)
          sizes.add(c, cpu::measure_block(coefficients(), blocks[c], reciprocals));
        return sizes;
      };
      index = first_fitting_index(slot(slice).room(), index, measure);
      for (const Block& block : blocks)
        std::fill_n(coefficients().values() + block.start, block.dc_count, 0);
      guesses_[slice] = {index, measure({index})};
    }
  }

  // Each slice is built aside, because a sink overruns into what may be another thread's bytes.
  void write(int begin, int end) {
    std::vector<uint8_t> scratch(total_bytes_ / slice_count() + 2 * cpu::kMaxOvershoot);
    InterleavedChroma chroma;
    const int32_t* values = coefficients().values();
    for (int slice = begin; slice < end; ++slice) {
      const LdSlot place = slot(slice);
      const Block* blocks = coefficients().blocks_of(slice);
      const cpu::WindowReciprocals window = reciprocals_.over({indices_[slice], 0});
      const BlockMeasure luma = cpu::measure_block(coefficients(), blocks[0], window, 1);
      const uint64_t luma_bits = luma.extra_bits.at[0] + luma.end.at[0];
      cpu::BitSink sink(scratch.data());
      sink.put(static_cast<uint64_t>(indices_[slice]) << place.length_bits | luma_bits,
               7 + place.length_bits);
      const size_t luma_end = sink.size() + luma_bits;
      cpu::write_codes({.longs = values + blocks[0].start}, window[0].of(blocks[0]),
                       blocks[0].count, luma_end, sink);
      sink.resize(luma_end);
      chroma.write(values + blocks[1].start, values + blocks[2].start, window[0].of(blocks[1]),
                   blocks[1].count, size_t{8} * place.bytes, sink);
      sink.resize(size_t{8} * place.bytes);
      std::memcpy(output_.data() + place.offset, scratch.data(), place.bytes);
    }
  }

  cpu::ReciprocalCache reciprocals_{coefficients(), rules()};
  std::vector<LdGuess> guesses_ = std::vector<LdGuess>(slice_count());
  std::vector<int> indices_ = std::vector<int>(slice_count());
  uint32_t total_bytes_ = 0;
  Buffer dc_storage_;
  DcPlanes dc_{};
  Buffer output_;
};

}  // namespace

std::unique_ptr<SlicePacker> cpu_ld_packer(Stream& /*stream*/, const Coefficients& coefficients,
                                           const SliceRules& rules) {
  return std::make_unique<CpuLdPacker>(coefficients, rules);
}

}  // namespace wavebrook
