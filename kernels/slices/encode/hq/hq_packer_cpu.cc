// High Quality slices on the CPU: survey, trim and measure, place, write. See rate_search.h.
// Each QP costs a CPU its full time, so the first pass measures just two.

#include "kernels/runtime/threads.h"
#include "kernels/slices/encode/codes/codes_cpu.h"
#include "kernels/slices/encode/hq/rate_search.h"
#include "kernels/slices/encode/hq/trim_cpu.h"

namespace wavebrook {
namespace {

using cpu::WindowReciprocals;

constexpr int kSlicesPerTask = 32;

struct SlicePlace {
  uint32_t offset;
  int k;  // The slice's position in the window.
};

class CpuHqPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes, Trimming trimming) override {
    reciprocals_.trim();
    const int qp_count = rules().qps.count;
    const int crossing = qp_count > 1 ? survey(max_bytes) : 0;
    const int slope =
        qp_count > 1
            ? SlopeRule(coefficients().geometry(), max_bytes, trimming).slope(rules().qps, crossing)
            : 0;
    trimmer_.set_slope(slope);
    const int guess =
        std::clamp((crossing + survey_error_.expected(trimming)) / kQpParts, 0, qp_count - 1);
    Verdict verdict = measure(guess, std::min(qp_count, 2), max_bytes);
    while (verdict.kind == Verdict::Kind::kMoveWindow)
      verdict = measure(verdict.first_qp, kWindow, max_bytes);
    if (verdict.kind == Verdict::Kind::kDoesNotFit) return does_not_fit(max_bytes);
    survey_error_.learn(trimming, crossing, verdict);

    const uint32_t size = place(verdict);
    WB_TRY(coefficients().stream().reserve(output_, size, Memory::kDevice));
    parallel_for(slice_count(), kSlicesPerTask,
                 [&](int begin, int end) { write(begin, end, verdict); });
    const int qp = verdict.first_qp + verdict.coarse;
    return PackedSlices{output_.data(),        size,      1U << verdict.shift,
                        rules().qps.index(qp), slope > 0, std::ranges::max(floors_) > qp};
  }

