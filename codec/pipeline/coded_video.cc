#include "codec/pipeline/coded_video.h"

#include "codec/media/files/stop.h"
#include "kernels/runtime/threads.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook {

Result<std::unique_ptr<CodedVideo>> CodedVideo::open(media::Input& input, const DecodeRules& rules,
                                                     Notify on_damage) {
  auto video = std::make_unique<CodedVideo>(input, std::move(on_damage));
  video->keeps_start_ = rules.keeps_start;
  DeviceChoice choice =
      WB_TRY(rules.device != nullptr ? rules.device->get() : choose_device(Backend::kCpu, 0));
  const bool has_gpu = choice.device.backend == Backend::kGpu;
  if (rules.video.choice == media::DecoderChoice::kGpu && !has_gpu)
    return failure("decoding on the GPU needs the gpu backend");
  if (rules.video.choice == media::DecoderChoice::kCpu && has_gpu)
    choice = WB_TRY(choose_device(Backend::kCpu, 0));
  WB_TRY(video->add_decoder(choice));
  if (rules.checker) WB_TRY(video->add_decoder(WB_TRY(choose_device(rules.checker, 0))));
  return video;
}

Status CodedVideo::add_decoder(const DeviceChoice& choice) {
  streams_.push_back(WB_TRY(choice.open_stream()));
  decoders_.emplace_back(*streams_.back());
  return {};
}

void CodedVideo::start_midway() {
  for (const std::unique_ptr<Stream>& stream : streams_) {
    decoders_.emplace_back(*stream, decoders_.front().buffers());
    decoders_.pop_front();
  }
  start_.clear();
  has_ended_ = has_given_frame_ = false;
  is_midway_ = true;
}

Result<std::optional<CodedVideoFrame>> CodedVideo::next() {
  const timeline::Span span(Activity::kDecoding);
  Decoder& decoder = decoders_.front();
  std::optional<Decoded> decoded;
  std::optional<Decoded> by_checker;
  const auto collect = [&]() -> Status {
    if (decoder.wants_more() && !has_ended_) return {};
    decoded = WB_TRY(decoder.collect());
    if (decoders_.size() > 1) by_checker = WB_TRY(decoders_.back().collect());
    return {};
  };
  do {
    WB_TRY(!has_ended_ && decoder.wants_more() ? feed(collect) : collect());
    for (const Damage& damage : decoder.take_damage()) {
      if (damage.cause.code() == Status::Code::kBeyondLimit && !has_given_frame_)
        return damage.cause;
      if (!is_midway_ || !damage.precedes_start) on_damage_(damage.message);
    }
    decoders_.back().take_damage();
  } while (!decoded && !has_ended_);
  has_given_frame_ = true;
  if (decoded && !streams_.front()->has_own_memory()) decoded->frame.picture.memory = Memory::kHost;
  if (decoded) return CodedVideoFrame{*decoded, by_checker.value_or(Decoded()).frame};
  WB_TRY(input_.status());
  // A container knows its own length, and an editor may cut it at any picture.
  if (input_.is_bare() && !decoder.is_closed())
    on_damage_("the stream is cut off: it has no end of sequence");
  return std::nullopt;
}

Status CodedVideo::feed(const std::function<Status()>& then) {
  constexpr size_t kMinBytesForAThread = 64 << 10;
  const media::AvPacket packet = input_.read_video();
  const std::optional<double> seconds = packet ? input_.seconds_of(*packet) : std::nullopt;
  // With a GPU, reading a packet takes the host about as long as decoding it.
  const bool prefetches =
      packet && media::bytes_of(*packet).size() >= kMinBytesForAThread && cpu_threads() > 1;
  if (prefetches) {
    WB_TRY(prefetcher_.submit([this](Worker& /*worker*/) -> Result<bool> {
      input_.prefetch();
      return true;
    }));
  }
  Status status = without_exceptions([&] {
    submit(packet.get(), seconds);
    return then();
  });
  if (prefetches) WB_TRY(prefetcher_.collect(Wait::kYes));
  return status;
}

void CodedVideo::submit(const AVPacket* packet, std::optional<double> seconds) {
  has_ended_ = packet == nullptr;
  // Whole VC-2 frames are out already, and a stop may have cut the next.
  if (has_ended_ && media::is_stopping() && !decoders_.front().is_long_gop()) return;
  for (Decoder& decoder : decoders_)
    has_ended_ ? decoder.flush()
               : decoder.submit({media::bytes_of(*packet), media::pts_of(*packet), false, seconds});
  constexpr size_t kStartBytes = 16 << 20;
  if (has_ended_ || !keeps_start_ || (has_given_frame_ && start_.size() >= kStartBytes)) return;
  const std::span<const uint8_t> bytes = media::bytes_of(*packet);
  start_.insert(start_.end(), bytes.begin(), bytes.end());
}

}  // namespace wavebrook
