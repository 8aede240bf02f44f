// The C library beyond sending and receiving planes.
#include <gmock/gmock.h>

extern "C" {
#include <libavutil/pixdesc.h>
}

#include "codec/core/layouts.h"
#include "codec/media/pixel_format.h"
#include "kernels/median/median.h"
#include "tests/codec/library_fixture.h"
#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

class LibraryQueue : public Library {
 protected:
  static int own_memory() { return is_gpu() ? WAVEBROOK_MEMORY_GPU : WAVEBROOK_MEMORY_HOST; }
  // With the test's stream as the caller's.
  WavebrookDevice shared_device() const {
    return {settings_for(0).device.backend, 0, stream().bind_cuda().stream};
  }
  static Timed timed(const WavebrookPacket& packet) {
    return {{packet.data, packet.data + packet.size}, packet.timestamp};
  }
};

TEST(LibraryLayouts, AreFfmpegsOfTheSameNames) {
  int compared = 0;
  for (const auto* known = av_pix_fmt_desc_next(nullptr); known != nullptr;
       known = av_pix_fmt_desc_next(known)) {
    Result<media::PixelFormat> format = media::PixelFormat::parse(known->name);
    Result<int> found = find_layout(known->name);
    if (!format.ok() || format.value().layout.alpha.plane == kAlphaPlane ||
        (!found.ok() && av_pix_fmt_desc_get_id(known) > AV_PIX_FMT_P416LE))
      continue;
    EXPECT_EQ(named_layouts()[must(found)].layout, format.value().layout) << known->name;
    ++compared;
  }
  EXPECT_GT(compared, 70);
  EXPECT_EQ(wavebrook_layout("pal8"), WAVEBROOK_ERROR_ARGUMENT);
}

TEST_P(LibraryQueue, SubmittingGivesThePacketsOfSendingWithDecodeTimes) {
  const std::vector<Picture> frames = moving_scene(kFormat, 23, random_);
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD, WAVEBROOK_PROFILE_DIRAC}) {
    WavebrookSettings settings = settings_for(profile);
    settings.device = shared_device();
    const EncoderHandle encoder = open_encoder(settings);
    std::deque<Picture> on_device;
    std::vector<Timed> packets;
    std::vector<int64_t> decode_times;
    const auto take = [&](int (*how)(WavebrookEncoder*, WavebrookPacket*)) {
      WavebrookPacket packet;
      if (checked(how(encoder.get(), &packet)) != WAVEBROOK_OK) return false;
      packets.push_back(timed(packet));
      decode_times.push_back(packet.decode_timestamp);
      EXPECT_LE(packet.decode_timestamp, packet.timestamp);
      return true;
    };
    for (int i = 0; i < std::ssize(frames); ++i) {
      must(on_device.emplace_back().assign(stream(), frames[i].view(), Memory::kDevice));
      const WavebrookFrame frame = frame_over(on_device.back().view(), 100 + i);
      while (checked(wavebrook_encoder_submit(encoder.get(), &frame)) == WAVEBROOK_AGAIN)
        ASSERT_TRUE(take(wavebrook_encoder_receive));
      if (i % 7 == 0) take(wavebrook_encoder_collect);
    }
    const WavebrookFrame further = frame_over(frames[0].view());
    EXPECT_EQ(wavebrook_encoder_send(encoder.get(), &further), WAVEBROOK_ERROR_ARGUMENT);
    checked(wavebrook_encoder_finish(encoder.get()));
    while (take(wavebrook_encoder_receive)) continue;
    EXPECT_EQ(packets, encode(settings_for(profile), frames));
    WavebrookPlan plan;
    checked(wavebrook_encoder_plan(encoder.get(), &plan));
    for (int i = 0; i < std::ssize(frames); ++i)
      EXPECT_EQ(decode_times[i], 100 + i - plan.reorder_delay);
  }
}

