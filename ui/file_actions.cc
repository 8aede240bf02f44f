// What the viewer opens, exports, saves and copies.
#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"
#include "ui/viewer.h"

namespace wavebrook::ui {

void Viewer::open(const std::string& path) {
  frame_to_save_.reset();
  session_.open(path);
  canvas_.fit();
}

void Viewer::ask_for_video(const char* title,
                           const std::function<void(const std::string&)>& on_chosen) {
  std::error_code ignored;
  const std::string& input = session_.b.input;
  const std::filesystem::path folder = input.empty() ? std::filesystem::current_path(ignored)
                                                     : std::filesystem::path(input).parent_path();
  dialog_.emplace(
      FileDialog::Purpose{title, "Open", false,
                          [on_chosen](const media::Destination& file) { on_chosen(file.path); }},
      folder / "");
}

void Viewer::ask_to_export() {
  if (!session_.painted || session_.task) return;
  session_.is_playing = false;
  session_.export_estimate = {};
  dialog_.emplace(FileDialog::Purpose{"Export", "Export", true,
                                      std::bind_front(&Session::start_export, &session_),
                                      [this] { draw_export_settings(session_); },
                                      [this] { return session_.exporting.takes_folder; }},
                  session_.output);
}

void Viewer::ask_to_save(const char* title, const std::string& ending,
                         const std::function<void(const media::Destination&)>& save) {
  if (!session_.painted) return;
  dialog_.emplace(FileDialog::Purpose{title, "Save", true, save},
                  std::filesystem::path(session_.b.input).replace_extension().string() + ending);
}

void Viewer::save_frame() {
  session_.is_playing = false;
  ask_to_save("Save this view as PNG", fmt::format("-{}.png", session_.frame),
              [this](const media::Destination& file) { frame_to_save_ = file; });
}

void Viewer::save_asked_frame() {
  if (!can_save_frame()) return;
  const std::optional<media::Destination> file = std::exchange(frame_to_save_, std::nullopt);
  if (!file || !session_.painted) return;
  const Look& look = session_.look;
  constexpr Orientation kFromBottom{.flips_down = true};
  if (look.view == View::kCurve) {
    const auto draw_chart = [&] {
      const Rect place{{0, 0}, ImGui::GetIO().DisplaySize};
      const Panel panel("still", place, rgb(0, 0));
      draw_curves(session_, place);
    };
    return session_.save_picture(
        *file,
        Window::draw_aside({static_cast<int>(px(1280)), static_cast<int>(px(720))}, draw_chart),
        kFromBottom);
  }
  if (look.comparison != Comparison::kOff || look.shading != Shading::kNone || look.shows_motion)
    return session_.save_picture(*file, canvas_.draw_still(look, session_.names()), kFromBottom);
  const preview::Pane& pane = session_.painted->panes[0];
  Result<std::vector<Plane>> copies =
      copy_planes(*session_.painted->stream, {&pane.image->view(), 1}, Memory::kHost);
  session_.save_picture(*file,
                        copies.ok() ? Result<Plane>(std::move(copies.value()[0])) : copies.status(),
                        pane.shape.orientation);
}

void Viewer::copy_command() {
  if (!session_.painted) return;
  const std::string line = session_.command_line();
  ImGui::SetClipboardText(line.c_str());
  session_.message = {"Copied: " + line};
}

}  // namespace wavebrook::ui
