#include "codec/jobs/clips/video.h"

#include "codec/pipeline/survey.h"

namespace wavebrook {

Video::Video(SourceRequest request, Filters filters, const PixelLayout& layout,
             std::optional<media::FrameIndex> index)
    : request_(std::move(request)),
      is_pipe_(request_.is_pipe()),
      asked_filters_(std::move(filters)),
      layout_(layout),
      has_index_(index.has_value()) {
  if (index) index_ = std::move(*index);
  if (!request_.hints.identity) request_.hints.identity = media::identity_of(request_.path);
}

Result<Video::Lent> Video::open_reader(int cores, bool may_pick) {
  SourceRequest request = request_;
  request.decoding.cores = cores;
  if (!may_pick) request.decoding.pool.reset();
  auto lent = std::make_unique<ImageReader>(WB_TRY(Reader::open(request, notes_.notifier())));
  if (may_pick && !lent->reader().source().picks()) picks_ = false;
  return lent;
}

Result<Video::Lent> Video::borrow(int cores) {
  WB_TRY(media::check_identity(request_.path, request_.hints.identity).about(request_.path));
  std::unique_lock lock(lending_);
  Lent lent = std::move(spare_);
  lock.unlock();
  const bool suits = lent && (lent->reader().source().picks() ||
                              lent->reader().source().request().decoding.cores >= cores);
  if (!suits) lent = WB_TRY(open_reader(cores, picks_));
  if (has_index_ && lent->reader().index() == nullptr) lent->reader().take_index(index_);
  return lent;
}

void Video::give_back(Lent lent) {
  // A reader that picks needs no memory between calls. Any other is worth more where it stands.
  if (lent->reader().source().picks()) {
    lent->rest();
  } else {
    picks_ = false;
  }
  const std::lock_guard lock(lending_);
  std::swap(spare_, lent);
}

void Video::drop_spare() {
  Lent dropped;
  const std::lock_guard lock(lending_);
  std::swap(spare_, dropped);
}

Status Video::open(int cores, const Observer& observer) {
  const std::lock_guard lock(learning_);
  if (facts_) return {};
  Lent lent = WB_TRY(open_reader(is_pipe_ ? 0 : cores, !is_pipe_));
  WB_TRY(learn(lent->reader(), observer));
  if (is_pipe_) {
    in_order_ = std::move(lent);
  } else {
    give_back(std::move(lent));
  }
  return {};
}

Status Video::learn(Reader& reader, const Observer& observer) {
  Observer choosing = observer;
  choosing.notify = notes_.notifier();
  Filters settled = WB_TRY(reader.settle(asked_filters_, choosing));
  const Source& source = reader.source();
  const int clock_factor = settled.clock_factor(source.track().time_base);
  const ImagePlan plan = WB_TRY(about(
      request_.path, ImagePlan::create(source, std::move(settled), layout_, choosing.notify)));
  facts_ = {plan, source.info().timecode(), media::sample_rate_of(source.info()), clock_factor,
            source.upcoming().value().pts};
  return {};
}

Status Video::make_index(int cores, const Observer& observer) {
  WB_TRY(open(cores, observer));
  const std::lock_guard lock(learning_);
  if (has_times_) return {};
  if (is_pipe_) return read_only_once();
  Lent lent = WB_TRY(borrow(cores));
  Reader& reader = lent->reader();
  const media::FrameIndex& made = *WB_TRY(about(request_.path, reader.make_index(observer)));
  if (!has_index_) index_ = made;
  has_index_ = true;

  const media::InputInfo& info = reader.source().info();
  const int64_t start = made.times.empty() ? facts().first_pts : made.times[0];
  const double first_time = info.has_timestamps ? info.seconds_at(start) : 0;
  std::vector<double> times(WB_TRY(count_outputs(*lent, observer)));
  for (int64_t i = 0; i < std::ssize(times); ++i)
    times[i] = first_time + reader.seconds_at(filters().input_at(i));
  times_ = std::move(times);
  has_times_ = true;
  give_back(std::move(lent));
  return {};
}

// Only the filters themselves know how many frames the last of their cycles gives.
Result<int64_t> Video::count_outputs(ImageReader& lent, const Observer& observer) {
  constexpr int64_t kLastInputs = 10;
  if (filters().keeps_count()) return index_.frames;
  // The list of extra frames must not change under a thread that reads ahead.
  stop_reading();
  Reader& reader = lent.reader();
  WB_TRY(list_extra_frames(reader.source(), filters(), FrameRange::kEndless, observer)
             .about(request_.path));
  WB_TRY(lent.start(facts().plan, false, notes_.notifier()));
  int64_t count = filters().output_at(std::max<int64_t>(index_.frames - kLastInputs, 0));
  std::vector<int64_t> last(filters().output_at(index_.frames + kLastInputs) - count);
  std::iota(last.begin(), last.end(), count);
  const auto take = [&](const Frame& frame) {
    count = frame.number + 1;
    return Status();
  };
  WB_TRY(reader.pick(last, 1, take, observer));
  return count;
}

bool Video::is_near_start(int64_t frame) const {
  constexpr int64_t kNear = 64;
  return !has_index_ && frame >= 0 && frame < kNear && filters().keeps_count();
}

Result<bool> Video::pick(std::span<const int64_t> numbers, int cores, bool is_strict,
                         const Take& take, const Observer& observer) {
  Lent lent = WB_TRY(borrow(cores));
  Reader& reader = lent->reader();
  const int64_t end = filters().input_for({numbers.back(), numbers.back() + 1}).end;
  WB_TRY(about(request_.path, reader.make_index(observer, end + media::kMaxReordered)));
  WB_TRY(lent->start(facts().plan, !reader.source().picks() && cores > 1, notes_.notifier()));
  Result<bool> are_there =
      reader.pick(numbers, cores, std::bind_front(take, std::ref(*lent)), observer);
  // Even after a failure, queued work must not outlast its memory.
  WB_TRY(reader.stream().wait());
  const bool is_named = are_there.status().message().starts_with(request_.path);
  WB_TRY(is_named ? are_there.status() : are_there.status().about(request_.path));
  if (is_strict && reader.source().is_damaged()) {
    const std::vector<std::string> lines = notes_.lines();
    return failure("{}: it is damaged: {}", request_.path, lines.empty() ? "" : lines.back());
  }
  if (!reader.source().is_damaged()) give_back(std::move(lent));
  return are_there;
}

Result<ImageReader*> Video::reader_in_order(const Observer& observer) {
  WB_TRY(open(1, observer));
  if (!in_order_) in_order_ = WB_TRY(open_reader(0, false));
  WB_TRY(in_order_->start(facts().plan, true, notes_.notifier()));
  return in_order_.get();
}

Result<std::optional<ReadFrame>> Video::read_in_order(int64_t number, const Observer& observer) {
  const bool follows = number == next_in_order_ || number == next_in_order_ - 1;
  if (!follows && !is_pipe_ && !is_near_start(number)) WB_TRY(make_index(1, observer));
  Reader& reader = WB_TRY(reader_in_order(observer))->reader();
  if (has_index_ && reader.index() == nullptr) reader.take_index(index_);
  next_in_order_ = number + 1;
  return reader.at(number, observer, Reading::kInOrder);
}

void Video::stop_reading() {
  if (is_pipe_) return;
  in_order_.reset();
  next_in_order_ = 0;
}

Result<FeedModel> Video::model(const Observer& observer) {
  const ImagePlan& plan = facts().plan;
  FeedModel model{.labels = plan.labels, .clock_factor = facts().clock_factor};
  if (model.labels.video.is_rgb()) {
    model.labels.video.set_encoding({plan.matrix, false});
    model.labels.tags.matrix = plan.matrix_tag;
  }
  if (is_pipe_) return model;
  WB_TRY(make_index(1, observer));
  model.source = {request_.path, request_.hints};
  model.times = times_;
  if (!times_.empty()) model.last_time = times_.back();
  return model;
}

Result<media::SoundSamples> Video::sound(double start, std::optional<double> stop,
                                         const Observer& observer) {
  if (is_pipe_) return read_only_once();
  media::InputHints hints = request_.hints;
  hints.copies_tracks = hints.is_cursory = true;
  const Notify notify = notes_.notifier();
  const auto input = WB_TRY(about(request_.path, media::Input::open(request_.path, notify, hints)));
  return about(request_.path,
               media::read_sound(*input, start, stop, notify, [&] { return observer.tell({}); }));
}

}  // namespace wavebrook
