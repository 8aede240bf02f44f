#include "kernels/wavelet/layout.h"

#include <map>

namespace wavebrook {
namespace {

int share_of(int band_extent, int slice, int slice_count) {
  return slice_edge(band_extent, slice + 1, slice_count) -
         slice_edge(band_extent, slice, slice_count);
}

}  // namespace

SliceLayout::SliceLayout(const SliceGeometry& geometry)
    : geometry_(geometry),
      starts_(level_number(kComponents, 0) * geometry.slice_count()),
      blocks_(static_cast<size_t>(kComponents) * geometry.slice_count()) {
  for (int c = 0; c < kComponents; ++c) {
    for (int level = 0; level <= geometry.transform.levels(); ++level) {
      const Size band = geometry.transform.band_size(geometry.format.plane_size(c), level);
      first_lines_.push_back(lines_.size());
      add_lines(band.width, geometry.slices.width);
      add_lines(band.height, geometry.slices.height);
    }
    add_blocks(c);
  }
}

void SliceLayout::add_lines(int band_extent, int slice_count) {
  for (int slice = 0; slice < slice_count; ++slice) {
    const auto extent = static_cast<uint16_t>(share_of(band_extent, slice, slice_count));
    for (uint16_t offset = 0; offset < extent; ++offset) {
      lines_.push_back({static_cast<uint16_t>(slice), offset, extent});
    }
  }
}

void SliceLayout::add_blocks(int component) {
  const Transform& transform = geometry_.transform;
  const Size slices = geometry_.slices;
  std::map<std::vector<int>, uint32_t> shapes;
  std::vector<int> band_counts;
  for (int slice = 0; slice < geometry_.slice_count(); ++slice) {
    band_counts.clear();
    uint32_t count = 0;
    for (int level = 0; level <= transform.levels(); ++level) {
      const Size band = transform.band_size(geometry_.format.plane_size(component), level);
      const int area = share_of(band.width, slice % slices.width, slices.width) *
                       share_of(band.height, slice / slices.width, slices.height);
      starts_[level_number(component, level) * geometry_.slice_count() + slice] = size_ + count;
      band_counts.insert(band_counts.end(), transform.bands_at(level), area);
      count += transform.bands_at(level) * area;
    }
    const auto [shape, is_new] = shapes.try_emplace(band_counts);
    if (is_new) shape->second = add_shape(band_counts);
    blocks_[slice * kComponents + component] = {size_, count, shape->second,
                                                static_cast<uint32_t>(band_counts[0])};
    size_ += round_up(count, kBlockAlignment);
  }
}

uint32_t SliceLayout::add_shape(std::span<const int> band_counts) {
  const size_t shape = bands_.size();
  for (size_t band = 0; band < band_counts.size(); ++band) {
    bands_.insert(bands_.end(), band_counts[band], band);
  }
  bands_.resize(round_up(bands_.size(), kBlockAlignment), band_counts.size() - 1);
  return shape;
}

LevelMap SliceLayout::level_map(const LayoutTables& tables, int component, int level) const {
  const Size band = geometry_.transform.band_size(geometry_.format.plane_size(component), level);
  const SliceLine* columns = tables.lines + first_lines_[level_number(component, level)];
  return {.size = band,
          .slices_across = geometry_.slices.width,
          .columns = columns,
          .rows = columns + band.width,
          .starts = tables.starts + level_number(component, level) * geometry_.slice_count()};
}

}  // namespace wavebrook
