// Reads an input's VC-2 or Dirac with our own decoder.
#include "codec/core/decoder.h"
#include "codec/pipeline/frame_source.h"

namespace wavebrook {
namespace {

class CodedVideo final : public FrameSource {
 public:
  CodedVideo(std::unique_ptr<media::Input> input, const SourceRequest& request, Notify on_damage)
      : FrameSource(std::move(input)),
        on_damage_(std::move(on_damage)),
        stop_(request.hints.stop),
        keeps_start_(request.keeps_start) {}

  Status add_decoder(const DeviceChoice& choice) {
    streams_.push_back(WB_TRY(choice.open_stream()));
    start_decoder(*streams_.back(), nullptr);
    return {};
  }

  // It fails if the device does, or if the stream is beyond our limits before its first frame.
  Result<std::optional<SourceFrame>> next(int64_t wanted) override {
    const timeline::Span span(Activity::kDecoding);
    Decoder& decoder = decoders_.front();
    std::optional<Decoded> decoded, by_checker;
    do {
      if (!has_ended_ && decoder.wants_more()) submit(take_read(wanted));
      if (has_ended_ || !decoder.wants_more()) {
        decoded = WB_TRY(decoder.collect());
        if (decoders_.size() > 1) by_checker = WB_TRY(decoders_.back().collect());
      }
      WB_TRY(report_damage());
    } while (!decoded && !has_ended_);
    has_given_frame_ = true;
    if (!decoded) WB_TRY(check_end());
    if (!decoded || wanted == 1) input()->report_wrong_crcs();
    if (!decoded) return std::nullopt;

    const Stream& stream = *streams_.front();
    if (!stream.has_own_memory()) decoded->frame.picture.memory = Memory::kHost;
    const auto coded = std::make_shared<const CodedVideoFrame>(
        CodedVideoFrame{std::move(*decoded), by_checker.value_or(Decoded()).frame});
    return SourceFrame{
        .coded = coded, .stated_pts = coded->pts, .is_from_gpu = stream.backend() == Backend::kGpu};
  }

  bool seek(const media::SeekPoint& point) override {
    while (prefetcher_.has_output(Wait::kYes)) static_cast<void>(prefetcher_.collect(Wait::kYes));
    upcoming_.reset();
    if (!input()->seek(point)) return false;
    for (const std::unique_ptr<Stream>& stream : streams_) {
      start_decoder(*stream, decoders_.front().buffers());
      decoders_.pop_front();
    }
    start_.clear();
    has_ended_ = has_given_frame_ = ends_midway_ = false;
    is_midway_ = true;
    return true;
  }

  void look_ahead() override {
    if (!upcoming_ && !info().tracks.empty() && !info().is_link) upcoming_ = take_read(1);
  }

  std::span<const uint8_t> start() const override { return start_; }

 private:
  void start_decoder(Stream& stream, std::shared_ptr<Decoder::Buffers> buffers) {
    Decoder& decoder = decoders_.emplace_back(stream, std::move(buffers));
    // One thread cannot upload and queue frames as fast as a card decodes them, so the loaders do.
    if (stream.has_own_memory()) decoder.leave_slices();
  }

  // With a GPU, reading a packet takes the host about as long as decoding it. So another thread
  // reads ahead where packets are large and more frames are wanted.
  media::VideoRead take_read(int64_t wanted) {
    constexpr size_t kMinBytesForAThread = 64 << 10;
    std::optional<media::VideoRead> read = std::exchange(upcoming_, std::nullopt);
    if (!read && prefetcher_.has_output(Wait::kYes)) {
      Result<std::optional<media::VideoRead>> ahead = prefetcher_.collect(Wait::kYes);
      read = ahead.ok() ? std::move(ahead).value() : media::VideoRead{.status = ahead.status()};
    }
    if (!read) read = input()->read();
    input()->accept(*read);
    const bool is_large =
        read->packet && media::bytes_of(*read->packet).size() >= kMinBytesForAThread;
    if (is_large && wanted > 1 && info().is_file && cpu_threads() > 1) prefetch();
    return std::move(*read);
  }

