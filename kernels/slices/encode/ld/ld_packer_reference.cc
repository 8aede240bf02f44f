// Low Delay slices, straight from the definition in packer.h.
#include <algorithm>
#include <numeric>
#include <optional>

#include "kernels/runtime/plane.h"
#include "kernels/slices/encode/ld/cuts.h"
#include "kernels/slices/encode/packer.h"
#include "kernels/slices/reference.h"

namespace wavebrook {
namespace {

class ReferenceLdPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes, Trimming /*trimming*/) override {
    total_bytes_ = max_bytes;
    values_.assign(coefficients().values(),
                   coefficients().values() + coefficients().layout().size());
    guesses_.resize(slice_count());
    indices_.resize(slice_count());
    predict_dc_values(Neighbours::kOriginal);
    parallel_for(slice_count(), [&](int slice) { choose_index(slice); });
    while (true) {
      const uint32_t largest_sum = predict_dc_values(Neighbours::kDecoded);
      output_ = {};
      bool all_fit = true;
      for (int slice = 0; slice < slice_count(); ++slice) {
        const std::optional<Choice> choice = best_cuts(slice, indices_[slice]);
        if (choice) write_slice(slice, *choice);
        if (!choice) indices_[slice] = std::min(indices_[slice] + ld::kOctave, kMaxQuantIndex);
        all_fit &= choice.has_value();
      }
      if (all_fit)
        return PackedSlices{.data = output_.bytes().data(),
                            .size = max_bytes,
                            .size_scaler = 1,
                            .largest_dc_sum = largest_sum};
    }
  }

 private:
  enum class Neighbours { kOriginal, kDecoded };
  // Luma, or chroma interleaved, cut after some group.
  struct Cut {
    size_t count;
    int64_t bits, error;
  };
  struct String {
    std::vector<int32_t> values;
    std::vector<Cut> cuts;
  };
  struct Choice {
    std::vector<int32_t> luma, chroma;
    int64_t error;
  };

  int64_t slice_bits(int slice) const {
    return 8 * ((slice + 1L) * total_bytes_ / slice_count() -
                int64_t{slice} * total_bytes_ / slice_count());
  }
  int length_bits(int slice) const { return ceil_log2(slice_bits(slice) - 7); }
  int64_t room(int slice) const { return slice_bits(slice) - 7 - length_bits(slice); }

  // Returns the largest magnitude of a sum of three neighbours.
  uint32_t predict_dc_values(Neighbours neighbours) {
    uint32_t largest = 0;
    for (int c = 0; c < kComponents; ++c) {
      const LevelMap dc = coefficients().level_map(c, 0);
      std::vector<int32_t> known(dc.size.area());
      const auto at = [&](int x, int y) -> int32_t& { return known[y * dc.size.width + x]; };
      for_each_position(dc.size, [&](int x, int y) {
        const int32_t original = coefficients().values()[dc.index(0, x, y)];
        const int32_t prediction = reference::predict_dc(x, y, at);
        const int32_t residual = values_[dc.index(0, x, y)] = original - prediction;
        const int index = band_index(
            indices_[dc.rows[y].slice * dc.slices_across + dc.columns[x].slice], rules().matrix, 0);
        at(x, y) =
            neighbours == Neighbours::kOriginal
                ? original
                : prediction + reference::dequantise(reference::quantise(residual, index), index);
        if (x > 0 && y > 0)
          largest =
              std::max<uint32_t>(largest, std::abs(at(x - 1, y) + at(x, y - 1) + at(x - 1, y - 1)));
      });
    }
    return largest;
  }

  String quantise(int slice, std::initializer_list<int> components, int index) const {
    const Block* blocks = coefficients().blocks_of(slice);
    const Block& shape = blocks[*components.begin()];
    String string;
    Cut cut{};
    int64_t bits = 0;
    for (int group = 0; group < ld::kGroups; ++group) {
      uint32_t kept_error = 0;
      uint32_t cut_error = 0;
      for (uint32_t i = ld::group_edge(shape, group);
           i < std::min(ld::group_edge(shape, group + 1), shape.count); ++i) {
        const int band = coefficients().tables().bands[shape.shape + i];
        const int quantiser = band_index(index, rules().matrix, band);
        const float weight = ld::weight(guesses_[slice], rules().matrix[band]);
        for (const int c : components) {
          const int32_t value = values_[blocks[c].start + i];
          const int32_t coded = string.values.emplace_back(reference::quantise(value, quantiser));
          bits += BitWriter::sint_bits(coded);
          if (coded != 0) cut = {string.values.size(), bits, cut.error};
          kept_error += weighted_square(value - reference::dequantise(coded, quantiser), weight,
                                        ld::kMaxError);
          cut_error += weighted_square(value, weight, ld::kMaxError);
        }
      }
      cut.error += int64_t{kept_error} - cut_error;
      string.cuts.push_back(cut);
    }
    return string;
  }

  std::optional<Choice> best_cuts(int slice, int index) const {
    const String luma = quantise(slice, {0}, index);
    const String chroma = quantise(slice, {1, 2}, index);
    std::optional<std::pair<Cut, Cut>> best;
    for (const Cut& cut : luma.cuts) {
      const auto longest =
          std::find_if(chroma.cuts.rbegin(), chroma.cuts.rend(),
                       [&](const Cut& other) { return cut.bits + other.bits <= room(slice); });
      if (longest == chroma.cuts.rend()) continue;
      if (!best || cut.error + longest->error <= best->first.error + best->second.error)
        best = {cut, *longest};
    }
    if (!best) return std::nullopt;
    return Choice{{luma.values.data(), luma.values.data() + best->first.count},
                  {chroma.values.data(), chroma.values.data() + best->second.count},
                  best->first.error + best->second.error};
  }

  void choose_index(int slice) {
    std::vector<int> all(kMaxQuantIndex);
    std::iota(all.begin(), all.end(), 0);
    const auto is_too_large = [&](int index) {
      return quantise(slice, {0}, index).cuts.back().bits +
                 quantise(slice, {1, 2}, index).cuts.back().bits >
             room(slice);
    };
    guesses_[slice] =
        static_cast<int>(std::ranges::partition_point(all, is_too_large) - all.begin());
    int64_t least = INT64_MAX;
    for (int i = 0; i < ld::kCandidates; ++i) {
      const int index = std::min(ld::first_candidate(guesses_[slice]) + i, kMaxQuantIndex);
      if (const std::optional<Choice> choice = best_cuts(slice, index);
          choice && choice->error < least) {
        least = choice->error;
        indices_[slice] = index;
      }
    }
  }

  void write_slice(int slice, const Choice& choice) {
    const size_t end = output_.size() + slice_bits(slice);
    output_.write_bits(indices_[slice], 7);
    output_.write_bits(reference::coded_bits(choice.luma), length_bits(slice));
    for (const int32_t value : choice.luma) output_.write_sint(value);
    for (const int32_t value : choice.chroma) output_.write_sint(value);
    while (output_.size() < end) output_.write_bit(true);
  }

  uint32_t total_bytes_ = 0;
  std::vector<int32_t> values_;  // With residuals for the DC values.
  std::vector<int> guesses_, indices_;
  BitWriter output_;
};

}  // namespace

std::unique_ptr<SlicePacker> reference_ld_packer(Stream& /*stream*/,
                                                 const Coefficients& coefficients,
                                                 const SliceRules& rules) {
  return std::make_unique<ReferenceLdPacker>(coefficients, rules);
}

}  // namespace wavebrook
