// High Quality slices on the CPU: survey, measure, place, write. See rate_search.h.
// Each rung costs a CPU its full time, so the first pass measures just two. They are mostly the
// right ones, because the survey errs much as it did on the picture before.
#include <tbb/parallel_for.h>

#include "kernels/slices/codes_cpu.h"
#include "kernels/slices/rate_search.h"

namespace wavebrook {
namespace {

using cpu::WindowReciprocals;
using SliceRange = tbb::blocked_range<int>;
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
    const int rungs = rules().ladder.rungs;
    const float guess = rungs > kWindow ? survey(max_bytes) : 0;
    const int first_rung = std::clamp(static_cast<int>(guess + survey_error_), 0, rungs - 1);
    Verdict verdict = measure(first_rung, std::min(rungs, 2), max_bytes);
    while (verdict.kind == Verdict::Kind::kMoveWindow)
      verdict = measure(verdict.first_rung, kWindow, max_bytes);
    if (verdict.kind == Verdict::Kind::kDoesNotFit) return does_not_fit(max_bytes);

    survey_error_ = crossing_of(verdict) - guess;

    const uint32_t size = place(verdict);
    WB_TRY(coefficients().stream().reserve(output_, size, Memory::kDevice));
    tbb::parallel_for(SliceRange(0, slice_count(), kSlicesPerTask),
                      [&](const SliceRange& slices) { write(slices, verdict); });
    return PackedSlices{output_.data(), size, 1U << verdict.shift,
                        rules().ladder.index(verdict.first_rung + verdict.coarse)};
  }

 private:
  const Block& block_of(int slice, int component) const {
    return coefficients().tables().blocks[slice * kComponents + component];
  }

  void measure_slice(int slice, const WindowReciprocals& window, int rungs, int into) {
    for (int c = 0; c < kComponents; ++c) {
      const BlockMeasure measure =
          cpu::measure_block(coefficients(), block_of(slice, c), window, rungs);
      sizes_[into].blocks[c] = measure.bytes();
      ends_[into][c] = measure.end;
    }
  }

  // Works from the finest rungs up, and stops at the first that seems to fit.
  float survey(uint32_t max_bytes) {
    Survey survey{};
    const int samples = Survey::samples(slice_count());
    for (int number = 0; number < Survey::kWindows; ++number) {
      const WindowReciprocals window = reciprocals_.over(Survey::window(number));
      tbb::parallel_for(SliceRange(0, samples, kSlicesPerTask), [&](const SliceRange& range) {
        for (int i = range.begin(); i < range.end(); ++i) {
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
    return static_cast<float>(rules().ladder.rungs - 1);
  }

  Verdict measure(int first_rung, int rungs, uint32_t max_bytes) {
    const WindowReciprocals window = reciprocals_.over({first_rung});
    tbb::parallel_for(SliceRange(0, slice_count(), kSlicesPerTask), [&](const SliceRange& slices) {
      for (int i = slices.begin(); i < slices.end(); ++i) measure_slice(i, window, rungs, i);
    });
    WindowSizes longest{};
    for (const SliceSizes& slice : sizes_) keep_longest(longest, slice);
    const WindowShifts shifts(longest);
    picture_ = {};
    for (const SliceSizes& slice : sizes_) picture_.add(rules(), slice, shifts, rungs);
    return judge(rules(), first_rung, picture_, shifts, max_bytes, rungs);
  }

  // As Survey::crossing, but measured.
  float crossing_of(const Verdict& settled) const {
    const uint32_t drop = picture_.own.at[settled.fine] - picture_.own.at[settled.coarse];
    const float spare =
        drop > 0 ? static_cast<float>(settled.spare_bytes) / static_cast<float>(drop) : 0;
    return static_cast<float>(settled.first_rung + settled.coarse) - spare;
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
  void write(const SliceRange& slices, const Verdict& verdict) {
    const WindowReciprocals window = reciprocals_.over({verdict.first_rung});
    std::vector<uint8_t> scratch(kComponents * (size_t{256} << verdict.shift) + cpu::kMaxOvershoot);
    for (int slice = slices.begin(); slice < slices.end(); ++slice) {
      const SlicePlace place = places_[slice];
      cpu::BitSink sink(scratch.data());
      sink.put(rules().ladder.index(verdict.first_rung + place.k),
               8 * (rules().prefix_bytes + 1UL));
      for (int c = 0; c < kComponents; ++c) {
        const Block& block = block_of(slice, c);
        const uint32_t length =
            length_byte(rules(), sizes_[slice].blocks[c].at[place.k], c, verdict.shift);
        sink.put(length, 8);
        const size_t end = sink.size() + (size_t{8} * length << verdict.shift);
        cpu::write_codes(cpu::BlockValues::of(coefficients(), block), window[place.k].of(block),
                         ends_[slice][c].at[place.k], end, sink);
        sink.resize(end);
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

std::unique_ptr<SlicePacker> make_cpu_hq_packer(const Coefficients& coefficients,
                                                const SliceRules& rules) {
  return std::make_unique<CpuHqPacker>(coefficients, rules);
}

}  // namespace wavebrook
