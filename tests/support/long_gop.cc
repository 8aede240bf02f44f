#include "tests/support/long_gop.h"

#include "codec/dirac/frame_reader.h"
#include "codec/dirac/linker.h"

namespace wavebrook::test {
namespace {

struct Layer {
  Layer(const PictureFormat& format, Random& random)
      : texture(patchwork(format, random)),
        speed{random.between(-21, 21), random.between(-13, 13)} {}

  // The texture repeats.
  int sample(int c, int x, int y, int time) const {
    const PictureFormat& format = texture.view().format;
    const Size size = format.plane_size(c);
    const int quarters_x =
        4 * (x + 4096 * size.width) + time * speed[0] * size.width / format.size.width;
    const int quarters_y =
        4 * (y + 4096 * size.height) + time * speed[1] * size.height / format.size.height;
    int sum = 8;
    for_each_position({2, 2}, [&](int i, int j) {
      sum += std::abs(4 * (1 - i) - quarters_x % 4) * std::abs(4 * (1 - j) - quarters_y % 4) *
             texture.view().sample(c, (quarters_x / 4 + i) % size.width,
                                   (quarters_y / 4 + j) % size.height);
    });
    return sum / 16;
  }

  Picture texture;
  int speed[2];  // In quarters of a sample.
};

}  // namespace

std::vector<Picture> moving_scene(const PictureFormat& format, int frames, Random& random,
                                  int scene) {
  std::vector<Picture> pictures(frames);
  std::vector<Layer> layers;
  for (int time = 0; time < frames; ++time) {
    if (time % scene == 0) layers.clear();
    while (layers.size() < 2) layers.emplace_back(format, random);
    must(pictures[time].reshape(reference_stream(), format, Memory::kHost));
    for (int c = 0; c < kComponents; ++c) {
      const Size size = format.plane_size(c);
      for_each_position(size, [&](int x, int y) {
        const bool is_front = (3 * x / size.width + 2 * y / size.height) % 3 == 1;
        pictures[time].view().set_sample(c, x, y, layers[is_front].sample(c, x, y, time));
      });
    }
  }
  return pictures;
}

DiracStream encode_dirac(Stream& stream, const dirac::Settings& settings,
                         std::span<const Picture> frames) {
  const dirac::Plan plan = must(dirac::make_plan({.picture = frames[0].view().format}, settings));
  dirac::Encoder encoder(stream, plan);
  dirac::RateControl rate(plan);
  dirac::Linker linker(plan.sequence_header);
  UnitLinker units;
  DiracStream result{.offsets = std::vector<size_t>(frames.size())};
  for (int first = 0; first < std::ssize(frames); first += settings.gop) {
    const int count = std::min(settings.gop, static_cast<int>(frames.size()) - first);
    encoder.on_reconstruction = [&](int frame, const PictureView& picture) {
      result.references[first + frame] =
          planar_bytes(copy_to(stream, picture, Memory::kHost).view());
    };
    for (const Picture& frame : frames.subspan(first, count)) must(encoder.add(frame.view()));
    const dirac::CodedCell cell = must(encoder.encode(rate.target(first, count)));
    rate.learn(first, cell.outcome);
    for (dirac::Packet& packet : linker.link(cell, first)) {
      units.link(packet.bytes);
      result.offsets[first + packet.frame] =
          result.bytes.size() +
          (packet.header.is_intra() ? ParseInfo::kSize + plan.sequence_header.size() : 0);
      result.bytes.insert(result.bytes.end(), packet.bytes.begin(), packet.bytes.end());
    }
  }
  for (const uint8_t byte : units.end_of_sequence()) result.bytes.push_back(byte);
  return result;
}

Result<Decoded> decode_dirac(Stream& stream, std::span<const uint8_t> bytes) {
  Decoded result;
  dirac::FrameReader reader(stream, bytes_from(bytes),
                            {[&](const std::string& line) { result.damage.push_back(line); }});
  while (const std::optional<dirac::Frame> frame = WB_TRY(reader.next()))
    result.frames.push_back(planar_bytes(frame->samples->decoded.view()));
  if (!reader.is_closed()) result.damage.emplace_back("not closed");
  return result;
}

}  // namespace wavebrook::test
