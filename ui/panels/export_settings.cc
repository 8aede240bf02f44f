// The export dialog has these controls above the name of the output.
#include <imgui_stdlib.h>

#include <cmath>

#include "codec/jobs/batch.h"
#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void draw_picture_options(PictureOptions& pictures) {
  row_label("Encoder");
  std::string codec = pictures.codec.value_or("");
  ImGui::InputTextWithHint("##codec", "By the name: H.264 in .mp4, ProRes in .mov, FFV1 in .mkv",
                           &codec);
  pictures.codec = codec.empty() ? std::nullopt : std::optional(codec);
  row_label("CRF");
  constexpr double kUsual = 20;
  auto crf = static_cast<float>(pictures.crf.value_or(kUsual));
  if (slider("##CRF", crf, 1, 51, "%.0f, for .mp4; less is better", false))
    pictures.crf = std::round(crf);
  if (pictures.crf == kUsual) pictures.crf.reset();
}

}  // namespace

void draw_export_settings(Session& session) {
  ExportSettings& settings = session.exporting;
  const float width = ImGui::GetContentRegionAvail().x;
  constexpr const char* kForms[] = {"As coded here", "FFV1 master", "Copy or pictures"};
  segments(kForms, settings.form, width);
  constexpr const char* kScopes[] = {"This video", "Its whole folder"};
  segments(kScopes, settings.takes_folder, width);
  const bool is_copy = settings.form == ExportSettings::Form::kPictures;
  const media::Content content = is_copy ? media::Content::kPictures : media::Content::kCoded;
  if (is_copy) draw_picture_options(settings.pictures);
  session.wants_export_estimate =
      settings.form == ExportSettings::Form::kCoded && !settings.takes_folder;
  if (session.wants_export_estimate) draw_export_estimate(session);
  if (!settings.takes_folder) {
    const bool is_master = settings.form == ExportSettings::Form::kMaster;
    return wrapped_text(
        "The name may end in " + (is_master ? ".mkv" : media::list_extensions(content)), kFaint);
  }
  const Names names = batch_containers(content);
  const std::vector<std::string> labels(names.begin(), names.end());
  if (std::ranges::count(labels, settings.container) == 0) settings.container = "mkv";
  auto entry = static_cast<int>(std::ranges::find(labels, settings.container) - labels.begin());
  choice_row("Container", labels, entry);
  settings.container = labels[entry];
  wrapped_text("Name the folder to write into. Files that are done already are skipped", kFaint);
}

}  // namespace wavebrook::ui
