#include "ui/engine/engine.h"

namespace wavebrook::preview {

void Engine::ask(Query query) {
  const std::lock_guard lock(mutex_);
  latest_query_ = std::move(query);
  is_asked_ = update_.state.is_busy = true;
  has_query_.notify_one();
}

void Engine::on_indexed() {
  const std::lock_guard lock(mutex_);
  is_asked_ = update_.state.is_busy = true;
  has_query_.notify_one();
}

Update Engine::take_update() {
  const std::lock_guard lock(mutex_);
  Update update = std::exchange(update_, {.state = update_.state});
  for (const LaneNotes& notices : notices_) {
    for (const auto& lines : {notices.of_clip.lines(), notices.of_settings.lines()})
      update.notices.insert(update.notices.end(), lines.begin(), lines.end());
  }
  return update;
}

void Engine::note(const std::function<void(Update&)>& change) {
  const std::lock_guard lock(mutex_);
  change(update_);
}

void Engine::report(const std::function<void(Update&)>& change) {
  note(change);
  wake_();
}

void Engine::serve(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    has_query_.wait(lock, stop, [&] { return is_asked_; });
    if (stop.stop_requested()) return;
    query_ = latest_query_;
    is_asked_ = false;
    lock.unlock();
    const Status status = without_exceptions([&] { return fulfil(stop); });
    for (const std::unique_ptr<Lane>& lane : lanes_) {
      if (lane && !status.ok()) lane->forget_settings();
    }
    tell_of_indexes();
    report([&](Update& update) {
      update.state.is_busy = is_asked_;
      update.state.progress.reset();
      if (!is_asked_) update.outcome = status;
    });
  }
}

Status Engine::fulfil(const std::stop_token& stop) {
  leave_file();
  if (!composer_ || device_for_ != std::pair(query_.backend, query_.gpu_index))
    WB_TRY(start_device());
  moment_ = {query_.given};
  if (query_.given) return show();
  WB_TRY(prepare_lane(kB, query_.sides[kB]));
  note([&](Update& update) { update.cycle = lanes_[kB]->cycle(); });
  // B is shown even if another file cannot be.
  Status of_others;
  for (const Role role : {kA, kOriginal}) {
    const Status status = prepare_lane(role, query_.sides[role]);
    if (status.ok()) continue;
    lanes_[role].reset();
    of_others = status;
  }
  WB_TRY(find_frames(stop));
  if (moment_[kB]) WB_TRY(show());
  for (const std::unique_ptr<Lane>& lane : lanes_) {
    if (lane && query_.codes_ahead && query_.reach == Reach::kCoded) lane->code_ahead();
  }
  return of_others;
}

// Drops all that belongs to B's file, if the query is about another.
void Engine::leave_file() {
  const int opening = query_.sides[kB].value().opening;
  if (lanes_[kB] && lanes_[kB]->has_clip_of(*query_.sides[kB])) return;
  lanes_[kB].reset();
  gop_cache_ = {};
  shown_number_.reset();
  report([&](Update& update) {
    if (update.state.opening != opening) update = {.state = update.state};
    update.state.opening = opening;
  });
}

// VC-2 and Dirac are decoded on the device as they are read, so a clip belongs to its device.
Status Engine::start_device() {
  composer_.reset();
  lanes_ = {};
  gop_cache_ = {};
  plotters_ = {};
  device_for_ = {query_.backend, query_.gpu_index};
  const DeviceChoice choice = WB_TRY(device_.emplace(query_.backend, query_.gpu_index).get());
  stream_ = WB_TRY(choice.open_stream());
  viewers_stream_ = WB_TRY(choice.open_stream());
  composer_.emplace(choice, *stream_, lanes_);
  note([&](Update& update) { update.state.device = choice.device; });
  return {};
}

Status Engine::find_frames(const std::stop_token& stop) {
  Lane& b = *lanes_[kB];
  const int64_t wanted = query_.frame;
  for (const Role role : {kOriginal, kA}) {
    if (!lanes_[role]) continue;
    const int64_t number = lanes_[role]->number_at(b.seconds_at(wanted));
    moment_[role] =
        WB_TRY(lanes_[role]->frame(number, query_.reach, listener_for(role, number, stop)));
  }
  GopListener listener = listener_for(kB, wanted, stop);
  if (query_.wants_early) listener.on_early = std::bind_front(&Engine::show_early, this);
  // After a change of settings any picture of the GOP is welcome, unless others stand beside it.
  const bool is_alone = !lanes_[kA] && !lanes_[kOriginal];
  early_reach_ = shown_number_ == wanted && is_alone ? b.gop() : 0;
  moment_[kB] = WB_TRY(b.frame(wanted, query_.reach, listener));
  if (moment_[kB]) return {};
  int64_t end = wanted;
  if (query_.reach == Reach::kCoded) end = wanted / b.gop() * b.gop() + std::ssize(b.latest());
  report([&](Update& update) { update.beyond_end = end; });
  return {};
}

