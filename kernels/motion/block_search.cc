#include "kernels/motion/block_search.h"

namespace wavebrook {

Status SearchSettings::check() const {
  if (block != 4 && block != 8 && block != 16) {
    return bad_usage("a block must be 4, 8 or 16 samples wide, not {}", block);
  }
  if (range >= 1 && range <= (is_hierarchical ? kMaxHierarchicalRange : kMaxExhaustiveRange)) {
    return {};
  }
  return bad_usage("the range must be 1 to {}, or to {} in a hierarchical search, not {}",
                   kMaxExhaustiveRange, kMaxHierarchicalRange, range);
}

PlaneFormat BlockSearch::match_format(Size picture) const {
  return {{divide_up(picture.width, settings_.block), divide_up(picture.height, settings_.block)},
          8 * sizeof(BlockMatch)};
}

Status BlockSearch::search_at(int level, const AnyPlane& current, const AnyPlane& reference,
                              const AnyPlane& matches) {
  SearchLevel job{current.as<uint8_t>(), reference.as<uint8_t>(), settings_.block,
                  divide_up(settings_.range, 1 << level), matches.as<BlockMatch>()};
  if (settings_.is_hierarchical && level < kHierarchyLevels - 1) {
    const Size half{divide_up(current.size.width, 2), divide_up(current.size.height, 2)};
    Smaller& next = smaller_[level];
    WB_TRY(next.current.reshape(stream_, {half}));
    WB_TRY(next.reference.reshape(stream_, {half}));
    WB_TRY(next.matches.reshape(stream_, match_format(half)));
    halve(stream_, job.current, next.current.view().as<uint8_t>());
    halve(stream_, job.reference, next.reference.view().as<uint8_t>());
    WB_TRY(search_at(level + 1, next.current.view(), next.reference.view(), next.matches.view()));
    job.coarser = next.matches.view().as<BlockMatch>();
  }
  match_blocks(stream_, job);
  return {};
}

}  // namespace wavebrook
