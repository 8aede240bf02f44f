#include "codec/pipeline/shot_loader.h"

#include "codec/pipeline/turning.h"
#include "kernels/deinterlace/deinterlace.h"

namespace wavebrook {

Result<PictureView> ShotLoader::load(const Shot& shot) {
  if (!filters_.deinterlacing) return upright(WB_TRY(load_alone(*shot.frame)));
  const PictureView woven = WB_TRY(deinterlaced(shot, *filters_.deinterlacing));
  return upright(WB_TRY(filtered(woven, filters_.late)));
}

Result<ShotLoader::Neighbours> ShotLoader::load_neighbours(const Shot& shot) {
  held_.clear();
  // The latest comes first, because other lanes are busy with the earlier ones.
  const PictureView next = WB_TRY(load_shared(shot.next ? *shot.next : *shot.frame));
  const PictureView frame = WB_TRY(load_shared(*shot.frame));
  return Neighbours{shot.previous ? WB_TRY(load_shared(*shot.previous)) : frame, frame, next};
}

Result<PictureView> ShotLoader::load_alone(const SourceFrame& frame) {
  return filtered(WB_TRY(loader_.load(frame)), filters_.early);
}

Result<PictureView> ShotLoader::load_shared(const SourceFrame& frame) {
  auto picture = WB_TRY(cache_.get(frame.number, [&](Picture& copy) -> Status {
    WB_TRY(copy.assign(stream_, WB_TRY(load_alone(frame)), Memory::kDevice));
    return stream_.wait();
  }));
  return held_.emplace_back(std::move(picture))->view();
}

Result<PictureView> ShotLoader::deinterlaced(const Shot& shot, const Deinterlacing& how) {
  const Scan own = shot.frame->scan();
  const Scan order = how.is_order_forced || own == Scan::kProgressive ? how.order : own;
  const int kept_parity = (order == Scan::kBottomFieldFirst) != shot.is_second_field ? 1 : 0;
  const Neighbours from = WB_TRY(load_neighbours(shot));
  const PictureView to = WB_TRY(next_target(from.frame.format));
  for (int c = 0; c < kComponents; ++c) {
    deinterlace(stream_,
                {plane_of(from.previous, c), plane_of(from.frame, c), plane_of(from.next, c),
                 kept_parity, shot.is_second_field},
                plane_of(to, c));
  }
  return to;
}

Result<PictureView> ShotLoader::filtered(PictureView picture,
                                         std::span<const SpatialFilter> filters) {
  for (const SpatialFilter& filter : filters) {
    const PictureView to = WB_TRY(next_target(picture.format));
    for (int c = 0; c < kComponents; ++c) {
      apply(stream_, filter, plane_of(picture, c), plane_of(to, c));
    }
    picture = to;
  }
  return picture;
}

Result<PictureView> ShotLoader::upright(const PictureView& picture) {
  if (turn_ == media::Orientation()) return picture;
  WB_TRY(turned_.reshape(stream_, turned({picture.format}, turn_).picture, Memory::kHost));
  const PictureView on_host = WB_TRY(unturned_.fetch(stream_, picture));
  for (int c = 0; c < kComponents; ++c)
    turn_plane(plane_of(on_host, c), turn_, plane_of(turned_.view(), c));
  return uploaded_.stage(stream_, turned_.view(), Memory::kDevice);
}

Result<PictureView> ShotLoader::next_target(const PictureFormat& format) {
  std::swap(targets_[0], targets_[1]);
  WB_TRY(targets_[0].reshape(stream_, format, Memory::kDevice));
  return targets_[0].view();
}

}  // namespace wavebrook
