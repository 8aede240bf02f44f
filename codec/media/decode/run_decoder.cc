#include "codec/media/decode/run_decoder.h"

#include "codec/media/decode/run_engine.h"
#include "codec/media/ffmpeg.h"
#include "codec/media/labels.h"
#include "codec/media/pixel_format.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook::media {
namespace {

constexpr int64_t kMaxPacketBytes = 512 << 20;
constexpr int kMaxSurfaces = 44;

int64_t memory_on(Stream& card) {
  constexpr int64_t kMaxBytes = int64_t{6} << 30;
  return std::min(card.free_bytes() / 3, kMaxBytes);
}

std::atomic<int>& jobs_on(const Stream* card) {
  static std::mutex mutex;
  static std::map<int, std::atomic<int>> jobs;
  const std::lock_guard lock(mutex);
  return jobs[card != nullptr ? card->device().gpu_index : -1];
}

}  // namespace

RunDecoder::RunDecoder(PacketWindow& window, const RunSetup& setup)
    : window_(window), setup_(setup), jobs_(jobs_on(setup.card)), video_(make_parameters()) {
  ++jobs_;
}

RunDecoder::~RunDecoder() {
  --jobs_;
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  has_work_.notify_all();
}

Result<bool> RunDecoder::has_room(const Stream& card, const AVCodecParameters& video) {
  const int64_t each = kMaxSurfaces * frame_bytes(video.format, video.width, video.height);
  return (jobs_on(&card) + 1) * each <= WB_TRY(card.open_sibling())->free_bytes() / 3;
}

Result<std::unique_ptr<RunDecoder>> RunDecoder::start(const Input& input, PacketWindow& window,
                                                      const RunSetup& setup,
                                                      const EntryPoint& entry) {
  constexpr int64_t kHostBytes = int64_t{1} << 30;
  constexpr int kReferenceFrames = 6;
  auto runs = std::make_unique<RunDecoder>(window, setup);
  AVCodecParameters& video = *runs->video_;
  WB_TRY(checked(avcodec_parameters_copy(&video, input.info().video), "cannot decode it"));
  video.video_delay = setup.reorder_delay;
  runs->time_base_ = input.info().time_base;
  runs->stream_ =
      WB_TRY(setup.card != nullptr ? setup.card->open_sibling() : Stream::open({Backend::kCpu}));
  runs->meter_.emplace(*runs->stream_);
  runs->memory_ = setup.card != nullptr ? memory_on(*runs->stream_) : kHostBytes;
  runs->budget_.frame_bytes = frame_bytes(video.format, video.width, video.height);
  runs->budget_.decoder_bytes =
      runs->budget_.frame_bytes *
      (setup.card != nullptr ? kMaxSurfaces : setup.cores_each + kReferenceFrames);
  runs->place_ = {entry};
  runs->next_packet_ = entry.first.number;
  const std::lock_guard lock(runs->mutex_);
  runs->open_run(entry);
  return runs;
}

void RunDecoder::top_up() {
  // This many packets more than keep pace with the frames, and are too few to hold them up.
  constexpr int kPacketsBetweenFrames = 16;
  std::unique_lock lock(mutex_);
  for (int count = 0; wants_packet(); ++count) {
    if (count >= kPacketsBetweenFrames && runs_.front().cleared > 0) break;
    hand_out_packet(lock);
  }
  add_decoder();
}

bool RunDecoder::wants_packet() const {
  const int max_runs = budget_.decoders + budget_.decoders / 2 + 2;
  return !has_all_packets_ && std::ssize(runs_) <= max_runs &&
         window_.bytes() < kMaxPacketBytes / jobs_ && window_.is_at_hand(next_packet_);
}

void RunDecoder::hand_out_packet(std::unique_lock<std::mutex>& lock) {
  // Each run costs a frame or two that are decoded twice, and an open GOP a new start of the card.
  constexpr int kMinIntraRun = 8, kMinRun = 24, kMinRunAfterRecovery = 128;
  lock.unlock();
  const PacketWindow::Item& item = window_.at(next_packet_);
  lock.lock();
  if (const std::optional<EntryPoint>& entry = item.entry) {
    const bool restarts_card = setup_.card != nullptr && entry->kind == EntryPoint::Kind::kRecovery;
    int min_run = restarts_card ? kMinRunAfterRecovery : kMinRun;
    if (is_intra_only(*video_)) min_run = kMinIntraRun;
    if (next_packet_ - runs_.back().entry.first.number >= min_run) open_run(*entry);
  }
  packets_.push_back(item.packet);
  ++next_packet_;
  has_all_packets_ = !item.packet.packet;
  for (Run& run : runs_) {
    if (run.is_starved || has_all_packets_) has_work_.notify_all();
    run.is_starved = false;
  }
}

