// A Placement says where a picture's samples lie on the screen.
#pragma once

#include <algorithm>

#include "ui/engine/painting.h"
#include "ui/toolkit/theme.h"

namespace wavebrook::ui {

class Placement {
 public:
  // `zoom` is the height of a row of samples, in pixels.
  Placement(const preview::Shape& shape, ImVec2 centre, float zoom)
      : size_(shape.size.width, shape.size.height),
        steps_(zoom * static_cast<float>(shape.pixel_aspect), zoom),
        orientation_(shape.orientation),
        centre_(centre) {}

  ImVec2 to_screen(float x, float y) const {
    ImVec2 offset((x - size_.x / 2) * steps_.x, (y - size_.y / 2) * steps_.y);
    if (orientation_.transposes) offset = {offset.y, offset.x};
    return centre_ + flipped(offset);
  }
  ImVec2 to_samples(ImVec2 point) const {
    ImVec2 offset = flipped(point - centre_);
    if (orientation_.transposes) offset = {offset.y, offset.x};
    return {offset.x / steps_.x + size_.x / 2, offset.y / steps_.y + size_.y / 2};
  }
  // Any part of the area that lies beyond the right or bottom edge of the picture is cut off.
  Rect area(float left, float top, float right, float bottom) const {
    const ImVec2 a = to_screen(std::min(left, size_.x), std::min(top, size_.y));
    const ImVec2 b = to_screen(std::min(right, size_.x), std::min(bottom, size_.y));
    return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
  }
  Rect whole() const { return area(0, 0, size_.x, size_.y); }
  ImVec2 size() const { return size_; }
  float zoom() const { return steps_.y; }

 private:
  ImVec2 flipped(ImVec2 offset) const {
    return {orientation_.flips_across ? -offset.x : offset.x,
            orientation_.flips_down ? -offset.y : offset.y};
  }

  ImVec2 size_, steps_;
  Orientation orientation_;
  ImVec2 centre_;
};

}  // namespace wavebrook::ui
