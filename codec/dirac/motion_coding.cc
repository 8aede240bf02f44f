#include "codec/dirac/motion_coding.h"

#include "codec/dirac/arithmetic.h"
#include "kernels/runtime/plane.h"

namespace wavebrook::dirac {
namespace {

template <class Coder>
class MotionCoder {
 public:
  MotionCoder(std::span<Coder> coders, PlaneView<Motion> blocks, int reference_count,
              bool has_global)
      : coders_(coders),
        blocks_(blocks),
        reference_count_(reference_count),
        has_global_(has_global),
        across_(blocks.size.width / kSuperblock),
        splits_(blocks.size.area() / kSuperblock / kSuperblock) {}

  void code() {
    for_each_position({across_, blocks_.size.height / kSuperblock}, [&](int column, int row) {
      const int split = code_split(column, row);
      const int side = kSuperblock >> split;
      for_each_position({1 << split, 1 << split}, [&](int i, int j) {
        const int x = kSuperblock * column + side * i;
        const int y = kSuperblock * row + side * j;
        const Motion motion = code_unit(x, y);
        if (Coder::kWrites) return;
        for (int k = 0; k < side; ++k) std::fill_n(blocks_.row(y + k) + x, side, motion);
      });
    });
  }

 private:
  int code_split(int column, int row) {
    uint8_t* split = &splits_[row * across_ + column];
    const int left = column > 0 ? split[-1] : 0;
    const int above = row > 0 ? split[-across_] : 0;
    const int expected =
        column > 0 && row > 0 ? (left + above + split[-across_ - 1] + 1) / 3 : left + above;
    const int wanted = Coder::kWrites ? min_split({blocks_.data, blocks_.size, blocks_.stride},
                                                  kSuperblock * column, kSuperblock * row)
                                      : 0;
    const int change = split_code_.magnitude(coders_[kSplits], (wanted + 3 - expected) % 3);
    *split = (expected + change) % 3;
    return *split;
  }

  Motion code_unit(int x, int y) {
    const Motion wanted = blocks_.row(y)[x];
    const Neighbours neighbours(&blocks_.row(y)[x], blocks_.stride, x, y);
    Motion motion{.references = static_cast<uint8_t>(neighbours.references())};
    for (int r = 0; r < reference_count_; ++r) {
      motion.references ^= coders_[kModes].bit(uses_[r], wanted.uses(r) != motion.uses(r)) << r;
    }
    if (motion.references == 0) {
      for (int c = 0; c < kComponents; ++c) {
        motion.dc[c] = code_value(dc_codes_[c], kDcValues + c, wanted.dc[c], neighbours.dc(c));
      }
      return motion;
    }
    // We never write global motion.
    if (has_global_)
      motion.is_global = neighbours.is_global() != coders_[kModes].bit(is_global_, false);
    if (motion.is_global) return motion;
    for (int r = 0; r < reference_count_; ++r) {
      if (!motion.uses(r)) continue;
      const Vector expected = neighbours.vector(r);
      motion.vectors[r] = {
          code_value(vector_codes_[r][0], kVectors + 2 * r, wanted.vectors[r].x, expected.x),
          code_value(vector_codes_[r][1], kVectors + 2 * r + 1, wanted.vectors[r].y, expected.y)};
    }
    return motion;
  }

  template <class Code>
  int16_t code_value(Code& code, int block, int wanted, int expected) {
    return static_cast<int16_t>(expected + code.with_sign(coders_[block], wanted - expected));
  }

  std::span<Coder> coders_;
  PlaneView<Motion> blocks_;
  int reference_count_;
  bool has_global_;
  int across_;
  std::vector<uint8_t> splits_;
  NumberCode<2> split_code_, dc_codes_[kComponents];
  NumberCode<5> vector_codes_[2][2];
  Context uses_[2], is_global_;
};

}  // namespace

int min_split(PlaneView<const Motion> blocks, int x, int y) {
  int split = 0;
  const auto is_like_its_unit = [&](int i, int j) {
    const int to_corner = -(kSuperblock >> split);
    return blocks.row(y + j)[x + i].is_like(blocks.row(y + (j & to_corner))[x + (i & to_corner)]);
  };
  for_each_position({kSuperblock, kSuperblock}, [&](int i, int j) {
    while (!is_like_its_unit(i, j)) ++split;
  });
  return split;
}

MotionBytes write_motion(PlaneView<Motion> blocks, int reference_count) {
  MotionBytes bytes;
  std::vector<ArithmeticWriter> writers(bytes.begin(), bytes.end());
  MotionCoder<ArithmeticWriter>(writers, blocks, reference_count, false).code();
  for (ArithmeticWriter& writer : writers) writer.finish();
  return bytes;
}

bool read_motion(const PredictionSyntax& syntax, int reference_count, PlaneView<Motion> blocks) {
  std::vector<ArithmeticReader> readers(syntax.motion.begin(), syntax.motion.end());
  MotionCoder<ArithmeticReader>(readers, blocks, reference_count, syntax.global.has_value()).code();
  return std::ranges::all_of(readers, &ArithmeticReader::has_ended_well);
}

}  // namespace wavebrook::dirac
