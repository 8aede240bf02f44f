#include "app/bench/bench.h"
#include "codec/core/read_back.h"
#include "codec/jobs/study/footage.h"
#include "codec/rtp/receive/receiver.h"
#include "codec/rtp/send/sender.h"
#include "codec/vc2/encode/frame_encoder.h"

namespace wavebrook::bench {
namespace {

struct Coding {
  PictureFormat format;
  CodecSettings settings;
};

Result<Gop> encode_gop(Encoder& encoder, std::span<const Frame> frames) {
  for (const Frame& frame : frames) WB_TRY(encoder.submit(frame));
  WB_TRY(encoder.flush());
  Gop gop = WB_TRY(encoder.collect(Wait::kNo)).value();
  WB_TRY(encoder.collect(Wait::kNo));
  return gop;
}

Result<Decoded> decode_packet(Decoder& decoder, const Packet& packet) {
  decoder.submit({SharedBytes::lasting(packet.bytes), std::nullopt, true});
  std::optional<Decoded> decoded = WB_TRY(decoder.collect());
  return decoded ? Result<Decoded>(std::move(*decoded)) : mismatch("a frame cannot be decoded");
}

// The frames of a case, and the packets of those in its first round, which have been decoded,
// measured and checked. A round is all frames for VC-2, and one GOP for Dirac.
class Clip {
 public:
  Status prepare(const Setting& setting, Coding coding, Memory memory) {
    Stream& stream = setting.stream;
    auto* long_gop = std::get_if<dirac::Settings>(&coding.settings);
    constexpr int kMaxLooped = 96;
    int count = frames_beyond_cache(coding.format.bytes());
    if (long_gop != nullptr) count = WB_TRY(frames_in_footage(setting.footage, kMaxLooped));
    pictures_ = std::make_shared<std::vector<Picture>>(WB_TRY(load_footage(
        stream, setting.footage, coding.format, count > 1 ? count : kMaxLooped, memory)));
    plan = WB_TRY(EncoderPlan::create({coding.format}, coding.settings));
    if (long_gop != nullptr) {  // From here on, the quality is that which met the rate.
      Encoder encoder(stream, plan);
      *long_gop = {.index = WB_TRY(encode_gop(encoder, frames(0, plan.gop)))[0].index};
      plan = WB_TRY(EncoderPlan::create({coding.format}, coding.settings));
    }
    round = long_gop != nullptr ? plan.gop : static_cast<int>(pictures_->size());
    Encoder encoder(stream, plan, {.keeps_sources = true});
    ReadBack read_back(stream);
    for (int first = 0; first < round; first += plan.gop) {
      Gop gop = WB_TRY(encode_gop(encoder, frames(first, plan.gop)));
      for (const ReadBack::Measured& frame : WB_TRY(read_back.measure(gop)))
        quality_ += frame.quality;
      for (Packet& packet : gop) packets.emplace_back(std::move(packet)).source = {};
    }
    return check_encoder(stream);
  }

  // The footage goes round and round.
  Frame frame(int step) const {
    return {.picture = (*pictures_)[step % pictures_->size()].view(),
            .number = plan.gop > 1 ? step : step % round,
            .owner = pictures_};
  }

  // Parse offsets depend on the packet before.
  Status check_packet(const Packet& packet) const {
    const std::span<const uint8_t> expected =
        packets[packet.number].bytes.subspan(ParseInfo::kSize);
    return std::ranges::equal(packet.bytes.subspan(ParseInfo::kSize), expected)
               ? Status()
               : mismatch("frame {} was coded differently a second time", packet.number);
  }

