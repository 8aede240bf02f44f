#include "tests/support/pictures.h"

#include <algorithm>

#include "codec/vc2/conformance.h"
#include "codec/vc2/decoder.h"
#include "codec/vc2/encoder.h"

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

Bytes encode_frames(Stream& stream, const vc2::Plan& plan, std::span<const Picture> frames) {
  const auto encoder = must(vc2::Encoder::create(stream, plan));
  UnitLinker linker;
  Bytes bytes;
  for (int i = 0; i < std::ssize(frames); ++i) {
    const std::span<uint8_t> packet = must(encoder->encode(frames[i].view(), i));
    linker.link(packet);
    bytes.insert(bytes.end(), packet.begin(), packet.end());
  }
  for (const uint8_t byte : linker.end_of_sequence()) bytes.push_back(byte);
  return bytes;
}

Bytes Decoded::joined() const {
  Bytes all;
  for (const Bytes& frame : frames) all.insert(all.end(), frame.begin(), frame.end());
  return all;
}

Result<Decoded> decode_stream(Stream& stream, std::span<const uint8_t> bytes,
                              int64_t most_samples) {
  Decoded result;
  vc2::FrameReader reader(bytes_from(bytes),
                          [&](const std::string& line) { result.damage.push_back(line); });
  vc2::Decoder decoder(stream);
  Picture on_host;
  while (const std::optional<vc2::CodedFrame> frame = WB_TRY(reader.next())) {
    if (frame->sequence.video.picture.samples() > most_samples) continue;
    result.frames.push_back(
        planar_bytes(WB_TRY(on_host.fetch(stream, WB_TRY(decoder.decode(*frame))))));
  }
  if (!reader.is_closed()) result.damage.emplace_back("not closed");
  return result;
}

std::vector<std::string> breaches_in(std::span<const uint8_t> bytes) {
  std::vector<std::string> lines;
  vc2::ConformanceChecker checker([&](const vc2::Breach& breach) {
    lines.push_back(fmt::format("unit {}: {}", breach.unit, breach.message));
  });
  vc2::UnitReader reader(bytes_from(bytes));
  while (const std::optional<vc2::Unit> unit = reader.next()) checker.check(*unit);
  checker.finish();
  return lines;
}

}  // namespace wavebrook::test
