#include "ui/session.h"

#include "codec/media/files/raw_output.h"

namespace wavebrook::ui {
namespace {

bool asks_the_same(const preview::Query& a, const preview::Query& b) {
  return a.opening == b.opening && a.request.recipe == b.request.recipe && a.backend == b.backend &&
         a.inspects == b.inspects && a.frame == b.frame && a.given == b.given &&
         a.views == b.views && a.gain == b.gain;
}

std::string table_of(const std::map<int64_t, preview::FramePoint>& points) {
  std::string table = "frame,type,bytes,psnr,ssim\n";
  for (const auto& [number, point] : points) {
    table += fmt::format("{},{},{},{},{}\n", number, point.type, point.bytes,
                         point.psnr ? fmt::format("{:.3f}", *point.psnr) : "",
                         point.ssim ? fmt::format("{:.6f}", *point.ssim) : "");
  }
  return table;
}

}  // namespace

void Session::update() {
  take_update();
  follow(task);
  follow(saving_);
  play_on();
  pass_changes_on();
}

void Session::note_shown() {
  if (!std::exchange(is_shown_, true) && painted) latency_ms = painted->since_query.ms();
}

std::optional<double> Session::seconds_to_next_frame() const {
  if (!is_playing || is_busy_) return std::nullopt;
  return std::chrono::duration<double>(next_frame_due_ - Clock::now()).count();
}

void Session::open(const std::string& path) {
  if (task) task->cancel();
  if (opening_++ > 0) {
    frame = frame_before_export_ = 0;
    settings.inspects = true;
    settings.frames = {.pixel_format = settings.frames.pixel_format};
  }
  std::error_code ignored;
  input = path == "-" ? path : std::filesystem::absolute(path, ignored).string();
  output = std::filesystem::path(input).replace_extension().string() + "-wavebrook.mkv";
  is_playing = false;
  clip.reset();
  painted.reset();
  frames_ = end_ = std::nullopt;
  points.clear();
  notices.clear();
  message.reset();
  pass_changes_on();
}

void Session::go_to(int64_t number) {
  if (!is_exporting())
    frame = std::clamp<int64_t>(number, 0, frame_count().value_or(INT32_MAX) - 1);
}

void Session::toggle_playing() {
  is_playing = !is_playing && painted && !is_exporting();
  if (is_playing && frame + 1 == frame_count()) frame = 0;
  next_frame_due_ = Clock::now();
}

std::optional<int64_t> Session::frame_count() const {
  if (!frames_) return end_;
  const int64_t indexed =
      is_inspecting() ? *frames_ : query_.request.filters.cycle().output_at(*frames_);
  return std::min(indexed, end_.value_or(indexed));
}

double Session::frame_rate() const {
  return (painted ? painted->frame->video : VideoFormat()).frame_rate.value();
}

app::Options Session::job_options() {
  app::Options options = settings.coding.declare();
  app::append(options, settings.filters.declare());
  app::append(options, settings.frames.declare());
  return options;
}

std::string Session::command_line() {
  return fmt::format("wavebrook encode {} -o {} {}", app::shell_word(input),
                     app::shell_word(output), app::spell(job_options()));
}

Result<preview::Query> Session::present_query() {
  preview::Query query{.request = {{.input = input}},
                       .opening = opening_,
                       .backend = settings.backend,
                       .gpu_index = settings.gpu_index,
                       .inspects = settings.inspects,
                       .frame = frame,
                       .wants_draft = !is_playing,
                       .given = exported_,
                       .views = {look.view},
                       .gain = look.gain};
  if (look.comparison != Comparison::kOff) query.views.push_back(View::kSource);
  WB_TRY(settings.coding.apply(query.request));
  WB_TRY(settings.frames.apply(query.request));
  query.request.filters = WB_TRY(settings.filters.filters());
  query.request.recipe = app::spell(job_options());
  return query;
}

void Session::pass_changes_on() {
  if (input.empty()) return;
  Result<preview::Query> query = present_query();
  if (!query.ok()) {
    problem = query.status().message();
    query_.views.clear();  // So that the next good query is passed on, which clears the problem.
    return;
  }
  if (asks_the_same(query.value(), query_)) return;
  const bool has_new_recipe = query.value().request.recipe != query_.request.recipe;
  if (has_new_recipe) end_.reset();
  if (has_new_recipe || query.value().backend != query_.backend) drop_stale_checks();
  query_ = std::move(query).value();
  engine_.ask(query_);
  is_busy_ = true;
}

void Session::drop_stale_checks() {
  if (task && !is_exporting()) task->cancel();
  if (message && message->is_about_settings) message.reset();
}

void Session::take_update() {
  const preview::Update update = engine_.take_update();
  is_busy_ = update.is_busy;
  gop_progress = update.progress;
  device = update.device;
  if (update.clip) clip = update.clip;
  if (update.frames) frames_ = update.frames;
  if (update.beyond_end) end_ = std::max<int64_t>(*update.beyond_end, 1);
  if (update.outcome && !query_.views.empty()) problem = update.outcome->message();
  if (!problem.empty()) is_playing = false;
  if (update.has_new_settings && !is_exporting()) {
    points.clear();
    notices.clear();
  }
  add_findings(update.points, update.notices);
  if (update.painted) {
    painted = update.painted;
    is_shown_ = false;
  }
  go_to(frame);
}

void Session::follow(std::unique_ptr<preview::Task>& running) {
  if (!running) return;
  preview::Task::State state = running->take_state();
  const bool is_main = running == task;
  if (is_main) task_progress = state.progress;
  if (!running->is_cancelled()) add_findings(state.points, state.notices);
  if (state.frame && !running->is_cancelled()) frame = (exported_ = state.frame)->number;
  if (!state.outcome) return;
  const bool is_check = is_main && !is_exporting();
  if (running->is_cancelled() && (is_check || !state.outcome->ok())) {
    message = {task_name + " was cancelled"};
  } else {
    const bool has_failed = !state.outcome->ok();
    message = {has_failed ? state.outcome->status().message() : state.outcome->value(), has_failed,
               is_check};
  }
  if (is_main && std::exchange(exported_, nullptr)) frame = frame_before_export_;
  running.reset();
}

void Session::add_findings(std::span<const preview::FramePoint> new_points,
                           std::span<const std::string> new_notices) {
  constexpr size_t kMostPoints = 200'000;
  constexpr size_t kMostNotices = 20;
  for (const preview::FramePoint& point : new_points) points.insert_or_assign(point.number, point);
  while (points.size() > kMostPoints) points.erase(points.begin());
  for (const std::string& line : new_notices) {
    if (notices.size() < kMostNotices && std::count(notices.begin(), notices.end(), line) == 0)
      notices.push_back(line);
  }
}

// No frame is dropped: where coding is slow, so is playing.
void Session::play_on() {
  const Clock::time_point now = Clock::now();
  if (!is_playing || is_busy_ || now < next_frame_due_) return;
  const auto period =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / frame_rate()));
  next_frame_due_ = std::max(next_frame_due_ + period, now);
  if (frame + 1 != frame_count()) return go_to(frame + 1);
  is_playing = loops;
  if (loops) frame = 0;
}

