#include "ui/session/session.h"

#include "codec/core/notes.h"
#include "ui/session/recent_files.h"

namespace wavebrook::ui {

using preview::kA;
using preview::kB;
using preview::kOriginal;

void Session::update() {
  take_update();
  follow(task);
  follow(saving_);
  follow_analysis();
  play_on();
  pass_changes_on();
}

void Session::note_shown() {
  if (!painted || painted->frame->reach < query_.reach) return;
  if (painted->query_number != timed_query_) latency_ms = painted->since_query.ms();
  timed_query_ = painted->query_number;
}

Subject Session::subject_for(const std::string& path) {
  std::error_code ignored;
  return {path == "-" ? path : std::filesystem::absolute(path, ignored).string(), ++openings_};
}

void Session::open(const std::string& path) {
  if (task) task->cancel();
  SideSettings settings = b.settings;
  if (!b.input.empty()) {
    frame = frame_before_export_ = 0;
    settings.inspects = true;
    settings.frames = {.pixel_format = settings.frames.pixel_format};
  }
  b = subject_for(path);
  b.settings = settings;
  a.reset();
  original.reset();
  output = std::filesystem::path(b.input).replace_extension().string() + "-wavebrook.mkv";
  is_playing = false;
  clip.reset();
  analysing_.reset();
  analysis.reset();
  offset = 0;
  b.settings.list.dragged_crop.reset();
  painted.reset();
  indexed_frames_ = end_found_by_reading_ = std::nullopt;
  cycle_.reset();
  as_marked_.reset();
  plots = {};
  problem.clear();
  message.reset();
}

void Session::open_as_a(const std::string& path) {
  if (clip) b.settings.inspects = is_inspecting();
  a = subject_for(path);
  if (look.comparison == Comparison::kOff) look.comparison = Comparison::kWipe;
}

void Session::attach_original(const std::string& path) {
  original = subject_for(path);
  if (look.comparison == Comparison::kOff) look.comparison = Comparison::kWipe;
}

void Session::pin_as_a() {
  if (!clip || is_inspecting() || is_exporting()) return;
  b.settings.inspects = false;
  a = b;
  if (look.comparison == Comparison::kOff) look.comparison = Comparison::kWipe;
}

RoleNames Session::names() const {
  const auto name_of = [](const Subject& subject, bool inspects) {
    return inspects ? file_name(subject.input) : subject.settings.description();
  };
  return {name_of(b, is_inspecting()), a ? name_of(*a, a->settings.inspects) : "",
          original ? name_of(*original, true) : ""};
}

preview::Reach Session::needed_reach() const {
  const preview::View view = look.painted_view();
  const bool is_dirac = b.settings.coding.is_dirac() || (a && a->settings.coding.is_dirac());
  const bool shows_coding = look.shading != Shading::kNone || (look.shows_motion && is_dirac);
  const bool has_overlay = shows_coding && is_picture(view) && look.view != View::kCurve;
  if (needs_coding(view) || has_overlay) return preview::Reach::kCoded;
  return view == preview::View::kFiltered ? preview::Reach::kFiltered : preview::Reach::kSource;
}

Result<preview::Query> Session::present_query() const {
  // Where single frames may be dropped, the next is not known.
  const bool knows_next = !keeps_time || b.settings.coding.is_dirac();
  preview::Query query{.backend = backend,
                       .gpu_index = gpu_index,
                       .frame = frame,
                       .reach = needed_reach(),
                       .wants_early = !is_playing,
                       .codes_ahead = is_playing && knows_next,
                       .given = exported_,
                       .style = {look.painted_view(), look.plane, look.gain, look.shades_areas()},
                       .wants_motion = look.shows_motion,
                       .compares = look.comparison != Comparison::kOff,
                       .study = look.study};
  query.sides[kB] = WB_TRY(b.side(compares_files()));
  if (a) query.sides[kA] = WB_TRY(a->side(true));
  if (original) query.sides[kOriginal] = WB_TRY(original->side(true));
  for (const preview::Role role : {kA, kOriginal}) {
    std::optional<preview::Side>& side = query.sides[role];
    if (side && side->opening != b.opening) side->offset = offset;
  }
  return query;
}

void Session::pass_changes_on() {
  if (b.input.empty()) return;
  order_estimates();
  Result<preview::Query> result = present_query();
  const bool was_refused = is_query_refused_;
  is_query_refused_ = !result.ok();
  if (is_query_refused_) problem = result.status().message();
  if (is_query_refused_ || (result.value() == query_ && !was_refused)) return;
  const preview::Query before = std::exchange(query_, std::move(result).value());
  query_.number = before.number + 1;
  query_.since = {};
  const bool has_new_sides = !query_.has_sides_of(before);
  if (has_new_sides) {
    end_found_by_reading_.reset();
    task_notices_.clear();
  }
  const preview::View view = query_.style.view, old_view = before.style.view;
  const bool switches_study = view != old_view && (is_study(view) || is_study(old_view));
  if (has_new_sides || switches_study || query_.study != before.study) drop_stale_checks();
  // A message goes once the user moves on. Playing and the end of an export do not count as that.
  if (message && !message->is_error && !is_playing && !before.given) message.reset();
  engine_.ask(query_);
  engine.is_busy = true;
}

void Session::order_estimates() {
  const bool has_pinned_settings = a && !a->settings.inspects;
  curves.clear();
  if (look.view == View::kCurve && clip && !is_exporting())
    curves = curves_for(b, has_pinned_settings ? std::optional(a->settings) : std::nullopt);
  std::vector<preview::Estimator::Order> orders;
  if (wants_export_estimate) order_export_estimate(orders);
  for (Curve& curve : curves) {
    orders.push_back(curve.order);
    curve.answer = estimator_.answer(curve.order.key);
  }
  for (preview::Estimator::Order& order : orders) {
    order.backend = backend;
    order.gpu_index = gpu_index;
  }
  estimator_.want(std::move(orders));
  is_estimating_ = estimator_.is_busy();
}

void Session::order_export_estimate(std::vector<preview::Estimator::Order>& orders) {
  Result<EncodeRequest> request = b.settings.request(b.input);
  if (!request.ok()) {
    export_estimate = {.outcome = request.status()};
    return;
  }
  const std::string key = fmt::format("export {} {} {}", b.opening,
                                      backend ? name_of(*backend) : "", request.value().recipe);
  orders.push_back({.key = key, .requests = {request.value()}, .times_export = true});
  export_estimate = estimator_.answer(key);
}

void Session::take_update() {
  const preview::Update update = engine_.take_update();
  engine = update.state;
  if (engine.opening != b.opening) return;
  if (update.clip && !clip && keeps_recent_files) add_recent_file(b.input);
  if (update.clip) clip = update.clip;
  if (update.cycle) keep_times(*update.cycle);
  // A GOP is coded whole, so passing over its frames would save nothing.
  if (engine.progress) next_frame_due_ = std::max(next_frame_due_, Clock::now());
  if (update.frames) indexed_frames_ = update.frames;
  if (update.beyond_end) end_found_by_reading_ = std::max<int64_t>(*update.beyond_end, 1);
  if (update.outcome && !is_query_refused_) problem = update.outcome->message();
  if (!problem.empty()) is_playing = false;
  for (const preview::Role role : {kB, kA}) plots.take(role, update.plots.at(role));
  NoteList notes;
  for (const std::string& line : update.notices) notes.add(line);
  for (const std::string& line : task_notices_) notes.add(line);
  notices = notes.lines();
  if (update.painted) painted = update.painted;
  go_to(frame);
}

}  // namespace wavebrook::ui
