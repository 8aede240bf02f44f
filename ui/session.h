// All that the viewer is doing, apart from how it looks. Panels read and change it, and it
// passes the changes on to the threads that do the work.
#pragma once

#include <chrono>

#include "app/options/coding_options.h"
#include "codec/jobs/preview/task.h"

namespace wavebrook::ui {

using preview::View;

enum class Comparison { kOff, kWipe, kSideBySide };
enum class Shading { kNone, kBlocks, kBytes, kQuantiser, kConcealed };

struct Settings {
  app::CodingOptions coding;
  std::map<std::string, app::CodingOptions> set_aside;  // By profile, for when it is chosen again.
  app::FilterOptions filters;
  app::FrameOptions frames;
  std::optional<Backend> backend;
  int gpu_index = 0;
  bool inspects = true;  // Shows an input of VC-2 or Dirac as it is.
};

struct Look {
  View view = View::kDecoded;
  Comparison comparison = Comparison::kOff;
  Shading shading = Shading::kNone;
  bool shows_motion = false;
  int gain = 8;
};

struct Message {
  std::string text;
  bool is_error = false;
  bool is_about_settings = false;  // Then it goes when they change.
};

class Session {
 public:
  // Any thread may call `wake`, when there is something new to draw.
  explicit Session(const std::function<void()>& wake) : wake_(wake), engine_(wake) {}

  // For each drawing: before it, after its controls, and once it is on the screen.
  void update();
  void pass_changes_on();
  void note_shown();
  // How long it can do without an update, if not until it is woken.
  std::optional<double> seconds_to_next_frame() const;
  bool is_settled() const { return !is_busy_ && !task && !saving_ && (!clip || frames_); }

  void open(const std::string& path);
  void go_to(int64_t number);
  void toggle_playing();
  void start_export(const media::Destination& destination);
  void start_verifying() { start("Verifying", preview::verify_work(query_)); }
  void start_timing() { start("Timing", preview::speedup_work(query_)); }
  void save_frame(const media::Destination& destination);
  void save_plots(const media::Destination& destination);
  // The line that writes the same bytes as an export.
  std::string command_line();

  // Of the output; nothing until the input has been indexed.
  std::optional<int64_t> frame_count() const;
  int64_t known_frames() const { return frame_count().value_or(frame + 1); }
  double frame_rate() const;
  bool is_inspecting() const { return settings.inspects && clip && clip->is_coded; }
  bool is_exporting() const { return task && task_name == "Exporting"; }
  bool is_busy() const { return is_busy_; }

  Settings settings;
  Look look;
  bool loops = true;

  // Panels only read the rest, but for clearing the message and cancelling the task.
  std::string input, output, device;
  std::optional<preview::ClipFacts> clip;
  int64_t frame = 0;
  bool is_playing = false;
  std::shared_ptr<const preview::Painted> painted;
  double latency_ms = 0;  // From the latest change to its picture.
  std::optional<double> gop_progress;
  std::map<int64_t, preview::FramePoint> points;
  std::vector<std::string> notices;
  std::optional<Message> message;
  std::string problem;  // Why there is no picture for the present settings.
  std::unique_ptr<preview::Task> task;
  std::string task_name;
  std::optional<Progress> task_progress;

 private:
  using Clock = std::chrono::steady_clock;

  app::Options job_options();
  Result<preview::Query> present_query();
  void drop_stale_checks();
  void take_update();
  void follow(std::unique_ptr<preview::Task>& running);
  void add_findings(std::span<const preview::FramePoint> new_points,
                    std::span<const std::string> new_notices);
  void play_on();
  void start(const std::string& name, preview::Task::Work work);

  std::function<void()> wake_;
  preview::Query query_;
  int opening_ = 0;
  std::optional<int64_t> frames_, end_;  // As the index says, and as reading has found.
  bool is_busy_ = false;
  bool is_shown_ = true;
  Clock::time_point next_frame_due_;
  std::shared_ptr<const preview::Frame> exported_;
  int64_t frame_before_export_ = 0;
  std::unique_ptr<preview::Task> saving_;
  preview::Engine engine_;
};

}  // namespace wavebrook::ui
