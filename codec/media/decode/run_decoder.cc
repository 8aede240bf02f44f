#include "codec/media/decode/run_decoder.h"

#include <set>

#include "codec/media/decode/nvdec.h"
#include "codec/media/ffmpeg.h"
#include "codec/media/labels.h"
#include "codec/media/pixel_format.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook::media {
namespace {

constexpr int64_t kMostPacketBytes = 512 << 20;

std::atomic<int>& jobs_on(const Stream* card) {
  static std::mutex mutex;
  static std::map<int, std::atomic<int>> jobs;
  const std::lock_guard lock(mutex);
  return jobs[card != nullptr ? card->device().gpu_index : -1];
}

int64_t frame_bytes(int format, int width, int height) {
  return std::max(av_image_get_buffer_size(static_cast<AVPixelFormat>(format), width, height, 1),
                  1);
}

int64_t memory_of(const VideoFrame& frame) {
  if (frame.is_on_device()) return DenseFrames::bytes_for(frame.on_device.picture.format);
  return frame_bytes(frame.frame->format, frame.frame->width, frame.frame->height);
}

}  // namespace

// One decoder, which takes one run after another.
class RunDecoder::Engine {
 public:
  explicit Engine(RunDecoder& owner) : owner_(owner), setup_(owner.setup_) {}

  std::optional<Doubt> decode(Run& run) {
    Status status = without_exceptions([&] { return prepare(run.entry); });
    if (status.ok()) status = without_exceptions([&] { return decode_frames(run); });
    if (nvdec_ && !nvdec_->refusal().ok()) return Doubt{nvdec_->refusal(), true, next_packet_};
    if (!status.ok()) return Doubt{status, true, next_packet_};
    return has_doubt_ ? std::optional(Doubt{failure("the video is damaged"), false, next_packet_})
                      : std::nullopt;
  }

 private:
  Status prepare(const EntryPoint& entry) {
    const int64_t first = entry.first.number;
    // Without a flush, the frames that it still holds come out first. The entry's must not be one.
    const bool may_hold_entry = next_packet_ > first && last_overlap_ != first;
    if (decoder_ &&
        (entry.kind != EntryPoint::Kind::kIdr || may_hold_entry || decoder_->is_draining()))
      decoder_->flush();
    next_packet_ = first;
    has_begun_ = entry.kind == EntryPoint::Kind::kStart;
    has_doubt_ = false;
    unchecked_.clear();
    if (decoder_) return {};
    if (setup_.card != nullptr) nvdec_ = WB_TRY(Nvdec::open(*setup_.card, setup_.copies_to_host));
    decoder_ = WB_TRY(PacketDecoder::open(*owner_.video_, owner_.time_base_, setup_.cores_each,
                                          nvdec_ ? nvdec_.get() : setup_.host_frames));
    return {};
  }

  Status decode_frames(Run& run) {
    const auto doubt = [&] {
      has_doubt_ |= has_begun_ || run.entry.kind != EntryPoint::Kind::kRecovery;
    };
    // With the hardware, FFmpeg parses only headers, and for many faults there it only logs a line.
    const auto heed_log = [&] {
      if (!take_complaint().empty() && nvdec_) doubt();
    };
    const auto read = [&] {
      heed_log();
      return next_packet(run);
    };
    while (true) {
      const timeline::Span span(Activity::kDecoding, owner_.decoders_);
      std::optional<VideoFrame> frame = WB_TRY(decoder_->next(read, doubt));
      heed_log();
      if (frame && nvdec_ && nvdec_->is_damaged(*frame)) doubt();
      if (frame && has_begun_ && depends_on_history(*frame)) doubt();
      if (!frame || has_doubt_) return {};
      unchecked_.erase(frame->packet);
      has_begun_ |= frame->packet == run.entry.first.number;
      has_doubt_ = !has_begun_ && frame->packet > run.entry.first.number + kMostReordered;
      if (!has_begun_) continue;
      if (nvdec_) WB_TRY(nvdec_->unpack(*frame, owner_.pool_, owner_.dense_));
      if (hand_in(run, std::move(*frame))) return {};
    }
  }

  // After a doubt it claims the end, so that the decoder returns.
  NumberedPacket next_packet(Run& run) {
    const std::optional<NumberedPacket> packet =
        has_doubt_ ? std::nullopt : owner_.packet_for(run, next_packet_);
    has_doubt_ = !packet || (packet->packet && (packet->packet->flags & AV_PKT_FLAG_CORRUPT) != 0);
    if (has_doubt_) return {};
    unchecked_.insert(next_packet_++);
    return packet.value();
  }