  // The reference has time only for the first few.
  Status check_decoder(Stream& stream) const {
    const auto checker = WB_TRY(open_checker(stream));
    Decoder decoder(stream), other(*checker);
    Picture on_host;
    for (const Packet& packet :
         std::span(packets).first(checker->backend() == Backend::kReference ? 3 : round)) {
      for (Decoder* one : {&decoder, &other})
        one->submit({SharedBytes::lasting(packet.bytes), std::nullopt, true});
    }
    for (Decoder* one : {&decoder, &other}) one->flush();
    while (const std::optional<Decoded> expected = WB_TRY(other.collect())) {
      const Frame actual = WB_TRY(decoder.collect()).value().frame;
      if (const auto place = first_difference(WB_TRY(on_host.fetch(stream, actual.picture)),
                                              expected->frame.picture))
        return mismatch("the backends decode differently at {}", *place);
    }
    return {};
  }

  Measurement with_result(Measurement time) const {
    int64_t bytes = 0;
    for (const Packet& packet : packets) bytes += std::ssize(packet.bytes);
    time.bytes = time.bytes.value_or(bytes / round);
    time.psnr = quality_.psnr();
    return time;
  }

  EncoderPlan plan;
  int round = 0;
  std::vector<Packet> packets;

 private:
  std::vector<Frame> frames(int first, int count) const {
    std::vector<Frame> some(count);
    for (int i = 0; i < count; ++i) some[i] = frame(first + i);
    return some;
  }

  Status check_encoder(Stream& stream) const {
    const auto checker = WB_TRY(open_checker(stream));
    std::vector<Frame> some =
        frames(0, checker->backend() == Backend::kReference ? std::min(plan.gop, 2) : plan.gop);
    Encoder encoder(stream, plan), other(*checker, plan);
    const Gop actual = WB_TRY(encode_gop(encoder, some));
    FramePool on_host;
    for (Frame& frame : some) frame = WB_TRY(on_host.stage(stream, frame, Memory::kHost));
    WB_TRY(stream.wait());
    const auto is_same = [](const Packet& a, const Packet& b) {
      return std::ranges::equal(a.bytes, b.bytes);
    };
    return std::ranges::equal(actual, WB_TRY(encode_gop(other, some)), is_same)
               ? Status()
               : mismatch("the backends code differently");
  }

