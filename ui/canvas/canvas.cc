#include "ui/canvas/canvas.h"

#include <cmath>

#include "ui/canvas/legends.h"
#include "ui/canvas/overlays.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

ImVec2 natural_size(const preview::Pane& pane) {
  return Placement(pane.shape, {}, 1).whole().size();
}

float x_at(float share, Rect place) {
  return std::round(std::lerp(place.min.x, place.max.x, share));
}

void draw_wipe(float x, Rect place, Rect picture) {
  const ImVec2 handle(x, place.centre().y);
  fill_rect({x - px(1), std::max(place.min.y, picture.min.y)},
            {x + px(1), std::min(place.max.y, picture.max.y)}, kText);
  draw_list().AddCircleFilled(handle, px(12), kText);
  for (const float side : {-1.0F, 1.0F}) {
    draw_list().AddTriangleFilled(handle + ImVec2(px(8), 0) * side,
                                  handle + ImVec2(px(2.5F), px(4.5F)) * side,
                                  handle + ImVec2(px(2.5F), -px(4.5F)) * side, kBackdrop);
  }
}

}  // namespace

Status Canvas::draw(const std::shared_ptr<const preview::Painted>& painted, const Look& look,
                    const RoleNames& names, Rect place) {
  if (painted != uploaded_) WB_TRY(upload(painted));
  const Comparison comparison = comparison_of(look);
  const ImVec2 natural = natural_size(painted->panes[0]), pointer = ImGui::GetMousePos();
  ImVec2 room = place.size(), centre = place.centre();
  if (comparison == Comparison::kSideBySide) {
    centre.x += std::copysign(room.x / 4, pointer.x - centre.x);
    room.x = room.x / 2 - px(2);
  }
  shown_zoom_ = zoom_.value_or(std::min(room.x / natural.x, room.y / natural.y));
  follow_pointer(place, centre, comparison == Comparison::kWipe);
  const bool is_hovered = ImGui::IsItemHovered();
  // Some of the picture always stays in view.
  const ImVec2 half = natural * (shown_zoom_ / 2);
  pan_ = {std::clamp(pan_.x, -half.x, half.x), std::clamp(pan_.y, -half.y, half.y)};
  const float wipe_x = x_at(wipe_in_canvas_, place);
  wipe_in_picture_ =
      std::clamp((wipe_x - place.centre().x - pan_.x + half.x) / (2 * half.x), 0.0F, 1.0F);

  std::string line = fmt::format("{:.0f} %", 100 * shown_zoom_);
  for (const auto& [pane, clip, placement] :
       draw_panes(look, names, {place, shown_zoom_, pan_, wipe_x})) {
    if (picks_ && pane == 0) pick(placement.whole());
    if (!is_hovered || !clip.contains(pointer)) continue;
    line += WB_TRY(
        values_at(*painted->stream, painted->panes[pane], look, placement.to_samples(pointer)));
  }
  pill({place.min.x + px(10), place.max.y - px(10)}, {0, 1}, line);
  return {};
}

Result<Plane> Canvas::draw_still(const Look& look, const RoleNames& names) const {
  const ImVec2 natural = natural_size(uploaded_->panes[0]);
  Size size{static_cast<int>(std::lround(natural.x)), static_cast<int>(std::lround(natural.y))};
  if (comparison_of(look) == Comparison::kSideBySide)
    size.width = 2 * (size.width + static_cast<int>(px(2)));
  return Window::draw_aside(size, [&] {
    const Rect place{{0, 0}, ImGui::GetIO().DisplaySize};
    const Panel panel("still", place, rgb(0, 0));
    draw_panes(look, names, {place, 1, {}, std::round(wipe_in_picture_ * place.max.x)});
  });
}

Status Canvas::upload(const std::shared_ptr<const preview::Painted>& painted) {
  uploaded_ = painted;
  for (size_t i = 0; i < painted->panes.size(); ++i) {
    const preview::Pane& pane = painted->panes[i];
    WB_TRY(textures_[i].assign(*painted->stream, pane.image->view(), pane.memory));
  }
  return {};
}

std::vector<Canvas::Viewport> Canvas::viewports_of(Comparison comparison,
                                                   const Camera& camera) const {
  const Rect place = camera.place;
  const bool has_halves = comparison == Comparison::kSideBySide;
  const std::vector<preview::Pane>& panes = uploaded_->panes;
  const auto viewport = [&](int pane, Rect clip) {
    // A picture of another size is shown as high as B's.
    const float zoom = camera.zoom * natural_size(panes[0]).y / natural_size(panes[pane]).y;
    const ImVec2 centre = has_halves ? clip.centre() : place.centre();
    return Viewport{pane, clip, Placement(panes[pane].shape, centre + camera.pan, zoom)};
  };
  if (comparison == Comparison::kOff) return {viewport(0, place)};
  if (comparison == Comparison::kFlicker)
    return {viewport(static_cast<int>(ImGui::GetTime() / kFlickerSeconds) % 2, place)};
  const float split = has_halves ? place.centre().x : camera.wipe_x;
  const float gap = has_halves ? std::floor(px(2)) : 0;
  return {viewport(1, {place.min, {split - gap, place.max.y}}),
          viewport(0, {{split + gap, place.min.y}, place.max})};
}