  // FFmpeg learns from a stream to hold more frames back, and to distrust its times.
  bool depends_on_history(const VideoFrame& frame) const {
    return (owner_.video_->codec_id == AV_CODEC_ID_H264 &&
            decoder_->reorder_delay() != setup_.reorder_delay) ||
           (frame.frame->pts != AV_NOPTS_VALUE &&
            frame.frame->pts != frame.frame->best_effort_timestamp);
  }

  // Says whether the frame is the next run's.
  bool hand_in(Run& run, VideoFrame frame) {
    const std::lock_guard lock(owner_.mutex_);
    owner_.frame_bytes_ = memory_of(frame);
    if (nvdec_) owner_.decoder_bytes_ = nvdec_->surfaces() * frame.on_device.picture.format.bytes();
    if (frame.packet == run.next_entry) {
      last_overlap_ = frame.packet;
      run.overlap = std::move(frame);
      return true;
    }
    has_doubt_ = run.next_entry && frame.packet > *run.next_entry + kMostReordered;
    owner_.waiting_bytes_ += memory_of(frame);
    run.frames.push_back(std::move(frame));
    clear_frames(run);
    if (&run == &owner_.runs_.front() || run.cleared <= kLeastRoom) owner_.has_news_.notify_one();
    return false;
  }

  // Damage in a picture shows only as it comes out, which may be after frames that are predicted
  // from it. Some packets give no frame of their own, so the wait for them has a limit.
  void clear_frames(Run& run) {
    constexpr size_t kMostHeld = 18;
    for (; run.cleared < run.frames.size(); ++run.cleared) {
      const auto later = unchecked_.upper_bound(run.frames[run.cleared].packet);
      if (later != unchecked_.begin() && run.frames.size() - run.cleared <= kMostHeld) return;
      unchecked_.erase(unchecked_.begin(), later);
    }
  }

  RunDecoder& owner_;
  const RunSetup& setup_;
  std::unique_ptr<Nvdec> nvdec_;
  std::optional<PacketDecoder> decoder_;
  int64_t next_packet_ = 0;
  int64_t last_overlap_ = -1;
  std::set<int64_t> unchecked_;  // The packets whose frames have not come out.
  bool has_begun_ = false;       // Whether the run's own first frame has.
  bool has_doubt_ = false;
};

RunDecoder::RunDecoder(PacketWindow& window, const RunSetup& setup)
    : window_(window),
      setup_(setup),
      jobs_(jobs_on(setup.card)),
      video_(avcodec_parameters_alloc()) {
  ++jobs_;
}

RunDecoder::~RunDecoder() {
  --jobs_;
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  has_work_.notify_all();
}

Result<std::unique_ptr<RunDecoder>> RunDecoder::start(const Input& input, PacketWindow& window,
                                                      const RunSetup& setup,
                                                      const EntryPoint& entry) {
  constexpr int64_t kHostBytes = int64_t{1} << 30;
  constexpr int64_t kCardBytes = int64_t{2300} << 20;
  constexpr int kMostSurfaces = 44, kReferenceFrames = 6;
  auto runs = std::make_unique<RunDecoder>(window, setup);
  AVCodecParameters& video = *runs->video_;
  WB_TRY(checked(avcodec_parameters_copy(&video, input.video().codecpar), "cannot decode it"));
  video.video_delay = setup.reorder_delay;
  runs->time_base_ = input.time_base();
  runs->stream_ =
      WB_TRY(setup.card != nullptr ? setup.card->open_sibling() : Stream::open({Backend::kCpu}));
  runs->meter_.emplace(*runs->stream_);
  runs->memory_ =
      setup.card != nullptr ? std::min(kCardBytes, runs->stream_->free_bytes() / 3) : kHostBytes;
  runs->frame_bytes_ = frame_bytes(video.format, video.width, video.height);
  runs->decoder_bytes_ =
      runs->frame_bytes_ *
      (setup.card != nullptr ? kMostSurfaces : setup.cores_each + kReferenceFrames);
  runs->place_ = {entry};
  runs->next_packet_ = entry.first.number;
  const std::lock_guard lock(runs->mutex_);
  runs->open_run(entry);
  return runs;
}

