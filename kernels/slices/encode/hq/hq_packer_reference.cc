// High Quality slices, straight from the definition in packer.h.
#include <algorithm>
#include <numeric>

#include "kernels/runtime/threads.h"
#include "kernels/slices/encode/hq/slice_survey.h"
#include "kernels/slices/encode/hq/trimming.h"
#include "kernels/slices/reference.h"

namespace wavebrook {
namespace {

class ReferenceHqPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes, Trimming trimming) override {
    kept_.clear();
    floors_.assign(slice_count(), 0);
    for (const Block& block : blocks()) kept_.push_back(block.count);
    const int slope = rules().qps.count > 1
                          ? SlopeRule(coefficients().geometry(), max_bytes, trimming)
                                .slope(rules().qps, survey(max_bytes))
                          : 0;
    for (size_t i = 0; i < kept_.size() && slope > 0; ++i) kept_[i] = trim(blocks()[i], slope);
    for (int slice = 0; slice < slice_count(); ++slice) {
      while (!keeps_cap(slice)) ++floors_[slice];
    }
    const int qp = first_qp_that_fits(max_bytes);
    if (qp == rules().qps.count) return does_not_fit(max_bytes);

    const BlockBits coarse = measure(qp);
    const BlockBits fine = qp > 0 ? measure(qp - 1) : coarse;
    int scaler = scaler_for(fine);
    int64_t spare = max_bytes - picture_bytes(coarse, scaler);
    if (spare < 0) scaler = scaler_for(coarse);

    output_ = {};
    for (int slice = 0; slice < slice_count(); ++slice) {
      if (spare >= 0)
        spare -= slice_bytes(fine, slice, scaler) - slice_bytes(coarse, slice, scaler);
      write_slice(slice, spare >= 0 && qp > 0 ? qp - 1 : qp, scaler);
    }
    return PackedSlices{output_.bytes().data(),
                        static_cast<uint32_t>(output_.bytes().size()),
                        static_cast<uint32_t>(scaler),
                        rules().qps.index(qp),
                        slope > 0,
                        std::ranges::max(floors_) > qp};
  }

 private:
  using BlockBits = std::vector<int64_t>;

  std::span<const Block> blocks() const { return coefficients().layout().blocks(); }

  int index_of(int slice, int qp) const { return rules().qps.index(std::max(qp, floors_[slice])); }

  std::vector<int32_t> coded_values(int block, int qp) const {
    std::vector<int32_t> values = reference::quantise_block(
        coefficients(), blocks()[block], index_of(block / kComponents, qp), rules().matrix);
    values.resize(kept_[block]);
    return reference::without_trailing_zeros(std::move(values));
  }

  int survey(uint32_t max_bytes) const {
    const uint32_t budget = SliceSurvey::budget(slice_count(), max_bytes);
    SliceSurvey survey{};
    for (int point = 0;; ++point) {
      for (int i = 0; i < kComponents * SliceSurvey::samples(slice_count()); ++i) {
        const int block =
            kComponents * SliceSurvey::slice_of(i / kComponents, slice_count()) + i % kComponents;
        survey.bytes[point] +=
            divide_up(reference::coded_bits(coded_values(block, point * SliceSurvey::kStep)), 8);
      }
      if (survey.bytes[point] <= budget) return survey.crossing(point, budget);
    }
  }

  uint32_t trim(const Block& block, int slope) const {
    uint32_t kept = trimming::min_kept(block);
    int64_t worth = 0;
    int64_t most = 0;
    for (uint32_t first = kept; first < block.count; first += trimming::kGroup) {
      int sum = 0;
      for (uint32_t i = first; i < std::min(first + trimming::kGroup, block.count); ++i) {
        const int entry = rules().matrix[coefficients().tables().bands[block.shape + i]];
        sum += trimming::worth_of_value(coefficients().values()[block.start + i],
                                        trimming::weight(slope, entry));
      }
      worth += trimming::worth_of_group(sum);
      if (worth > most) kept = first + trimming::kGroup;
      most = std::max(most, worth);
    }
    return kept;
  }

  bool keeps_cap(int slice) const {
    if (rules().max_block_bytes == kUncapped) return true;
    int64_t bytes = 0;
    for (int c = 0; c < kComponents; ++c)
      bytes += divide_up(reference::coded_bits(coded_values(slice * kComponents + c, 0)), 8);
    return bytes <= rules().max_block_bytes;
  }

  BlockBits measure(int qp) const {
    BlockBits bits(blocks().size());
    parallel_for(static_cast<int>(bits.size()),
                 [&](int block) { bits[block] = reference::coded_bits(coded_values(block, qp)); });
    return bits;
  }

  static int scaler_for(const BlockBits& bits) {
    const int64_t longest = *std::max_element(bits.begin(), bits.end());
    int scaler = 1;
    while (longest > int64_t{8} * 255 * scaler) scaler *= 2;
    return scaler;
  }

  int length_byte(int64_t bits, int component, int scaler) const {
    const int length = std::max(static_cast<int>(divide_up(bits, int64_t{8} * scaler)), 1);
    const bool follows_a_block = component > 0;
    return follows_a_block && rules().avoided_lengths.contains(length) ? length + 1 : length;
  }

  int64_t slice_bytes(const BlockBits& bits, int slice, int scaler) const {
    int64_t bytes = rules().prefix_bytes + 1;
    for (int c = 0; c < kComponents; ++c) {
      bytes += 1 + int64_t{scaler} * length_byte(bits[slice * kComponents + c], c, scaler);
    }
    return bytes;
  }

  int64_t picture_bytes(const BlockBits& bits, int scaler) const {
    int64_t bytes = 0;
    for (int slice = 0; slice < slice_count(); ++slice) bytes += slice_bytes(bits, slice, scaler);
    return bytes;
  }

  int first_qp_that_fits(uint32_t max_bytes) const {
    std::vector<int> qps(rules().qps.count);
    std::iota(qps.begin(), qps.end(), 0);
    const auto is_too_large = [&](int qp) {
      const BlockBits bits = measure(qp);
      return picture_bytes(bits, scaler_for(bits)) > max_bytes;
    };
    return static_cast<int>(std::partition_point(qps.begin(), qps.end(), is_too_large) -
                            qps.begin());
  }

  void write_slice(int slice, int qp, int scaler) {
    output_.write_bits(0, 8 * rules().prefix_bytes);
    output_.write_bits(index_of(slice, qp), 8);
    for (int c = 0; c < kComponents; ++c) {
      const std::vector<int32_t> values = coded_values(slice * kComponents + c, qp);
      const int length = length_byte(reference::coded_bits(values), c, scaler);
      output_.write_bits(length, 8);
      const size_t end = output_.size() + size_t{8} * length * scaler;
      for (const int32_t value : values) output_.write_sint(value);
      while (output_.size() < end) output_.write_bit(true);
    }
  }

  std::vector<uint32_t> kept_;  // Values of each block.
  std::vector<int> floors_;
  BitWriter output_;
};

}  // namespace

std::unique_ptr<SlicePacker> reference_hq_packer(Stream& /*stream*/,
                                                 const Coefficients& coefficients,
                                                 const SliceRules& rules) {
  return std::make_unique<ReferenceHqPacker>(coefficients, rules);
}

}  // namespace wavebrook
