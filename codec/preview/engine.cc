#include "codec/preview/engine.h"

namespace wavebrook::preview {
namespace {

bool has_same_device(const Wish& a, const Wish& b) {
  return a.backend == b.backend && a.gpu_index == b.gpu_index;
}

bool has_same_settings(const Wish& a, const Wish& b) {
  return a.opening == b.opening && a.request.recipe == b.request.recipe &&
         a.inspects == b.inspects && has_same_device(a, b);
}

}  // namespace

void Engine::wish_for(Wish wish) {
  const std::lock_guard lock(mutex_);
  next_wish_ = std::move(wish);
  next_since_ = {};
  news_.is_busy = true;
  has_wish_.notify_one();
}

News Engine::take_news() {
  const std::lock_guard lock(mutex_);
  return std::exchange(
      news_, {.is_busy = news_.is_busy, .progress = news_.progress, .device = news_.device});
}

void Engine::note(const std::function<void(News&)>& change) {
  const std::lock_guard lock(mutex_);
  change(news_);
}

void Engine::report(const std::function<void(News&)>& change) {
  note(change);
  wake_();
}

void Engine::serve(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (!has_wish_.wait(lock, stop, [&] { return next_wish_.has_value(); }) ||
        stop.stop_requested())
      return;
    const Wish wish = std::exchange(next_wish_, std::nullopt).value();
    since_wish_ = next_since_;
    lock.unlock();
    const Status status = without_exceptions([&] { return fulfil(wish, stop); });
    if (!status.ok()) {
      // A GPU that has failed gets another chance with the next wish.
      trip_.reset();
      coders_.reset();
      stream_.reset();
    }
    report([&](News& news) {
      news.is_busy = next_wish_.has_value();
      news.progress.reset();
      if (!news.is_busy) news.outcome = status;
    });
  }
}

Status Engine::fulfil(const Wish& wish, const std::stop_token& stop) {
  if (wish.given) return show(wish, wish.given);
  if (!clip_ || wish.opening != served_.opening) WB_TRY(open_clip(wish));
  if (!trip_ || !has_same_settings(wish, served_)) WB_TRY(prepare(wish));
  const auto holds_frame = [&] {
    return !frames_.empty() && wish.frame >= frames_.front()->number &&
           wish.frame <= frames_.back()->number;
  };
  if (!holds_frame()) WB_TRY(code(wish, stop));
  if (holds_frame()) return show(wish, frames_[wish.frame - frames_.front()->number]);
  report([&](News& news) {
    news.beyond_end =
        frames_.empty() ? wish.frame / trip_->gop() * trip_->gop() : frames_.back()->number + 1;
  });
  return {};
}

Status Engine::open_clip(const Wish& wish) {
  trip_.reset();
  clip_.reset();
  shown_number_.reset();
  report([](News& news) { news = {.is_busy = true}; });
  clip_ = WB_TRY(Clip::open(
      {wish.request.input, wish.request.raw},
      [this](const std::string& line) { note([&](News& news) { news.notices.push_back(line); }); },
      [this](int64_t frames) { report([&](News& news) { news.frames = frames; }); }));
  const Source& source = clip_->source();
  ClipFacts facts{source.track().labels.video, source.samples().name, source.input().holds_dirac()};
  facts.video.picture.size = source.samples().size;
  report([&](News& news) { news.clip = facts; });
  return {};
}

Status Engine::prepare(const Wish& wish) {
  trip_.reset();
  frames_.clear();
  if (!coders_ || !has_same_device(wish, served_)) {
    coders_.reset();
    stream_ = WB_TRY(Stream::open(WB_TRY(choose_device(wish.backend, wish.gpu_index)).device));
    coders_ = std::make_unique<Vc2Coders>(*stream_);
  }
  const bool is_new = !has_same_settings(wish, served_);
  const bool keeps_notices = wish.opening != served_.opening;
  served_ = wish;
  note([&](News& news) {
    news.device = describe(stream_->device());
    news.has_new_settings |= is_new;
    if (is_new) news.points.clear();
    if (is_new && !keeps_notices) news.notices.clear();
  });
  trip_ = WB_TRY(RoundTrip::create(*stream_, *coders_, *clip_, wish.request,
                                   wish.inspects && clip_->source().input().holds_dirac(),
                                   [this](const std::string& line) {
                                     note([&](News& news) { news.notices.push_back(line); });
                                   }));
  return {};
}

Status Engine::code(const Wish& wish, const std::stop_token& stop) {
  const int gop = trip_->gop();
  const auto on_progress = [&](double share) {
    bool is_stale = stop.stop_requested();
    report([&](News& news) {
      news.progress = share;
      is_stale |= next_wish_ && (!has_same_settings(*next_wish_, wish) || next_wish_->given ||
                                 next_wish_->frame / gop != wish.frame / gop);
    });
    return is_stale ? failure("cancelled") : Status();
  };
  const auto on_draft = [&](Frame draft) {
    draft.is_draft = true;
    // Where only the settings have changed, the old picture is the better one to wait with.
    if (wish.wants_draft && draft.number == wish.frame && draft.number != shown_number_)
      static_cast<void>(show(wish, std::make_shared<Frame>(std::move(draft))));
  };
  frames_.clear();
  frames_ = WB_TRY(trip_->run(wish.frame / gop * gop, {on_progress, on_draft}));
  note([&](News& news) {
    for (const auto& frame : frames_) {
      news.points.push_back(
          {frame->number, frame->anatomy.bytes, frame->anatomy.type,
           frame->quality ? std::optional(frame->quality->psnr()) : std::nullopt});
    }
  });
  return {};
}

Status Engine::show(const Wish& wish, std::shared_ptr<const Frame> frame) {
  const Stopwatch stopwatch;
  auto painted = std::make_shared<Painted>(Painted{std::move(frame), wish.views});
  for (const View view : wish.views)
    painted->images.push_back(WB_TRY(paint(*painted->frame, view, wish.gain)));
  painted->paint_ms = stopwatch.ms();
  painted->since_wish = since_wish_;
  shown_number_ = painted->frame->number;
  note([&](News& news) { news.painted = painted; });
  return {};
}

}  // namespace wavebrook::preview