void RunDecoder::top_up() {
  // More than keeps pace with the frames, and too few to hold them up.
  constexpr int kPacketsBetweenFrames = 16;
  std::unique_lock lock(mutex_);
  for (int count = 0;
       wants_packet() && (count < kPacketsBetweenFrames || runs_.front().cleared == 0); ++count)
    hand_out_packet(lock);
  add_decoder();
}

bool RunDecoder::wants_packet() const {
  const int most_runs = decoders_ + decoders_ / 2 + 2;
  return !has_all_packets_ && std::ssize(runs_) <= most_runs &&
         window_.bytes() < kMostPacketBytes / jobs_ && window_.is_at_hand(next_packet_);
}

void RunDecoder::hand_out_packet(std::unique_lock<std::mutex>& lock) {
  // Each run costs a frame or two that are decoded twice, and an open GOP a new start of the card.
  constexpr int kShortestIntraRun = 8, kShortestRun = 24, kShortestAfterRecovery = 128;
  lock.unlock();
  const PacketWindow::Item& item = window_.at(next_packet_);
  lock.lock();
  if (const std::optional<EntryPoint>& entry = item.entry) {
    const bool is_intra = is_intra_only(*video_);
    const bool restarts_card = setup_.card != nullptr && entry->kind == EntryPoint::Kind::kRecovery;
    if (next_packet_ - runs_.back().entry.first.number >= (is_intra        ? kShortestIntraRun
                                                           : restarts_card ? kShortestAfterRecovery
                                                                           : kShortestRun))
      open_run(*entry);
  }
  packets_.push_back(item.packet);
  ++next_packet_;
  has_all_packets_ = !item.packet.packet;
  for (Run& run : runs_) {
    if (std::exchange(run.is_starved, false) || has_all_packets_) has_work_.notify_all();
  }
}

void RunDecoder::open_run(const EntryPoint& entry) {
  if (!runs_.empty()) {
    runs_.back().next_entry = entry.first.number;
    run_length_ = entry.first.number - runs_.back().entry.first.number;
  }
  runs_.push_back({entry});
  has_work_.notify_all();
  add_decoder();
}

// If there is work and memory for one more. For all decoders to keep busy, each but the first must
// have half a run waiting on average. The new one may do with less.
void RunDecoder::add_decoder() {
  const int64_t bytes =
      (decoders_ + 1) * decoder_bytes_ + (2 * decoders_ - 1) * run_length_ / 4 * frame_bytes_;
  const bool has_work = decoders_ < std::ssize(runs_) && !runs_.back().is_taken;
  if (decoders_ > 0 &&
      (!has_work || decoders_ * jobs_ >= setup_.decoders || bytes > memory_share()))
    return;
  threads_.emplace_back([this] { serve(); });
  ++decoders_;
}

// Until the run has a frame to give, or is over.
void RunDecoder::await(Run& run, std::unique_lock<std::mutex>& lock) {
  while (run.cleared == 0 && !run.is_over && !doubt_) {
    if (!run.is_starved) {
      has_news_.wait(lock);
    } else if (&run == &runs_.front() && window_.bytes() > kMostPacketBytes) {
      doubt_ = Doubt{failure("a GOP is too long to keep for a second try"), false, next_packet_};
    } else {
      hand_out_packet(lock);
    }
  }
}

Result<std::optional<VideoFrame>> RunDecoder::next() {
  while (true) {
    top_up();
    std::unique_lock lock(mutex_);
    Run& run = runs_.front();
    await(run, lock);
    if (run.cleared > 0) return give_frame(run, lock);
    if (run.doubt) doubt_ = run.doubt;
    if (doubt_ || !run.overlap || !WB_TRY(begins_with(runs_[1], *run.overlap, lock)))
      return std::nullopt;
    runs_.pop_front();
    place_ = {runs_.front().entry};
    while (packets_.front().number < place_.entry.first.number) packets_.pop_front();
    window_.drop_before(place_.entry.first.number);
    has_work_.notify_all();
  }
}

Result<std::optional<VideoFrame>> RunDecoder::give_frame(Run& run,
                                                         std::unique_lock<std::mutex>& lock) {
  VideoFrame frame = std::move(run.frames.front());
  run.frames.pop_front();
  --run.cleared;
  ++place_.frames;
  if (!has_spare_memory(kLeastRoom)) has_work_.notify_all();
  waiting_bytes_ -= memory_of(frame);
  lock.unlock();
  WB_TRY(DenseFrames::unpack(*stream_, frame, pool_));
  return frame;
}

