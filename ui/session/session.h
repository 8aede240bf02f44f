// A Session holds the viewer's state. Panels change it, and it passes that on to the work threads.
#pragma once

#include <chrono>

#include "ui/engine/exporting.h"
#include "ui/session/curves.h"
#include "ui/session/look.h"
#include "ui/session/plots.h"

namespace wavebrook::ui {

struct Message {
  std::string text;
  bool is_error = false;
  bool is_about_settings = false;  // Such a message goes when the settings change.
};

using RoleNames = std::array<std::string, preview::kRoles>;

// B needs no letter unless there is an A.
inline const char* role_prefix(preview::Role role, bool has_a) {
  if (role == preview::kA) return "A: ";
  return has_a ? "B: " : "";
}

class Session {
 public:
  // Any thread may call `wake`, when there is something new to draw.
  explicit Session(const std::function<void()>& wake)
      : wake_(wake), engine_(wake), estimator_(wake) {}

  // Each drawing calls update() first, pass_changes_on() after its controls, and note_shown() last.
  void update();
  void pass_changes_on();
  void note_shown();
  // Gives nothing if no drawing is due until the viewer is woken.
  std::optional<double> seconds_to_next_frame() const;
  bool is_settled() const {
    return !engine.is_busy && !engine.is_indexing && !is_estimating_ && !task && !saving_ &&
           !analysing_;
  }

  // Opening a video lets go of A and the original.
  void open(const std::string& path);
  // New labels count only for a file that is opened anew.
  void reopen() { b.opening = ++openings_; }
  void open_as_a(const std::string& path);
  void attach_original(const std::string& path);
  void pin_as_a();
  // The name of an unfilled role is empty.
  RoleNames names() const;

  // Takes the steps of `restore`, so that each can be tuned.
  void take_analysis();
  // Takes the dragged crop, as shares of the picture on show.
  void finish_crop(double left, double top, double right, double bottom);

  void go_to(int64_t number);
  void toggle_playing();
  // Toggling a mark puts it on the present frame, or takes it away from there.
  void toggle_in_mark();
  void toggle_out_mark();
  // Only the marked frames are played and exported.
  FrameRange marked() const;

  void start_export(const media::Destination& destination);
  void start_verifying() { start("Verifying", preview::verify_work(query_, kernel_on_show())); }
  void start_timing() { start("Timing", preview::speedup_work(query_, kernel_on_show())); }
  // The pixels must be in host memory.
  void save_picture(const media::Destination& destination, Result<Plane> pixels,
                    Orientation orientation);
  void save_plots(const media::Destination& destination);
  // Gives the command that writes the same bytes as an export.
  std::string command_line() const { return export_to({output}).command_line(); }

  // Counts the output's frames. The count is unknown until the input is indexed or read to its end.
  std::optional<int64_t> frame_count() const;
  int64_t known_frames() const { return frame_count().value_or(frame + 1); }
  double frame_rate() const;
  bool can_inspect() const { return clip && (clip->is_coded || compares_files()); }
  bool is_inspecting() const { return b.settings.inspects && can_inspect(); }
  bool is_exporting() const { return task && task_name == "Exporting"; }

  Subject b;
  std::optional<Subject> a, original;
  std::optional<Backend> backend;
  int gpu_index = 0;
  Look look;
  int64_t offset = 0;  // This frame of A and of the original is shown beside the first of B.
  bool loops = true;
  bool keeps_time = false;  // If so, playing drops the frames that it has no time for.
  ExportSettings exporting;
  bool wants_export_estimate = false;
  bool keeps_recent_files = true;

  // Panels only read the members below, except to clear the message or cancel the task.
  std::string output;
  preview::Update::State engine;
  std::optional<preview::ClipFacts> clip;
  std::optional<Analysis> analysis;
  int64_t frame = 0;
  bool is_playing = false;
  std::shared_ptr<const preview::Painted> painted;
  double latency_ms = 0;  // The latency runs from the latest change to its first picture.
  Plots plots;
  std::vector<Curve> curves;  // The curves are kept only while they are on show.
  preview::Estimator::Answer export_estimate;
  std::optional<SpeedComparison> speed;
  std::vector<std::string> notices;
  std::optional<Message> message;
  std::string problem;  // A problem says why the present settings give no picture.
  std::unique_ptr<preview::Task> task;
  std::string task_name;
  std::optional<Progress> task_progress;

 private:
  using Clock = std::chrono::steady_clock;

  bool compares_files() const { return original || (a && a->settings.inspects); }
  Subject subject_for(const std::string& path);
  std::shared_ptr<const preview::KernelCase> kernel_on_show() const {
    return painted ? painted->kernel : nullptr;
  }
  preview::Reach needed_reach() const;
  Result<preview::Query> present_query() const;
  preview::Export export_to(const media::Destination& destination) const;
  void follow_analysis();
  void order_estimates();
  void order_export_estimate(std::vector<preview::Estimator::Order>& orders);
  void set_marks(FrameRange range);
  void store_marks(FrameRange range);
  void keep_times(const Cycle& cycle);
  void drop_stale_checks();
  void take_update();
  void follow(std::unique_ptr<preview::Task>& running);
  bool is_at_end() const { return frame + 1 == frame_count() || frame + 1 == marked().end; }
  void play_on();
  void start(const std::string& name, preview::Task::Work work);

  std::function<void()> wake_;
  preview::Query query_;
  bool is_query_refused_ = false;
  int openings_ = 0;
  std::optional<int64_t> indexed_frames_, end_found_by_reading_;
  std::optional<Cycle> cycle_;  // The frame counts the outputs of this.
  // Marks are renumbered from how they were set, so that rounding does not add up.
  std::optional<std::pair<FrameRange, Cycle>> as_marked_;
  int64_t timed_query_ = 0;
  bool is_estimating_ = false;
  Clock::time_point next_frame_due_;
  preview::SharedFrame exported_;
  int64_t frame_before_export_ = 0;
  std::vector<std::string> task_notices_;
  std::unique_ptr<preview::Task> saving_, analysing_;
  preview::Engine engine_;
  preview::Estimator estimator_;
};

}  // namespace wavebrook::ui
