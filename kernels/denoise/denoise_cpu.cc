// Each lane is a tile, so the transforms need no shuffles. For that, a row is first dealt out into
// four, by each sample's position within a step.
#include "kernels/denoise/denoise.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/denoise/denoise_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using TileLanes = hn::ScalableTag<int32_t>;
using TileVector = hn::Vec<TileLanes>;
using Tiles = TileVector[DctTile::kSide][DctTile::kSide];
using Bands = TileVector[DctTile::kBands];

// Transforms the rows of `from` into the columns of `to`. The basis is even or odd about its
// middle, which halves the products.
template <bool kIsInverse, int kShift>
HWY_NOINLINE void transform_tile_rows(const Tiles& from, Tiles& to) {
  constexpr int kLast = DctTile::kSide - 1;
  const auto half = hn::Set(TileLanes(), 1 << (kShift - 1));
  const auto times = [](TileVector value, int frequency, int position) WB_VECTOR_LAMBDA {
    const int factor = DctTile::basis(frequency, position);
    if (factor == 64) return hn::ShiftLeft<6>(value);
    return factor == -64 ? hn::Neg(hn::ShiftLeft<6>(value)) : value * hn::Set(TileLanes(), factor);
  };
  for (int line = 0; line < DctTile::kSide; ++line) {
    const TileVector* in = from[line];
    WB_UNROLL
    for (int out = 0; out < DctTile::kStep; ++out) {
      auto even = half;
      auto odd = kIsInverse ? hn::Zero(TileLanes()) : half;
      WB_UNROLL
      for (int i = 0; i < DctTile::kStep; ++i) {
        even +=
            kIsInverse ? times(in[2 * i], 2 * i, out) : times(in[i] + in[kLast - i], 2 * out, i);
        odd += kIsInverse ? times(in[2 * i + 1], 2 * i + 1, out)
                          : times(in[i] - in[kLast - i], 2 * out + 1, i);
      }
      to[kIsInverse ? out : 2 * out][line] = hn::ShiftRight<kShift>(kIsInverse ? even + odd : even);
      to[kIsInverse ? kLast - out : 2 * out + 1][line] =
          hn::ShiftRight<kShift>(kIsInverse ? even - odd : odd);
    }
  }
}

template <bool kIsInverse>
HWY_INLINE void transform_tiles(Tiles& tiles) {
  Tiles turned;
  transform_tile_rows<kIsInverse, DctTile::kFirstShift>(tiles, turned);
  transform_tile_rows<kIsInverse, DctTile::kSecondShift>(turned, tiles);
}

HWY_INLINE TileVector faded(Fade fade, TileVector measure) {
  const TileLanes d;
  const auto room = hn::Max(hn::Set(d, fade.end) - measure, hn::Zero(d));
  return hn::Min(hn::ShiftRight<Fade::kSlopeBits>(room * hn::Set(d, fade.slope)),
                 hn::Set(d, Fade::kWhole));
}

template <int kBits>
HWY_INLINE TileVector rounded_product(TileVector value, TileVector share) {
  return hn::ShiftRight<kBits>(value * share + hn::Set(TileLanes(), 1 << (kBits - 1)));
}

// Calls step(band, left, top).
template <class Step>
HWY_INLINE void for_each_band(const Step& step) {
  for (int top = 0; top < DctTile::kSide; top += 2) {
    WB_UNROLL
    for (int left = 0; left < DctTile::kSide; left += 2) step(DctTile::band(left, top), left, top);
  }
}

template <class Step>
HWY_INLINE void for_each_in_tile(const Step& step) {
  for (int j = 0; j < DctTile::kSide; ++j) {
#pragma GCC unroll 8
    for (int i = 0; i < DctTile::kSide; ++i) step(i, j);
  }
}

// The latest eight rows of several layers, dealt out. Row 0 is the first of tile row 0.
template <class T>
class DealtRows {
 public:
  DealtRows(int layers, int tiles)
      : length_(round_up(tiles + 1, 64) + 64),
        values_(layers * DctTile::kSide * DctTile::kStep * length_) {}

  // Column `i` of a row of the first tile. Those of the other tiles follow.
  T* at(int layer, int row, int i) {
    return &values_[((layer * DctTile::kSide + row % DctTile::kSide) * DctTile::kStep +
                     i % DctTile::kStep) *
                        length_ +
                    i / DctTile::kStep];
  }

 private:
  size_t length_;
  std::vector<T> values_;
};