std::vector<Canvas::Viewport> Canvas::draw_panes(const Look& look, const RoleNames& names,
                                                 const Camera& camera) const {
  const Comparison comparison = comparison_of(look);
  const float margin = px(10);
  std::vector<Viewport> viewports = viewports_of(comparison, camera);
  for (const auto& [number, clip, placement] : viewports) {
    const preview::Pane& pane = uploaded_->panes[number];
    const bool is_left = viewports.size() > 1 && number == 1;
    const auto [width, height] = placement.size();
    ImGui::PushClipRect(clip.min, clip.max, false);
    const bool shows_samples = camera.zoom * ImGui::GetIO().DisplayFramebufferScale.x >= 2;
    draw_list().AddImageQuad(textures_[number].id(shows_samples), placement.to_screen(0, 0),
                             placement.to_screen(width, 0), placement.to_screen(width, height),
                             placement.to_screen(0, height));
    ImGui::PushClipRect(placement.whole().min, placement.whole().max + ImVec2(1, 1), true);
    // B's own source gets no overlays when it stands beside B.
    if (number == 0 || pane.role != preview::kB) draw_overlays(pane, look, placement);
    ImGui::PopClipRect();
    const ImVec2 legend_corner = clip.max - ImVec2(margin, is_left ? margin + px(28) : margin);
    if (number == 0 || pane.role == preview::kA) draw_legends(pane, look, names, legend_corner);
    const bool has_label =
        comparison != Comparison::kOff || !names[preview::kA].empty() || is_waiting(pane);
    const ImVec2 label_corner(is_left ? clip.max.x - margin : clip.min.x + margin,
                              clip.min.y + margin);
    if (has_label) pill(label_corner, {is_left ? 1.0F : 0.0F, 0}, label_of(pane, names));
    ImGui::PopClipRect();
  }
  if (comparison == Comparison::kWipe)
    draw_wipe(camera.wipe_x, camera.place, viewports[1].placement.whole());
  return viewports;
}

void Canvas::pick(Rect picture) {
  const bool has_ended = ImGui::IsItemDeactivated();
  if (!ImGui::IsItemActive() && !has_ended) return;
  const ImVec2 from = ImGui::GetIO().MouseClickedPos[0], to = ImGui::GetMousePos();
  const Rect area{{std::min(from.x, to.x), std::min(from.y, to.y)},
                  {std::max(from.x, to.x), std::max(from.y, to.y)}};
  draw_list().AddRect(area.min, area.max, kAmber, 0, 0, px(2));
  const auto share = [&](ImVec2 point) {
    return ImVec2((point.x - picture.min.x) / picture.size().x,
                  (point.y - picture.min.y) / picture.size().y);
  };
  if (has_ended) picked_ = {share(area.min), share(area.max)};
}

void Canvas::fit() {
  zoom_.reset();
  pan_ = {};
}

void Canvas::zoom_by(float factor, ImVec2 offset) {
  const float zoom = std::clamp(shown_zoom_ * factor, 1.0F / 16, 64.0F);
  pan_ = offset + (pan_ - offset) * (zoom / shown_zoom_);
  zoom_ = shown_zoom_ = zoom;
}

void Canvas::follow_pointer(Rect place, ImVec2 centre, bool has_wipe) {
  const ImGuiIO& io = ImGui::GetIO();
  ImGui::SetCursorScreenPos(place.min);
  ImGui::InvisibleButton("picture", place.size());
  name_control("picture");
  ImGui::SetItemAllowOverlap();
  const float from_wipe = std::abs(io.MousePos.x - x_at(wipe_in_canvas_, place));
  const bool is_at_wipe = has_wipe && !picks_ && ImGui::IsItemHovered() && from_wipe < px(12);
  if (ImGui::IsItemActivated()) drags_wipe_ = is_at_wipe;
  if (is_at_wipe) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive() && drags_wipe_)
    wipe_in_canvas_ = std::clamp((io.MousePos.x - place.min.x) / place.size().x, 0.01F, 0.99F);
  const bool pans = ImGui::IsItemActive() && !ImGui::IsItemActivated() && !drags_wipe_ && !picks_;
  if (pans) pan_ = pan_ + io.MouseDelta;
  if (!ImGui::IsItemHovered()) return;
  if (io.MouseWheel != 0) zoom_by(std::exp2(io.MouseWheel / 3), io.MousePos - centre);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) fit();
}

}  // namespace wavebrook::ui
