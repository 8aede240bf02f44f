#include "codec/pipeline/job.h"

#include <cmath>

#include "codec/filters/settle.h"
#include "codec/pipeline/survey.h"

namespace wavebrook {
namespace {

// A reader takes about the device memory of this many frames.
int64_t frames_of_memory(const Filters& filters) {
  constexpr int kLoading = 12, kEachFilter = 4, kEachNeighbour = 6;
  int64_t frames = kLoading;
  for (const FilterPointer& filter : filters.list)
    frames += kEachFilter + 2 * filter->reach() * kEachNeighbour;
  return frames;
}

}  // namespace

Result<std::unique_ptr<Job>> Job::open(const TranscodeRequest& request, const PendingDevice& device,
                                       const Observer& observer) {
  WB_TRY(request.output.check_beside(request.input));
  auto job = std::make_unique<Job>(request, device, observer);
  if (!request.ledger) job->request_.ledger = std::make_shared<MemoryLedger>();
  WB_TRY(job->open_reader());
  if (WB_TRY(job->has_room_on_device())) return job;
  job.reset();
  const PendingDevice cpu([] { return choose_cpu("the GPU has too little free memory"); });
  TranscodeRequest alone = request;
  alone.ledger.reset();
  job = WB_TRY(open(alone, cpu, observer));
  job->adviser()("the GPU has too little free memory for this video, so the CPU does the work");
  return job;
}

// A job that needs little does not wait for the GPU to start. One that cannot move goes on anyway.
Result<bool> Job::has_room_on_device() {
  constexpr int64_t kLittle = 256 << 20;
  const SampleTraits& samples = source().samples();
  const int64_t chroma =
      samples.size.area() >> (samples.chroma_shift_across + samples.chroma_shift_down);
  const int64_t frame_bytes = (samples.size.area() + 2 * chroma) * divide_up(samples.bit_depth, 8);
  const int64_t bytes = frame_bytes * (frames_of_memory(request_.filters) + request_.stage_frames);
  if (bytes < kLittle || source().request().is_pipe()) return true;
  const DeviceChoice choice = WB_TRY(device_.get());
  const bool was_asked_for = choice.reason.empty() || request_.checker ||
                             request_.decoding.choice == media::DecoderChoice::kGpu;
  return was_asked_for || bytes / 3 * 2 <= request_.ledger->capacity(*WB_TRY(choice.open_stream()));
}

void Job::claim_memory(const LoadPlan& plan) {
  const VideoFormat& input = plan.labels.video;
  const int64_t output_bytes = plan.filters.output_format(input, ignore_notice).picture.bytes();
  reader_bytes_ =
      std::max<int64_t>(input.picture.bytes(), output_bytes) * frames_of_memory(plan.filters);
  const int64_t least = output_bytes * request_.stage_frames;
  memory_ = request_.ledger->claim(reader_->stream(), reader_bytes_ + least,
                                   reader_bytes_ + least * request_.stage_multiple);
}

Status Job::open_reader() {
  if (request_.compares_speed) timeline::start();
  SourceRequest wanted = request_.source_on(device_);
  wanted.decoding.must_notice_damage = request_.is_strict || request_.is_lossless;
  wanted.decoding.needs_ffmpegs_frames = request_.is_lossless || request_.md5_path;
  wanted.hints.keeps_headers = request_.is_lossless;
  reader_ = WB_TRY(Reader::open(wanted, notifier()));
  WB_TRY(settle_filters());
  if (request_.start == 0) return select(0, request_.frame_limit);

  const int64_t first_pts = source().upcoming()->pts;
  // Where there can be no index, the reader decodes its way.
  const int64_t enough = request_.start + media::kMaxReordered;
  static_cast<void>(reader_->make_index({.stop = observer_.stop}, enough));
  WB_TRY(select(0, request_.frame_limit));
  const SourceFrame& first = source().upcoming().value();
  const Cycle cycle = request_.filters.cycle();
  const auto duration =
      static_cast<double>(media::frame_duration(output_track(source().track().labels)));
  const double lead = request_.filters.input_at(request_.start) - static_cast<double>(first.number);
  origin_ = (first.pts - first_pts) * clock_factor() +
            std::llround(lead * duration * cycle.out / cycle.in);
  return {};
}

// Nobody has asked for the filters of a viewing copy, so it tells of them only if there are any.
// Live video is not held up for them, and goes by its label.
Status Job::settle_filters() {
  Filters& filters = request_.filters;
  const bool is_live = source().request().is_pipe() && request_.is_live();
  const bool has_asked = !questions_of(filters, source().track().labels.video.scan).is_empty();
  const bool adds_progressive = request_.wants_progressive && !filters.deinterlaces();
  const bool is_interlaced =
      filters.field_order.value_or(source().track().labels.video.scan) != Scan::kProgressive;
  if (adds_progressive && (!is_live || is_interlaced))
    filters.put_first(WB_TRY(Filters::parse(is_live ? "deinterlace-mc=field" : "progressive")));
  NoteList choice;
  filters = WB_TRY(
      reader_->settle(filters, {.notify = choice.notifier(), .stop = observer_.stop}, is_live));
  Notify tell = has_asked ? adviser() : ignore_notice;
  if (adds_progressive && filters.deinterlaces()) tell = notifier();
  for (const std::string& line : choice.lines()) tell(line);
  return {};
}

media::Track Job::output_track(media::Labels labels) const {
  media::Track track = source().track();
  labels.video.frame_rate = request_.filters.output_rate(track.labels.video.frame_rate);
  track.labels = std::move(labels);
  track.time_base = track.time_base.inverse().times(clock_factor()).inverse();
  track.origin = origin_;
  track.first_pts = track.first_pts * clock_factor() + origin_;
  track.stamp = request_.stamp;
  return track;
}

Status Job::select(int64_t first, std::optional<int64_t> count) {
  range_ = {request_.start + first};
  if (count) range_.end = range_.first + std::min(*count, FrameRange::kEndless);
  if (count == 0) return {};
  WB_TRY(list_extra_frames(source(), request_.filters, range_.first, {.stop = observer_.stop})
             .about(request_.input));
  const FrameRange inputs = request_.filters.input_for(range_);
  const bool is_there =
      WB_TRY(about(request_.input, reader_->seek(inputs, {.stop = observer_.stop})));
  return is_there ? Status() : ends_too_soon();
}

Result<std::shared_ptr<media::FrameMd5>> Job::list_inputs() {
  media::Track track = source().track();
  track.origin = origin_ / clock_factor();
  track.first_pts += track.origin;
  FrameRange inputs = range_;
  for (auto filter = request_.filters.list.rbegin(); filter != request_.filters.list.rend();
       ++filter)
    inputs = (*filter)->cycle().inputs_for(inputs);
  return open_md5s(track, inputs);
}

Result<std::shared_ptr<media::FrameMd5>> Job::list_outputs() {
  return open_md5s(output_track(source().track().labels),
                   {range_.first - request_.start, range_.end - request_.start});
}

Result<std::shared_ptr<media::FrameMd5>> Job::open_md5s(const media::Track& track,
                                                        FrameRange range) {
  if (!request_.md5_path) return nullptr;
  media::Destination destination = request_.output;
  destination.path = *request_.md5_path;
  destination.may_overwrite |= request_.replaces_md5s;
  WB_TRY(destination.check_beside(request_.input));
  md5s_ = WB_TRY(media::FrameMd5::create(destination, track, range.first, range.end));
  return md5s_;
}

Status Job::ends_too_soon() const {
  return failure("{}: it ends before frame {}", request_.input, range_.first);
}

Status Job::check() const {
  WB_TRY(observer_.check());
  return notices_.check().about(request_.input);
}

Status Job::start(const LoadPlan& plan) {
  WB_TRY(check());
  if (request_.compares_speed) {
    // The timed frames are more than a GPU's cache holds, but few if the reference must code them.
    constexpr int64_t kTimedBytes = 128 << 20;
    contender_ = fastest_device(WB_TRY(device_.get()));
    const int max_frames = contender_.device.backend == Backend::kGpu ? 100 : 8;
    max_timed_frames_ =
        std::clamp<int64_t>(kTimedBytes / plan.labels.video.picture.bytes(), 1, max_frames);
  }
  const ReadOptions options{.has_threads = true,
                            .watches_changes = true,
                            .is_lossless = request_.is_lossless,
                            .notify = notifier(),
                            .on_read = std::bind_front(&Job::take_companions, this)};
  WB_TRY(reader_->start(plan, options, range_));
  choice_ = WB_TRY(device_.get());
  claim_memory(plan);
  has_threads_ = reader_->has_threads();
  if (observer_.on_start) observer_.on_start(choice_);
  notices_.release();
  return {};
}

Status Job::take_companions(const std::optional<SourceFrame>& frame) {
  Companions companions{.progress = source().progress()};
  if (frame) companions.first_output = request_.filters.output_during(frame->number);
  // The frames after the range are read only for the filters, and their sound is not wanted.
  is_past_range_ = is_past_range_ || companions.first_output >= range_.end;
  if (frame && companions.first_output < range_.first) {
    reader_->source().skip_other_packets();
  } else if (!is_past_range_) {
    companions.other_packets = reader_->source().take_other_packets();
  }
  if (frame) {
    companions.seconds = static_cast<double>(frame->pts) * source().track().time_base.value();
    if (!is_past_range_ && range_.end < FrameRange::kEndless) {
      const double left =
          request_.filters.input_at(range_.end) - static_cast<double>(frame->number);
      end_seconds_ = companions.seconds + left / source().track().labels.video.frame_rate.value();
    }
    if (frame->is_from_gpu) ++decoders_.on_gpu;
    if (!frame->is_from_gpu) ++decoders_.on_cpu;
    const FrameRange timed =
        request_.filters.input_for({range_.first, range_.first + max_timed_frames_});
    if (max_timed_frames_ > 0 && timed.contains(frame->number)) timed_inputs_.push_back(*frame);
  }
  const std::lock_guard lock(mutex_);
  undelivered_.push_back(std::move(companions));
  return {};
}

Status Job::drive(FrameConsumer& stage, FrameConsumer* checking, const Collect& collect) {
  const auto write_all = [&]() -> Status {
    while (WB_TRY(collect())) WB_TRY(check());
    return {};
  };
  Status fed;
  std::jthread feeder;
  if (has_threads_) {
    feeder = std::jthread([&] { fed = feed(stage, checking, [] { return Status(); }); });
  } else {
    fed = feed(stage, checking, write_all);
  }
  const Status written = without_exceptions(write_all);
  if (!written.ok()) {
    reader_->cancel();
    stage.cancel();
    if (checking != nullptr) checking->cancel();
  }
  if (feeder.joinable()) feeder.join();
  // Errors further down concern earlier frames, and cause those further up.
  WB_TRY(written);
  WB_TRY(fed);
  return frames_ == 0 ? ends_too_soon() : check();
}

// The stages are flushed after a failure too, so that all frames before it are written.
Status Job::feed(FrameConsumer& stage, FrameConsumer* checking,
                 const std::function<Status()>& after_each) {
  Status status = without_exceptions([&]() -> Status {
    while (std::optional<ReadFrame> read = WB_TRY(reader_->next())) {
      WB_TRY(check());
      read->frame.number -= request_.start;
      read->by_checker.number -= request_.start;
      WB_TRY(stage.submit(read->frame));
      if (checking != nullptr) WB_TRY(checking->submit(read->by_checker));
      WB_TRY(after_each());
    }
    return {};
  });
  reader_->end_reading();
  for (FrameConsumer* consumer : {&stage, checking}) {
    if (consumer == nullptr) continue;
    const Status flushed = without_exceptions([&] { return consumer->flush(); });
    if (status.ok()) status = flushed;
  }
  return status;
}

// Counts frames as written, and writes the packets of other tracks that go before them. With no
// frames, it writes those that follow the last.
Status Job::deliver(int64_t frames, media::Sink& sink) {
  frames_ += frames;
  const int64_t end = frames > 0 ? range_.first + frames_ : range_.end;
  const auto is_due = [&](const Companions& companions) {
    return companions.first_output ? *companions.first_output < end : frames == 0;
  };
  std::vector<media::AvPacket> packets;
  double seconds = -INFINITY;
  std::unique_lock lock(mutex_);
  while (!undelivered_.empty() && is_due(undelivered_.front())) {
    std::ranges::move(undelivered_.front().other_packets, std::back_inserter(packets));
    seconds = std::max(seconds, undelivered_.front().seconds);
    progress_ = undelivered_.front().progress;
    undelivered_.pop_front();
  }
  lock.unlock();
  if (observer_.on_progress && frames > 0)
    observer_.on_progress({frames_, progress_, stopwatch_.seconds()});
  WB_TRY(sink.write_others(std::move(packets)));
  return std::isfinite(seconds) ? sink.end_others_before(seconds - media::kInterleavingSeconds)
                                : Status();
}

std::optional<int64_t> Job::last_duration() const {
  const std::optional<int64_t> of_source = source().last_duration();
  const Cycle cycle = request_.filters.cycle();
  if (!of_source || range_.first + frames_ == range_.end) return std::nullopt;
  const int64_t usual = media::frame_duration(source().track()) * clock_factor();
  return *of_source * clock_factor() - usual + usual * cycle.in / cycle.out;
}

Status Job::refute(const Difference& difference) const {
  return about_frame(
      difference.frame,
      mismatch("the {} backend differs from the {} at {}", name_of(reader_->stream().backend()),
               name_of(reader_->checker()->backend()), difference.place));
}

Result<TranscodeReport> Job::finish(const LoadPlan& plan, media::Sink& sink, Status status) {
  const std::string& path = request_.output.path;
  if (source().is_damaged_master()) sink.mark_loss();
  if (status.ok()) status = sink.end(last_duration()).about(path);
  if (status.ok()) status = deliver(0, sink).about(path);
  if (status.ok() && end_seconds_ && range_.first + frames_ == range_.end)
    status = sink.write_others(reader_->source().take_late_packets(*end_seconds_)).about(path);
  if (status.ok()) status = check();
  TranscodeReport report{choice_, WB_TRY(plan.output_labels()).video, frames_};
  report.bytes = WB_TRY(finish_sink(sink, request_.output, status));
  report.seconds = stopwatch_.seconds();
  report.is_input_damaged = source().is_damaged();
  report.is_master_damaged = source().is_damaged_master();
  report.decoders = {decoders_.on_gpu, decoders_.on_cpu, source().frames().why_software()};
  if (timeline::is_running()) report.busy = timeline::stop();
  if (md5s_) WB_TRY(md5s_->finish());
  return report;
}

// The workload takes the job's first frames from host memory through the filters and the stage.
Result<Workload> Job::replay(Stream& stream, FrameConsumer& stage, const Collect& collect) const {
  const LoadPlan& plan = reader_->plan();
  Stream& own = reader_->stream();
  std::vector<Frame> frames;
  Loader loader(own, plan);
  FramePool pool;
  for (const SourceFrame& source : timed_inputs_) {
    const Frame loaded = WB_TRY(loader.load(source));
    frames.push_back(WB_TRY(pool.take(stream, loaded.picture.format, Memory::kHost, loaded)));
    copy_picture(own, loaded.on(own), frames.back().picture);
    WB_TRY(own.wait());
  }
  const auto chain = std::make_shared<FilterChain>(stream, plan.filters, reader_->chain_input());
  const auto pass_on = [=, this, &stage](const std::optional<Frame>& input,
                                         FrameRange wanted) -> Status {
    for (Frame& output : WB_TRY(chain->push(input, wanted))) {
      output.number -= request_.start;
      WB_TRY(stage.submit(output));
    }
    if (!input) WB_TRY(stage.flush());
    while (WB_TRY(collect())) continue;
    return {};
  };
  const Workload workload = [=, this, &stream,
                             uploads = FramePool()](int outputs) mutable -> Status {
    const FrameRange wanted{range_.first, range_.first + outputs};
    const FrameRange needed = request_.filters.input_for(wanted);
    for (const Frame& frame : frames) {
      if (!needed.contains(frame.number)) break;
      const Frame uploaded = WB_TRY(uploads.stage(stream, frame, Memory::kDevice));
      WB_TRY(pass_on(uploaded, wanted));
    }
    return pass_on(std::nullopt, wanted);
  };
  // A single frame would leave most of Dirac's buffers unallocated.
  if (stream.has_own_memory()) WB_TRY(workload(timed_frames()));
  return workload;
}

}  // namespace wavebrook
