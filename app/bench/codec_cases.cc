#include "app/bench/bench.h"
#include "codec/core/read_back.h"
#include "codec/jobs/study/footage.h"
#include "codec/rtp/receive/receiver.h"
#include "codec/rtp/send/sender.h"
#include "codec/vc2/encode/frame_encoder.h"

namespace wavebrook::bench {
namespace {

struct CodingCase {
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

Status decode_packet(Decoder& decoder, const Packet& packet) {
  decoder.submit({SharedBytes::lasting(packet.bytes), std::nullopt, true});
  const std::optional<Decoded> decoded = WB_TRY(decoder.collect());
  return decoded ? Status() : mismatch("a frame cannot be decoded");
}

// A coded clip holds the frames of a case, and the packets of its first round, which have been
// decoded, measured and checked. A round is all frames for VC-2, and one GOP for Dirac.
class CodedClip {
 public:
  Status prepare(Stream& stream, const std::string& footage, CodingCase coding, Memory memory) {
    auto* long_gop = std::get_if<dirac::Settings>(&coding.settings);
    constexpr int kMaxLooped = 96;
    int count = frames_beyond_cache(coding.format.bytes());
    if (long_gop != nullptr) count = WB_TRY(frames_in_footage(footage, kMaxLooped));
    if (count <= 1) count = kMaxLooped;
    pictures_ = std::make_shared<std::vector<Picture>>(
        WB_TRY(load_footage(stream, footage, coding.format, count, memory)));
    plan = WB_TRY(EncoderPlan::create({coding.format}, coding.settings));
    if (long_gop != nullptr) {  // From here on, the quality is that which met the rate.
      Encoder encoder(stream, plan);
      const Gop trial = WB_TRY(encode_gop(encoder, frames(0, plan.gop)));
      *long_gop = {.index = trial[0].index};
      plan = WB_TRY(EncoderPlan::create({coding.format}, coding.settings));
    }
    round = long_gop != nullptr ? plan.gop : static_cast<int>(pictures_->size());
    Encoder encoder(stream, plan, {.keeps_sources = true});
    ReadBack read_back(stream);
    for (int first = 0; first < round; first += plan.gop) {
      Gop gop = WB_TRY(encode_gop(encoder, frames(first, plan.gop)));
      for (const ReadBack::Measured& frame : WB_TRY(read_back.measure(gop)))
        quality_ += frame.quality;
      for (Packet& packet : gop) packet.source = {};
      std::ranges::move(gop, std::back_inserter(packets));
    }
    return check_encoder(stream);
  }

  // The footage goes round and round.
  Frame frame(int step) const {
    return {.picture = (*pictures_)[step % pictures_->size()].view(),
            .number = plan.gop > 1 ? step : step % round,
            .owner = pictures_};
  }

  // The comparison skips the parse offsets, which depend on the packet before.
  Status check_packet(const Packet& packet) const {
    const std::span<const uint8_t> expected =
        packets[packet.number].bytes.subspan(ParseInfo::kSize);
    if (std::ranges::equal(packet.bytes.subspan(ParseInfo::kSize), expected)) return {};
    return mismatch("frame {} was coded differently a second time", packet.number);
  }