void RunDecoder::open_run(const EntryPoint& entry) {
  if (!runs_.empty()) {
    runs_.back().next_entry = entry.first.number;
    budget_.run_length = entry.first.number - runs_.back().entry.first.number;
  }
  runs_.push_back({entry});
  has_work_.notify_all();
  add_decoder();
}

void RunDecoder::add_decoder() {
  const int decoders = budget_.decoders;
  const bool has_work = decoders < std::ssize(runs_) && !runs_.back().is_taken;
  const bool is_allowed =
      decoders * jobs_ < setup_.decoders && budget_.allows_another_decoder(memory_share());
  if (decoders > 0 && !(has_work && is_allowed)) return;
  threads_.emplace_back([this] { serve(); });
  ++budget_.decoders;
  ++decoders_;
}

// Waits until the run has a frame to give, or is over.
void RunDecoder::await(Run& run, std::unique_lock<std::mutex>& lock) {
  while (run.cleared == 0 && !run.is_over && !fallback_) {
    if (!run.is_starved) {
      has_work_.notify_all();  // Its decoder may wait for memory that another job has freed.
      has_news_.wait(lock);
    } else if (&run == &runs_.front() && window_.bytes() > kMaxPacketBytes) {
      fallback_ =
          Fallback{failure("a GOP is too long to keep for a second try"), false, next_packet_};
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
    if (run.fallback) fallback_ = run.fallback;
    const bool is_last = !run.overlap;
    if (fallback_ || is_last) return std::nullopt;
    const bool runs_agree = WB_TRY(begins_with(runs_[1], run.overlap.value(), lock));
    if (!runs_agree) return std::nullopt;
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
  if (!budget_.has_room_for(kMinRoom, memory_share())) has_work_.notify_all();
  budget_.waiting_bytes -= memory_of(frame);
  lock.unlock();
  WB_TRY(DenseFrames::unpack(*stream_, frame, pool_));
  return frame;
}

Result<bool> RunDecoder::starts_with(VideoFrame& frame) {
  top_up();
  std::unique_lock lock(mutex_);
  return begins_with(runs_.front(), frame, lock);
}

// Says whether the run begins with the frame. If not, it records why the runs must stop.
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
  if (!fallback_)
    fallback_ = run.fallback.value_or(
        Fallback{failure("two decoders differ at a key frame"), false, run.entry.first.number});
  return false;
}

// `first` is from a run. `second` is in host memory if it is the plain decoder's.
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
  RunEngine engine(*this);
  while (Run* run = take_run()) {
    std::optional<Fallback> fallback = engine.decode(*run);
    const std::lock_guard lock(mutex_);
    if (!fallback) run->cleared = run->frames.size();
    run->fallback = std::move(fallback);
    run->is_over = true;
    has_news_.notify_one();
  }
  engine.retire();
}

RunDecoder::Run* RunDecoder::take_run() {
  std::unique_lock lock(mutex_);
  has_work_.wait(lock, [&] { return !runs_.back().is_taken || has_all_packets_ || is_cancelled_; });
  const auto run = std::ranges::find(runs_, false, &Run::is_taken);
  if (run == runs_.end() || is_cancelled_) return nullptr;
  run->is_taken = true;
  return &*run;
}

// Waits for a packet of the run, and gives nothing once the decoding is cancelled.
std::optional<NumberedPacket> RunDecoder::packet_for(Run& run, int64_t number) {
  const timeline::Span waiting = timeline::Span::idle();
  std::unique_lock lock(mutex_);
  while (!is_cancelled_ && (number >= next_packet_ || !has_room_for(run, number))) {
    if (number >= next_packet_ && !run.is_starved) {
      run.is_starved = true;
      has_news_.notify_one();
    }
    has_work_.wait(lock);
  }
  if (is_cancelled_) return std::nullopt;
  return number == run.entry.first.number ? run.entry.first
                                          : packets_[number - packets_.front().number];
}

bool RunDecoder::has_room_for(const Run& run, int64_t packet) const {
  int64_t rank = 0;
  while (&runs_[rank] != &run) ++rank;
  // The caller waits for the first run, and at its end for the second.
  if (rank <= 1 && run.cleared < kMinRoom) return true;
  const int64_t pause = rank * budget_.pause_step(memory_share());
  const int64_t overlap = setup_.reorder_delay + 1;
  if (pause > 0 && run.next_entry && packet >= *run.next_entry + overlap - pause) return false;
  return budget_.has_room_for(rank == 0 ? 0 : kMinRoom, memory_share());
}

}  // namespace wavebrook::media
