#include <algorithm>
#include <cstring>

#include "codec/bench/bench.h"
#include "codec/bench/footage.h"
#include "codec/pipeline/lanes.h"
#include "codec/vc2/decoder.h"
#include "codec/vc2/encoder.h"
#include "kernels/quality/quality.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook::bench {
namespace {

struct Coding {
  PictureFormat format;
  vc2::Settings settings;
};

// The frames of a case and their packets, which have been decoded, measured and checked.
class Clip {
 public:
  Status prepare(const Setting& setting, const Coding& coding, Memory memory) {
    Stream& stream = setting.stream;
    plan = WB_TRY(vc2::make_plan({.picture = coding.format}, coding.settings));
    frames = WB_TRY(load_footage(stream, setting.footage, coding.format,
                                 frames_beyond_cache(coding.format.bytes()), memory));
    encoder = WB_TRY(vc2::Encoder::create(stream, plan));
    vc2::Decoder decoder(stream);
    QualityMeter meter(stream);
    Picture uploaded;
    for (int i = 0; i < count(); ++i) {
      const std::span<const uint8_t> packet = WB_TRY(encoder->encode(frame(i), i));
      packets.push_back(WB_TRY(stream.allocate(packet.size(), Memory::kHost)));
      std::copy(packet.begin(), packet.end(), packets.back().data());
      const PictureView decoded = WB_TRY(decoder.decode(packet));
      quality_ +=
          WB_TRY(meter.measure(WB_TRY(uploaded.stage(stream, frame(i), Memory::kDevice)), decoded));
      bytes_ += std::ssize(packet);
    }
    return check_first_packet(stream);
  }

  int count() const { return static_cast<int>(frames.size()); }
  const PictureView& frame(int step) const { return frames[step % count()].view(); }
  std::span<const uint8_t> packet(int step) const {
    return {packets[step % count()].data(), packets[step % count()].size()};
  }

  Status check_packet(int step, std::span<const uint8_t> bytes) const {
    const std::span<const uint8_t> expected = packet(step);
    if (bytes.size() == expected.size() &&
        std::memcmp(bytes.data(), expected.data(), bytes.size()) == 0)
      return {};
    return mismatch("frame {} was coded differently a second time", step % count());
  }

  Measurement with_result(Measurement time) const {
    time.bytes = bytes_ / count();
    time.psnr = quality_.psnr();
    return time;
  }

  vc2::Plan plan;
  std::vector<Picture> frames;
  std::vector<Buffer> packets;
  std::unique_ptr<vc2::Encoder> encoder;

 private:
  Status check_first_packet(Stream& stream) const {
    const auto checker = WB_TRY(open_checker(stream));
    const auto other = WB_TRY(vc2::Encoder::create(*checker, plan));
    Picture on_host;
    return check_packet(0, WB_TRY(other->encode(WB_TRY(on_host.fetch(stream, frame(0))), 0)));
  }

  Quality quality_;
  int64_t bytes_ = 0;
};

Result<Measurement> time_encoding(const Setting& setting, const Coding& coding) {
  Clip clip;
  WB_TRY(clip.prepare(setting, coding, Memory::kDevice));
  const Measurement time = WB_TRY(time_steps(
      setting.stream, 1, [&](int i) { return clip.encoder->pack(clip.frame(i)).status(); }));
  WB_TRY(clip.check_packet(1, WB_TRY(clip.encoder->encode(clip.frame(1), 1))));
  return clip.with_result(time);
}

Result<Measurement> time_decoding(const Setting& setting, const Coding& coding) {
  Stream& stream = setting.stream;
  Clip clip;
  WB_TRY(clip.prepare(setting, coding, Memory::kDevice));
  vc2::Decoder decoder(stream);
  const Measurement time = WB_TRY(time_steps(
      stream, clip.count(), [&](int i) { return decoder.decode(clip.packet(i)).status(); }));

  const auto checker = WB_TRY(open_checker(stream));
  vc2::Decoder other(*checker);
  Picture on_host;
  const PictureView actual = WB_TRY(on_host.fetch(stream, WB_TRY(decoder.decode(clip.packet(0)))));
  if (const auto difference = first_difference(actual, WB_TRY(other.decode(clip.packet(0))))) {
    return mismatch("the backends decode differently at {}", *difference);
  }
  return clip.with_result(time);
}

Result<Measurement> time_round_trip(const Setting& setting, const Coding& coding) {
  Clip clip;
  WB_TRY(clip.prepare(setting, coding, Memory::kDevice));
  vc2::Decoder decoder(setting.stream);
  std::vector<double> times(setting.stream.backend() == Backend::kGpu ? 1000 : 100);
  for (int i = -clip.count(); i < std::ssize(times); ++i) {
    const int frame = (i + clip.count()) % clip.count();
    const Stopwatch stopwatch;
    const std::span<const uint8_t> packet = WB_TRY(clip.encoder->encode(clip.frame(frame), frame));
    WB_TRY(decoder.decode(packet));
    times[std::max(i, 0)] = stopwatch.ms();
    if (i < 0) WB_TRY(clip.check_packet(frame, packet));
  }
  std::sort(times.begin(), times.end());
  return clip.with_result({.ms = times[times.size() * 99 / 100 - 1]});
}

// Takes the clip round and round through the pipeline's lanes, and times each round.
class Rounds {
 public:
  Rounds(const Clip& clip, int rounds) : clip_(clip), steps_(rounds * clip.count()) {}