  // The reference backend has time for only the first few packets.
  Status check_decoder(Stream& stream) const {
    const auto checker = WB_TRY(Stream::open({checker_of(stream)}));
    Decoder decoder(stream), other(*checker);
    Picture on_host;
    const int count = checker->backend() == Backend::kReference ? 3 : round;
    for (const Packet& packet : std::span(packets).first(count)) {
      for (Decoder* one : {&decoder, &other})
        one->submit({SharedBytes::lasting(packet.bytes), std::nullopt, true});
    }
    for (Decoder* one : {&decoder, &other}) one->flush();
    while (const std::optional<Decoded> expected = WB_TRY(other.collect())) {
      const Frame actual = WB_TRY(decoder.collect()).value().frame;
      const PictureView fetched = WB_TRY(on_host.fetch(stream, actual.picture));
      if (const auto place = first_difference(fetched, expected->frame.picture))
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
    const auto checker = WB_TRY(Stream::open({checker_of(stream)}));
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
    const Gop expected = WB_TRY(encode_gop(other, some));
    if (std::ranges::equal(actual, expected, is_same)) return {};
    return mismatch("the backends code differently");
  }

  std::shared_ptr<std::vector<Picture>> pictures_;
  Quality quality_;
};

// Times only the device's part of the encoder.
Result<Measurement> time_packing(Stream& stream, const CodedClip& clip) {
  const vc2::Plan& plan = std::get<vc2::Plan>(clip.plan.codec);
  vc2::FrameEncoder encoder(stream);
  const Measurement time = WB_TRY(time_steps(
      stream, 1, [&](int i) { return encoder.pack(plan, clip.frame(i).picture).status(); }));
  Buffer buffer;
  const auto coded = WB_TRY(encoder.encode(plan, clip.frame(1).picture, 1, buffer));
  Packet again{coded.bytes, nullptr, 1};
  ParseOffsets().link(again.bytes);
  WB_TRY(clip.check_packet(again));
  return time;
}

Result<Measurement> time_decoding(Stream& stream, const CodedClip& clip) {
  WB_TRY(clip.check_decoder(stream));
  Decoder decoder(stream);
  return time_steps(stream, clip.round,
                    [&](int i) { return decode_packet(decoder, clip.packets[i % clip.round]); });
}

// Gives the 99th percentile of the time from a frame on the device to its decoded copy there.
// carry() takes each packet to the decoder.
Result<Measurement> time_round_trips(Stream& stream, const CodedClip& clip,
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

Result<Measurement> time_round_trip(Stream& stream, const CodedClip& clip) {
  return time_round_trips(stream, clip, [](Packet packet) { return packet; });
}

Result<Measurement> time_link(Stream& stream, const CodedClip& clip,
                              const std::optional<rtp::Key>& key) {
  const rtp::Address any_port = WB_TRY(rtp::Address::from_numbers("127.0.0.1", 1)).with_port(0);
  std::string advice;
  const auto receiver = WB_TRY(rtp::Receiver::open(
      {.link = {.video = {any_port}, .key = key}, .timeout = rtp::Seconds(5), .takes_sound = false},
      [&](const std::string& line) { advice = ": " + line; }));
  const auto sender = WB_TRY(
      rtp::Sender::open({.to = {receiver->address()}, .key = key, .pacing = rtp::Pacing::kNone},
                        clip.plan.video, {}, ignore_notice));
  double time = 0;
  return time_round_trips(stream, clip, [&](const Packet& sent) -> Result<Packet> {
    time += clip.plan.video.frame_rate.inverse().value();
    WB_TRY(sender->send_frame(sent.bytes, time));
    std::optional<rtp::Received> received = WB_TRY(receiver->take());
    if (!received || !receiver->latest_frame().is_concealed.empty())
      return failure("packets were lost{}", advice);
    const auto units = std::make_shared<std::vector<uint8_t>>(
        std::move(std::get<rtp::LinkFrame>(*received).units));
    return Packet{*units, units, sent.number};
  });
}

Result<Measurement> time_plain_link(Stream& stream, const CodedClip& clip) {
  return time_link(stream, clip, std::nullopt);
}

Result<Measurement> time_keyed_link(Stream& stream, const CodedClip& clip) {
  return time_link(stream, clip, WB_TRY(rtp::Key::generate()));
}

// Keeps the encoder full from this one thread, and gives each GOP to `take` as it comes.
Status keep_encoding(Stream& stream, const CodedClip& clip, int threads, int gops,
                     const std::function<Status(int, const Gop&)>& take) {
  Encoder encoder(stream, clip.plan, {threads});
  int step = 0;
  for (int taken = 0; taken < gops; ++taken) {
    for (; step < gops * clip.plan.gop && !encoder.is_full(); ++step)
      WB_TRY(encoder.submit(clip.frame(step)));
    WB_TRY(take(taken, WB_TRY(encoder.collect(Wait::kYes)).value()));
  }
  return {};
}

Result<double> time_uploads(Stream& stream, const CodedClip& clip) {
  Picture on_device;
  const auto upload_round = [&](int /*step*/) -> Status {
    for (int i = 0; i < clip.round; ++i)
      WB_TRY(on_device.assign(stream, clip.frame(i).picture, Memory::kDevice));
    return stream.wait();
  };
  return WB_TRY(time_steps(stream, 1, upload_round)).ms / clip.round;
}

Result<Measurement> time_streaming(Stream& stream, const CodedClip& clip) {
  const int steps = (stream.backend() == Backend::kGpu ? 60 : 6) * clip.round;
  Stopwatch stopwatch;
  std::vector<double> times;
  const int threads = clip.plan.threads_for(stream);
  WB_TRY(keep_encoding(stream, clip, threads, steps, [&](int step, const Gop& gop) {
    if (step % clip.round == 0) {
      times.push_back(stopwatch.ms() / clip.round);
      stopwatch = {};
    }
    return step >= steps - clip.round ? clip.check_packet(gop[0]) : Status();
  }));
  Measurement result{.ms = median_of({times.begin() + 1, times.end()})};
  if (stream.has_own_memory()) result.upload_ms = WB_TRY(time_uploads(stream, clip));
  return result;
}

// The clock starts when each thread has given one GOP, and so has allocated. It stops before their
// last GOPs, while as much work is under way as at its start.
Result<Measurement> time_gops(Stream& stream, const CodedClip& clip, int threads) {
  const int gops = threads * (stream.backend() == Backend::kGpu ? 10 : 3);
  Stopwatch stopwatch;
  double ms = 0;
  int64_t bytes = 0;
  WB_TRY(keep_encoding(stream, clip, threads, gops, [&](int number, const Gop& gop) {
    for (const Packet& packet : gop) bytes += std::ssize(packet.bytes);
    if (number == threads - 1) stopwatch = {};
    if (number == gops - threads - 1) ms = stopwatch.ms();
    return Status();
  }));
  return Measurement{.ms = ms / ((gops - 2 * threads) * clip.round),
                     .bytes = bytes / (gops * clip.round)};
}

Result<Measurement> time_gop_encoding(Stream& stream, const CodedClip& clip) {
  return time_gops(stream, clip, clip.plan.threads_for(stream));
}

Result<Measurement> time_one_gop(Stream& stream, const CodedClip& clip) {
  return time_gops(stream, clip, 1);
}

Result<Measurement> time_gop_decoding(Stream& stream, const CodedClip& clip) {
  WB_TRY(clip.check_decoder(stream));
  Decoder decoder(stream);
  Picture on_host;
  const auto decode_round = [&]() -> Status {
    for (const Packet& packet : clip.packets) decoder.submit({SharedBytes::lasting(packet.bytes)});
    decoder.flush();
    while (const std::optional<Decoded> decoded = WB_TRY(decoder.collect()))
      WB_TRY(on_host.fetch(stream, decoded->frame.picture));
    return {};
  };
  const double ms = WB_TRY(median_ms(6, decode_round));
  return Measurement{.ms = ms / clip.round};
}

}  // namespace

std::vector<Benchmark> codec_cases() {
  const PictureFormat studio{{1920, 1080}, Chroma::k422, 10};
  const CodingCase uhd{{{3840, 2160}, Chroma::k420, 8}};
  const CodingCase fast_uhd{uhd.format, vc2::Settings{.effort = 1}};
  const CodingCase hd{{{1920, 1080}, Chroma::k420, 8}};
  const CodingCase linked{hd.format, vc2::Settings{.slice_cap = rtp::SendOptions().slice_cap()}};
  const rtp::SendOptions with_key{.key = rtp::Key{std::vector<uint8_t>(rtp::Key::kGcmBytes)}};
  const CodingCase keyed{hd.format, vc2::Settings{.slice_cap = with_key.slice_cap()}};
  const CodingCase mezzanine{studio, vc2::Settings{.rate = vc2::Ratio{4}}};
  const CodingCase low_delay{studio,
                             vc2::Settings{.profile = Profile::kLowDelay, .rate = vc2::Ratio{4}}};
  const CodingCase checksummed{studio, vc2::Settings{.auxiliary = {.has_checksums = true}}};
  const CodingCase long_gop{hd.format, dirac::Settings{.bitrate = 10'000'000}};
  const auto on = [](auto timer, const CodingCase& coding, Memory memory = Memory::kDevice) {
    return [=](Stream& stream, const std::string& footage) -> Result<Measurement> {
      CodedClip clip;
      WB_TRY(clip.prepare(stream, footage, coding, memory));
      return clip.with_result(WB_TRY(timer(stream, clip)));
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
           on(time_plain_link, linked)},
          {"link-latency-1080p-key", "the same encrypted, as SRTP", on(time_keyed_link, keyed)},
          {"hq-decode-4k", "the stream of hq-encode-4k, host to device", on(time_decoding, uhd)},
          {"hq-decode-1080p-422", "the stream of hq-encode-1080p-422, host to device",
           on(time_decoding, mezzanine)},
          {"dirac-encode-1080p", "1080p 4:2:0 at about 10 Mbit/s, host to host, pipelined",
           on(time_gop_encoding, long_gop, Memory::kHost)},
          {"dirac-one-gop-1080p", "the same with one GOP in work at a time",
           on(time_one_gop, long_gop, Memory::kHost)},
          {"dirac-decode-1080p", "the stream of dirac-encode-1080p, host to host",
           on(time_gop_decoding, long_gop, Memory::kHost)}};
}

}  // namespace wavebrook::bench
