#include "ui/canvas/canvas.h"

#include "ui/canvas/overlays.h"
#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

std::string samples_at(const Picture& picture, int x, int y) {
  const PictureView& view = picture.view();
  const int column = view.format.chroma == Chroma::k444 ? x : x / 2;
  const int row = view.format.chroma == Chroma::k420 ? y / 2 : y;
  return fmt::format("{} {} {}", view.sample(0, x, y), view.sample(1, column, row),
                     view.sample(2, column, row));
}

std::string values_under_pointer(const Look& look, const preview::Frame& frame,
                                 const Placement& placement) {
  const ImVec2 at = placement.to_samples(ImGui::GetMousePos());
  if (!Rect{{0, 0}, placement.size()}.contains(at) || look.view == View::kSubbands) return "";
  const auto x = static_cast<int>(at.x);
  const auto y = static_cast<int>(at.y);
  std::string line =
      fmt::format("    {}, {}    Y Cb Cr {}", x, y,
                  samples_at(look.view == View::kSource ? *frame.source : *frame.filtered, x, y));
  if (frame.decoded != frame.filtered) line += " → " + samples_at(*frame.decoded, x, y);
  return line + overlay_values_at(frame, look, x, y);
}

}  // namespace

void Canvas::draw(const std::shared_ptr<const preview::Painted>& painted, Look look, Rect place) {
  if (std::exchange(uploaded_, painted) != painted) {
    for (size_t i = 0; i < uploaded_->images.size(); ++i)
      textures_[i].assign(uploaded_->images[i].view());
  }
  const preview::Frame& frame = *uploaded_->frame;
  const Comparison comparison = uploaded_->images.size() > 1 ? look.comparison : Comparison::kOff;
  const bool has_panes = comparison == Comparison::kSideBySide;
  const float split = has_panes                         ? place.centre().x
                      : comparison == Comparison::kWipe ? wipe_x(place)
                                                        : place.min.x;
  const float gap = has_panes ? px(2) : 0;
  const Rect left{place.min, {split - gap, place.max.y}};
  const Rect right{{split + gap, place.min.y}, place.max};
  const Rect pointed = !has_panes ? place : ImGui::GetMousePos().x < split ? left : right;

  const ImVec2 natural = Placement(frame, {}, 1).whole().size();
  shown_zoom_ =
      zoom_.value_or(std::min(pointed.size().x / natural.x, pointed.size().y / natural.y));
  follow_pointer(place, pointed, comparison == Comparison::kWipe);
  const bool is_hovered = ImGui::IsItemHovered();
  // Some of the picture always stays in view.
  const ImVec2 reach = natural * (shown_zoom_ / 2);
  pan_ = {std::clamp(pan_.x, -reach.x, reach.x), std::clamp(pan_.y, -reach.y, reach.y)};
  const auto placed_in = [&](Rect pane) {
    return Placement(frame, (has_panes ? pane : place).centre() + pan_, shown_zoom_);
  };

  look.view = uploaded_->views[0];
  if (comparison != Comparison::kOff) draw_image(1, left, placed_in(left));
  draw_image(0, right, placed_in(right));
  const Rect picture = placed_in(right).whole();
  ImGui::PushClipRect(right.min, right.max, false);
  ImGui::PushClipRect(picture.min, picture.max + ImVec2(1, 1), true);
  draw_overlays(frame, look, placed_in(right));
  ImGui::PopClipRect();
  ImGui::PopClipRect();

  const float margin = px(10);
  if (comparison == Comparison::kWipe) draw_wipe(place, placed_in(place));
  if (comparison != Comparison::kOff) {
    pill({split - margin, place.min.y + margin}, {1, 0}, kViewNames[0]);
    pill({split + margin, place.min.y + margin}, {0, 0},
         frame.is_draft ? "Not coded yet" : kViewNames[static_cast<int>(look.view)]);
  }
  draw_legends(frame, look, place.max - ImVec2(margin, margin));
  const std::string values =
      is_hovered ? values_under_pointer(look, frame, placed_in(pointed)) : "";
  pill({place.min.x + margin, place.max.y - margin}, {0, 1},
       fmt::format("{:.0f} %{}", 100 * shown_zoom_, values));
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

void Canvas::follow_pointer(Rect place, Rect pane, bool has_wipe) {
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
  if (io.MouseWheel != 0) zoom_by(std::exp2(io.MouseWheel / 3), io.MousePos - pane.centre());
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) fit();
}

void Canvas::draw_image(int image, Rect clip, const Placement& placement) const {
  const auto [width, height] = placement.size();
  ImGui::PushClipRect(clip.min, clip.max, false);
  ImGui::GetWindowDrawList()->AddImageQuad(textures_[image].id(shown_zoom_ >= 2),
                                           placement.to_screen(0, 0), placement.to_screen(width, 0),
                                           placement.to_screen(width, height),
                                           placement.to_screen(0, height));
  ImGui::PopClipRect();
}

void Canvas::draw_wipe(Rect place, const Placement& placement) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 handle(wipe_x(place), place.centre().y);
  const Rect picture = placement.whole();
  list.AddRectFilled({handle.x - px(1), std::max(place.min.y, picture.min.y)},
                     {handle.x + px(1), std::min(place.max.y, picture.max.y)}, kText);
  list.AddCircleFilled(handle, px(12), kText);
  for (const float side : {-1.0F, 1.0F}) {
    list.AddTriangleFilled(handle + ImVec2(px(8), 0) * side,
                           handle + ImVec2(px(2.5F), px(4.5F)) * side,
                           handle + ImVec2(px(2.5F), -px(4.5F)) * side, kBackdrop);
  }
}

}  // namespace wavebrook::ui