  // If no thread can start, the packets are simply read when they are due.
  void prefetch() {
    const auto read = [this](Worker& /*worker*/) -> Result<media::VideoRead> {
      return input()->read();
    };
    while (!prefetcher_.is_full() && prefetcher_.submit(read).ok()) continue;
  }

  void submit(media::VideoRead read) {
    constexpr size_t kStartBytes = 16 << 20;
    has_ended_ = !read.packet;
    if (has_ended_) {
      // Whole VC-2 frames are out already, and a stop may have cut the next.
      if (stop_.stop_requested() && !decoders_.front().is_long_gop()) return;
      for (Decoder& decoder : decoders_) decoder.flush();
      return;
    }
    Piece piece{.pts = media::pts_of(*read.packet), .seconds = info().seconds_of(*read.packet)};
    piece.bytes = media::shared_bytes_of(std::move(read.packet));
    for (Decoder& decoder : decoders_) decoder.submit(piece);
    if (keeps_start_ && (!has_given_frame_ || start_.size() < kStartBytes))
      start_.insert(start_.end(), piece.bytes.begin(), piece.bytes.end());
  }

  // After a seek, the pictures that are shown before the first from there are no loss.
  Status report_damage() {
    // A job that starts again for a late track has only stopped reading.
    if (input()->status().code() == Status::Code::kLateTrack) return input()->status();
    for (const Damage& damage : decoders_.front().take_damage()) {
      if (damage.cause.code() == Status::Code::kBeyondLimit && !has_given_frame_)
        return damage.cause;
      const bool is_explained = info().explains(damage);
      // A cut within a GOP of Dirac also leaves gaps among the pictures that are shown last.
      ends_midway_ |= is_explained && !damage.precedes_start;
      const bool is_sought = is_midway_ && damage.precedes_start;
      if (!is_explained && !ends_midway_ && !is_sought) on_damage_(damage.message);
    }
    decoders_.back().take_damage();
    return {};
  }

  Status check_end() const {
    WB_TRY(input()->status());
    // A container knows its own length, and an editor may cut it at any picture.
    if (info().is_bare && !decoders_.front().is_closed())
      on_damage_("the stream is cut off: it has no end of sequence");
    return {};
  }

  Notify on_damage_;
  std::stop_token stop_;
  bool keeps_start_;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::deque<Decoder> decoders_;  // The second is the checker's.
  std::optional<media::VideoRead> upcoming_;
  std::vector<uint8_t> start_;
  bool is_midway_ = false;
  bool ends_midway_ = false;
  bool has_given_frame_ = false;
  bool has_ended_ = false;
  // It has a thread of its own, as handing a task to the shared ones sets them all spinning.
  Workers<media::VideoRead> prefetcher_{reference_stream(), 1, 2};
};

}  // namespace

Result<std::unique_ptr<FrameSource>> open_coded_video(std::unique_ptr<media::Input> input,
                                                      const SourceRequest& request,
                                                      Notify on_damage) {
  DeviceChoice choice =
      WB_TRY(request.device ? request.device->get() : choose_device(Backend::kCpu, 0));
  const bool has_gpu = choice.device.backend == Backend::kGpu;
  if (request.decoding.choice == media::DecoderChoice::kGpu && !has_gpu)
    return failure("decoding on the GPU needs the gpu backend");
  if (request.decoding.choice == media::DecoderChoice::kCpu && has_gpu)
    choice = WB_TRY(choose_device(Backend::kCpu, 0));
  auto video = std::make_unique<CodedVideo>(std::move(input), request, std::move(on_damage));
  WB_TRY(video->add_decoder(choice));
  if (request.checker) WB_TRY(video->add_decoder(WB_TRY(choose_device(request.checker, 0))));
  return video;
}

}  // namespace wavebrook
