#include "ui/engine/dirac_areas.h"

#include <cmath>

#include "codec/dirac/motion_coding.h"

namespace wavebrook::preview {
namespace {

// An area is as much as one coefficient covers in the coarsest band of chroma.
constexpr int kAreaSide = 32;

// A tally takes its positions in luma samples.
class AreaTally {
 public:
  explicit AreaTally(Size picture)
      : grid_{divide_up(picture.width, kAreaSide), divide_up(picture.height, kAreaSide)},
        areas_(grid_.area()) {}

  void claim(int x, int y, double weight) {
    area_at(x, y).claimed += weight;
    claimed_ += weight;
  }
  void count_index(int x, int y, uint32_t index) {
    area_at(x, y).index_sum += index;
    ++area_at(x, y).levels;
  }
  // Shares the bytes among the claims since the last call, or evenly if there are none.
  void share_out(size_t bytes) {
    for (Sums& area : areas_) {
      const double share = claimed_ > 0 ? area.claimed / claimed_ : 1.0 / std::ssize(areas_);
      area.bits += 8 * static_cast<double>(bytes) * share;
      area.claimed = 0;
    }
    claimed_ = 0;
  }

  AreaMap map() const {
    AreaMap map{.grid = grid_,
                .covered = {grid_.width * kAreaSide, grid_.height * kAreaSide},
                .are_slices = false};
    for (const Sums& area : areas_) {
      map.bits.push_back(static_cast<int>(std::lround(area.bits)));
      map.indices.push_back(area.levels > 0
                                ? static_cast<int>(std::lround(area.index_sum / area.levels))
                                : AreaMap::kNoIndex);
    }
    return map;
  }

 private:
  struct Sums {
    double bits = 0, claimed = 0, index_sum = 0;
    int levels = 0;
  };

  Sums& area_at(int x, int y) {
    return areas_[std::min(y / kAreaSide, grid_.height - 1) * grid_.width +
                  std::min(x / kAreaSide, grid_.width - 1)];
  }

  Size grid_;
  std::vector<Sums> areas_;
  double claimed_ = 0;
};

void tally_motion(const dirac::Coding& coding, const dirac::PredictionSyntax& syntax,
                  AreaTally& tally) {
  const BlockGrid& grid = coding.rules.grid;
  const PlaneView<const Motion> blocks{coding.blocks.data(), grid.blocks(), grid.across.blocks};
  for_each_position(blocks.size, [&](int x, int y) {
    const int split = dirac::min_split(blocks, x - x % kSuperblock, y - y % kSuperblock);
    tally.claim(x * grid.across.separation, y * grid.down.separation, 1 << 2 * split);
  });
  size_t bytes = 0;
  for (const std::span<const uint8_t> block : syntax.motion) bytes += block.size();
  tally.share_out(bytes);
}

void tally_levels(dirac::UnpackedPicture picture, const dirac::ResidualSyntax& syntax,
                  AreaTally& tally) {
  const PictureFormat format = picture.sequence.picture_format();
  std::ranges::sort(picture.levels, {}, &CodedLevel::position);
  auto level = picture.levels.begin();
  const std::vector<Band> bands = bands_of(format, picture.transform);
  for (int i = 0; i < std::ssize(bands); ++i) {
    const Band& band = bands[i];
    const Size plane = format.plane_size(i / picture.transform.bands());
    const int halvings = band.halvings(picture.transform);
    // Intra DC values come already predicted and dequantised.
    const bool is_intra_dc = picture.header.is_intra() && band.level == 0;
    const int across = divide_up(format.size.width, plane.width) << halvings;
    const int down = divide_up(format.size.height, plane.height) << halvings;
    const auto end = std::ranges::lower_bound(picture.levels, band.start + band.size.area(), {},
                                              &CodedLevel::position);
    for (; level != end; ++level) {
      const auto place = static_cast<int>(level->position - band.start);
      const int x = place % band.size.width * across;
      const int y = place / band.size.width * down;
      tally.claim(x, y, is_intra_dc ? 1 : 1 + std::log2(1 + std::abs(level->level)));
      tally.count_index(x, y, is_intra_dc ? syntax.bands[i].index : level->index);
    }
    tally.share_out(syntax.bands[i].bytes.size());
  }
}

}  // namespace

Result<AreaMap> areas_of(const dirac::Coding& coding) {
  const dirac::PictureBody body =
      WB_TRY(dirac::read_body(coding.header, coding.sequence, coding.body));
  AreaTally tally(coding.sequence.picture_format().size);
  if (!coding.header.is_intra()) tally_motion(coding, body.prediction, tally);
  if (body.has_residual)
    tally_levels(WB_TRY(dirac::Unpacking(coding.header, coding.sequence, coding.body).take()),
                 body.residual, tally);
  return tally.map();
}

}  // namespace wavebrook::preview