void Session::start(const std::string& name, preview::Task::Work work) {
  if (task) return;
  is_playing = false;
  message.reset();
  task_name = name;
  task_progress.reset();
  task = std::make_unique<preview::Task>(wake_, std::move(work));
}

void Session::start_export(const media::Destination& destination) {
  Result<preview::Query> query = present_query();
  if (!query.ok()) {
    message = {query.status().message(), true};
    return;
  }
  std::error_code ignored;
  output = std::filesystem::absolute(destination.path, ignored);
  query.value().request.output = {output, destination.may_overwrite};
  if (!task) frame_before_export_ = frame;
  start("Exporting", preview::export_work(query.value()));
}

void Session::save_frame(const media::Destination& destination) {
  if (!painted || saving_) return;
  saving_ = std::make_unique<preview::Task>(
      wake_, [destination, shown = painted](preview::Task& /*task*/) -> Result<std::string> {
        WB_TRY(preview::save_png(shown->images[0].view(), shown->frame->orientation, destination)
                   .about(destination.path));
        return fmt::format("Saved frame {} as {}", shown->frame->number, destination.path);
      });
}

void Session::save_plots(const media::Destination& destination) {
  if (saving_) return;
  saving_ = std::make_unique<preview::Task>(
      wake_, [destination, plotted = points](preview::Task& /*task*/) -> Result<std::string> {
        media::RawOutput file =
            WB_TRY(about(destination.path, media::RawOutput::create(destination)));
        WB_TRY(file.write(table_of(plotted)).about(destination.path));
        WB_TRY(about(destination.path, file.finish()));
        return fmt::format("Saved {} frames as {}", plotted.size(), destination.path);
      });
}

}  // namespace wavebrook::ui
