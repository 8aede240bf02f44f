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

// Plain loads are as fast as a gather, and on some processors much faster. Two indices come in one
// load, and two entries go in one store.
template <class Entry>
HWY_INLINE void look_up(const Entry* HWY_RESTRICT table, int32_t* HWY_RESTRICT values) {
#pragma GCC unroll 4
  for (int i = 0; i < kPiece; i += 2) {
    uint64_t pair;
    std::memcpy(&pair, values + i, sizeof pair);
    const uint64_t low = std::bit_cast<uint32_t>(table[static_cast<uint32_t>(pair)]);
    const uint64_t high = std::bit_cast<uint32_t>(table[pair >> 32]);
    pair = low | high << 32;
    std::memcpy(values + i, &pair, sizeof pair);
  }
}

// A piece holds the codes of its pixels at first, then their light, and at last their signals.
struct TonePiece {
  void load(int x, V (&to)[kComponents]) const {
    for (int c = 0; c < kComponents; ++c) to[c] = hn::Load(d, values[c] + x);
  }
  void load(int x, VF (&to)[kComponents]) const {
    for (int c = 0; c < kComponents; ++c) to[c] = hn::BitCast(df, hn::Load(d, values[c] + x));
  }

  HWY_ALIGN int32_t values[kComponents][kPiece];
};

HWY_INLINE void apply_hlg_gains(const ToneMapping& job, TonePiece& piece) {
  HWY_ALIGN int32_t gains[kPiece];
  VF scene[kComponents];
  for (int x = 0; x < kPiece; x += kLanesOf<D>) {
    piece.load(x, scene);
    hn::Store(index_in<ToneTables::Luminances>(weighted_sum(job.luminance_weights, scene)), d,
              gains + x);
  }
  look_up(job.tables->hlg_gains, gains);
  for (int x = 0; x < kPiece; x += kLanesOf<D>) {
    piece.load(x, scene);
    const VF gain = hn::BitCast(df, hn::Load(d, gains + x));
    for (int c = 0; c < kComponents; ++c)
      hn::Store(hn::BitCast(d, scene[c] * gain), d, piece.values[c] + x);
  }
}

HWY_INLINE void map_piece(const ToneMapping& job, TonePiece& piece) {
  for (int32_t* codes : piece.values) look_up(job.tables->lights, codes);
  if (job.is_hlg) apply_hlg_gains(job, piece);
  // The gains are used in a loop of their own, so that nothing waits for a division.
  HWY_ALIGN float gains[kPiece];
  for (int x = 0; x < kPiece; x += kLanesOf<D>) {
    VF source[kComponents];
    piece.load(x, source);
    VF largest = hn::Set(df, ToneMapping::kKnee);
    for (int c = 0; c < kComponents; ++c) {
      const VF light = weighted_sum(job.to_bt709[c], source);
      largest = hn::Max(largest, light);
      hn::Store(hn::BitCast(d, light), d, piece.values[c] + x);
    }
    const VF on_curve = hn::Min(largest, hn::Set(df, job.peak));
    const VF divisor = hn::Set(df, job.curve[1]) * on_curve + hn::Set(df, job.curve[2]);
    hn::Store((on_curve + hn::Set(df, job.curve[0])) / (divisor * largest), df, gains + x);
  }
  for (int x = 0; x < kPiece; x += kLanesOf<D>) {
    VF lights[kComponents];
    piece.load(x, lights);
    for (int c = 0; c < kComponents; ++c)
      hn::Store(index_in<ToneTables::Lights>(hn::Load(df, gains + x) * lights[c]), d,
                piece.values[c] + x);
  }
  for (int32_t* lights : piece.values) look_up(job.tables->signals, lights);
}

// A piece has kColumns chroma samples. Its pixels lie in kShared runs of that length, one for each
// place in the cell that shares a chroma sample.
template <class Sample, Chroma kChroma>
class CellMapper {
 public:
  static constexpr int kAcross = kChroma == Chroma::k444 ? 1 : 2,
                       kDown = kChroma == Chroma::k420 ? 2 : 1;
  static constexpr int kShared = kAcross * kDown, kColumns = kPiece / kShared;

  explicit CellMapper(const ToneMapping& job)
      : job_(job), max_sample_((1 << job.from.format.bit_depth) - 1) {}

  void map(int column, int row) {
    Run runs[kRuns];
    for (int down = 0; down < kDown; ++down) {
      const int y = kDown == 2 ? job_.upper_row(row) + down * job_.row_step : row;
      runs[down] = {0, kAcross * column, std::min(y, job_.from.format.size.height - 1),
                    kAcross * kColumns};
    }
    runs[kDown] = {1, column, row, kColumns};
    runs[kDown + 1] = {2, column, row, kColumns};
    const Sample* from[kRuns];
    Sample* to[kRuns];
    const bool is_whole = kAcross * (column + kColumns) <= job_.from.format.size.width;
    for (int i = 0; i < kRuns; ++i) {
      from[i] = is_whole ? runs[i].in(job_.from) : stage(runs[i], staged_[i]);
      to[i] = is_whole ? runs[i].in(job_.to) : staged_[i];
    }
    find_codes(from);
    map_piece(job_, piece_);
    write_samples(to);
    for (int i = 0; i < kRuns && !is_whole; ++i)
      std::copy_n(staged_[i], runs[i].inside(job_.to), runs[i].in(job_.to));
  }

