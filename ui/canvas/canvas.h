// The picture: zoomed, panned and compared.
#pragma once

#include <cmath>

#include "ui/canvas/placement.h"
#include "ui/session.h"
#include "ui/toolkit/window.h"

namespace wavebrook::ui {

class Canvas {
 public:
  // Within the present panel.
  void draw(const std::shared_ptr<const preview::Painted>& painted, Look look, Rect place);

  void fit();
  void set_zoom(float zoom) { zoom_by(zoom / shown_zoom_); }
  // `offset` is from the middle of the view, and stays where it is.
  void zoom_by(float factor, ImVec2 offset = {});

 private:
  void follow_pointer(Rect place, Rect pane, bool has_wipe);
  void draw_image(int image, Rect clip, const Placement& placement) const;
  void draw_wipe(Rect place, const Placement& placement) const;
  float wipe_x(Rect place) const { return std::round(std::lerp(place.min.x, place.max.x, wipe_)); }

  std::shared_ptr<const preview::Painted> uploaded_;
  Texture textures_[2];
  std::optional<float> zoom_;  // Without one, the picture fits.
  float shown_zoom_ = 1;
  ImVec2 pan_;
  float wipe_ = 0.5F;
  bool drags_wipe_ = false;
};

}  // namespace wavebrook::ui
