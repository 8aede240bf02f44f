// For outputs that cannot say how their pictures are to be turned, and for scaling and cropping,
// whose sizes are those that a player shows.
#pragma once

#include "codec/pipeline/loader.h"

namespace wavebrook {

inline constexpr const char* kUprightToReshape =
    "the picture is turned upright, so that it is scaled or cropped as a player shows it";

// Moves the rotation from the labels into the filters, and says whether there was one. 4:2:2 on its
// side becomes 4:4:4.
inline bool stand_upright(LoadRules& rules, media::Labels& labels) {
  const Orientation orientation = labels.orientation();
  if (orientation == Orientation()) return false;
  std::vector<FilterPointer>& list = rules.filters.list;
  list.insert(std::ranges::find_if(list, &Filter::reshapes), make_orienter(orientation));
  rules.keeps_own_format = false;
  labels.forget_rotation();
  if (orientation.transposes && rules.video.picture.chroma == Chroma::k422)
    rules.video.picture.chroma = Chroma::k444;
  return true;
}

}  // namespace wavebrook
