// Tests a link without sockets, on a clock of its own, so that every loss and delay is chosen.
#include <gmock/gmock.h>

#include <set>

#include "codec/rtp/receive/reception.h"
#include "codec/rtp/receive/sound_meter.h"
#include "codec/rtp/send/packetiser.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

using namespace std::chrono_literals;
using rtp::Port;
using testing::HasSubstr;

constexpr int kCap = 500;

struct Datagram {
  Bytes bytes;
  rtp::Origin origin;
  rtp::Time time;
  int frame;

  bool is_video() const { return origin.port == Port::kVideo; }
  rtp::Payload payload() const {
    return rtp::read_payload(rtp::read_packet(bytes).value().payload).value();
  }
};
using Traffic = std::vector<Datagram>;

rtp::Address loopback(int port) { return must(rtp::Address::from_numbers("127.0.0.1", port)); }

// Holds a few coded frames, which go round and round at 25 a second.
struct CodedClip {
  CodedClip(int seed, Size size, vc2::Settings settings = {}) {
    Random random(seed);
    settings.slice_cap = kCap;
    settings.wavelet = Wavelet::kLeGall53;
    const auto stream = must(Stream::open({Backend::kCpu}));
    Encoder encoder(*stream, must(EncoderPlan::create({{size, Chroma::k422, 10}}, settings)));
    for (int i = 0; i < 4; ++i) {
      const Picture picture = patchwork({size, Chroma::k422, 10}, random);
      EXPECT_TRUE(encoder.submit({picture.view()}).ok());
      const Gop gop = must(encoder.collect(Wait::kNo)).value();
      frames.emplace_back(gop[0].bytes.begin(), gop[0].bytes.end());
    }
  }

