// The canvas shows the picture, and lets the user zoom, pan and compare it.
#pragma once

#include "ui/canvas/placement.h"
#include "ui/session/session.h"
#include "ui/toolkit/texture.h"
#include "ui/toolkit/window.h"

namespace wavebrook::ui {

class Canvas {
 public:
  Status draw(const std::shared_ptr<const preview::Painted>& painted, const Look& look,
              const RoleNames& names, Rect place);
  // Draws the latest picture again through Window::draw_aside, whole and at its actual size.
  Result<Plane> draw_still(const Look& look, const RoleNames& names) const;

  // While it picks, a drag spans an area. take_picked() then gives that, as shares of the picture.
  void set_picking(bool picks) { picks_ = picks; }
  std::optional<Rect> take_picked() { return std::exchange(picked_, {}); }

  void fit();
  void set_zoom(float zoom) { zoom_by(zoom / shown_zoom_); }
  // The point that lies at `offset` from the middle of the view stays where it is.
  void zoom_by(float factor, ImVec2 offset = {});

 private:
  struct Viewport {
    int pane;
    Rect clip;
    Placement placement;
  };
  struct Camera {
    Rect place;
    float zoom;
    ImVec2 pan;
    float wipe_x;
  };

  Status upload(const std::shared_ptr<const preview::Painted>& painted);
  Comparison comparison_of(const Look& look) const {
    return uploaded_->panes.size() > 1 ? look.comparison : Comparison::kOff;
  }
  // B's viewport comes last.
  std::vector<Viewport> viewports_of(Comparison comparison, const Camera& camera) const;
  std::vector<Viewport> draw_panes(const Look& look, const RoleNames& names,
                                   const Camera& camera) const;
  void pick(Rect picture);
  void follow_pointer(Rect place, ImVec2 centre, bool has_wipe);

  std::shared_ptr<const preview::Painted> uploaded_;
  Texture textures_[2];
  std::optional<float> zoom_;  // Without a zoom, the picture fits the canvas.
  float shown_zoom_ = 1;
  ImVec2 pan_;
  float wipe_in_canvas_ = 0.5F, wipe_in_picture_ = 0.5F;  // Each is a share of the width.
  bool drags_wipe_ = false, picks_ = false;
  std::optional<Rect> picked_;
};

}  // namespace wavebrook::ui
