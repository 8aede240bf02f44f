// Maps a piece of a row at a time, in 32-bit lanes, with the look-ups in loops of their own.
#include "kernels/convert/tonemap.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert/tonemap_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::ScalableTag<int32_t>;
using DF = hn::RebindToFloat<D>;
using V = hn::Vec<D>;
using VF = hn::Vec<DF>;
constexpr D d;
constexpr DF df;
// Each step runs over this many pixels, so that the look-ups of several vectors overlap.
constexpr int kPiece = 256;

HWY_INLINE V clipped(V value, int max_value) {
  return hn::Min(hn::Max(value, hn::Zero(d)), hn::Set(d, max_value));
}

HWY_INLINE V mixed(const IntegerMatrix& matrix, int c, const V (&values)[kComponents],
                   int max_result) {
  V sum = hn::Set(d, matrix.biases[c]);
  for (int k = 0; k < kComponents; ++k) sum += values[k] * hn::Set(d, matrix.weights[c][k]);
  return clipped(hn::ShiftRightSame(sum, matrix.shift), max_result);
}

HWY_INLINE VF weighted_sum(const float (&weights)[kComponents], const VF (&values)[kComponents]) {
  return hn::Set(df, weights[0]) * values[0] + hn::Set(df, weights[1]) * values[1] +
         hn::Set(df, weights[2]) * values[2];
}

template <class Table>
HWY_INLINE V index_in(VF value) {
  return clipped(hn::ShiftRight<Table::kShift>(hn::BitCast(d, value)) - hn::Set(d, Table::kFirst),
                 Table::kLast);
}

// Each value takes the place of its index. Plain loads are as fast as a gather, and on some
// processors much faster.
template <class Entry>
HWY_INLINE void look_up(const Entry* HWY_RESTRICT table, int32_t* HWY_RESTRICT values) {
#pragma GCC unroll 8
  for (int i = 0; i < kPiece; ++i) values[i] = std::bit_cast<int32_t>(table[values[i]]);
}

// A piece holds samples at first, and signals at the end.
struct TonePiece {
  void load(int x, V (&to)[kComponents]) const {
    for (int c = 0; c < kComponents; ++c) to[c] = hn::Load(d, values[c] + x);
  }
  void load(int x, VF (&to)[kComponents]) const {
    for (int c = 0; c < kComponents; ++c) to[c] = hn::BitCast(df, hn::Load(d, values[c] + x));
  }

  HWY_ALIGN int32_t values[kComponents][kPiece];
};

void map_piece(const ToneMapping& job, TonePiece& piece) {
  for (int x = 0; x < kPiece; x += kLanesOf<D>) {
    V samples[kComponents];
    piece.load(x, samples);
    for (int c = 0; c < kComponents; ++c)
      hn::Store(mixed(job.to_codes, c, samples, ToneTables::kMaxCode), d, piece.values[c] + x);
  }
  for (int32_t* codes : piece.values) look_up(job.tables->lights, codes);

  HWY_ALIGN int32_t hlg_gains[kPiece];
  for (int x = 0; job.is_hlg && x < kPiece; x += kLanesOf<D>) {
    VF scene[kComponents];
    piece.load(x, scene);
    hn::Store(index_in<ToneTables::Luminances>(weighted_sum(job.luminance_weights, scene)), d,
              hlg_gains + x);
  }
  if (job.is_hlg) look_up(job.tables->hlg_gains, hlg_gains);

  for (int x = 0; x < kPiece; x += kLanesOf<D>) {
    VF source[kComponents], lights[kComponents];
    piece.load(x, source);
    for (int c = 0; job.is_hlg && c < kComponents; ++c)
      source[c] *= hn::BitCast(df, hn::Load(d, hlg_gains + x));
    for (int c = 0; c < kComponents; ++c) lights[c] = weighted_sum(job.to_bt709[c], source);
    const VF largest =
        hn::Max(hn::Max(lights[0], lights[1]), hn::Max(lights[2], hn::Set(df, ToneMapping::kKnee)));
    const VF on_curve = hn::Min(largest, hn::Set(df, job.peak));
    const VF divisor = hn::Set(df, job.curve[1]) * on_curve + hn::Set(df, job.curve[2]);
    const VF gain = (on_curve + hn::Set(df, job.curve[0])) / (divisor * largest);
    for (int c = 0; c < kComponents; ++c)
      hn::Store(index_in<ToneTables::Lights>(gain * lights[c]), d, piece.values[c] + x);
  }
  for (int32_t* lights : piece.values) look_up(job.tables->signals, lights);
}

// With `kShared` of 2, a piece has the even pixels in its first half and the odd ones in its
// second.
template <class Sample, int kShared>
class RowMapper {
 public:
  static constexpr int kChromaCount = kPiece / kShared;

  explicit RowMapper(const ToneMapping& job)
      : job_(job), max_sample_((1 << job.from.format.bit_depth) - 1) {}

