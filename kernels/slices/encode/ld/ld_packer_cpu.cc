// Low Delay slices on the CPU: choose indices, predict DC values, cut and write. See cut_search.h.
#include <atomic>

#include "kernels/runtime/plane.h"
#include "kernels/slices/encode/codes/codes_cpu.h"
#include "kernels/slices/encode/ld/dc_planes.h"
#include "kernels/slices/encode/ld/measure_groups_cpu.h"
#include "kernels/slices/encode/packer.h"

namespace wavebrook {
namespace {

constexpr int kSlicesPerTask = 4;

// Both chroma blocks, value by value in turn, as one block to write.
class InterleavedChroma {
 public:
  void write(const int32_t* cb, const int32_t* cr, cpu::Reciprocals reciprocals,
             const ld::Measure& measure, cpu::BitSink& sink) {
    const uint32_t padded = round_up(divide_up(measure.end, 2), kBlockAlignment);
    const int32_t* values = weave(cb, cr, padded, values_);
    cpu::write_codes({.longs = values},
                     {weave(reciprocals.floats, reciprocals.floats, padded, floats_),
                      weave(reciprocals.doubles, reciprocals.doubles, padded, doubles_)},
                     measure.end, measure.bits(), sink);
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

  Result<PackedSlices> pack(uint32_t max_bytes, Trimming /*trimming*/) override {
    reciprocals_.trim();
    total_bytes_ = max_bytes;
    WB_TRY(coefficients().stream().reserve(output_, max_bytes, Memory::kDevice));
    parallel_for(kComponents, [&](int c) { predict_from_originals(dc_.at[c]); });
    parallel_for(slice_count(), [&](int slice) { choose_index(slice); });
    uint32_t largest_sums[kComponents];
    do {
      parallel_for(kComponents, [&](int c) { largest_sums[c] = predict_from_decoded(dc_.at[c]); });
      parallel_for(slice_count(), kSlicesPerTask, [&](int begin, int end) { write(begin, end); });
    } while (has_raised_index_.exchange(false));
    return PackedSlices{.data = output_.data(),
                        .size = max_bytes,
                        .size_scaler = 1,
                        .largest_dc_sum = std::ranges::max(largest_sums)};
  }

 private:
  Status prepare() override {
    dc_ = WB_TRY(ld::DcPlanes::create(coefficients(), dc_storage_));
    return {};
  }

  ld::Slot slot(int slice) const { return {slice, slice_count(), total_bytes_}; }
  cpu::GroupMeter meter(int slice) const {
    return {coefficients(), rules().matrix, slice, guesses_[slice]};
  }

  static void predict_from_originals(const ld::DcPlane& dc) {
    for_each_position(dc.map.size, [&](int x, int y) {
      dc.save(x, y);
      dc.predict_from_originals(x, y);
    });
  }

  uint32_t predict_from_decoded(const ld::DcPlane& dc) const {
    uint32_t largest_sum = 0;
    for_each_position(dc.map.size, [&](int x, int y) {
      const int quantiser = band_index(indices_[dc.slice_at(x, y)], rules().matrix, 0);
      largest_sum = std::max(largest_sum, dc.code(x, y, kDequantisers[quantiser]));
    });
    return largest_sum;
  }

  WindowSizes uncut_bits(int slice, Window window) {
    const cpu::WindowReciprocals reciprocals = reciprocals_.over(window);
    ld::Measure strings[kWindow][ld::kStrings] = {};
    for (int c = 0; c < kComponents; ++c) {
      const BlockMeasure block =
          cpu::measure_block(coefficients(), coefficients().blocks_of(slice)[c], reciprocals);
      for (int k = 0; k < kWindow; ++k)
        strings[k][ld::string_of(c)].add(c, {block.extra_bits.at[k], block.end.at[k]});
    }
    WindowSizes bits{};
    for (int k = 0; k < kWindow; ++k)
      bits.at[k] = strings[k][ld::kLuma].bits() + strings[k][ld::kChroma].bits();
    return bits;
  }

  void choose_index(int slice) {
    const uint32_t room = slot(slice).room();
    const int guess = guesses_[slice] = ld::first_fitting_index(
        room, guesses_[slice], [&](Window window) { return uncut_bits(slice, window); });
    cut_errors_[slice] = meter(slice).cut_errors();
    int64_t errors[ld::kCandidates];
    for (int i = 0; i < ld::kCandidates; ++i) {
      const int index = std::min(ld::first_candidate(guess) + i, kMaxQuantIndex);
      errors[i] = meter(slice).measure(index, room).best_cuts(cut_errors_[slice], room).error;
    }
    indices_[slice] = ld::best_index(guess, errors);
  }

  // Each slice is built aside, because a sink overruns into what may be another thread's bytes.
  void write(int begin, int end) {
    std::vector<uint8_t> scratch(total_bytes_ / slice_count() + 2 * cpu::kMaxOvershoot);
    InterleavedChroma interleaved;
    const int32_t* values = coefficients().values();
    for (int slice = begin; slice < end; ++slice) {
      const ld::Slot place = slot(slice);
      int& index = indices_[slice];
      ld::GroupMeasures measures = meter(slice).measure(index, place.room());
      // The new DC values change only the first groups' errors, which are in every pair of cuts.
      const ld::Cuts cuts = measures.best_cuts(cut_errors_[slice], place.room());
      if (cuts.error == ld::Cuts::kNoneFit) {
        index = ld::raised(index);
        has_raised_index_ = true;
        continue;
      }
      const ld::Measure luma = measures.up_to(ld::kLuma, cuts.last_group[ld::kLuma]);
      const Block* blocks = coefficients().blocks_of(slice);
      const cpu::Reciprocals reciprocals = reciprocals_.at(index);
      cpu::BitSink sink(scratch.data());
      sink.put(static_cast<uint64_t>(index) << place.length_bits | luma.bits(),
               place.header_bits());
      cpu::write_codes({.longs = values + blocks[0].start}, reciprocals.of(blocks[0]), luma.end,
                       luma.bits(), sink);
      interleaved.write(values + blocks[1].start, values + blocks[2].start,
                        reciprocals.of(blocks[1]),
                        measures.up_to(ld::kChroma, cuts.last_group[ld::kChroma]), sink);
      sink.resize(size_t{8} * place.bytes);
      std::memcpy(output_.data() + place.offset, scratch.data(), place.bytes);
    }
  }

  cpu::ReciprocalCache reciprocals_{coefficients(), rules()};
  // Those of the last picture are the hints for the next.
  std::vector<int> guesses_ = std::vector<int>(slice_count());
  std::vector<int> indices_ = std::vector<int>(slice_count());
  std::vector<ld::CutErrors> cut_errors_ = std::vector<ld::CutErrors>(slice_count());
  std::atomic<bool> has_raised_index_ = false;
  uint32_t total_bytes_ = 0;
  Buffer dc_storage_;
  ld::DcPlanes dc_{};
  Buffer output_;
};

}  // namespace

std::unique_ptr<SlicePacker> cpu_ld_packer(Stream& /*stream*/, const Coefficients& coefficients,
                                           const SliceRules& rules) {
  return std::make_unique<CpuLdPacker>(coefficients, rules);
}

}  // namespace wavebrook