TEST_P(LibraryQueue, FlushingStartsASequenceAndResettingDropsAll) {
  const WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_DIRAC);
  const std::vector<Timed> expected = encode(settings, std::span(frames_).first(3));
  const EncoderHandle encoder = open_encoder(settings);
  const DecoderHandle decoder = open_decoder();
  for (const bool drops : {false, true, false}) {
    for (int i = 0; i < 3; ++i) {
      const WavebrookFrame frame = frame_over(frames_[i].view(), 100 + i);
      ASSERT_EQ(wavebrook_encoder_send(encoder.get(), &frame), WAVEBROOK_OK);
    }
    checked(drops ? wavebrook_encoder_reset(encoder.get())
                  : wavebrook_encoder_flush(encoder.get()));
    std::vector<Timed> packets, frames;
    Bytes room(1);
    for (WavebrookPacket packet; wavebrook_encoder_receive_into(encoder.get(), &packet, room.data(),
                                                                1) == WAVEBROOK_ERROR_LIMIT;) {
      room.resize(packet.size);
      checked(wavebrook_encoder_receive_into(encoder.get(), &packet, room.data(), room.size()));
      packets.push_back({room, packet.timestamp});
    }
    EXPECT_EQ(packets, drops ? std::vector<Timed>() : expected);
    for (const Timed& packet : std::span(expected).first(drops ? 2 : 4))
      EXPECT_EQ(decode(decoder, packet, frames), WAVEBROOK_OK);
    checked(drops ? wavebrook_decoder_reset(decoder.get())
                  : wavebrook_decoder_flush(decoder.get()));
    if (!drops) EXPECT_EQ(frames.size(), 3);
  }
}

TEST_P(LibraryQueue, EveryLayoutGoesInAndComesOutOfTheCallersMemoryUnchanged) {
  for (const NamedLayout& named :
       random_.some_of(rounds(12), std::vector(named_layouts().begin(), named_layouts().end()))) {
    const PixelLayout& layout = named.layout;
    if (layout.bit_depth == 14) continue;
    const Picture source = patchwork({kFormat.size, layout.chroma, layout.bit_depth}, random_);
    const auto bytes = static_cast<size_t>(
        Image::packed_at(nullptr, layout, kFormat.size, Memory::kDevice).bytes());
    const Buffer in = must(stream().allocate(bytes, Memory::kDevice)),
                 out = must(stream().allocate(bytes, Memory::kDevice));
    const auto frame_in = [&](const Buffer& buffer) {
      const Image image = Image::packed_at(buffer.data(), layout, kFormat.size, Memory::kDevice);
      WavebrookFrame frame{.format = settings_for(0).format,
                           .memory = own_memory(),
                           .layout = checked(wavebrook_layout(named.name.c_str()))};
      std::copy_n(image.planes, kComponents, frame.planes);
      std::copy_n(image.strides, kComponents, frame.strides);
      return frame;
    };
    Converter converter(stream());
    must(converter.convert(Image::of(source.view(), layout.is_rgb),
                           Image::packed_at(in.data(), layout, kFormat.size, Memory::kDevice), {}));

    WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
    settings.device = shared_device();
    settings.qindex = 0;
    settings.format.chroma = static_cast<int>(layout.chroma);
    settings.format.bit_depth = layout.bit_depth;
    settings.format.is_full_range = layout.is_rgb;
    settings.format.matrix = static_cast<int>(layout.is_rgb ? kRgb.matrix : ColourMatrix::kBt709);
    const EncoderHandle encoder = open_encoder(settings);
    WavebrookDecoder* opened = nullptr;
    checked(wavebrook_decoder_open(&opened, &settings.device, WAVEBROOK_MEMORY_HOST));
    const DecoderHandle decoder(opened, wavebrook_decoder_close);
    WavebrookFrame frame = frame_in(in);
    WavebrookPacket packet;
    checked(wavebrook_encoder_send(encoder.get(), &frame));
    checked(wavebrook_encoder_receive(encoder.get(), &packet));
    checked(wavebrook_decoder_submit(decoder.get(), &packet));
    frame = frame_in(out);
    ASSERT_EQ(wavebrook_decoder_peek(decoder.get(), &frame), WAVEBROOK_OK);
    ASSERT_EQ(wavebrook_decoder_collect(decoder.get(), &frame), WAVEBROOK_OK);
    EXPECT_TRUE(
        same_bytes(download(stream(), out.data(), bytes), download(stream(), in.data(), bytes)))
        << named.name;
    EXPECT_EQ(wavebrook_decoder_peek(decoder.get(), &frame), WAVEBROOK_AGAIN);
  }
}

