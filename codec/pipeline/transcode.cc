#include "codec/pipeline/transcode.h"

namespace wavebrook {

Result<std::unique_ptr<Transcode>> Transcode::open(const TranscodeRequest& request,
                                                   const PendingDevice& device,
                                                   const Observer& observer) {
  WB_TRY(request.output.check_beside(request.input));
  auto transcode = std::make_unique<Transcode>(request, device, observer);
  WB_TRY(transcode->start());
  return transcode;
}

Status Transcode::start() {
  if (request_.compares_speed) timeline::start();
  media::Decoding decoding = request_.decoding;
  decoding.must_notice_damage = request_.is_strict || request_.is_lossless;
  decoding.needs_ffmpegs_frames = request_.is_lossless || request_.md5_path;
  source_ = WB_TRY(Source::open({request_.input,
                                 request_.hints,
                                 {&device_, request_.checker, request_.compares_speed, decoding}},
                                notifier()));
  const auto [in, out] = request_.filters.cycle();
  track_ = source_->track();
  track_.labels.video.frame_rate = request_.filters.output_rate(track_.labels.video.frame_rate);
  track_.time_base = track_.time_base.inverse().times(out).inverse();
  track_.stamp = request_.stamp;
  const int64_t first_pts = source_->upcoming()->pts;
  media::FrameIndex index;
  if (request_.start > 0) {
    constexpr int kMaxReordered = 64;
    Result<media::FrameIndex> found =
        source_->index([&](int64_t frames) { return frames - kMaxReordered < request_.start; });
    if (found.ok()) index = std::move(found).value();
  }
  WB_TRY(select(index, 0, request_.frame_limit));
  if (request_.start == 0) return {};
  const SourceFrame& first = *source_->upcoming();
  track_.origin = (first.pts - first_pts) * out +
                  (request_.start * in - first.number * out) * media::frame_duration(track_) / in;
  return {};
}

Status Transcode::select(const media::FrameIndex& index, int64_t first,
                         std::optional<int64_t> count) {
  FrameRange& range = setup_.range;
  setup_.origin = request_.start;
  range = {request_.start + first};
  if (count) range.end = range.first + std::min(*count, FrameRange::kEndless);
  const FrameRange input = request_.filters.input_for(range);
  if (!WB_TRY(about(request_.input, source_->seek(index, input.first))))
    return failure("{}: it ends before frame {}", request_.input, range.first);
  track_.input = &source_->input();
  if (count) source_->stop_before(input.end);
  return {};
}

Status Transcode::check() const {
  WB_TRY(observer_.check());
  return notices_.check().about(request_.input);
}

Status Transcode::start_device(const LoadRules& rules) {
  WB_TRY(check());
  setup_.rules = rules;
  changes_.emplace(*source_, setup_.rules, request_.is_lossless, notifier());
  setup_.frame_duration = media::frame_duration(source_->track());
  setup_.siting = source_->track().labels.siting();
  setup_.notify = notifier();

  // Decoding need not wait for a GPU to start. But a pipe may be idle for ever.
  constexpr int64_t kBacklogBytes = 256 << 20;
  const int64_t frame_bytes = rules.video.picture.bytes();
  while (!device_.is_ready() && !source_->is_pipe() &&
         std::ssize(backlog_) < kBacklogBytes / frame_bytes &&
         (backlog_.empty() || backlog_.back().frame)) {
    backlog_.push_back(WB_TRY(read()));
  }
  choice_ = WB_TRY(device_.get());
  stream_ = WB_TRY(choice_.open_stream());
  if (request_.checker) checker_ = WB_TRY(Stream::open({*request_.checker}));
  setup_.has_threads = stream_->has_own_memory() || cpu_threads() > 1;
  if (request_.compares_speed) {
    // More than a GPU's cache holds. Few, if the reference must code them.
    constexpr int64_t kTimedBytes = 128 << 20;
    contender_ = fastest_device(choice_);
    frames_to_time_ = std::clamp<int64_t>(kTimedBytes / frame_bytes, 1,
                                          contender_.device.backend == Backend::kGpu ? 100 : 8);
  }
  if (observer_.on_start) observer_.on_start(choice_);
  notices_.release();
  return {};
}

Status Transcode::drive(FrameConsumer& stage, FrameConsumer* checking, const Collect& collect) {
  std::deque<Path> paths;
  paths.emplace_back(*stream_, setup_, stage);
  if (PathSetup setup = setup_; checking != nullptr) {
    setup.is_checker = true;
    paths.emplace_back(*checker_, setup, *checking);
  }
  const auto write_all = [&]() -> Status {
    while (WB_TRY(collect())) WB_TRY(check());
    return {};
  };
  Status fed;
  std::jthread reader;
  if (setup_.has_threads) {
    reader = std::jthread([&] { fed = feed(paths, [] { return Status(); }); });
  } else {
    WB_TRY(feed(paths, write_all));
  }
  // Errors further down concern earlier frames, and cause those further up.
  Status status = without_exceptions(write_all);
  for (const Path& path : paths) status = status.ok() ? path.status() : status;
  if (!status.ok()) {
    source_->interrupt();
    for (Path& path : paths) path.cancel();
  }
  if (reader.joinable()) reader.join();
  WB_TRY(status);
  WB_TRY(fed);
  if (frames_ == 0)
    return failure("{}: it ends before frame {}", request_.input, setup_.range.first);
  return check();
}

Status Transcode::feed(std::deque<Path>& paths, const std::function<Status()>& after_each) {
  const FrameRange timed =
      request_.filters.input_for({setup_.range.first, setup_.range.first + frames_to_time_});
  Status status = without_exceptions([&]() -> Status {
    while (true) {
      if (backlog_.empty()) backlog_.push_back(WB_TRY(read()));
      const std::shared_ptr<const SourceFrame> frame = std::move(backlog_.front().frame);
      {
        const std::lock_guard lock(mutex_);
        undelivered_.push_back(std::move(backlog_.front()));
      }
      backlog_.pop_front();
      if (!frame) return {};
      if (frames_to_time_ > 0 && timed.contains(frame->number)) held_.push_back(frame);
      for (Path& path : paths) WB_TRY(path.submit(frame));
      WB_TRY(after_each());
    }
  });
  for (Path& path : paths) path.finish();
  return status;
}

Result<Transcode::Reading> Transcode::read() {
  WB_TRY(check());
  Reading reading{WB_TRY(about(request_.input, source_->read()))};
  reading.other_packets = source_->take_other_packets();
  reading.progress = source_->progress();
  if (!reading.frame) return reading;
  ++(reading.frame->is_from_gpu ? decoders_.on_gpu : decoders_.on_cpu);
  const Cycle cycle = request_.filters.cycle();
  const int64_t first = reading.frame->number * cycle.out / cycle.in;
  reading.first_output = first;
  if (!setup_.range.contains(first)) reading.other_packets.clear();
  if (cycle.output_at(reading.frame->number + 1) > setup_.range.first && first < setup_.range.end)
    WB_TRY(changes_.value().inspect(*reading.frame));
  return reading;
}

std::vector<media::AvPacket> Transcode::deliver(int64_t frames) {
  frames_ += frames;
  std::vector<media::AvPacket> packets;
  std::unique_lock lock(mutex_);
  const auto is_due = [&](const Reading& reading) {
    const int64_t end = frames > 0 ? setup_.range.first + frames_ : setup_.range.end;
    return reading.first_output ? *reading.first_output < end : frames == 0;
  };
  for (; !undelivered_.empty() && is_due(undelivered_.front()); undelivered_.pop_front()) {
    for (media::AvPacket& packet : undelivered_.front().other_packets)
      packets.push_back(std::move(packet));
    progress_ = undelivered_.front().progress;
  }
  lock.unlock();
  if (observer_.on_progress && frames > 0)
    observer_.on_progress({frames_, progress_, stopwatch_.seconds()});
  return packets;
}

Result<std::shared_ptr<media::FrameMd5>> Transcode::open_md5s(bool lists_source) const {
  if (!request_.md5_path) return nullptr;
  const media::Destination destination{*request_.md5_path, request_.output.may_overwrite,
                                       request_.output.is_live};
  WB_TRY(destination.check_beside(request_.input));
  const FrameRange& range = setup_.range;
  if (!lists_source)
    return media::FrameMd5::create(destination, track_, range.first - setup_.origin,
                                   range.end - setup_.origin);
  const auto [in, out] = request_.filters.cycle();
  media::Track track = source_->track();
  track.origin = track_.origin / out;
  return media::FrameMd5::create(destination, track, range.first / out * in,
                                 divide_up(range.end, out) * in);
}

std::optional<int64_t> Transcode::last_duration() const {
  const std::optional<int64_t> of_source = source_->last_duration();
  const auto [in, out] = request_.filters.cycle();
  if (!of_source || setup_.range.first + frames_ == setup_.range.end) return std::nullopt;
  return *of_source * out - (out - in) * setup_.frame_duration;
}

Status Transcode::differs_at(const std::string& place) const {
  return mismatch("the {} backend differs from the {} at {}", name_of(stream_->backend()),
                  name_of(checker_->backend()), place);
}

TranscodeReport Transcode::report(int64_t bytes) const {
  return {choice_,
          setup_.rules.filters.output_format(setup_.rules.video, ignore_notice),
          frames_,
          bytes,
          stopwatch_.seconds(),
          source_->is_damaged(),
          {decoders_.on_gpu, decoders_.on_cpu, source_->why_software()},
          std::nullopt,
          timeline::is_running() ? std::optional(timeline::stop()) : std::nullopt};
}

Result<std::optional<SpeedComparison>> Transcode::time_workload(const MakeWorkload& make) const {
  if (!request_.compares_speed) return std::nullopt;
  return WB_TRY(compare_speed(contender_, setup_.rules.video.picture.size,
                              static_cast<int>(std::min(frames_to_time_, frames_)), make));
}

Result<Workload> Transcode::replay(Stream& stream, FrameConsumer& stage,
                                   const Collect& collect) const {
  std::vector<Frame> frames;
  Loader loader(*stream_, setup_.rules);
  FramePool pool;
  for (const auto& source : held_) {
    const Frame loaded = WB_TRY(loader.load(source));
    frames.push_back(WB_TRY(pool.take(stream, loaded.picture.format, Memory::kHost, loaded)));
    copy_picture(*stream_, loaded.on(*stream_), frames.back().picture);
    WB_TRY(stream_->wait());
  }
  const int count = static_cast<int>(std::min(frames_to_time_, frames_));
  PathSetup setup = setup_;
  setup.has_threads = false;
  setup.range.end = setup.range.first + count;
  const auto path = std::make_shared<Path>(stream, setup, stage);
  const Workload workload = [=, &stream, uploads = FramePool()](int outputs) mutable -> Status {
    const FrameRange needed =
        setup.rules.filters.input_for({setup.range.first, setup.range.first + outputs});
    for (const Frame& frame : frames) {
      if (!needed.contains(frame.number)) break;
      WB_TRY(path->filter(WB_TRY(uploads.stage(stream, frame, Memory::kDevice))));
      while (WB_TRY(collect())) continue;
    }
    path->finish();
    while (WB_TRY(collect())) continue;
    return path->status();
  };
  // A single frame would leave most of Dirac's buffers unallocated.
  if (stream.has_own_memory()) WB_TRY(workload(count));
  return workload;
}

}  // namespace wavebrook
