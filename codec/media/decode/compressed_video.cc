// One plain software decoder says what the frames are. It starts at once, hands over to faster
// decoders at an entry point when that pays, and takes over again wherever they fall back.
#include <algorithm>

#include "codec/media/decode/host_frames.h"
#include "codec/media/decode/nvdec.h"
#include "codec/media/decode/run_decoder.h"
#include "codec/media/decode/video_decoder.h"
#include "codec/media/ffmpeg.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook::media {
namespace {

class CompressedVideo final : public VideoDecoder {
 public:
  CompressedVideo(Input& input, Decoding decoding, Notify on_damage)
      : input_(input),
        decoding_(std::move(decoding)),
        on_damage_(std::move(on_damage)),
        window_(input) {}

  Status open() {
    if (decoding_.cores == 0) decoding_.cores = cpu_threads();
    const Stream* device = decoding_.kept ? WB_TRY(decoding_.device(Wait::kNo)) : nullptr;
    if (device != nullptr && device->has_own_memory()) WB_TRY(host_frames_.pin_for(*device));
    // Where the card takes over at the first frame, more threads would only be started and stopped.
    const bool gives_one_frame = device != nullptr && card_pays(*device, 0);
    plain_ = WB_TRY(FfmpegDecoder::open(video(), input_.info().time_base,
                                        gives_one_frame ? 1 : decoding_.cores,
                                        decoding_.device ? &host_frames_ : nullptr));
    return {};
  }

  Result<std::optional<VideoFrame>> next(int64_t wanted) override {
    const bool was_fresh = at_.is_fresh;
    at_.is_fresh = false;
    if (was_fresh && decoding_.choice == DecoderChoice::kGpu) WB_TRY(start_on_card(wanted));
    while (true) {
      if (at_.is_in_runs) {
        std::optional<VideoFrame> frame = WB_TRY(runs_->next());
        if (!runs_->fallback()) return delivered(std::move(frame));
        WB_TRY(take_over());
      }
      std::optional<VideoFrame> frame = WB_TRY(next_plain());
      if (frame) WB_TRY(try_hand_over(*frame, wanted));
      if (!at_.is_in_runs) return frame;
    }
  }

  void flush() override {
    runs_.reset();
    retiring_ = {};
    plain_.flush();
    window_.restart();
    at_ = {};
  }

  std::string why_software() const override { return why_software_; }

 private:
  const AVCodecParameters& video() const { return *input_.info().video; }

  // The input gets as far as the plain decoder would have taken it, so that the same sound and
  // notes go with each frame.
  std::optional<VideoFrame> delivered(std::optional<VideoFrame> frame) {
    window_.catch_up(frame ? frame->packets_read + plain_.lag() : INT64_MAX);
    has_used_card_ |= frame && frame->is_on_device();
    return frame;
  }

  Result<std::optional<VideoFrame>> next_plain() {
    std::optional<RunDecoder::Place>& redone = at_.redone;
    const auto read = [&] {
      window_.drop_before(std::min(at_.next_packet - kMaxReordered, first_needed()));
      const NumberedPacket& packet = window_.at(at_.next_packet).packet;
      ++at_.next_packet;
      window_.catch_up(at_.next_packet);
      return redone && redone->entry.first.number == packet.number ? redone->entry.first : packet;
    };
    const auto report = [&] {
      if (!redone || redone->entry.kind != EntryPoint::Kind::kRecovery) on_damage_(kDamagedFrames);
    };
    const timeline::Span span(Activity::kDecoding);
    while (true) {
      std::optional<VideoFrame> frame = WB_TRY(plain_.next(read, report));
      if (!frame || !drop_if_redone(*frame)) return frame;
    }
  }

  int64_t first_needed() const { return runs_ ? runs_->place().entry.first.number : INT64_MAX; }

