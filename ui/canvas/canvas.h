// The picture: zoomed, panned and compared.
#pragma once

#include <cmath>

#include "ui/canvas/placement.h"
#include "ui/session/session.h"
#include "ui/toolkit/texture.h"
#include "ui/toolkit/window.h"

namespace wavebrook::ui {

class Canvas {
 public:
  // Within the present panel.
  Status draw(const std::shared_ptr<const preview::Painted>& painted, const Look& look,
              const Names& names, Rect place);
  // What was drawn last, whole and at its actual size. See Window::draw_aside.
  Result<Plane> draw_still(const Look& look, const Names& names) const;

  void fit();
  void set_zoom(float zoom) { zoom_by(zoom / shown_zoom_); }
  // `offset` is from the middle of the view, and stays where it is.
  void zoom_by(float factor, ImVec2 offset = {});

 private:
  // The part of the screen that shows one pane.
  struct Port {
    int pane;
    Rect clip;
    Placement placement;
  };
  struct Framing {
    Rect place;
    float zoom;
    ImVec2 pan;
    float wipe_x;
  };

  Status upload(const std::shared_ptr<const preview::Painted>& painted);
  Comparison comparison_of(const Look& look) const {
    return uploaded_->panes.size() > 1 ? look.comparison : Comparison::kOff;
  }
  ImVec2 natural_size() const { return Placement(uploaded_->panes[0].shape, {}, 1).whole().size(); }
  // B's is the last.
  std::vector<Port> ports_of(Comparison comparison, const Framing& framing) const;
  std::vector<Port> draw_panes(const Look& look, const Names& names, const Framing& framing) const;
  void follow_pointer(Rect place, ImVec2 centre, bool has_wipe);
  float wipe_x(Rect place) const { return std::round(std::lerp(place.min.x, place.max.x, wipe_)); }

  std::shared_ptr<const preview::Painted> uploaded_;
  Texture textures_[2];
  std::optional<float> zoom_;  // Without one, the picture fits.
  float shown_zoom_ = 1;
  ImVec2 pan_;
  float wipe_ = 0.5F;             // As a share of the canvas,
  float wipe_in_picture_ = 0.5F;  // and of the picture.
  bool drags_wipe_ = false;
};

}  // namespace wavebrook::ui