TEST_P(LibraryQueue, DamageAndGapsAreListed) {
  WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
  std::vector<Timed> packets = encode(settings, frames_), frames;
  packets[3].bytes.back() ^= 1;
  const DecoderHandle decoder = open_decoder();
  const auto kinds_after = [&](const Timed& packet) {
    decode(decoder, packet, frames);
    std::vector<int> kinds;
    for (WavebrookDamage damage;
         wavebrook_decoder_damage(decoder.get(), static_cast<int>(kinds.size()), &damage) ==
         WAVEBROOK_OK;) {
      EXPECT_EQ(damage.timestamp, packet.timestamp);
      kinds.push_back(damage.kind);
    }
    return kinds;
  };
  EXPECT_THAT(kinds_after(packets[0]), testing::IsEmpty());
  EXPECT_THAT(kinds_after(packets[2]), testing::ElementsAre(WAVEBROOK_DAMAGE_GAP));
  EXPECT_THAT(kinds_after(packets[3]), testing::ElementsAre(WAVEBROOK_DAMAGE_CORRUPT));
}

TEST_P(LibraryQueue, PacketsAreFoundInABareStreamHoweverItArrives) {
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_DIRAC}) {
    WavebrookSettings settings = settings_for(profile);
    std::vector<Bytes> expected, found;
    Bytes whole = {1, 2, 'B', 'B'};
    for (const Timed& packet : encode(settings, frames_)) {
      expected.push_back(packet.bytes);
      whole.insert(whole.end(), packet.bytes.begin(), packet.bytes.end());
    }
    WavebrookFraming framing{};
    for (size_t start = 0, end = 0; start < whole.size();) {
      end = std::min(end + random_.between(0, 300), whole.size());
      const int result =
          checked(wavebrook_find_packet(&whole[start], end - start, end == whole.size(), &framing));
      start += framing.skipped;
      if (result != WAVEBROOK_OK) continue;
      found.emplace_back(&whole[start], &whole[start] + framing.size);
      start += framing.size;
      EXPECT_EQ(framing.has_frame, start < whole.size());
      EXPECT_EQ(framing.format.width, kFormat.size.width);
    }
    EXPECT_EQ(found, expected);
  }
}

TEST_P(LibraryQueue, NoFlippedBitOfALengthStallsTheSearchForPackets) {
  const std::vector<Timed> packets = encode(settings_for(WAVEBROOK_PROFILE_HQ), frames_);
  Bytes whole;
  for (const Timed& packet : packets) std::ranges::copy(packet.bytes, std::back_inserter(whole));
  const auto units = units_of(whole);
  const auto picture =
      *std::ranges::find_if(units, [](auto unit) { return is_picture(code_of(unit)); });
  for (int bit = 0; bit < 32; ++bit) {
    uint8_t& byte = picture[ParseInfo::kNextOffsetAt + bit / 8];
    byte ^= 1 << bit % 8;
    WavebrookFraming framing{};
    size_t start = 0;
    // The stream's end is never announced, so its last packet may be left.
    while (checked(wavebrook_find_packet(whole.data() + start, whole.size() - start, 0,
                                         &framing)) == WAVEBROOK_OK)
      start += framing.skipped + framing.size;
    EXPECT_GE(start + packets.back().bytes.size(), whole.size()) << "bit " << bit;
    byte ^= 1 << bit % 8;
  }
}