class TileMerger {
 public:
  explicit TileMerger(const TileMerge& job)
      : job_(job),
        tiles_(job.tiles().width),
        level_(*job.level),
        samples_(job.aligned.count, tiles_),
        sums_(1, tiles_),
        row_(DctTile::kStep * (tiles_ + 2 * kLanesOf<TileLanes>)) {
    for (int layer = 1; layer < job.aligned.count; ++layer) {
      if ((job.neighbours() >> layer & 1) != 0) layers_.push_back(layer);
    }
  }

  // For the rows of samples that lie in both tile row n and tile row n + 1, from `top` on.
  void merge(int top, int bottom) {
    deal_rows(top);
    for (int row = top; row <= bottom; ++row) {
      deal_rows(row + 1);
      for (int first = 0; first < tiles_; first += kLanesOf<TileLanes>)
        add_tiles(first, row * DctTile::kStep);
      for (int y = row * DctTile::kStep; y < (row + 1) * DctTile::kStep; ++y) {
        if (row > top && y - DctTile::kStep < job_.to.size.height)
          with_sample_type(job_.to, [&]<class Sample>(Sample /*zero*/) { write_row<Sample>(y); });
        std::fill(sums_.at(0, y, 0), sums_.at(0, y, DctTile::kStep - 1) + tiles_ + 64, 0);
      }
    }
  }

 private:
  void deal_rows(int step) {
    using D = hn::ScalableTag<int16_t>;
    for (int layer = 0; layer < job_.aligned.count; ++layer) {
      for (int y = step * DctTile::kStep; y < (step + 1) * DctTile::kStep; ++y) {
        const int16_t* row = job_.aligned[layer].row(y - DctTile::kStep) - DctTile::kStep;
        int x = 0;
        for (hn::Vec<D> parts[DctTile::kStep]; x + kLanesOf<D> <= tiles_ + 1; x += kLanesOf<D>) {
          hn::LoadInterleaved4(D(), row + DctTile::kStep * x, parts[0], parts[1], parts[2],
                               parts[3]);
          for (int i = 0; i < DctTile::kStep; ++i)
            hn::StoreU(parts[i], D(), samples_.at(layer, y, i) + x);
        }
        for (int i = 0; i < DctTile::kStep; ++i) {
          int16_t* dealt = samples_.at(layer, y, i);
          for (int rest = x; rest <= tiles_; ++rest) dealt[rest] = row[DctTile::kStep * rest + i];
        }
      }
    }
  }

  void pull_to_neighbour(const Tiles& differences, Tiles& pull, Bands& totals) const {
    const TileLanes d;
    Bands misses;
    auto miss = hn::Zero(d);
    for_each_band([&](int band, int left, int top) WB_VECTOR_LAMBDA {
      misses[band] = hn::Abs(differences[top][left]) + hn::Abs(differences[top][left + 1]) +
                     hn::Abs(differences[top + 1][left]) + hn::Abs(differences[top + 1][left + 1]);
      miss += misses[band];
    });
    const auto max_miss = hn::Set(d, TileMerge::kMaxMiss);
    miss = hn::IfThenElse(miss == hn::Zero(d), max_miss, hn::Min(miss, max_miss));
    for_each_band([&](int band, int left, int top) WB_VECTOR_LAMBDA {
      const auto part =
          hn::ShiftRight<NoiseLevel::kPartBits>(miss * hn::Set(d, level_.parts[band]));
      const auto weight = faded(level_.weights[band], misses[band] + part);
      totals[band] += weight;
      WB_UNROLL
      for (int k = 0; k < 4; ++k)
        pull[top + k / 2][left + k % 2] += weight * differences[top + k / 2][left + k % 2];
    });
  }

  void remove_noise(const Tiles& mean, const Bands& certainties, Tiles& change) const {
    const TileLanes d;
    const auto magnitude = [&](int i, int j) WB_VECTOR_LAMBDA {
      return i >= 0 && i < DctTile::kSide && i + j > 0 ? hn::Abs(mean[j][i]) : hn::Zero(d);
    };
    const auto tapped = [](TileVector before, TileVector own, TileVector after) WB_VECTOR_LAMBDA {
      return (before + own) * hn::Set(TileLanes(), Surround::tap(0)) + after;
    };
    TileVector rows[DctTile::kSide + 2][DctTile::kSide];
    for (int i = 0; i < DctTile::kSide; ++i) rows[0][i] = rows[DctTile::kSide + 1][i] = hn::Zero(d);
    auto detail = hn::Zero(d);
    for_each_in_tile([&](int i, int j) WB_VECTOR_LAMBDA {
      rows[j + 1][i] = tapped(magnitude(i - 1, j), magnitude(i, j), magnitude(i + 1, j));
      detail += magnitude(i, j);
    });
    const auto average =
        hn::ShiftRight<ceil_log2(DctTile::kArea)>(detail * hn::Set(d, Surround::kAverage));
    for_each_in_tile([&](int i, int j) WB_VECTOR_LAMBDA {
      const auto surround = tapped(rows[j][i], rows[j + 1][i], rows[j + 2][i]) +
                            magnitude(i, j) * hn::Set(d, Surround::kOwn) + average;
      const auto removal = faded(job_.removal(i, j), surround * certainties[DctTile::band(i, j)]);
      change[j][i] -= rounded_product<Fade::kBits>(mean[j][i], removal);
    });
  }