Result<bool> RunDecoder::starts_with(VideoFrame& frame) {
  top_up();
  std::unique_lock lock(mutex_);
  return begins_with(runs_.front(), frame, lock);
}

Result<bool> RunDecoder::begins_with(Run& run, VideoFrame& frame,
                                     std::unique_lock<std::mutex>& lock) {
  await(run, lock);
  if (run.cleared > 0) {
    VideoFrame& first = run.frames.front();
    lock.unlock();
    const bool is_same = traits_of(*first.frame) == traits_of(*frame.frame) &&
                         pts_of(*first.frame) == pts_of(*frame.frame) &&
                         scan_of(*first.frame) == scan_of(*frame.frame) &&
                         WB_TRY(have_same_samples(first, frame));
    lock.lock();
    if (is_same) return true;
  }
  if (!doubt_)
    doubt_ = run.doubt.value_or(
        Doubt{failure("two decoders differ at a key frame"), false, run.entry.first.number});
  return false;
}

// The first is ours. The second is in host memory if it is a plain decoder's.
Result<bool> RunDecoder::have_same_samples(VideoFrame& first, VideoFrame& second) {
  for (VideoFrame* frame : {&first, &second}) WB_TRY(DenseFrames::unpack(*stream_, *frame, pool_));
  if (first.is_on_device() && second.is_on_device())
    return WB_TRY(meter_->measure(first.on_device.picture, second.on_device.picture)).is_exact();
  if (!first.is_on_device())
    return first.image && second.image && !first_difference(*first.image, *second.image);
  Picture copy;
  WB_TRY(copy.reshape(reference_stream(), first.on_device.picture.format, Memory::kHost));
  copy_picture(*stream_, first.on_device.picture, copy.view());
  WB_TRY(stream_->wait());
  return second.image && !first_difference(Image::of(copy.view()), *second.image);
}

void RunDecoder::serve() {
  Engine engine(*this);
  while (Run* run = take_run()) {
    std::optional<Doubt> doubt = engine.decode(*run);
    const std::lock_guard lock(mutex_);
    if (!doubt) run->cleared = run->frames.size();
    run->doubt = std::move(doubt);
    run->is_over = true;
    has_news_.notify_one();
  }
}

RunDecoder::Run* RunDecoder::take_run() {
  std::unique_lock lock(mutex_);
  has_work_.wait(lock, [&] { return !runs_.back().is_taken || has_all_packets_ || is_cancelled_; });
  const auto run = std::ranges::find(runs_, false, &Run::is_taken);
  if (run == runs_.end() || is_cancelled_) return nullptr;
  run->is_taken = true;
  return &*run;
}

// Nothing once it is cancelled.
std::optional<NumberedPacket> RunDecoder::packet_for(Run& run, int64_t number) {
  const timeline::Span waiting = timeline::Span::idle();
  std::unique_lock lock(mutex_);
  while (!is_cancelled_ && (number >= next_packet_ || !has_room_for(run, number))) {
    run.is_starved = number >= next_packet_;
    if (run.is_starved) has_news_.notify_one();
    has_work_.wait(lock);
  }
  if (is_cancelled_) return std::nullopt;
  return number == run.entry.first.number ? run.entry.first
                                          : packets_[number - packets_.front().number];
}

// The caller waits for the first run, and at its end for the second. Short of memory, the others
// stop in steps before their ends, since the frames that are due soonest are worth the most.
bool RunDecoder::has_room_for(const Run& run, int64_t packet) const {
  int64_t place = 0;
  while (&runs_[place] != &run) ++place;
  if (place <= 1 && run.cleared < kLeastRoom) return true;
  const int64_t others = decoders_ - 1;
  const int64_t frames_short =
      others * (run_length_ + 1) - (memory_share() - decoders_ * decoder_bytes_) / frame_bytes_;
  const int64_t step = others > 0 ? 2 * frames_short / (others * decoders_) : 0;
  const int64_t overlap = setup_.reorder_delay + 1;
  const bool is_ahead =
      place > 0 && step > 0 && run.next_entry && *run.next_entry + overlap - packet <= place * step;
  return has_spare_memory(place == 0 ? 0 : kLeastRoom) && !is_ahead;
}

}  // namespace wavebrook::media