  Traffic send(int count, const rtp::Packetiser::Setup& setup = {7, 0xFFFF'FF00, kCap},
               std::optional<rtp::FecShape> shape = {}) const {
    rtp::Packetiser packetiser(setup);
    std::optional<rtp::FecEncoder> fec(shape);
    Traffic traffic;
    for (uint32_t i = 0, number = 0; i <= static_cast<uint32_t>(count); ++i) {
      Bytes units = frames[i % frames.size()];
      for (const std::span<uint8_t> unit : units_of(units)) {
        if (is_picture(ParseCode{unit[ParseInfo::kCodeAt]}))
          store_word(number++, &unit[ParseInfo::kSize]);
      }
      rtp::Datagrams video, all;
      const bool is_end = i == static_cast<uint32_t>(count);
      if (is_end) packetiser.end_sequence(video);
      if (!is_end) must(packetiser.add_frame(units, 0xFFFF'0000 + 3600 * i, video));
      if (shape) packetiser.pad(is_end ? shape->packets() : shape->columns, video);
      if (fec) fec->protect(video, all);
      if (!fec) std::swap(video, all);
      for (const rtp::Datagrams::Entry& entry : all.entries()) {
        const rtp::Bytes bytes = all.bytes_of(entry);
        traffic.push_back({{bytes.begin(), bytes.end()},
                           {entry.port, 0, loopback(1)},
                           rtp::Time(i * 40ms + 30000us * entry.offset / all.total_bytes()),
                           static_cast<int>(i)});
      }
    }
    return traffic;
  }

  std::vector<Bytes> frames;
};

// Returns the slices of all the pictures in a frame.
std::vector<Bytes> slices_of(const Bytes& frame) {
  std::vector<Bytes> slices;
  UnitReader units(frame);
  while (const std::optional<Unit> unit = units.next()) {
    EXPECT_TRUE(unit->damage.ok()) << unit->damage.message();
    for (const SliceSpan slice : unit->slices)
      slices.emplace_back(&unit->bytes[slice.offset], &unit->bytes[slice.offset] + slice.size);
  }
  return slices;
}

struct Delivery {
  int exact_frames(const CodedClip& clip, size_t from = 0) const {
    std::vector<std::vector<Bytes>> sent(clip.frames.size());
    std::ranges::transform(clip.frames, sent.begin(), slices_of);
    int exact = 0;
    for (size_t i = from; i < frames.size(); ++i)
      exact += slices_of(frames[i].units) == sent[(i - from) % sent.size()] ? 1 : 0;
    return exact;
  }

  std::vector<rtp::LinkFrame> frames;
  std::vector<rtp::Time> times;  // The frames came out at these times.
  rtp::ReceiveCounts counts;
  Bytes sound;
  std::set<std::string> notes;
};

Delivery receive(Traffic traffic, size_t paths = 1, bool has_fec = false,
                 const std::vector<rtp::SoundStream>& sound = {}) {
  std::ranges::stable_sort(traffic, {}, &Datagram::time);
  Delivery delivery;
  rtp::Time now;
  const auto keep = [&](rtp::Received received) {
    if (const auto* piece = std::get_if<rtp::LinkSound>(&received)) {
      delivery.sound.insert(delivery.sound.end(), piece->samples.begin(), piece->samples.end());
      return;
    }
    delivery.frames.push_back(std::get<rtp::LinkFrame>(std::move(received)));
    delivery.times.push_back(now);
  };
  rtp::Reception reception(
      {.video = std::vector(paths, loopback(2)), .sound = sound, .has_fec = has_fec}, 20ms, true,
      keep, [&](const std::string& line) { delivery.notes.insert(line); });
  for (const Datagram& datagram : traffic) {
    while (now + 2ms < datagram.time) {
      now += 2ms;
      reception.advance(now);
    }
    now = datagram.time;
    reception.take(datagram.bytes, datagram.origin, now);
    reception.advance(now);
  }
  now += 10s;
  reception.advance(now);
  reception.finish(now);
  delivery.counts = reception.counts();
  return delivery;
}

void add(Traffic& traffic, Traffic more, rtp::Clock::duration delay, size_t path, int source_port) {
  for (Datagram& datagram : more) {
    datagram.time += delay;
    datagram.origin = {datagram.origin.port, path, loopback(source_port)};
    traffic.push_back(std::move(datagram));
  }
}

// Gives a packet of 8000 Hz for each millisecond, with parity. Its bytes count the channels from 1.
Traffic sound_traffic(int milliseconds, int channels = 1) {
  rtp::FecEncoder fec({5, 5}, rtp::sound_type(0));
  Traffic traffic;
  for (int i = 0; i < milliseconds; ++i) {
    rtp::Datagrams packet, all;
    packet.begin(Port::kSound,
                 {false, rtp::sound_type(0), static_cast<uint16_t>(60'000 + i), 8U * i, 99});
    for (int k = 0; k < 8 * channels; ++k) packet.add_number(0x010101 * (k % channels + 1L), 3);
    fec.protect(packet, all);
    for (const rtp::Datagrams::Entry& entry : all.entries()) {
      const rtp::Bytes bytes = all.bytes_of(entry);
      traffic.push_back(
          {{bytes.begin(), bytes.end()}, {entry.port, 0, loopback(1)}, rtp::Time(i * 1ms), i / 40});
    }
  }
  return traffic;
}

Traffic programme(int frames, int milliseconds) {
  Traffic traffic = CodedClip(1, {64, 32}).send(frames, {7, 0, kCap, false, {{8000, 1}}});
  std::ranges::move(sound_traffic(milliseconds), std::back_inserter(traffic));
  return traffic;
}

TEST(Rtp, PacketsAreLaidOutAsInRfc8450) {
  const Traffic traffic = CodedClip(1, {64, 32}, {.rate = vc2::Ratio{8}, .is_field_coded = true})
                              .send(1, {0x0A0B0C0D, 0x0001FFFF, kCap});
  const auto start_of = [&](int i, int size) {
    return Bytes(traffic[i].bytes.begin(), traffic[i].bytes.begin() + size);
  };
  ASSERT_EQ(traffic.size(), 6);
  EXPECT_EQ(start_of(0, 16),
            (Bytes{0x80, 96, 0xFF, 0xFF, 0xFF, 0xFF, 0, 0, 10, 11, 12, 13, 0, 1, 0, 0x00}));
  EXPECT_EQ(start_of(1, 22), (Bytes{0x80, 96, 0, 0,    0xFF, 0xFF, 0, 0, 10, 11, 12,
                                    13,   0,  2, 0x02, 0xEC, 0,    0, 0, 0,  0,  0}));
  // The second field's last packet is marked, and half a frame later.
  EXPECT_EQ(start_of(4, 20), (Bytes{0x80, 0x80 | 96, 0, 3, 0xFF, 0xFF, 0x07, 0x08, 10, 11,
                                    12,   13,        0, 2, 0x03, 0xEC, 0,    0,    0,  1}));
  EXPECT_EQ(rtp::load_half(&traffic[4].bytes[24]), traffic[4].bytes.size() - 32);
  EXPECT_EQ(rtp::load_half(&traffic[4].bytes[26]), 2);
  EXPECT_EQ(traffic[5].bytes[15], 0x10);
}

TEST(Rtp, AFrameLeavesWithItsLastPacket) {
  const CodedClip clip(2, {192, 96});
  const Traffic traffic = clip.send(20, {1, 0, kCap, true}, rtp::FecShape{5, 5});
  const Delivery delivery = receive(traffic, 2, true);
  EXPECT_EQ(delivery.exact_frames(clip), 20);
  for (const Datagram& datagram : traffic) {
    EXPECT_LE(datagram.bytes.size(), kCap + 32 + rtp::Parity::kHeaderSize);
    if (datagram.is_video() && datagram.bytes[1] >= 0x80)
      EXPECT_EQ(delivery.times.at(datagram.frame), datagram.time);
  }
  EXPECT_EQ(delivery.frames[19].pts, 19 * 3600);
  EXPECT_EQ(
      must(read_sequence_header(std::span(delivery.frames[0].units).subspan(ParseInfo::kSize)))
          .header.major_version,
      2);
}

TEST(Rtp, ReorderedAndRepeatedPacketsDoNoHarm) {
  const CodedClip clip(3, {192, 96});
  Random random(3);
  Traffic traffic = clip.send(30);
  const int64_t count = std::ssize(traffic);
  add(traffic, traffic, 0ms, 0, 1);
  for (Datagram& datagram : traffic)
    datagram.time += datagram.frame > 0 ? random.between(0, 15'000) * 1us : 0us;
  const Delivery delivery = receive(traffic);
  EXPECT_EQ(delivery.exact_frames(clip), 30);
  EXPECT_EQ(delivery.counts.repeated, count);
  EXPECT_EQ(delivery.counts.lost + delivery.counts.invalid + delivery.counts.foreign, 0);
}

TEST(Rtp, LostSlicesAreThoseOfThePictureBefore) {
  for (const bool is_field_coded : {false, true}) {
    const CodedClip clip(4, {192, 96}, {.rate = vc2::Ratio{12}, .is_field_coded = is_field_coded});
    const size_t fields = is_field_coded ? 2 : 1;
    std::vector<std::vector<Bytes>> expected(40);
    for (size_t i = 0; i < expected.size(); ++i)
      expected[i] = slices_of(clip.frames[i % clip.frames.size()]);
    Random random(4);
    Traffic traffic = clip.send(40);
    int64_t concealed = 0;
    const auto lost = std::erase_if(traffic, [&](const Datagram& datagram) {
      const int frame = datagram.frame;
      if (frame == 0 || frame >= 39 || (!random.one_in(8) && frame != 17 && frame != 18))
        return false;
      const rtp::Payload payload = datagram.payload();
      const size_t first =
          payload.picture % fields * expected[0].size() / fields + payload.y * 6 + payload.x;
      std::copy_n(&expected[frame - 1][first], payload.slice_count, &expected[frame][first]);
      concealed += payload.slice_count;
      return true;
    });
    const Delivery delivery = receive(traffic);
    ASSERT_EQ(delivery.frames.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(slices_of(delivery.frames[i].units) == expected[i]) << i;
      EXPECT_EQ(delivery.frames[i].pts, 3600 * i);
    }
    EXPECT_EQ(delivery.counts.lost, lost);
    EXPECT_EQ(delivery.counts.slices_concealed, concealed);
  }
}

TEST(Rtp, ASliceIsCarriedOverToAnotherScaler) {
  CodedClip clip(5, {192, 96}, {.rate = vc2::FixedIndex{40}});
  clip.frames[1] = CodedClip(5, {192, 96}, {.rate = vc2::FixedIndex{4}}).frames[1];
  const auto scaler_of = [&](int frame) {
    UnitReader units(clip.frames[frame]);
    units.next();
    return units.next().value().coding.value().syntax.size_scaler;
  };
  ASSERT_LT(scaler_of(0), scaler_of(1));
  Traffic traffic = clip.send(2);
  // Only the last packet of slices arrives, which holds some of the bottom row.
  std::erase_if(traffic, [](const Datagram& one) {
    return one.frame == 1 && one.payload().slice_count > 0 && one.bytes[1] < 0x80;
  });
  const Delivery delivery = receive(traffic);
  const auto top_of = [&](int frame) {
    const Bytes samples =
        must(decode_stream(reference_stream(), delivery.frames.at(frame).units)).frames.at(0);
    return Bytes(samples.begin(), samples.begin() + 2L * 192 * 48);
  };
  EXPECT_TRUE(same_bytes(top_of(1), top_of(0)));
}

TEST(Rtp, APacketThatComesTooLateIsCounted) {
  const CodedClip clip(6, {192, 96});
  Traffic traffic = clip.send(10);
  traffic[traffic.size() / 2].time += 100ms;
  const rtp::ReceiveCounts counts = receive(traffic).counts;
  EXPECT_EQ(counts.lost, 1);
  EXPECT_EQ(counts.late, 1);
}

TEST(Rtp, FecKeepsNearlyAllFramesExactAtOnePercentLoss) {
  const CodedClip clip(7, {448, 224});
  const int frames = rounds(400);
  Traffic traffic = clip.send(frames, {7, 0, kCap}, rtp::FecShape{5, 5});
  EXPECT_GE(std::ranges::count_if(traffic, &Datagram::is_video) / frames, 100);
  traffic.erase(traffic.begin());  // Even the first header is lost.
  Random random(7);
  std::erase_if(traffic, [&](const Datagram& /*datagram*/) { return random.one_in(100); });
  const Delivery delivery = receive(traffic, 1, true);
  EXPECT_GE(delivery.exact_frames(clip), frames * 0.98);
  EXPECT_GT(delivery.counts.repaired, frames / 2);
}

TEST(Rtp, EitherOfTwoPathsMayBeCut) {
  const CodedClip clip(8, {128, 64});
  Traffic traffic = clip.send(700);
  add(traffic, traffic, 150ms, 1, 9);
  std::erase_if(traffic, [](const Datagram& one) {
    return one.origin.path == 0 ? one.frame >= 50 && one.frame < 300
                                : one.frame >= 400 && one.frame < 650;
  });
  const Delivery delivery = receive(traffic, 2);
  EXPECT_EQ(delivery.exact_frames(clip), 700);
  EXPECT_EQ(delivery.counts.lost, 0);
  EXPECT_EQ(delivery.counts.senders, 1);
}

TEST(Rtp, KeepsToOneSenderUntilItFallsSilent) {
  const CodedClip first(9, {128, 64}), second(10, {96, 48});
  for (const uint32_t ssrc : {7, 8}) {
    Traffic traffic = first.send(40);
    traffic.erase(traffic.begin(), traffic.begin() + 3);
    add(traffic, second.send(60, {ssrc, 0xFFFF'FF10, kCap}), 835ms, 0, 5);
    const Delivery delivery = receive(traffic);
    ASSERT_EQ(delivery.frames.size(), 39 + 40);
    EXPECT_EQ(delivery.exact_frames(second, 39), 40);
    EXPECT_EQ(slices_of(delivery.frames[38].units), slices_of(first.frames[3]));
    EXPECT_EQ(delivery.counts.senders, 2);
    EXPECT_TRUE(std::ranges::is_sorted(delivery.frames, std::less_equal(), &rtp::LinkFrame::pts));
  }
}

TEST(Rtp, ASenderMayStartAgainWithTheSameNumbers) {
  const CodedClip clip(11, {128, 64});
  Traffic traffic = clip.send(8);
  add(traffic, traffic, 2s, 0, 1);
  const Delivery delivery = receive(traffic);
  EXPECT_EQ(delivery.exact_frames(clip), 16);
  EXPECT_EQ(delivery.frames.at(8).pts, 2 * rtp::kVideoClock);
}

TEST(Rtp, LyingPacketsAreDroppedAndTheTrueOnesKept) {
  const CodedClip clip(12, {192, 96});
  Random random(12);
  Traffic traffic;
  int64_t lies = 0;
  for (const Datagram& datagram : clip.send(40)) {
    if (Datagram lie = datagram; datagram.payload().slice_count > 1 && random.one_in(5)) {
      const int kind = random.between(0, 4);
      if (kind == 0) lie.bytes.resize(random.between(0, static_cast<int>(lie.bytes.size()) - 1));
      if (kind == 1) lie.bytes[24] = 0xFF;   // The length.
      if (kind == 2) lie.bytes[27] += 1;     // The count of slices.
      if (kind == 3) lie.bytes[15] = 0xC8;   // The kind.
      if (kind == 4) lie.bytes[12] ^= 0x40;  // Far from its place.
      traffic.push_back(lie);
      ++lies;
    }
    traffic.push_back(datagram);
  }
  const Delivery delivery = receive(traffic);
  EXPECT_EQ(delivery.exact_frames(clip), 40);
  EXPECT_EQ(delivery.counts.invalid + delivery.counts.foreign, lies);
}

TEST(Rtp, AnyChangeToThePacketsStillGivesWholeFrames) {
  for (int seed = 0; seed < rounds(40); ++seed) {
    Random random(seed);
    Traffic traffic = CodedClip(seed, {96, 64}, {.is_field_coded = seed % 2 == 0})
                          .send(12, {7, 0, kCap}, rtp::FecShape{4, 4});
    for (Datagram& datagram : traffic) {
      if (random.one_in(6))
        datagram.bytes[random.between(0, std::min<int>(datagram.bytes.size(), 40) - 1)] ^=
            1 << random.between(0, 7);
    }
    const Delivery delivery = receive(traffic, 1, true);
    EXPECT_GE(delivery.frames.size(), 6) << seed;
    for (const rtp::LinkFrame& frame : delivery.frames)
      EXPECT_FALSE(slices_of(frame.units).empty());
  }
}

TEST(Rtp, ParityKeepsAMinuteOfSoundAtOnePercentLoss) {
  Random random(13);
  Traffic traffic = programme(1500, 60'000);
  std::erase_if(traffic, [&](const Datagram& one) {
    return !one.is_video() && one.frame > 0 && random.one_in(100);
  });
  const Delivery delivery = receive(traffic);
  EXPECT_GT(delivery.counts.repaired, 500);
  EXPECT_GE(std::ranges::count(delivery.sound, 1) / 24, 59'940);
}

TEST(Rtp, ALateStartLosesNothingOfWhatCameBefore) {
  for (int start = 1; start < 25; ++start) {
    Traffic traffic = programme(4, 160);
    std::erase_if(traffic, [&](const Datagram& one) {
      return !one.is_video() && one.time < rtp::Time(start * 1ms);
    });
    EXPECT_EQ(receive(traffic).counts.lost, 0) << start;
  }
}

TEST(Rtp, NoticesThatSoundOrPictureStopsAlone) {
  EXPECT_THAT(receive(programme(100, 4000)).notes, testing::IsEmpty());
  const Delivery silent = receive(programme(100, 2000));
  EXPECT_THAT(silent.notes, testing::ElementsAre(HasSubstr("the sound has stopped")));
  EXPECT_FALSE(silent.frames[49].lacks_sound);
  EXPECT_TRUE(silent.frames[99].lacks_sound);
  EXPECT_THAT(receive(programme(50, 4000)).notes,
              testing::ElementsAre(HasSubstr("the picture has stopped")));
}

TEST(Rtp, AnOutageIsCountedButAPauseIsNot) {
  Traffic cut = programme(200, 8000), paused = programme(200, 0);
  std::erase_if(cut, [](const Datagram& one) { return one.frame >= 50 && one.frame < 125; });
  const Delivery delivery = receive(cut);
  EXPECT_EQ(delivery.frames.at(50).missing_before, 75);
  EXPECT_EQ(delivery.counts.frames_missing, 75);
  EXPECT_EQ(delivery.counts.sound_lost, 3000);
  for (Datagram& one : paused) {
    if (one.frame < 50) continue;
    one.time += 3s;
    store_word(load_word(&one.bytes[4]) + 3 * rtp::kVideoClock, &one.bytes[4]);
  }
  EXPECT_EQ(receive(paused).counts.frames_missing, 0);
}

TEST(Rtp, SoundGoesOnAfterAnOutageThatWrapsItsNumbers) {
  Traffic traffic = programme(1100, 44'000);
  std::erase_if(traffic, [](const Datagram& one) { return one.frame >= 50 && one.frame < 1050; });
  EXPECT_GT(std::ranges::count(receive(traffic).sound, 1) / 24, 3990);
}

TEST(Rtp, ChannelsGoToTheSpeakersThatTheSdpFileNames) {
  const rtp::Description link = must(rtp::read_sdp(
      "c=IN IP4 127.0.0.1 \r\nm=video 5004 RTP/AVP 96\t\na=rtpmap:96 vc2/90000  \nm=audio 5010 "
      "RTP/AVP 97\n"
      "a=rtpmap:97 L24/8000/6 \na=fmtp:97 emphasis=50-15; channel-order=DV.LRLsRsCS \n",
      ignore_notice));
  Traffic traffic = CodedClip(1, {64, 32}).send(2);
  add(traffic, sound_traffic(80, 6), 0ms, 0, 1);
  const Delivery delivery = receive(traffic, 1, false, link.sound);
  EXPECT_THAT(Bytes(delivery.sound.end() - 18, delivery.sound.end()),
              testing::ElementsAreArray({1, 1, 1, 2, 2, 2, 5, 5, 5, 6, 6, 6, 3, 3, 3, 4, 4, 4}));
}

TEST(Rtp, MetersShowEachChannelsPeakAndFallBack) {
  rtp::SoundMeter meter;
  meter.add({{0xC0, 0, 0, 0, 0, 0, 0x10, 0, 0, 0, 0, 0}, 0, 1, {48'000, 2}}, {});
  EXPECT_THAT(meter.levels({}).at(1), testing::ElementsAre(testing::DoubleNear(-6.02, 0.01), -60));
  EXPECT_NEAR(meter.levels(rtp::Time(1s)).at(1).at(0), -30.02, 0.01);
}

TEST(Rtp, ReadsOthersSdpFiles) {
  std::vector<std::string> notes;
  const auto read = [&](const std::string& text) {
    return rtp::read_sdp(text, [&](const std::string& line) { notes.push_back(line); });
  };
  const rtp::Description ffmpeg =
      must(read("SDP:\nv=0\nc=IN IP4 127.0.0.1\nt=0 0\nm=video 5004 RTP/AVP "
                "96\nb=AS:600\na=rtpmap:96 VC2/90000\n"
                "m=audio 6000 RTP/AVP 97\na=rtpmap:97 L16/48000/2\n"));
  EXPECT_EQ(ffmpeg.video, std::vector{loopback(5004)});
  EXPECT_TRUE(ffmpeg.sound.empty());
  EXPECT_EQ(notes.size(), 1);

  const rtp::Description studio =
      must(read("v=0\r\na=group:DUP red blue\r\nm=audio 7000 RTP/AVP 97\r\nc=IN IP6 "
                "ff15::1\r\na=rtpmap:97 L24/44100\r\n"
                "m=video 5000/2 RTP/AVP 112\r\nc=IN IP4 239.1.1.1/64\r\na=rtpmap:112 "
                "vc2/90000\r\na=mid:red\r\n"
                "m=video 5020 RTP/AVP 112\r\nc=IN IP4 239.2.1.1/64\r\na=rtpmap:112 "
                "vc2/90000\r\na=mid:blue\r\n"));
  ASSERT_EQ(studio.video.size(), 2);
  EXPECT_EQ(studio.video[1].text(), "239.2.1.1:5020");
  EXPECT_EQ(studio.sound.at(0).paths.at(0).text(), "[ff15::1]:7000");
  EXPECT_EQ(studio.sound[0].format, (rtp::SoundFormat{44100, 1}));
  EXPECT_EQ(must(read(rtp::write_sdp(studio, {}, 1))).video, studio.video);

  EXPECT_THAT(read("c=IN IP4 localhost\nm=video 5004 RTP/AVP 96\na=rtpmap:96 vc2/90000\n")
                  .status()
                  .message(),
              HasSubstr("no address"));
  EXPECT_FALSE(read("c=IN IP4 127.0.0.1\nm=video 5004 RTP/SAVP 96\na=rtpmap:96 vc2/90000\n").ok());
}

}  // namespace
}  // namespace wavebrook::test
