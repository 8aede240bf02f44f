// High Quality slices on the CPU: survey, measure, place, write. See rate_search.h.
// Each QP costs a CPU its full time, so the first pass measures just two. They are mostly the
// right ones, because the survey errs much as it did on the picture before.

#include "kernels/runtime/threads.h"
#include "kernels/slices/encode/codes/codes_cpu.h"
#include "kernels/slices/encode/rate_search.h"

namespace wavebrook {
namespace {

using cpu::WindowReciprocals;

constexpr int kSlicesPerTask = 32;

void keep_longest(WindowSizes& longest, const SliceSizes& slice) {
  for (const WindowSizes& block : slice.blocks) {
    for (int k = 0; k < kWindow; ++k) longest.at[k] = std::max(longest.at[k], block.at[k]);
  }
}

class CpuHqPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes) override {
    reciprocals_.trim();
    const int qp_count = rules().qps.count;
    const float guess = qp_count > kWindow ? survey(max_bytes) : 0;
    const int first_qp = std::clamp(static_cast<int>(guess + survey_error_), 0, qp_count - 1);
    Verdict verdict = measure(first_qp, std::min(qp_count, 2), max_bytes);
    while (verdict.kind == Verdict::Kind::kMoveWindow)
      verdict = measure(verdict.first_qp, kWindow, max_bytes);
    if (verdict.kind == Verdict::Kind::kDoesNotFit) return does_not_fit(max_bytes);

    survey_error_ = crossing_of(verdict) - guess;

    const uint32_t size = place(verdict);
    WB_TRY(coefficients().stream().reserve(output_, size, Memory::kDevice));
    parallel_for(slice_count(), kSlicesPerTask,
                 [&](int begin, int end) { write(begin, end, verdict); });
    return PackedSlices{output_.data(), size, 1U << verdict.shift,
                        rules().qps.index(verdict.first_qp + verdict.coarse)};
  }

 private:
  void measure_slice(int slice, const WindowReciprocals& window, int qp_count, int into) {
    for (int c = 0; c < kComponents; ++c) {
      const BlockMeasure measure =
          cpu::measure_block(coefficients(), coefficients().blocks_of(slice)[c], window, qp_count);
      sizes_[into].blocks[c] = measure.bytes();
      ends_[into][c] = measure.end;
    }
  }

  // Works from the finest QPs up, and stops at the first that seems to fit.
  float survey(uint32_t max_bytes) {
    Survey survey{};
    const int samples = Survey::samples(slice_count());
    for (int number = 0; number < Survey::kWindows; ++number) {
      const WindowReciprocals window = reciprocals_.over(Survey::window(number));
      parallel_for(samples, kSlicesPerTask, [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
          measure_slice(Survey::slice_of(i, slice_count()), window, kWindow, i);
        }
      });
      for (int i = 0; i < samples; ++i) {
        keep_longest(survey.longest[number], sizes_[i]);
        for (const WindowSizes& block : sizes_[i].blocks) {
          for (int k = 0; k < kWindow; ++k) survey.total[number].at[k] += block.at[k];
        }
      }
      for (int point = number * kWindow; point < (number + 1) * kWindow; ++point) {
        if (survey.estimate(point, slice_count()) <= static_cast<float>(max_bytes)) {
          return survey.crossing(point, slice_count(), max_bytes);
        }
      }
    }
    return static_cast<float>(rules().qps.count - 1);
  }

  Verdict measure(int first_qp, int qp_count, uint32_t max_bytes) {
    const WindowReciprocals window = reciprocals_.over({first_qp});
    parallel_for(slice_count(), kSlicesPerTask, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) measure_slice(i, window, qp_count, i);
    });
    WindowSizes longest{};
    for (const SliceSizes& slice : sizes_) keep_longest(longest, slice);
    const WindowShifts shifts(longest);
    picture_ = {};
    for (const SliceSizes& slice : sizes_) picture_.add(rules(), slice, shifts, qp_count);
    return judge(rules(), first_qp, picture_, shifts, max_bytes, qp_count);
  }

  // As Survey::crossing, but measured.
  float crossing_of(const Verdict& settled) const {
    const uint32_t drop = picture_.own.at[settled.fine] - picture_.own.at[settled.coarse];
    const float spare =
        drop > 0 ? static_cast<float>(settled.spare_bytes) / static_cast<float>(drop) : 0;
    return static_cast<float>(settled.first_qp + settled.coarse) - spare;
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
    const WindowReciprocals window = reciprocals_.over({verdict.first_qp});
    std::vector<uint8_t> scratch(kComponents * (size_t{256} << verdict.shift) + cpu::kMaxOvershoot);
    for (int slice = begin; slice < end; ++slice) {
      const SlicePlace place = places_[slice];
      cpu::BitSink sink(scratch.data());
      sink.put(rules().qps.index(verdict.first_qp + place.k), 8 * (rules().prefix_bytes + 1UL));
      for (int c = 0; c < kComponents; ++c) {
        const Block& block = coefficients().blocks_of(slice)[c];
        const uint32_t length =
            length_byte(rules(), sizes_[slice].blocks[c].at[place.k], c, verdict.shift);
        sink.put(length, 8);
        const size_t end_bit = sink.size() + (size_t{8} * length << verdict.shift);
        cpu::write_codes(cpu::BlockValues::of(coefficients(), block), window[place.k].of(block),
                         ends_[slice][c].at[place.k], end_bit, sink);
        sink.resize(end_bit);
      }
      std::memcpy(output_.data() + place.offset, scratch.data(), sink.size() / 8);
    }
  }

  cpu::ReciprocalCache reciprocals_{coefficients(), rules()};
  std::vector<SliceSizes> sizes_ = std::vector<SliceSizes>(slice_count());
  // How many values each block codes.
  std::vector<std::array<WindowSizes, kComponents>> ends_ = decltype(ends_)(slice_count());
  std::vector<SlicePlace> places_ = std::vector<SlicePlace>(slice_count());
  Buffer output_;
  PictureSizes picture_{};
  float survey_error_ = 0;
};

}  // namespace

std::unique_ptr<SlicePacker> cpu_hq_packer(Stream& /*stream*/, const Coefficients& coefficients,
                                           const SliceRules& rules) {
  return std::make_unique<CpuHqPacker>(coefficients, rules);
}

}  // namespace wavebrook
