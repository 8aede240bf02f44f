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

Status BlockSearch::search_at(int level, PlaneView<uint8_t> current,
                              const Layers<uint8_t>& references,
                              const Layers<BlockMatch>& matches) {
  SearchLevel job{current,          references.first,
                  settings_.block,  divide_up(settings_.range, 1 << level),
                  matches.first,    {},
                  references.count, references.step,
                  matches.step};
  if (settings_.is_hierarchical && level < kHierarchyLevels - 1) {
    const Size half{divide_up(current.size.width, 2), divide_up(current.size.height, 2)};
    const Size blocks = match_format(half).size;
    Smaller& next = smaller_[level];
    next.layers = std::max(next.layers, references.count);
    const auto halved = WB_TRY(layers_in<uint8_t>(next.current, stream_, 1, half, half));
    auto others = WB_TRY(layers_in<uint8_t>(next.references, stream_, next.layers, half, half));
    const auto coarser =
        WB_TRY(layers_in<BlockMatch>(next.matches, stream_, next.layers, blocks, blocks));
    others.count = references.count;
    halve(stream_, Layers<uint8_t>::of(current), halved);
    halve(stream_, references, others);
    WB_TRY(search_at(level + 1, halved.first, others, coarser));
    job.coarser = coarser.first;
    job.coarser_step = coarser.step;
  }
  match_blocks(stream_, job);
  return {};
}

}  // namespace wavebrook
