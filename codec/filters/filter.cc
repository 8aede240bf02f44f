#include "codec/filters/filter.h"

namespace wavebrook {

Result<FilterWork> PlaneFilter::start(const FilterSetting& setting) const {
  return FilterWork(
      [this, &stream = setting.stream](const FilterInput& from, const NextOutput& next) -> Status {
        for (int phase = 0; phase < cycle().out; ++phase) {
          const PictureView to = WB_TRY(next());
          for (int c = 0; c < kComponents; ++c) {
            std::vector<AnyPlane> planes;
            for (const PictureView& frame : from.frames) planes.push_back(plane_of(frame, c));
            apply(stream, {planes, from.first_parity(), phase}, plane_of(to, c));
          }
        }
        return {};
      });
}

}  // namespace wavebrook