  // After a takeover, the frames that the runs have given come out again. Says whether this is one.
  bool drop_if_redone(const VideoFrame& frame) {
    if (at_.redone) {
      const EntryPoint& entry = at_.redone->entry;
      const bool has_begun =
          entry.kind == EntryPoint::Kind::kStart || frame.packet == entry.first.number;
      if (!has_begun && frame.packet <= entry.first.number + kMaxReordered) return true;
      if (!has_begun) on_damage_(kDamagedFrames);
      at_.frames_to_drop = has_begun ? at_.redone->frames : 0;
      at_.redone.reset();
    }
    if (at_.frames_to_drop <= 0) return false;
    --at_.frames_to_drop;
    return true;
  }

  // Has the runs give this frame and those after it, if they start with it.
  Status try_hand_over(VideoFrame& frame, int64_t wanted) {
    // A short file may have no other entry point than its first frame.
    const bool may_start_here = decoding_.kept && frame.packet == 0;
    at_.unseen = std::max(at_.unseen, frame.packet + (may_start_here ? 0 : 1));
    if (!runs_) WB_TRY(look_for_entry(wanted));
    window_.drop_before(std::min({at_.unseen, at_.next_packet, first_needed()}));
    if (!runs_) return {};
    runs_->top_up();
    const bool is_due = frame.packet == first_needed();
    at_.is_in_runs = is_due && WB_TRY(runs_->starts_with(frame));
    if (at_.is_in_runs) {
      // The plain decoder has begun many more frames, and freeing them all takes a while too.
      retiring_ = std::jthread([this] {
        plain_.flush();
        host_frames_.release();
      });
    } else if (is_due || frame.packet > first_needed() + kMaxReordered) {
      WB_TRY(give_up_runs());
    }
    return {};
  }

  Status look_for_entry(int64_t wanted) {
    constexpr int kMaxAhead = 256;
    constexpr int64_t kMaxBytesAhead = 128 << 20;
    const std::optional<RunSetup> setup = WB_TRY(plan_runs(wanted));
    if (!setup) return {};
    int64_t& number = at_.unseen;
    number = std::max(number, at_.next_packet - kMaxReordered);
    for (; number < at_.next_packet + kMaxAhead; ++number) {
      if (!window_.reach(number, kMaxBytesAhead)) break;
      const PacketWindow::Item& item = window_.at(number);
      if (!item.packet.packet) break;
      if (!item.entry) continue;
      runs_ = WB_TRY(RunDecoder::start(input_, window_, *setup, *item.entry));
      break;
    }
    return {};
  }

  Status start_on_card(int64_t wanted) {
    const std::optional<RunSetup> setup = WB_TRY(plan_runs(wanted));
    if (!setup) return {};
    runs_ = WB_TRY(RunDecoder::start(input_, window_, *setup, {window_.at(0).packet}));
    at_.is_in_runs = true;
    return {};
  }

  Status take_over() {
    retiring_ = {};
    at_.redone = runs_->place();
    at_.next_packet = first_needed();
    at_.is_in_runs = false;
    return give_up_runs();
  }

  // Decoders take a while to start, so the pause grows while fallbacks keep coming.
  Status give_up_runs() {
    constexpr int64_t kMinPause = 64;
    const RunDecoder::Fallback fallback = runs_->fallback().value_or(
        RunDecoder::Fallback{failure("the video is damaged"), false, first_needed()});
    runs_.reset();
    if (fallback.is_refusal && decoding_.choice == DecoderChoice::kGpu && !has_used_card_)
      return fallback.cause;
    if (engines_ > 0) why_software_ = fallback.cause.message();
    // Software runs follow a card that refuses, and the plain decoder alone follows those.
    if (fallback.is_refusal && engines_ == 0) may_split_ = false;
    if (fallback.is_refusal) engines_ = 0;
    const bool is_soon = fallback.packet < at_.unseen + 4 * at_.pause;
    at_.pause = std::max(is_soon ? 2 * at_.pause : 0, kMinPause);
    at_.unseen = std::max(at_.unseen, fallback.packet + at_.pause);
    return {};
  }