  void map(int left, int row) {
    const PictureFormat& format = job_.from.format;
    const int rows = format.chroma == Chroma::k420 ? 2 : 1;
    const int top = rows == 2 ? job_.upper_row(row) : row;
    TonePiece sums{};
    for (int down = 0; down < rows; ++down) {
      const int y = std::min(top + down * job_.row_step, format.size.height - 1);
      load_luma(left, y);
      for (int c = 1; c < kComponents; ++c) load_chroma(c, left / kShared, row);
      map_piece(job_, piece_);
      store_luma(left, y, sums);
    }
    for (int c = 1; c < kComponents; ++c)
      store_chroma(c, left / kShared, row, sums, ceil_log2(rows * kShared));
  }

 private:
  static constexpr hn::Rebind<Sample, D> kNarrow{};

  // Gives `count` samples of a row. Beyond its end, the last one repeats.
  const Sample* samples_at(int c, int left, int y, int count) {
    const PlaneView<Sample> plane = job_.from.plane<Sample>(c);
    const int there = plane.size.width - left;
    if (there >= count) return plane.row(y) + left;
    std::copy_n(plane.row(y) + left, there, staged_);
    std::fill(staged_ + there, staged_ + count, staged_[there - 1]);
    return staged_;
  }
  void unstage(int c, int left, int y, int count) const {
    const PlaneView<Sample> plane = job_.to.plane<Sample>(c);
    std::copy_n(staged_, std::min(count, plane.size.width - left), plane.row(y) + left);
  }

  void load_luma(int left, int y) {
    const Sample* samples = samples_at(0, left, y, kPiece);
    const V max_sample = hn::Set(d, max_sample_);
    for (int x = 0; x < kChromaCount; x += kLanesOf<D>) {
      V even = hn::Min(load_widened(d, samples + kShared * x), max_sample);
      if constexpr (kShared == 2) {
        const V second = hn::Min(load_widened(d, samples + kShared * x + kLanesOf<D>), max_sample);
        hn::Store(hn::ConcatOdd(d, second, even), d, piece_.values[0] + kChromaCount + x);
        even = hn::ConcatEven(d, second, even);
      }
      hn::Store(even, d, piece_.values[0] + x);
    }
  }

  void load_chroma(int c, int left, int row) {
    const Sample* samples = samples_at(c, left, row, kChromaCount);
    for (int x = 0; x < kPiece; x += kLanesOf<D>)
      hn::Store(hn::Min(load_widened(d, samples + x % kChromaCount), hn::Set(d, max_sample_)), d,
                piece_.values[c] + x);
  }

  void store_luma(int left, int y, TonePiece& sums) {
    for (int x = 0; x < kChromaCount; x += kLanesOf<D>) {
      hn::Vec<decltype(kNarrow)> lumas[kShared];
      V totals[kComponents], signals[kComponents];
      sums.load(x, totals);
      for (int i = 0; i < kShared; ++i) {
        piece_.load(i * kChromaCount + x, signals);
        lumas[i] = hn::DemoteTo(kNarrow, mixed(job_.to_samples, 0, signals, max_sample_));
        for (int c = 0; c < kComponents; ++c) totals[c] += signals[c];
      }
      for (int c = 0; c < kComponents; ++c) hn::Store(totals[c], d, sums.values[c] + x);
      if constexpr (kShared == 2) {
        hn::StoreInterleaved2(lumas[0], lumas[1], kNarrow, staged_ + kShared * x);
      } else {
        hn::StoreU(lumas[0], kNarrow, staged_ + x);
      }
    }
    unstage(0, left, y, kPiece);
  }

  void store_chroma(int c, int left, int row, const TonePiece& sums, int shift) {
    for (int x = 0; x < kChromaCount; x += kLanesOf<D>) {
      V means[kComponents];
      sums.load(x, means);
      for (V& mean : means) mean = hn::ShiftRightSame(mean, shift);
      store_narrowed(mixed(job_.to_samples, c, means, max_sample_), d, staged_ + x);
    }
    unstage(c, left, row, kChromaCount);
  }

  const ToneMapping job_;  // The compiler knows that no store changes a copy.
  const int max_sample_;
  TonePiece piece_;
  Sample staged_[kPiece];
};

template <class Sample, int kShared>
void map_rows(const ToneMapping& job, int top, int bottom) {
  RowMapper<Sample, kShared> mapper(job);
  for (int row = top; row < bottom; ++row) {
    for (int left = 0; left < job.from.format.size.width; left += kPiece) mapper.map(left, row);
  }
}

void map_strip(const ToneMapping& job, int top, int bottom) {
  const bool is_subsampled = job.from.format.chroma != Chroma::k444;
  const auto shallow = is_subsampled ? map_rows<uint8_t, 2> : map_rows<uint8_t, 1>;
  const auto deep = is_subsampled ? map_rows<uint16_t, 2> : map_rows<uint16_t, 1>;
  const auto map = job.from.format.bit_depth > 8 ? deep : shallow;
  map(job, top, bottom);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(map_strip);
}

void wavebrook::cpu_map_tones(Stream& /*stream*/, const ToneMapping& job) {
  using namespace cpu;
  for_each_strip(job.from.format.plane_size(1).height, 8, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(map_strip)(job, top, bottom);
  });
}
#endif