TEST_P(LibraryQueue, AFilterGivesFramesWithTimesBetweenThoseOfItsInput) {
  const WavebrookSettings settings = settings_for(0);
  WavebrookFilter* opened = nullptr;
  EXPECT_EQ(wavebrook_filter_open(&opened, &settings.device, &settings.format, "crop=999x2", 0),
            WAVEBROOK_ERROR_ARGUMENT);
  checked(wavebrook_filter_open(&opened, &settings.device, &settings.format,
                                "deinterlace=field,crop=64x32+0+0", WAVEBROOK_MEMORY_HOST));
  const std::unique_ptr<WavebrookFilter, void (*)(WavebrookFilter*)> filter(opened,
                                                                            wavebrook_filter_close);
  std::vector<int64_t> times;
  for (const int i : {0, 1, 3, 4}) {
    WavebrookFrame frame = frame_over(frames_[i].view(), 1000 + 40 * i);
    checked(i < 4 ? wavebrook_filter_send(opened, &frame) : wavebrook_filter_finish(opened));
    while (checked(wavebrook_filter_receive(opened, &frame)) == WAVEBROOK_OK) {
      EXPECT_EQ(frame.format.width * frame.format.rate_numerator, 64 * 50);
      if (times.empty())
        EXPECT_EQ(std::memcmp(frame.planes[0], frames_[0].view().planes[0], 64), 0);
      times.push_back(frame.timestamp);
    }
  }
  EXPECT_THAT(times, testing::ElementsAre(1000, 1020, 1040, 1080, 1120, 1160));
  EXPECT_THAT(wavebrook_filter_note(opened, 0), testing::HasSubstr("chose -f deinterlace=field"));
}

TEST_P(LibraryQueue, KernelsTakeArraysThatLieInAnyWay) {
  const WavebrookDevice device = shared_device();
  WavebrookKernels* opened = nullptr;
  checked(wavebrook_kernels_open(&opened, &device));
  const std::unique_ptr<WavebrookKernels, void (*)(WavebrookKernels*)> kernels(
      opened, wavebrook_kernels_close);
  const auto array_over = [](const AnyPlane& plane, int type, bool is_turned = false) {
    WavebrookArray array{plane.data,
                         own_memory(),
                         type,
                         {plane.size.height, plane.size.width, 1},
                         {plane.stride, plane.sample_bytes()}};
    if (is_turned) std::swap(array.shape[0], array.shape[1]);
    if (is_turned) std::swap(array.strides[0], array.strides[1]);
    return array;
  };
  for (const int type : {WAVEBROOK_UINT8, WAVEBROOK_UINT16}) {
    const Plane picture = patchwork_plane({{72, 40}, type == WAVEBROOK_UINT8 ? 8 : 16}, random_);
    const Plane expected = host_plane(picture.view());
    median(reference_stream(), picture.view(), expected.view(), 5);
    const GuardedPlane from(stream(), picture.view());
    for (const bool is_turned : {false, true}) {
      const GuardedPlane to(stream(), PlaneFormat(picture.view())),
          bands(stream(), PlaneFormat{{72, 40}, 32});
      const WavebrookArray in = array_over(from, type, is_turned),
                           out = array_over(to, type, is_turned);
      const WavebrookArray coefficients = array_over(bands, WAVEBROOK_INT32, is_turned);
      checked(wavebrook_median(opened, &in, &out, 5));
      EXPECT_TRUE(same_planes(to.read().view(), expected.view()));
      checked(wavebrook_scale(opened, &in, &out));
      EXPECT_TRUE(same_planes(to.read().view(), picture.view()));
      checked(wavebrook_erode(opened, &in, &out, 3));
      checked(wavebrook_wavelet(opened, &in, &coefficients, 2, 3, 0));
      checked(wavebrook_wavelet(opened, &out, &coefficients, 2, 3, 1));
      EXPECT_TRUE(same_planes(to.read().view(), picture.view()));
      for (const int result :
           {wavebrook_median(opened, &in, &coefficients, 5), wavebrook_erode(opened, &in, &in, 3),
            wavebrook_dilate(opened, &in, &out, 2), wavebrook_scale(opened, &in, &coefficients),
            wavebrook_haar(opened, &in, &coefficients, 1, 0),
            wavebrook_motion(opened, &in, &in, &coefficients, nullptr),
            wavebrook_stereo(opened, &in, &in, &coefficients, nullptr),
            wavebrook_median(opened, nullptr, &out, 3)})
        EXPECT_EQ(result, WAVEBROOK_ERROR_ARGUMENT);
    }
  }
}

WB_TEST_ON(LibraryQueue, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

}  // namespace
}  // namespace wavebrook::test
