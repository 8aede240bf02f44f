// A vector holds a row of a tile, and the transform is two products of matrices. So few tiles are
// measured that one thread does them all.
#include "kernels/denoise/noise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/denoise/noise_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

class TileTallier {
 public:
  explicit TileTallier(const NoiseSurvey& job) : job_(job) {
    for_each_position({kSide, kSide},
                      [&](int i, int j) { basis_[j][i] = turned_[i][j] = DctTile::basis(j, i); });
  }

  void tally(int left, int top) const {
    const int16_t* own = job_.aligned[0].row(top) + left;
    const auto at = [&](std::ptrdiff_t offset, int i, int j) WB_VECTOR_LAMBDA {
      return load_widened(D(), own + offset + j * job_.aligned.first.stride + i);
    };
    const auto above_corner = [&](int i, int j)
                                  WB_VECTOR_LAMBDA { return at(0, i, j) - hn::Set(D(), *own); };
    if (sum_of_magnitudes(above_corner) == 0) {
      ++job_.tally->tiles[NoiseSurvey::kFlatBin];
      return;
    }
    const NoiseSurvey::Pair pair = job_.pair([&](std::ptrdiff_t offset) HWY_ATTR {
      return sum_of_magnitudes([&](int i, int j)
                                   WB_VECTOR_LAMBDA { return at(offset, i, j) - at(0, i, j); }) > 0;
    });
    const int apart = sum_of_magnitudes(
        [&](int i, int j) WB_VECTOR_LAMBDA { return at(pair.a, i, j) - at(pair.c, i, j); });
    Matrix tile, rows;
    const int residue = sum_of_magnitudes([&](int i, int j) WB_VECTOR_LAMBDA {
      const auto values = hn::ShiftLeft<1>(at(0, i, j)) - at(pair.a, i, j) - at(pair.c, i, j);
      hn::StoreU(values, D(), &tile[j][i]);
      return values;
    });
    multiply<DctTile::kFirstShift>(tile, turned_, rows);
    multiply<DctTile::kSecondShift>(basis_, rows, tile);

    const int bin = job_.bin(left, top, apart, residue);
    ++job_.tally->tiles[bin];
    for_each_part([&](int i, int j) WB_VECTOR_LAMBDA {
      int32_t* sum = &job_.tally->sums[bin][j * kSide + i];
      hn::StoreU(hn::LoadU(D(), sum) + hn::Abs(hn::LoadU(D(), &tile[j][i])), D(), sum);
    });
  }

 private:
  static constexpr int kSide = DctTile::kSide;
  using D = hn::CappedTag<int32_t, kSide>;
  using Matrix = int32_t[kSide][kSide];

  template <class Step>
  static HWY_INLINE void for_each_part(const Step& step) {
    for (int j = 0; j < kSide; ++j) {
      for (int i = 0; i < kSide; i += kLanesOf<D>) step(i, j);
    }
  }

  template <class ValuesAt>
  static HWY_INLINE int sum_of_magnitudes(const ValuesAt& values_at) {
    auto sum = hn::Zero(D());
    for_each_part([&](int i, int j) WB_VECTOR_LAMBDA { sum += hn::Abs(values_at(i, j)); });
    return hn::GetLane(hn::SumOfLanes(D(), sum));
  }

  template <int kShift>
  static void multiply(const Matrix& first, const Matrix& second, Matrix& product) {
    for_each_part([&](int i, int j) WB_VECTOR_LAMBDA {
      auto sum = hn::Set(D(), 1 << (kShift - 1));
      for (int k = 0; k < kSide; ++k)
        sum += hn::Set(D(), first[j][k]) * hn::LoadU(D(), &second[k][i]);
      hn::StoreU(hn::ShiftRight<kShift>(sum), D(), &product[j][i]);
    });
  }

  const NoiseSurvey& job_;
  Matrix basis_, turned_;
};

void tally_tiles(const NoiseSurvey& job) {
  const TileTallier tallier(job);
  for_each_position(job.tiles(),
                    [&](int column, int row) { tallier.tally(job.start(column), job.start(row)); });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(tally_tiles);
}

void wavebrook::cpu_survey_noise(Stream& /*stream*/, const NoiseSurvey& job) {
  using namespace cpu;
  *job.tally = {};
  HWY_DYNAMIC_DISPATCH(tally_tiles)(job);
  job.conclude();
}
#endif