  std::shared_ptr<std::vector<Picture>> pictures_;
  Quality quality_;
};

// The device's part of the encoder alone.
Result<Measurement> time_packing(Stream& stream, const Clip& clip) {
  const vc2::Plan& plan = std::get<vc2::Plan>(clip.plan.codec);
  vc2::FrameEncoder encoder(stream);
  const Measurement time = WB_TRY(time_steps(
      stream, 1, [&](int i) { return encoder.pack(plan, clip.frame(i).picture).status(); }));
  Buffer buffer;
  Packet again{WB_TRY(encoder.encode(plan, clip.frame(1).picture, 1, buffer)).bytes, nullptr, 1};
  ParseOffsets().link(again.bytes);
  WB_TRY(clip.check_packet(again));
  return time;
}

Result<Measurement> time_decoding(Stream& stream, const Clip& clip) {
  WB_TRY(clip.check_decoder(stream));
  Decoder decoder(stream);
  return time_steps(stream, clip.round, [&](int i) {
    return decode_packet(decoder, clip.packets[i % clip.round]).status();
  });
}

// The 99th percentile of the time from a frame on the device to its decoded copy there. carry()
// takes each packet to the decoder.
Result<Measurement> time_round_trips(Stream& stream, const Clip& clip,
                                     const std::function<Result<Packet>(Packet)>& carry) {
  Encoder encoder(stream, clip.plan);
  Decoder decoder(stream);
  std::vector<double> times(stream.backend() == Backend::kGpu ? 1000 : 100);
  for (int i = -clip.round; i < std::ssize(times); ++i) {
    const Stopwatch stopwatch;
    WB_TRY(encoder.submit(clip.frame(i + clip.round)));
    const Packet sent = WB_TRY(encoder.collect(Wait::kNo)).value()[0];
    const Packet packet = WB_TRY(carry(sent));
    WB_TRY(decode_packet(decoder, packet));
    times[std::max(i, 0)] = stopwatch.ms();
    if (i < 0) WB_TRY(clip.check_packet(packet));
  }
  std::sort(times.begin(), times.end());
  return Measurement{.ms = times[times.size() * 99 / 100 - 1]};
}

Result<Measurement> time_round_trip(Stream& stream, const Clip& clip) {
  return time_round_trips(stream, clip, [](Packet packet) { return packet; });
}

Result<Measurement> time_link(Stream& stream, const Clip& clip) {
  const rtp::Address any_port = WB_TRY(rtp::Address::from_numbers("127.0.0.1", 1)).with_port(0);
  std::string advice;
  const auto receiver =
      WB_TRY(rtp::Receiver::open({.link = {{any_port}}, .timeout = rtp::Seconds(5)},
                                 [&](const std::string& line) { advice = ": " + line; }));
  const auto sender =
      WB_TRY(rtp::Sender::open({.to = {receiver->address()}, .pacing = rtp::Pacing::kNone},
                               clip.plan.video, std::nullopt, ignore_notice));
  double time = 0;
  return time_round_trips(stream, clip, [&](const Packet& sent) -> Result<Packet> {
    WB_TRY(sender->send_frame(sent.bytes, time += clip.plan.video.frame_rate.inverse().value()));
    std::optional<rtp::Received> received = WB_TRY(receiver->take());
    if (!received || !receiver->latest_frame().is_concealed.empty())
      return failure("packets were lost{}", advice);
    const auto units = std::make_shared<std::vector<uint8_t>>(
        std::move(std::get<rtp::LinkFrame>(*received).units));
    return Packet{*units, units, sent.number};
  });
}

// Keeps the encoder full from this one thread, and gives each GOP to `take` as it comes.
Status keep_encoding(Stream& stream, const Clip& clip, int gops,
                     const std::function<Status(int, const Gop&)>& take) {
  Encoder encoder(stream, clip.plan, {clip.plan.threads_for(stream)});
  for (int step = 0, taken = 0; taken < gops; ++taken) {
    while (step < gops * clip.plan.gop && !encoder.is_full())
      WB_TRY(encoder.submit(clip.frame(step++)));
    WB_TRY(take(taken, WB_TRY(encoder.collect(Wait::kYes)).value()));
  }
  return {};
}

Result<double> time_uploads(Stream& stream, const Clip& clip) {
  Picture on_device;
  const auto upload_round = [&](int /*step*/) -> Status {
    for (int i = 0; i < clip.round; ++i)
      WB_TRY(on_device.assign(stream, clip.frame(i).picture, Memory::kDevice));
    return stream.wait();
  };
  return WB_TRY(time_steps(stream, 1, upload_round)).ms / clip.round;
}

Result<Measurement> time_streaming(Stream& stream, const Clip& clip) {
  const int steps = (stream.backend() == Backend::kGpu ? 60 : 6) * clip.round;
  Stopwatch stopwatch;
  std::vector<double> times;
  WB_TRY(keep_encoding(stream, clip, steps, [&](int step, const Gop& gop) {
    if (step % clip.round == 0) times.push_back(std::exchange(stopwatch, {}).ms() / clip.round);
    return step >= steps - clip.round ? clip.check_packet(gop[0]) : Status();
  }));
  Measurement result{.ms = median_of({times.begin() + 1, times.end()})};
  if (stream.has_own_memory()) result.upload_ms = WB_TRY(time_uploads(stream, clip));
  return result;
}

// The clock starts when each thread has given one GOP, and so has allocated. It stops before their
// last GOPs, while as much work is under way as at its start.
Result<Measurement> time_gop_encoding(Stream& stream, const Clip& clip) {
  const int threads = clip.plan.threads_for(stream);
  const int gops = threads * (stream.backend() == Backend::kGpu ? 10 : 3);
  Stopwatch stopwatch;
  double ms = 0;
  int64_t bytes = 0;
  WB_TRY(keep_encoding(stream, clip, gops, [&](int number, const Gop& gop) {
    for (const Packet& packet : gop) bytes += std::ssize(packet.bytes);
    if (number == threads - 1) stopwatch = {};
    if (number == gops - threads - 1) ms = stopwatch.ms();
    return Status();
  }));
  return Measurement{.ms = ms / ((gops - 2 * threads) * clip.round),
                     .bytes = bytes / (gops * clip.round)};
}

Result<Measurement> time_gop_decoding(Stream& stream, const Clip& clip) {
  WB_TRY(clip.check_decoder(stream));
  Decoder decoder(stream);
  Picture on_host;
  std::vector<double> times(6);
  for (double& ms : times) {
    const Stopwatch stopwatch;
    for (const Packet& packet : clip.packets) decoder.submit({SharedBytes::lasting(packet.bytes)});
    decoder.flush();
    while (const std::optional<Decoded> decoded = WB_TRY(decoder.collect()))
      WB_TRY(on_host.fetch(stream, decoded->frame.picture));
    ms = stopwatch.ms() / clip.round;
  }
  return Measurement{.ms = median_of(times)};
}

}  // namespace

std::vector<Case> codec_cases() {
  const PictureFormat studio{{1920, 1080}, Chroma::k422, 10};
  const Coding uhd{{{3840, 2160}, Chroma::k420, 8}};
  const Coding fast_uhd{uhd.format, vc2::Settings{.effort = 1}};
  const Coding hd{{{1920, 1080}, Chroma::k420, 8}};
  const Coding linked{hd.format, vc2::Settings{.slice_cap = rtp::SendOptions().slice_cap()}};
  const Coding mezzanine{studio, vc2::Settings{.rate = vc2::Ratio{4}}};
  const Coding low_delay{studio,
                         vc2::Settings{.profile = Profile::kLowDelay, .rate = vc2::Ratio{4}}};
  const Coding checksummed{studio, vc2::Settings{.auxiliary = {.has_checksums = true}}};
  const Coding long_gop{hd.format, dirac::Settings{.bitrate = 10'000'000}};
  const auto on = [](auto timer, const Coding& coding, Memory memory = Memory::kDevice) {
    return [=](const Setting& setting) -> Result<Measurement> {
      Clip clip;
      WB_TRY(clip.prepare(setting, coding, memory));
      return clip.with_result(WB_TRY(timer(setting.stream, clip)));
    };
  };
  return {{"hq-encode-4k", "2160p 4:2:0 8-bit at 6:1, device to device", on(time_packing, uhd)},
          {"hq-encode-4k-fast", "the same at effort 1", on(time_packing, fast_uhd)},
          {"hq-encode-1080p", "1080p 4:2:0 8-bit at 6:1, device to device", on(time_packing, hd)},
          {"hq-encode-1080p-422", "1080p 4:2:2 10-bit at 4:1, device to device",
           on(time_packing, mezzanine)},
          {"ld-encode-1080p-422", "the same as Low Delay", on(time_packing, low_delay)},
          {"hq-stream-1080p", "1080p 4:2:2 10-bit at 6:1 with checksums, host to host, pipelined",
           on(time_streaming, checksummed, Memory::kHost)},
          {"hq-latency-1080p", "1080p 4:2:0 8-bit, device to host to device; 99th percentile",
           on(time_round_trip, hd)},
          {"link-latency-1080p", "the same by way of RTP over loopback, without pacing",
           on(time_link, linked)},
          {"hq-decode-4k", "the stream of hq-encode-4k, host to device", on(time_decoding, uhd)},
          {"hq-decode-1080p-422", "the stream of hq-encode-1080p-422, host to device",
           on(time_decoding, mezzanine)},
          {"dirac-encode-1080p", "1080p 4:2:0 at about 10 Mbit/s, host to host, pipelined",
           on(time_gop_encoding, long_gop, Memory::kHost)},
          {"dirac-decode-1080p", "the stream of dirac-encode-1080p, host to host",
           on(time_gop_decoding, long_gop, Memory::kHost)}};
}

}  // namespace wavebrook::bench
