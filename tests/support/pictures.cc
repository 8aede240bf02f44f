#include "tests/support/pictures.h"

#include <algorithm>

#include "codec/core/decoder.h"
#include "codec/vc2/conformance.h"

namespace wavebrook::test {

Bytes Random::bytes(size_t count) {
  Bytes result(count);
  for (uint8_t& byte : result) byte = engine_();
  return result;
}

PictureFormat Random::format(Size most, std::initializer_list<int> bit_depths) {
  PictureFormat result{{between(1, most.width), between(1, most.height)},
                       pick({Chroma::k444, Chroma::k422, Chroma::k420}),
                       pick(bit_depths)};
  if (one_in(4)) result.size.width = round_up(result.size.width, 32);
  if (result.chroma != Chroma::k444) result.size.width = round_up(result.size.width, 2);
  if (result.chroma == Chroma::k420) result.size.height = round_up(result.size.height, 2);
  return result;
}

Picture patchwork(const PictureFormat& format, Random& random) {
  Picture picture;
  must(picture.reshape(reference_stream(), format, Memory::kHost));
  const int peak = (1 << format.bit_depth) - 1;
  const int side = random.between(8, 80);
  for (int c = 0; c < kComponents; ++c) {
    const Size size = format.plane_size(c);
    std::vector<std::array<int, 2>> patches(size.width / side + 1);
    for (int y = 0; y < size.height; ++y) {
      for (auto& patch : patches) {
        if (y % side == 0) patch = {random.between(0, 5), random.between(0, peak)};
      }
      for (int x = 0; x < size.width; ++x) {
        const auto [kind, level] = patches[x / side];
        const int square = 1 << level % 4;
        const int values[] = {level,
                              (level + x * (peak / 100) + y) % peak,
                              level + random.between(-3, 3),
                              random.between(0, peak),
                              (x / square + y / square) % 2 * peak,
                              level % 2 * peak};
        picture.view().set_sample(c, x, y, std::clamp(values[kind], 0, peak));
      }
    }
  }
  return picture;
}

Picture copy_to(Stream& stream, const PictureView& picture, Memory memory) {
  Picture copy;
  must(copy.assign(stream, picture, memory));
  must(stream.wait());
  return copy;
}

Bytes download(Stream& stream, const void* device_data, size_t size) {
  Bytes bytes(size);
  stream.copy(bytes.data(), device_data, size);
  must(stream.wait());
  return bytes;
}

Bytes planar_bytes(const PictureView& picture) {
  Bytes bytes;
  for (int c = 0; c < kComponents; ++c) {
    const Size size = picture.format.plane_size(c);
    for (int y = 0; y < size.height; ++y) {
      const std::span row(picture.planes[c] + y * picture.strides[c],
                          static_cast<size_t>(size.width) * picture.format.sample_bytes());
      bytes.insert(bytes.end(), row.begin(), row.end());
    }
  }
  return bytes;
}

testing::AssertionResult same_bytes(std::span<const uint8_t> actual,
                                    std::span<const uint8_t> expected) {
  const auto [ours, theirs] =
      std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  if (ours == actual.end() && theirs == expected.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual.size() << " bytes differ from the expected "
                                     << expected.size() << " at byte " << ours - actual.begin();
}

EncodedStream encode_stream(Stream& stream, const EncoderPlan& plan,
                            std::span<const Picture> frames) {
  Encoder encoder(stream, plan);
  for (int i = 0; i < std::ssize(frames); ++i) must(encoder.submit({frames[i].view(), i}));
  must(encoder.flush());
  EncodedStream result{{}, std::vector<size_t>(frames.size()), std::vector<size_t>(frames.size())};
  const size_t preamble =
      std::visit([](const auto& codec) { return codec.preamble.size(); }, plan.codec);
  while (const std::optional<Gop> gop = must(encoder.collect(Wait::kNo))) {
    for (const Packet& packet : *gop) {
      result.offsets[packet.number] = result.bytes.size() + (packet.is_key() ? preamble : 0);
      result.bytes.insert(result.bytes.end(), packet.bytes.begin(), packet.bytes.end());
      result.ends[packet.number] = result.bytes.size();
    }
  }
  for (const uint8_t byte : encoder.end_of_sequence()) result.bytes.push_back(byte);
  return result;
}

Bytes DecodedStream::joined() const {
  Bytes all;
  for (const Bytes& frame : frames) all.insert(all.end(), frame.begin(), frame.end());
  return all;
}

Result<DecodedStream> decode_stream(Stream& stream, std::span<const uint8_t> bytes,
                                    size_t piece_bytes) {
  DecodedStream result;
  Decoder decoder(stream);
  Picture on_host;
  for (bool has_ended = false; !has_ended;) {
    const size_t size = std::min(piece_bytes, bytes.size());
    has_ended = size == 0;
    has_ended ? decoder.flush()
              : decoder.submit({std::exchange(bytes, bytes.subspan(size)).first(size)});
    for (bool has_frame = true; has_frame;) {
      const std::optional<Decoded> decoded = WB_TRY(decoder.collect());
      for (const Damage& damage : decoder.take_damage()) {
        if (damage.cause.code() == Status::Code::kBeyondLimit && result.frames.empty())
          return damage.cause;
        result.damage.push_back(damage.message);
      }
      has_frame = decoded.has_value();
      if (decoded)
        result.frames.push_back(
            planar_bytes(WB_TRY(on_host.fetch(stream, decoded->frame.picture))));
    }
  }
  if (!decoder.is_closed()) result.damage.emplace_back("not closed");
  return result;
}

bool has_frame_above(int64_t samples, std::span<const uint8_t> bytes) {
  for (UnitReader reader(bytes); reader.next();) {
    if (reader.sequence() && reader.sequence()->video.picture.samples() > samples) return true;
  }
  return false;
}

std::vector<std::string> breaches_in(std::span<const uint8_t> bytes) {
  std::vector<std::string> lines;
  vc2::ConformanceChecker checker([&](const vc2::Breach& breach) {
    lines.push_back(fmt::format("unit {}: {}", breach.unit, breach.message));
  });
  UnitReader reader(bytes);
  while (const std::optional<Unit> unit = reader.next()) checker.check(*unit);
  checker.finish();
  return lines;
}

}  // namespace wavebrook::test
