// The session's work that takes a while: exports, checks, and saving.
#include "codec/media/files/raw_output.h"
#include "ui/session/session.h"

namespace wavebrook::ui {

void Session::start(const std::string& name, preview::Task::Work work) {
  if (task) return;
  is_playing = false;
  message.reset();
  task_name = name;
  task_progress.reset();
  task = std::make_unique<preview::Task>(wake_, std::move(work));
}

void Session::follow(std::unique_ptr<preview::Task>& running) {
  constexpr size_t kMaxNotices = 20;
  if (!running) return;
  preview::Task::State state = running->take_state();
  const bool is_main = running == task;
  if (is_main) task_progress = state.progress;
  if (!running->is_cancelled()) {
    // The plots of a file that is shown as it is stay those of the file.
    if (!is_inspecting() && !original) plots.take(preview::kB, {false, state.points});
    task_notices_.insert(task_notices_.end(), state.notices.begin(), state.notices.end());
    task_notices_.resize(std::min(task_notices_.size(), kMaxNotices));
    if (state.speed) speed = state.speed;
    if (state.frame) frame = (exported_ = state.frame)->number;
  }
  if (!state.outcome) return;
  const bool is_check = is_main && !is_exporting();
  const bool was_cut_short = state.outcome->status().code() == Status::Code::kCancelled;
  if (was_cut_short || (is_check && running->is_cancelled())) {
    message = {task_name + " was cancelled"};
  } else {
    const bool has_failed = !state.outcome->ok();
    message = {has_failed ? state.outcome->status().message() : state.outcome->value(), has_failed,
               is_check};
  }
  if (is_main && exported_) frame = frame_before_export_;
  if (is_main) exported_ = nullptr;
  running.reset();
}

void Session::drop_stale_checks() {
  if (task && !is_exporting()) task->cancel();
  if (message && message->is_about_settings) message.reset();
  speed.reset();
}

// A name that cannot hold VC-2 or Dirac asks for plain pictures.
preview::Export Session::export_to(const media::Destination& destination) const {
  using enum ExportSettings::Form;
  const SideSettings& settings = b.settings;
  preview::Export order{{b.input, destination, settings.coding, settings.filters, settings.frames}};
  const bool names_pictures =
      !exporting.takes_folder && !media::find_sink(destination.path, media::Content::kCoded).ok();
  order.writes_pictures =
      exporting.form == kPictures || (exporting.form == kCoded && names_pictures);
  if (order.writes_pictures) order.options.pictures = exporting.pictures;
  if (order.writes_pictures || exporting.form == kMaster) order.options.coding = {};
  if (exporting.form == kMaster) order.options.coding.profile = "ffv1";
  if (!exporting.takes_folder) return order;
  order.container = exporting.container;
  order.options.input = std::filesystem::path(b.input).parent_path();
  order.options.output = {std::filesystem::path(destination.path) / ""};
  order.options.frames.start = order.options.frames.frames = std::nullopt;
  return order;
}

void Session::start_export(const media::Destination& destination) {
  std::error_code ignored;
  output = std::filesystem::absolute(destination.path, ignored);
  const preview::Export order = export_to({output, destination.may_overwrite});
  Result<preview::Task::Work> work = order.work(backend, gpu_index);
  Status status = work.status();
  for (const std::optional<Subject>& other : {a, original}) {
    if (other && status.ok()) status = order.options.output.check_beside(other->input);
  }
  if (!status.ok()) {
    message = {status.message(), true};
    return;
  }
  if (!task) frame_before_export_ = frame;
  start("Exporting", std::move(work).value());
}

void Session::save_picture(const media::Destination& destination, Result<Plane> pixels,
                           Orientation orientation) {
  if (!pixels.ok()) message = {pixels.status().message(), true};
  if (!pixels.ok() || saving_) return;
  saving_ = std::make_unique<preview::Task>(
      wake_,
      [destination, orientation, number = painted->frame->number,
       kept = std::make_shared<Plane>(std::move(pixels).value())](
          preview::Task& /*task*/) -> Result<std::string> {
        WB_TRY(preview::save_png(kept->view(), orientation, destination).about(destination.path));
        return fmt::format("Saved frame {} as {}", number, destination.path);
      });
}

void Session::save_plots(const media::Destination& destination) {
  if (saving_) return;
  saving_ = std::make_unique<preview::Task>(
      wake_, [destination, plotted = plots](preview::Task& /*task*/) -> Result<std::string> {
        media::RawOutput file =
            WB_TRY(about(destination.path, media::RawOutput::create(destination)));
        WB_TRY(file.write(plotted.csv()).about(destination.path));
        WB_TRY(about(destination.path, file.finish()));
        return fmt::format("Saved {} frames as {}", plotted.points[preview::kB].size(),
                           destination.path);
      });
}

}  // namespace wavebrook::ui