Status Engine::prepare_lane(Role role, const std::optional<Side>& side) {
  std::unique_ptr<Lane>& lane = lanes_[role];
  if (!side || !lane || !lane->has_clip_of(*side)) {
    lane.reset();
    notices_[role].of_clip.clear();
    notices_[role].of_settings.clear();
    if (!side) return {};
    WB_TRY(open_lane(role, *side));
  }
  if (lane->has_settings_of(*side)) return {};
  notices_[role].of_settings.clear();
  return lane->configure(*side, notifier(role, notices_[role].of_settings));
}

Status Engine::open_lane(Role role, const Side& side) {
  const SourceRequest request{side.request.input, side.request.hints, device_};
  if (request.is_pipe())
    return failure(
        "{}: a pipe can be read only once, so name it on the command line to watch it live",
        request.path);
  const Notify notify = notifier(role, notices_[role].of_clip);
  std::unique_ptr<Reader> reader = WB_TRY(Reader::open(request, notify));
  const Source& source = reader->source();
  ClipFacts facts{source.track().labels.video, source.samples().name, source.info().holds_dirac()};
  facts.video.picture.size = source.samples().size;
  facts.upright_size = source.track().labels.orientation().of(source.samples().size);
  if (role == kB) report([&](Update& update) { update.clip = facts; });
  std::unique_ptr<Stream> stream = WB_TRY(stream_->open_sibling());
  lanes_[role] = std::make_unique<Lane>(std::move(reader), side.opening, std::move(stream),
                                        gop_cache_, notify, [this] { on_indexed(); });
  return {};
}

Notify Engine::notifier(Role role, NoteList& notes) {
  constexpr const char* kPrefixes[] = {"", "A: ", "The original: "};
  return [prefix = kPrefixes[role], &notes](const std::string& line) { notes.add(prefix + line); };
}

void Engine::tell_of_indexes() {
  note([&](Update& update) {
    update.state.is_indexing =
        std::ranges::any_of(lanes_, [](const auto& lane) { return lane && lane->is_indexing(); });
    if (!lanes_[kB]) return;
    if (const media::FrameIndex* index = lanes_[kB]->reader().index())
      update.frames = std::max<int64_t>(index->frames, 1);
  });
}

// The listener cancels a GOP that is no longer wanted, and follows a change of how it is shown.
GopListener Engine::listener_for(Role role, int64_t number, const std::stop_token& stop) {
  return {[this, role, number, &stop](double share) -> Status {
    tell_of_indexes();
    Query next;
    report([&](Update& update) {
      update.state.progress = share;
      next = latest_query_;
    });
    const Lane& lane = *lanes_[role];
    const int64_t wanted =
        role == kB ? next.frame : lane.number_at(lanes_[kB]->seconds_at(next.frame));
    const bool is_same_job =
        next.has_sides_of(query_) && !next.given && next.reach == Reach::kCoded;
    const bool is_in_gop = wanted / lane.gop() == number / lane.gop();
    if (stop.stop_requested() || !is_same_job || !is_in_gop) return cancelled();
    if (next.frame != query_.frame || next == query_) return {};
    query_ = std::move(next);
    return moment_[kB] ? show() : Status();
  }};
}

void Engine::show_early(const PreviewFrame& early) {
  const int64_t distance = std::abs(early.number - query_.frame);
  const bool is_coded = early.reach == Reach::kCoded;
  // Where only the settings have changed, the old picture is better to wait with than the source.
  const bool is_welcome =
      is_coded ? distance <= early_reach_ : distance == 0 && early.number != shown_number_;
  if (!is_welcome) return;
  if (is_coded) early_reach_ = distance - 1;
  moment_[kB] = std::make_shared<PreviewFrame>(early);
  static_cast<void>(show());
  wake_();
}

Status Engine::show() {
  const Stopwatch stopwatch;
  const auto painted =
      std::make_shared<Painted>(WB_TRY(composer_.value().compose(query_, moment_)));
  painted->stream = viewers_stream_;
  painted->paint_ms = stopwatch.ms();
  painted->query_number = query_.number;
  painted->since_query = query_.since;
  shown_number_ = query_.given ? query_.given->number : query_.frame;
  for (const Role role : {kB, kA}) {
    const PlotUpdate news =
        query_.given ? PlotUpdate() : plotters_[role].plot(role, lanes_, *painted);
    note([&](Update& update) {
      PlotUpdate& untaken = update.plots[role];
      if (news.starts_anew) untaken = {true};
      untaken.points.insert(untaken.points.end(), news.points.begin(), news.points.end());
    });
  }
  note([&](Update& update) { update.painted = painted; });
  return {};
}

}  // namespace wavebrook::preview