  // Gives nothing while the plain decoder is the best way.
  Result<std::optional<RunSetup>> plan_runs(int64_t wanted) {
    constexpr int64_t kFramesWorthPinning = 100, kFramesWorthSplitting = 32;
    const Stream* device = decoding_.device ? WB_TRY(decoding_.device(Wait::kNo)) : nullptr;
    if (device == nullptr) return std::nullopt;
    const int64_t frames = std::min(wanted, input_.state().packets_left);
    RunSetup setup{.reorder_delay = plain_.reorder_delay()};
    if (card_pays(*device, frames) && WB_TRY(has_room_on(*device))) {
      setup.kept = decoding_.kept.get();
      setup.card = device;
      setup.copies_to_host = decoding_.copies_to_host;
      // One more keeps the engines busy while another's thread parses or starts.
      setup.decoders = std::min(engines_ + 1, decoding_.max_decoders);
      return setup;
    }
    if (device->has_own_memory() && frames >= kFramesWorthPinning)
      WB_TRY(host_frames_.pin_for(*device));
    setup.host_frames = &host_frames_;
    setup.decoders = divide_up(decoding_.cores, cores_for_one_decoder(video()));
    setup.cores_each = decoding_.cores / setup.decoders;
    const bool pays = setup.decoders > 1 && frames >= kFramesWorthSplitting;
    return pays && may_split_ && EntryFinder::knows(video()) ? std::optional(setup) : std::nullopt;
  }

  Result<bool> has_room_on(const Stream& card) {
    if (decoding_.choice == DecoderChoice::kGpu || WB_TRY(RunDecoder::has_room(card, video())))
      return true;
    why_software_ = "the card has too little free memory";
    engines_ = 0;
    return false;
  }

  bool card_pays(const Stream& device, int64_t frames) {
    // Opening the card's decoders takes as long as a core needs for this many pixels.
    constexpr int64_t kPixelsOfOpening = 25'000'000;
    if (!has_asked_card_) {
      has_asked_card_ = true;
      Result<int> engines = usable_engines(device);
      engines_ = engines.ok() ? engines.value() : 0;
      why_software_ = engines.status().message();
    }
    if (engines_ == 0 || decoding_.choice == DecoderChoice::kGpu) return engines_ > 0;
    const int64_t pixels = int64_t{video().width} * video().height;
    const int64_t frames_of_opening =
        decoding_.kept ? 0 : kPixelsOfOpening * decoding_.cores / pixels;
    return pixels >= Nvdec::kMinPixels && frames >= frames_of_opening;
  }

  Result<int> usable_engines(const Stream& device) const {
    constexpr int kCoresLikeAnEngine = 16;
    if (decoding_.choice == DecoderChoice::kCpu) return 0;
    const int engines = WB_TRY(Nvdec::count_engines(device, video()));
    if (decoding_.choice == DecoderChoice::kGpu) return engines;
    if (decoding_.must_notice_damage) return failure("only software is sure to notice damage");
    if (engines * kCoresLikeAnEngine < decoding_.cores)
      return failure("the cores are faster than the card's decoders");
    WB_TRY(Nvdec::check_trusted(video()));
    return engines;
  }

  // A seek starts all of this anew.
  struct Position {
    bool is_fresh = true;
    bool is_in_runs = false;
    int64_t next_packet = 0;  // The plain decoder takes this one next.
    int64_t unseen = 0;       // Runs may yet start at this packet or a later one.
    int64_t pause = 0;        // No runs start for this many packets after a failure.
    // This is set from a takeover until the plain decoder has given the frame of its entry point.
    std::optional<RunDecoder::Place> redone;
    int64_t frames_to_drop = 0;
  };

  Input& input_;
  Decoding decoding_;
  Notify on_damage_;
  PacketWindow window_;
  HostFrames host_frames_;
  FfmpegDecoder plain_;
  std::unique_ptr<RunDecoder> runs_;
  Position at_;
  bool has_asked_card_ = false;
  int engines_ = 0;  // This many of the card's engines may be used.
  bool may_split_ = true;
  bool has_used_card_ = false;
  std::string why_software_;
  std::jthread retiring_;
};

}  // namespace

Result<std::unique_ptr<VideoDecoder>> open_compressed(Input& input, const Decoding& decoding,
                                                      Notify on_damage) {
  auto video = std::make_unique<CompressedVideo>(input, decoding, std::move(on_damage));
  WB_TRY(video->open());
  return video;
}

}  // namespace wavebrook::media