  void add_tiles(int first, int top) {
    const TileLanes d;
    Tiles own, change;
    for_each_in_tile([&](int i, int j) WB_VECTOR_LAMBDA {
      own[j][i] = load_widened(d, samples_.at(0, top + j, i) + first);
      change[j][i] = hn::Zero(d);
    });
    Bands totals;
    for (TileVector& total : totals) total = hn::Set(d, Fade::kWhole);
    for (const int layer : layers_) {
      Tiles differences;
      for_each_in_tile([&](int i, int j) WB_VECTOR_LAMBDA {
        differences[j][i] = load_widened(d, samples_.at(layer, top + j, i) + first) - own[j][i];
      });
      transform_tiles<false>(differences);
      pull_to_neighbour(differences, change, totals);
    }

    Bands shares, certainties;
    for (int band = 0; band < DctTile::kBands; ++band) {
      shares[band] = small_quotient(hn::Set(d, 1 << TileMerge::kShareBits), totals[band]);
      certainties[band] = hn::Set(d, NoiseLevel::kCertaintyBase) +
                          hn::ShiftRight<ceil_log2(NoiseLevel::kWeightPerCertainty)>(totals[band]);
    }
    transform_tiles<false>(own);
    for_each_in_tile([&](int i, int j) WB_VECTOR_LAMBDA {
      change[j][i] =
          rounded_product<TileMerge::kShareBits>(change[j][i], shares[DctTile::band(i, j)]);
      own[j][i] += change[j][i];
    });
    remove_noise(own, certainties, change);

    transform_tiles<true>(change);
    for_each_in_tile([&](int i, int j) WB_VECTOR_LAMBDA {
      int32_t* sum = sums_.at(0, top + j, i) + first;
      hn::StoreU(
          hn::LoadU(d, sum) + change[j][i] * hn::Set(d, DctTile::window(i) * DctTile::window(j)), d,
          sum);
    });
  }

  template <class Sample>
  void write_row(int y) {
    const TileLanes d;
    const hn::Rebind<Sample, TileLanes> narrow;
    for (int x = 0; x < tiles_; x += kLanesOf<TileLanes>) {
      const auto part = [&](int i) WB_VECTOR_LAMBDA {
        return hn::LoadU(d, sums_.at(0, y, DctTile::kStep + i) + x);
      };
      hn::StoreInterleaved4(part(0), part(1), part(2), part(3), d, &row_[DctTile::kStep * x]);
    }
    const Sample* from = job_.from.as<Sample>().row(y - DctTile::kStep);
    Sample* to = job_.to.as<Sample>().row(y - DctTile::kStep);
    const auto half = hn::Set(d, 1 << (job_.shift() - 1));
    const auto peak = hn::Set(d, (1 << job_.to.bit_depth) - 1);
    for_each_vector(d, job_.to.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto result = hn::PromoteTo(d, load_up_to(narrow, from + x, count)) +
                          hn::ShiftRightSame(hn::LoadU(d, &row_[x]) + half, job_.shift());
      store_up_to(hn::DemoteTo(narrow, hn::Min(result, peak)), narrow, to + x, count);
    });
  }

  const TileMerge& job_;
  int tiles_;
  const NoiseLevel& level_;
  std::vector<int> layers_;  // The usable ones.
  DealtRows<int16_t> samples_;
  DealtRows<int32_t> sums_;
  std::vector<int32_t> row_;
};

void merge_tile_strip(const TileMerge& job, int top, int bottom) {
  TileMerger(job).merge(top, bottom);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(merge_tile_strip);
}

void wavebrook::cpu_merge_tiles(Stream& /*stream*/, const TileMerge& job) {
  using namespace cpu;
  for_each_strip(job.tiles().height - 1, 4, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(merge_tile_strip)(job, top, bottom);
  });
}
#endif