  class EncodingLane final : public Lane {
   public:
    EncodingLane(Rounds& rounds, Stream& stream) : rounds_(rounds), stream_(stream) {}

    Result<bool> take() override { return (step_ = rounds_.next_step_++) < rounds_.steps_; }
    Status process() override {
      const Clip& clip = rounds_.clip_;
      if (!encoder_) encoder_ = WB_TRY(vc2::Encoder::create(stream_, clip.plan));
      const std::span<const uint8_t> packet =
          WB_TRY(encoder_->encode(clip.frame(step_), step_ % clip.count()));
      return step_ >= rounds_.steps_ - clip.count() ? clip.check_packet(step_, packet) : Status();
    }
    Status deliver() override {
      if (step_ % rounds_.clip_.count() != 0) return {};
      if (step_ > 0) rounds_.frame_ms_.push_back(rounds_.round_.ms() / rounds_.clip_.count());
      rounds_.round_ = {};
      return {};
    }

   private:
    Rounds& rounds_;
    Stream& stream_;
    std::unique_ptr<vc2::Encoder> encoder_;
    int step_ = 0;
  };

  double median_ms() const { return median_of(frame_ms_); }

 private:
  const Clip& clip_;
  int steps_;
  int next_step_ = 0;
  Stopwatch round_;
  std::vector<double> frame_ms_;
};

Result<Measurement> time_streaming(const Setting& setting, const Coding& coding) {
  Clip clip;
  WB_TRY(clip.prepare(setting, coding, Memory::kHost));
  Rounds rounds(clip, setting.stream.backend() == Backend::kGpu ? 60 : 6);
  WB_TRY(run_lanes(
      setting.stream.device(), lanes_for_frames(setting.stream.device(), coding.format),
      [&](Stream& stream) { return std::make_unique<Rounds::EncodingLane>(rounds, stream); }));
  return clip.with_result({.ms = rounds.median_ms()});
}

}  // namespace

std::vector<Case> codec_cases() {
  const PictureFormat studio{{1920, 1080}, Chroma::k422, 10};
  const Coding uhd{{{3840, 2160}, Chroma::k420, 8}};
  const Coding hd{{{1920, 1080}, Chroma::k420, 8}};
  const Coding mezzanine{studio, {.rate = vc2::Ratio{4}}};
  const Coding low_delay{studio, {.profile = Profile::kLowDelay, .rate = vc2::Ratio{4}}};
  const auto on = [](auto timer, const Coding& coding) {
    return [=](const Setting& setting) { return timer(setting, coding); };
  };
  return {{"hq-encode-4k", "2160p 4:2:0 8-bit at 6:1, device to device", on(time_encoding, uhd)},
          {"hq-encode-1080p", "1080p 4:2:0 8-bit at 6:1, device to device", on(time_encoding, hd)},
          {"hq-encode-1080p-422", "1080p 4:2:2 10-bit at 4:1, device to device",
           on(time_encoding, mezzanine)},
          {"ld-encode-1080p-422", "the same as Low Delay", on(time_encoding, low_delay)},
          {"hq-stream-1080p", "1080p 4:2:2 10-bit at 6:1, host to host, pipelined",
           on(time_streaming, {studio})},
          {"hq-latency-1080p", "1080p 4:2:0 8-bit, device to host to device; 99th percentile",
           on(time_round_trip, hd)},
          {"hq-decode-4k", "the stream of hq-encode-4k, host to device", on(time_decoding, uhd)},
          {"hq-decode-1080p-422", "the stream of hq-encode-1080p-422, host to device",
           on(time_decoding, mezzanine)}};
}

}  // namespace wavebrook::bench
