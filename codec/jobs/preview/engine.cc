#include "codec/jobs/preview/engine.h"

namespace wavebrook::preview {
namespace {

// VC-2 and Dirac are decoded on the device as they are read, so a clip belongs to its device.
bool has_same_clip(const Query& a, const Query& b) {
  return a.opening == b.opening && a.backend == b.backend && a.gpu_index == b.gpu_index;
}

bool has_same_settings(const Query& a, const Query& b) {
  return has_same_clip(a, b) && a.request.recipe == b.request.recipe && a.inspects == b.inspects;
}

}  // namespace

std::string describe(const ClipFacts& clip) {
  const VideoFormat& video = clip.video;
  return fmt::format("{}×{} · {} · {:.4g} frames/s{}", video.picture.size.width,
                     video.picture.size.height, clip.pixel_format, video.frame_rate.value(),
                     video.scan == Scan::kProgressive ? "" : " · interlaced");
}

void Engine::ask(Query query) {
  const std::lock_guard lock(mutex_);
  next_query_ = std::move(query);
  next_since_ = {};
  update_.is_busy = true;
  has_query_.notify_one();
}

Update Engine::take_update() {
  const std::lock_guard lock(mutex_);
  return std::exchange(
      update_,
      {.is_busy = update_.is_busy, .progress = update_.progress, .device = update_.device});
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
    if (!has_query_.wait(lock, stop, [&] { return next_query_.has_value(); }) ||
        stop.stop_requested())
      return;
    const Query query = std::exchange(next_query_, std::nullopt).value();
    since_query_ = next_since_;
    lock.unlock();
    const Status status = without_exceptions([&] { return fulfil(query, stop); });
    if (!status.ok()) {
      trip_.reset();
      has_failed_device_ = device_ && !device_->get().ok();
    }
    report([&](Update& update) {
      update.is_busy = next_query_.has_value();
      update.progress.reset();
      if (!update.is_busy) update.outcome = status;
    });
  }
}

Status Engine::fulfil(const Query& query, const std::stop_token& stop) {
  if (query.given) return show(query, query.given);
  // A device that has failed to start gets another chance.
  if (!clip_ || !has_same_clip(query, served_) || has_failed_device_) WB_TRY(open_clip(query));
  if (!trip_ || !has_same_settings(query, served_)) WB_TRY(prepare(query));
  const auto holds_frame = [&] {
    return !frames_.empty() && query.frame >= frames_.front()->number &&
           query.frame <= frames_.back()->number;
  };
  if (!holds_frame()) WB_TRY(code(query, stop));
  if (holds_frame()) return show(query, frames_[query.frame - frames_.front()->number]);
  report([&](Update& update) {
    update.beyond_end =
        frames_.empty() ? query.frame / trip_->gop() * trip_->gop() : frames_.back()->number + 1;
  });
  return {};
}

Status Engine::open_clip(const Query& query) {
  trip_.reset();
  clip_.reset();
  frames_ = set_aside_ = {};
  shown_number_.reset();
  report([](Update& update) { update = {.is_busy = true}; });
  device_.emplace(query.backend, query.gpu_index);
  has_failed_device_ = false;
  clip_ = WB_TRY(Clip::open(
      {query.request.input, query.request.hints, {&*device_}},
      [this](const std::string& line) {
        note([&](Update& update) { update.notices.push_back(line); });
      },
      [this](int64_t frames) { report([&](Update& update) { update.frames = frames; }); }));
  const Source& source = clip_->source();
  ClipFacts facts{source.track().labels.video, source.samples().name, source.input().holds_dirac()};
  facts.video.picture.size = source.samples().size;
  report([&](Update& update) { update.clip = facts; });
  return {};
}

Status Engine::prepare(const Query& query) {
  if (frames_.size() > 1 && !has_same_settings(query, set_aside_for_)) {
    set_aside_ = frames_;
    set_aside_for_ = served_;
  }
  frames_.clear();
  if (!trip_) {
    stream_ = WB_TRY(WB_TRY(device_.value().get()).open_stream());
    trip_ = std::make_unique<RoundTrip>(*stream_, *clip_);
  }
  const bool is_new = !has_same_settings(query, served_);
  const bool keeps_notices = !has_same_clip(query, served_);
  served_ = query;
  note([&](Update& update) {
    update.device = describe(stream_->device());
    update.has_new_settings |= is_new;
    if (is_new) update.points.clear();
    if (is_new && !keeps_notices) update.notices.clear();
  });
  return trip_->configure(query.request, query.inspects && clip_->source().input().holds_dirac(),
                          [this](const std::string& line) {
                            note([&](Update& update) { update.notices.push_back(line); });
                          });
}

Status Engine::code(const Query& query, const std::stop_token& stop) {
  const int gop = trip_->gop();
  const auto on_progress = [&](double share) {
    bool is_stale = stop.stop_requested();
    report([&](Update& update) {
      update.progress = share;
      is_stale |= next_query_ && (!has_same_settings(*next_query_, query) || next_query_->given ||
                                  next_query_->frame / gop != query.frame / gop);
    });
    return is_stale ? failure("cancelled") : Status();
  };
  const auto on_draft = [&](Frame draft) {
    draft.is_draft = true;
    // Where only the settings have changed, the old picture is the better one to wait with.
    if (query.wants_draft && draft.number == query.frame && draft.number != shown_number_)
      static_cast<void>(show(query, std::make_shared<Frame>(std::move(draft))));
  };
  frames_.clear();
  const int64_t first = query.frame / gop * gop;
  const bool is_known = !set_aside_.empty() && set_aside_[0]->number == first &&
                        has_same_settings(query, set_aside_for_);
  frames_ = is_known ? set_aside_ : WB_TRY(trip_->run(first, {on_progress, on_draft}));
  note([&](Update& update) {
    for (const auto& frame : frames_) {
      update.points.push_back(
          {frame->number, frame->anatomy.bytes, frame->anatomy.type,
           frame->quality ? std::optional(frame->quality->psnr()) : std::nullopt,
           frame->quality ? frame->quality->ssim() : std::nullopt});
    }
  });
  return {};
}

Status Engine::show(const Query& query, std::shared_ptr<const Frame> frame) {
  const Stopwatch stopwatch;
  auto painted = std::make_shared<Painted>(Painted{std::move(frame), query.views});
  for (const View view : query.views)
    painted->images.push_back(WB_TRY(paint(*painted->frame, view, query.gain)));
  painted->paint_ms = stopwatch.ms();
  painted->since_query = since_query_;
  shown_number_ = painted->frame->number;
  note([&](Update& update) { update.painted = painted; });
  return {};
}

}  // namespace wavebrook::preview