 private:
  // The runs are the rows of luma, and then the two of chroma.
  static constexpr int kRuns = kDown + 2;
  struct Run {
    Sample* in(const PictureView& picture) const {
      return picture.plane<Sample>(component).row(y) + x;
    }
    int inside(const PictureView& picture) const {
      return std::min(length, picture.format.plane_size(component).width - x);
    }

    int component, x, y, length;
  };

  // Beyond the picture's edge, the last sample repeats.
  const Sample* stage(const Run& run, Sample* copy) const {
    Sample* end = std::copy_n(run.in(job_.from), run.inside(job_.from), copy);
    std::fill(end, copy + run.length, end[-1]);
    return copy;
  }

  HWY_INLINE V load(const Sample* samples) const {
    return hn::Min(load_widened(d, samples), hn::Set(d, max_sample_));
  }

  void find_codes(const Sample* const (&from)[kRuns]) {
    const IntegerMatrix& matrix = job_.to_codes;
    for (int x = 0; x < kColumns; x += kLanesOf<D>) {
      const V cb = load(from[kDown] + x), cr = load(from[kDown + 1] + x);
      V lumas[kShared];
      for (int down = 0; down < kDown; ++down) {
        const V first = load(from[down] + kAcross * x);
        lumas[kAcross * down] = first;
        if constexpr (kAcross == 2) {
          const V second = load(from[down] + kAcross * x + kLanesOf<D>);
          lumas[2 * down] = hn::ConcatEven(d, second, first);
          lumas[2 * down + 1] = hn::ConcatOdd(d, second, first);
        }
      }
      for (int c = 0; c < kComponents; ++c) {
        const V shared = hn::Set(d, matrix.biases[c]) + cb * hn::Set(d, matrix.weights[c][1]) +
                         cr * hn::Set(d, matrix.weights[c][2]);
        for (int i = 0; i < kShared; ++i) {
          const V code = hn::ShiftRightSame(shared + lumas[i] * hn::Set(d, matrix.weights[c][0]),
                                            matrix.shift);
          hn::Store(clipped(code, ToneTables::kMaxCode), d, piece_.values[c] + i * kColumns + x);
        }
      }
    }
  }

  void write_samples(Sample* const (&to)[kRuns]) const {
    const hn::Rebind<Sample, D> narrow;
    for (int x = 0; x < kColumns; x += kLanesOf<D>) {
      V means[kComponents] = {hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      hn::Vec<decltype(narrow)> lumas[kShared];
      for (int i = 0; i < kShared; ++i) {
        V signals[kComponents];
        piece_.load(i * kColumns + x, signals);
        lumas[i] = hn::DemoteTo(narrow, mixed(job_.to_samples, 0, signals, max_sample_));
        for (int c = 0; c < kComponents; ++c) means[c] += signals[c];
      }
      for (int down = 0; down < kDown; ++down) {
        if constexpr (kAcross == 2) {
          hn::StoreInterleaved2(lumas[2 * down], lumas[2 * down + 1], narrow, to[down] + 2 * x);
        } else {
          hn::StoreU(lumas[0], narrow, to[0] + x);
        }
      }
      for (V& mean : means) mean = hn::ShiftRight<ceil_log2(kShared)>(mean);
      for (int c = 1; c < kComponents; ++c)
        store_narrowed(mixed(job_.to_samples, c, means, max_sample_), d, to[kDown + c - 1] + x);
    }
  }

  const ToneMapping job_;  // The compiler knows that no store changes a copy.
  const int max_sample_;
  TonePiece piece_;
  Sample staged_[kRuns][kAcross * kColumns];
};

template <class Sample, Chroma kChroma>
void map_rows(const ToneMapping& job, int top, int bottom) {
  CellMapper<Sample, kChroma> mapper(job);
  const int width = job.from.format.plane_size(1).width;
  for (int row = top; row < bottom; ++row) {
    for (int column = 0; column < width; column += mapper.kColumns) mapper.map(column, row);
  }
}

void map_strip(const ToneMapping& job, int top, int bottom) {
  using enum Chroma;
  // These are in the order of Chroma.
  constexpr std::array kShallow = {map_rows<uint8_t, k444>, map_rows<uint8_t, k422>,
                                   map_rows<uint8_t, k420>};
  constexpr std::array kDeep = {map_rows<uint16_t, k444>, map_rows<uint16_t, k422>,
                                map_rows<uint16_t, k420>};
  const auto& by_chroma = job.from.format.bit_depth > 8 ? kDeep : kShallow;
  by_chroma[static_cast<int>(job.from.format.chroma)](job, top, bottom);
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