 private:
  // Works from the finest QPs up, and stops at the first that fits.
  int survey(uint32_t max_bytes) {
    SliceSurvey survey{};
    const int samples = SliceSurvey::samples(slice_count());
    const uint32_t budget = SliceSurvey::budget(slice_count(), max_bytes);
    for (int number = 0;; ++number) {
      const WindowReciprocals window = reciprocals_.over(SliceSurvey::window(number));
      parallel_for(samples, kSlicesPerTask, [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
          const Block* blocks = coefficients().blocks_of(SliceSurvey::slice_of(i, slice_count()));
          for (int c = 0; c < kComponents; ++c)
            sizes_[i].blocks[c] = cpu::measure_block(coefficients(), blocks[c], window);
        }
      });
      for (int k = 0; k < kWindow; ++k) {
        const int point = number * kWindow + k;
        for (const SliceSizes& slice : std::span(sizes_).first(samples)) {
          for (const BlockMeasure& block : slice.blocks) survey.bytes[point] += block.bytes(k);
        }
        if (survey.bytes[point] <= budget) return survey.crossing(point, budget);
      }
    }
  }

  Verdict measure(int first_qp, int qp_count, uint32_t max_bytes) {
    const WindowReciprocals window = reciprocals_.over({first_qp});
    parallel_for(slice_count(), kSlicesPerTask, [&](int begin, int end) {
      for (int slice = begin; slice < end; ++slice) {
        for (int c = 0; c < kComponents; ++c) {
          const Block kept = trimmer_.trim(coefficients().blocks_of(slice)[c]);
          sizes_[slice].blocks[c] = cpu::measure_block(coefficients(), kept, window, qp_count);
        }
        floors_[slice] = sizes_[slice].keeps_cap(rules(), 0) ? 0 : cap(slice, first_qp);
      }
    });
    WindowSizes longest{};
    for (const SliceSizes& slice : sizes_) {
      for (const BlockMeasure& block : slice.blocks) {
        for (int k = 0; k < kWindow; ++k) longest.at[k] = std::max(longest.at[k], block.bytes(k));
      }
    }
    const WindowShifts shifts(longest);
    PictureSizes picture{};
    for (const SliceSizes& slice : sizes_) picture.add(rules(), slice, shifts, qp_count);
    return judge(rules(), first_qp, picture, shifts, max_bytes, qp_count);
  }

  // Returns the slice's floor.
  int cap(int slice, int first_qp) {
    for (int distance = 1;; distance += kWindow) {
      const WindowReciprocals window = reciprocals_.over({first_qp + distance});
      SliceSizes coarser{};
      for (int c = 0; c < kComponents; ++c) {
        const Block kept = trimmer_.trim(coefficients().blocks_of(slice)[c]);
        coarser.blocks[c] = cpu::measure_block(coefficients(), kept, window);
      }
      const int k = sizes_[slice].raise_to_floor(rules(), coarser, distance);
      if (k < kWindow) return first_qp + distance + k;
    }
  }

  // Returns the size of the picture.
  uint32_t place(const Verdict& verdict) {
    uint32_t offset = 0;
    int64_t spare = verdict.spare_bytes;
    for (int slice = 0; slice < slice_count(); ++slice) {
      const uint32_t coarse = sizes_[slice].bytes(rules(), verdict.coarse, verdict.shift);
      const uint32_t fine = sizes_[slice].bytes(rules(), verdict.fine, verdict.shift);
      spare -= fine - coarse;
      places_[slice] = {offset, spare >= 0 ? verdict.fine : verdict.coarse};
      offset += spare >= 0 ? fine : coarse;
    }
    return offset;
  }

  // Each slice is built aside, because a sink overruns into what may be another thread's bytes.
  void write(int begin, int end, const Verdict& verdict) {
    std::vector<uint8_t> scratch(kComponents * (size_t{256} << verdict.shift) + cpu::kMaxOvershoot);
    for (int slice = begin; slice < end; ++slice) {
      const SlicePlace place = places_[slice];
      const int qp = std::max(verdict.first_qp + place.k, floors_[slice]);
      const cpu::Reciprocals reciprocals = reciprocals_.at(qp);
      cpu::BitSink sink(scratch.data());
      sink.put(rules().qps.index(qp), 8 * (rules().prefix_bytes + 1UL));
      for (int c = 0; c < kComponents; ++c) {
        const Block& block = coefficients().blocks_of(slice)[c];
        const BlockMeasure& measure = sizes_[slice].blocks[c];
        const uint32_t length = length_byte(rules(), measure.bytes(place.k), c, verdict.shift);
        sink.put(length, 8);
        const size_t end_bit = sink.size() + (size_t{8} * length << verdict.shift);
        cpu::write_codes(cpu::BlockValues::of(coefficients(), block), reciprocals.of(block),
                         measure.end.at[place.k], measure.bits(place.k), sink);
        sink.resize(end_bit);
      }
      std::memcpy(output_.data() + place.offset, scratch.data(), sink.size() / 8);
    }
  }

  cpu::ReciprocalCache reciprocals_{coefficients(), rules()};
  cpu::Trimmer trimmer_{coefficients(), rules().matrix};
  std::vector<SliceSizes> sizes_ = std::vector<SliceSizes>(slice_count());
  std::vector<int> floors_ = std::vector<int>(slice_count());  // 0 if the cap does not matter.
  std::vector<SlicePlace> places_ = std::vector<SlicePlace>(slice_count());
  Buffer output_;
  SurveyError survey_error_;
};

}  // namespace

std::unique_ptr<SlicePacker> cpu_hq_packer(Stream& /*stream*/, const Coefficients& coefficients,
                                           const SliceRules& rules) {
  return std::make_unique<CpuHqPacker>(coefficients, rules);
}

}  // namespace wavebrook
