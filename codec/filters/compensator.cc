#include "codec/filters/compensator.h"

namespace wavebrook {

Status Compensator::deinterlace_fields(const FilterInput& from, int count, const NextOutput& next) {
  // At an end of the clip, the one neighbour that there is counts twice.
  const auto neighbour = [&](int field, int side) {
    return from.has((field + side) >> 1) ? field + side : field - side;
  };
  for (int field = -1; field <= count; ++field) {
    if (!from.has(field >> 1)) continue;
    WB_TRY(estimates_[field + 1].reshape(stream_, from.at(0).format, Memory::kDevice));
    deinterlace_frame(stream_, from, field, estimate_of(field));
  }
  for (int field = 0; field < count; ++field) {
    const PictureView to = WB_TRY(next());
    copy_picture(stream_, estimate_of(field), to);
    WB_TRY(compensate({to, estimate_of(neighbour(field, -1)), estimate_of(neighbour(field, 1))},
                      from.first_parity() ^ field));
  }
  return {};
}

Status Compensator::compensate(const std::array<PictureView, 3>& pictures, int kept_parity) {
  WB_TRY(aligner_.find_motion(planes_of(pictures, 0)));
  for (int c = 0; c < kComponents; ++c) {
    const PlaneSet planes = planes_of(pictures, c);
    if (planes.at[0].size.height == 1) continue;
    const Chroma chroma = pictures[0].format.chroma;
    const Size cell = PictureFormat{{kAlignBlock, kAlignBlock}, chroma}.plane_size(c);
    const Layers<int16_t> aligned = WB_TRY(aligner_.align(planes, c, chroma));
    compensate_missing_rows(stream_, {{planes, aligner_.motion(), cell, aligned}, kept_parity});
  }
  return {};
}

}  // namespace wavebrook
