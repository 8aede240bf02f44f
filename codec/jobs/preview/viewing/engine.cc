#include "codec/jobs/preview/viewing/engine.h"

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
  for (const Notices& notices : notices_) {
    for (const auto& lines : {notices.of_clip, notices.of_settings})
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
    if (!has_query_.wait(lock, stop, [&] { return is_asked_; }) || stop.stop_requested()) return;
    const Query query = latest_query_;
    is_asked_ = false;
    lock.unlock();
    const Status status = without_exceptions([&] { return fulfil(query, stop); });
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

Status Engine::fulfil(const Query& query, const std::stop_token& stop) {
  if (!composer_ || device_for_ != std::pair(query.backend, query.gpu_index))
    WB_TRY(start_device(query));
  if (query.given) return show(query, {query.given});
  for (const Role role : {kB, kA, kOriginal}) WB_TRY(prepare_lane(role, query.sides[role]));

  Lane& b = *lanes_[kB];
  Moment moment;
  for (const Role role : {kOriginal, kA}) {
    if (!lanes_[role]) continue;
    const int64_t number = lanes_[role]->number_at(b.seconds_at(query.frame));
    moment[role] =
        WB_TRY(lanes_[role]->frame(number, query.reach, listener_for(query, role, number, stop)));
  }
  Listener listener = listener_for(query, kB, query.frame, stop);
  if (query.wants_early)
    listener.on_early = [&](const Frame& early) { show_early(query, moment, early); };
  // After a change of settings any new picture is welcome, unless others are to be seen beside it.
  early_distance_ =
      shown_number_ == query.frame && !lanes_[kA] && !lanes_[kOriginal] ? INT64_MAX : 1;
  moment[kB] = WB_TRY(b.frame(query.frame, query.reach, listener));
  if (moment[kB]) return show(query, moment);
  report([&](Update& update) {
    update.beyond_end =
        b.latest().empty() ? query.frame / b.gop() * b.gop() : b.latest().back()->number + 1;
    if (query.reach != Reach::kCoded) update.beyond_end = query.frame;
  });
  return {};
}

// VC-2 and Dirac are decoded on the device as they are read, so a clip belongs to its device.
Status Engine::start_device(const Query& query) {
  composer_.reset();
  lanes_ = {};
  shelf_ = {};
  plotted_for_ = {};
  device_for_ = {query.backend, query.gpu_index};
  const DeviceChoice choice = WB_TRY(device_.emplace(query.backend, query.gpu_index).get());
  stream_ = WB_TRY(choice.open_stream());
  viewers_stream_ = WB_TRY(choice.open_stream());
  composer_.emplace(choice, *stream_, lanes_);
  note([&](Update& update) { update.state.device = choice.device; });
  return {};
}

Status Engine::prepare_lane(Role role, const std::optional<Side>& side) {
  std::unique_ptr<Lane>& lane = lanes_[role];
  if (!side || !lane || !lane->has_clip_of(*side)) {
    lane.reset();
    note([&](Update& /*update*/) { notices_[role] = {}; });
    if (!side) return {};
    WB_TRY(open_lane(role, *side));
  }
  if (lane->has_settings_of(*side)) return {};
  note([&](Update& /*update*/) { notices_[role].of_settings.clear(); });
  return lane->configure(*side, notifier(role, notices_[role].of_settings));
}

Status Engine::open_lane(Role role, const Side& side) {
  if (role == kB) {
    shelf_ = {};
    shown_number_.reset();
    report([](Update& update) { update = {.state = update.state}; });
  }
  std::unique_ptr<Clip> clip =
      WB_TRY(Clip::open({side.request.input, side.request.hints, {&device_.value()}},
                        notifier(role, notices_[role].of_clip), [this] { on_indexed(); }));
  const Source& source = clip->source();
  ClipFacts facts{source.track().labels.video, source.samples().name, source.input().holds_dirac()};
  facts.video.picture.size = source.samples().size;
  if (role == kB) report([&](Update& update) { update.clip = facts; });
  lanes_[role] = std::make_unique<Lane>(std::move(clip), side.opening, *stream_, shelf_);
  return {};
}

Notify Engine::notifier(Role role, std::vector<std::string>& lines) {
  return [this, role, &lines](const std::string& line) {
    constexpr size_t kMost = 20;
    constexpr const char* kPrefixes[] = {"", "A: ", "The original: "};
    const std::string whole = kPrefixes[role] + line;
    const std::lock_guard lock(mutex_);
    if (lines.size() < kMost && std::ranges::count(lines, whole) == 0) lines.push_back(whole);
  };
}

void Engine::tell_of_indexes() {
  note([&](Update& update) {
    update.state.is_indexing = std::ranges::any_of(
        lanes_, [](const auto& lane) { return lane && lane->clip().index() == nullptr; });
    if (const media::FrameIndex* index = lanes_[kB] ? lanes_[kB]->clip().index() : nullptr)
      update.frames = std::max<int64_t>(index->frames, 1);
  });
}

Listener Engine::listener_for(const Query& query, Role role, int64_t number,
                              const std::stop_token& stop) {
  return {[this, &query, role, number, &stop](double share) {
    const Lane& lane = *lanes_[role];
    bool is_stale = stop.stop_requested();
    tell_of_indexes();
    report([&](Update& update) {
      update.state.progress = share;
      const Query& next = latest_query_;
      const int64_t wanted =
          role == kB ? next.frame : lane.number_at(lanes_[kB]->seconds_at(next.frame));
      is_stale |= !next.has_sides_of(query) || next.given || next.reach != Reach::kCoded ||
                  wanted / lane.gop() != number / lane.gop();
    });
    return is_stale ? failure("cancelled") : Status();
  }};
}

void Engine::show_early(const Query& query, Moment moment, const Frame& early) {
  const int64_t distance = std::abs(early.number - query.frame);
  if (early.reach == Reach::kCoded) {
    if (distance >= early_distance_) return;
    early_distance_ = distance;
  } else if (distance > 0 || early.number == shown_number_) {
    return;  // Where only the settings have changed, the old picture is the better one to wait
             // with.
  }
  moment[kB] = std::make_shared<Frame>(early);
  static_cast<void>(show(query, moment));
  wake_();
}

Status Engine::show(const Query& query, const Moment& moment) {
  const Stopwatch stopwatch;
  const auto painted = std::make_shared<Painted>(WB_TRY(composer_.value().compose(query, moment)));
  painted->stream = viewers_stream_;
  painted->paint_ms = stopwatch.ms();
  painted->query_number = query.number;
  painted->since_query = query.since;
  shown_number_ = query.given ? query.given->number : query.frame;
  if (!query.given) {
    plot(kB, painted->frame);
    plot(kA, painted->of_a);
  }
  note([&](Update& update) { update.painted = painted; });
  return {};
}

void Engine::plot(Role role, const SharedFrame& shown) {
  const Lane* lane = lanes_[role].get();
  const std::optional<Role> reference = composer_.value().reference_of(role);
  const auto timed_key = [](const Lane& one) {
    return fmt::format("{} {};", one.key(), one.clip().index() != nullptr);
  };
  std::string grounds = lane == nullptr                               ? ""
                        : lane->inspects() || reference || role == kA ? timed_key(*lane)
                                                                      : lane->key();
  if (lane != nullptr && reference) grounds += timed_key(*lanes_[*reference]);
  // A's points are numbered as B's frames.
  if (lane != nullptr && role == kA) grounds += std::to_string(lanes_[kB]->seconds_at(INT16_MAX));

  PlotUpdate news{std::exchange(plotted_for_[role], grounds) != grounds};
  if (lane != nullptr && news.starts_anew) news.points = lane->stored_points();
  if (lane != nullptr && !reference) {
    for (const SharedFrame& frame : lane->latest()) news.points.push_back(lane->point_of(*frame));
  }
  if (lane != nullptr && shown && reference) news.points.push_back(lane->point_of(*shown));
  std::erase_if(news.points,
                [](const FramePoint& point) { return point.bytes == 0 && !point.quality; });
  for (FramePoint& point : news.points) {
    if (role == kA) point.number = lanes_[kB]->number_at(lane->seconds_at(point.number));
  }
  note([&](Update& update) {
    PlotUpdate& untaken = update.plots[role];
    if (news.starts_anew) untaken = {true};
    untaken.points.insert(untaken.points.end(), news.points.begin(), news.points.end());
  });
}

}  // namespace wavebrook::preview
