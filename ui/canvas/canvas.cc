#include "ui/canvas/canvas.h"

#include "ui/canvas/legends.h"
#include "ui/canvas/overlays.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void draw_wipe(ImVec2 handle, Rect place, Rect picture) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled({handle.x - px(1), std::max(place.min.y, picture.min.y)},
                     {handle.x + px(1), std::min(place.max.y, picture.max.y)}, kText);
  list.AddCircleFilled(handle, px(12), kText);
  for (const float side : {-1.0F, 1.0F}) {
    list.AddTriangleFilled(handle + ImVec2(px(8), 0) * side,
                           handle + ImVec2(px(2.5F), px(4.5F)) * side,
                           handle + ImVec2(px(2.5F), -px(4.5F)) * side, kBackdrop);
  }
}

}  // namespace

Status Canvas::draw(const std::shared_ptr<const preview::Painted>& painted, const Look& look,
                    const Names& names, Rect place) {
  WB_TRY(upload(painted));
  const Comparison comparison = comparison_of(look);
  const bool has_halves = comparison == Comparison::kSideBySide;
  const ImVec2 natural = natural_size();
  const ImVec2 room(has_halves ? place.size().x / 2 - px(2) : place.size().x, place.size().y);
  shown_zoom_ = zoom_.value_or(std::min(room.x / natural.x, room.y / natural.y));
  const float aside =
      !has_halves ? 0
                  : std::copysign(place.size().x / 4, ImGui::GetMousePos().x - place.centre().x);
  follow_pointer(place, place.centre() + ImVec2(aside, 0), comparison == Comparison::kWipe);
  const bool is_hovered = ImGui::IsItemHovered();
  // Some of the picture always stays in view.
  const ImVec2 reach = natural * (shown_zoom_ / 2);
  pan_ = {std::clamp(pan_.x, -reach.x, reach.x), std::clamp(pan_.y, -reach.y, reach.y)};
  wipe_in_picture_ =
      std::clamp((wipe_x(place) - place.centre().x - pan_.x + reach.x) / (2 * reach.x), 0.0F, 1.0F);

  std::string values;
  for (const Port& port : draw_panes(look, names, {place, shown_zoom_, pan_, wipe_x(place)})) {
    if (is_hovered && port.clip.contains(ImGui::GetMousePos()))
      values = WB_TRY(values_at(*painted->stream, painted->panes[port.pane], look,
                                port.placement.to_samples(ImGui::GetMousePos())));
  }
  pill({place.min.x + px(10), place.max.y - px(10)}, {0, 1},
       fmt::format("{:.0f} %{}", 100 * shown_zoom_, values));
  return {};
}

Result<Plane> Canvas::draw_still(const Look& look, const Names& names) const {
  const ImVec2 natural = natural_size();
  const int width = static_cast<int>(std::lround(natural.x)),
            height = static_cast<int>(std::lround(natural.y));
  const Size size{comparison_of(look) == Comparison::kSideBySide
                      ? 2 * (width + static_cast<int>(px(2)))
                      : width,
                  height};
  return Window::draw_aside(size, [&] {
    const Rect place{{0, 0}, ImGui::GetIO().DisplaySize};
    const Panel panel("still", place, rgb(0, 0));
    draw_panes(look, names, {place, 1, {}, std::round(wipe_in_picture_ * place.max.x)});
  });
}

Status Canvas::upload(const std::shared_ptr<const preview::Painted>& painted) {
  if (std::exchange(uploaded_, painted) == painted) return {};
  for (size_t i = 0; i < painted->panes.size(); ++i)
    WB_TRY(textures_[i].assign(*painted->stream, painted->panes[i].image->view(),
                               painted->panes[i].memory));
  return {};
}

std::vector<Canvas::Port> Canvas::ports_of(Comparison comparison, const Framing& framing) const {
  const Rect place = framing.place;
  const bool has_halves = comparison == Comparison::kSideBySide;
  // A picture of another size is shown as high as B's.
  const auto port = [&](int pane, Rect clip) {
    const preview::Shape& shape = uploaded_->panes[pane].shape;
    const float zoom = framing.zoom * natural_size().y / Placement(shape, {}, 1).whole().size().y;
    return Port{pane, clip,
                Placement(shape, (has_halves ? clip : place).centre() + framing.pan, zoom)};
  };
  if (comparison == Comparison::kOff) return {port(0, place)};
  if (comparison == Comparison::kFlicker)
    return {port(static_cast<int>(ImGui::GetTime() / kFlickerSeconds) % 2, place)};
  const float split = has_halves ? place.centre().x : framing.wipe_x;
  const float gap = has_halves ? std::floor(px(2)) : 0;
  return {port(1, {place.min, {split - gap, place.max.y}}),
          port(0, {{split + gap, place.min.y}, place.max})};
}

std::vector<Canvas::Port> Canvas::draw_panes(const Look& look, const Names& names,
                                             const Framing& framing) const {
  const Comparison comparison = comparison_of(look);
  const float margin = px(10);
  std::vector<Port> ports = ports_of(comparison, framing);
  for (const auto& [number, clip, placement] : ports) {
    const preview::Pane& pane = uploaded_->panes[number];
    const bool is_left = ports.size() > 1 && number == 1;
    const auto [width, height] = placement.size();
    ImGui::PushClipRect(clip.min, clip.max, false);
    ImGui::GetWindowDrawList()->AddImageQuad(
        textures_[number].id(framing.zoom >= 2), placement.to_screen(0, 0),
        placement.to_screen(width, 0), placement.to_screen(width, height),
        placement.to_screen(0, height));
    ImGui::PushClipRect(placement.whole().min, placement.whole().max + ImVec2(1, 1), true);
    // B's own source, beside B, stays clear.
    if (number == 0 || pane.role != preview::kB) draw_overlays(pane, look, placement);
    ImGui::PopClipRect();
    if (number == 0 || pane.role == preview::kA)
      draw_legends(pane, look, names,
                   clip.max - ImVec2(margin, is_left ? margin + px(28) : margin));
    if (comparison != Comparison::kOff || !names[preview::kA].empty() || is_waiting(pane))
      pill({is_left ? clip.max.x - margin : clip.min.x + margin, clip.min.y + margin},
           {is_left ? 1.0F : 0.0F, 0}, label_of(pane, names));
    ImGui::PopClipRect();
  }
  if (comparison == Comparison::kWipe)
    draw_wipe({framing.wipe_x, framing.place.centre().y}, framing.place,
              ports[1].placement.whole());
  return ports;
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
  ImGui::SetItemAllowOverlap();
  const bool is_at_wipe =
      has_wipe && ImGui::IsItemHovered() && std::abs(io.MousePos.x - wipe_x(place)) < px(12);
  if (ImGui::IsItemActivated()) drags_wipe_ = is_at_wipe;
  if (is_at_wipe) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive() && drags_wipe_)
    wipe_ = std::clamp((io.MousePos.x - place.min.x) / place.size().x, 0.01F, 0.99F);
  if (ImGui::IsItemActive() && !ImGui::IsItemActivated() && !drags_wipe_)
    pan_ = pan_ + io.MouseDelta;
  if (!ImGui::IsItemHovered()) return;
  if (io.MouseWheel != 0) zoom_by(std::exp2(io.MouseWheel / 3), io.MousePos - centre);
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) fit();
}

}  // namespace wavebrook::ui
