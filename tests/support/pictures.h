// Seeded pictures and streams for tests.
#pragma once

#include <random>

#include "codec/core/encoder.h"
#include "codec/vc2/unit_reader.h"
#include "tests/support/backends.h"

namespace wavebrook::test {

using Bytes = std::vector<uint8_t>;

// The same numbers with any standard library.
class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  int between(int least, int most) {
    return static_cast<int>(least + static_cast<int64_t>(engine_() % (int64_t{most} - least + 1)));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }
  template <class T>
  std::vector<T> some_of(int count, std::vector<T> all) {
    while (std::ssize(all) > count)
      all.erase(all.begin() + between(0, static_cast<int>(all.size()) - 1));
    return all;
  }
  Bytes bytes(size_t count);
  // One that divides evenly, up to about this size.
  PictureFormat format(Size most, std::initializer_list<int> bit_depths);

 private:
  std::mt19937 engine_;
};

// Patches of flat colour, ramps, faint and full noise, and the extremes in a chequerboard.
Picture patchwork(const PictureFormat& format, Random& random);

Picture copy_to(Stream& stream, const PictureView& picture, Memory memory);
Bytes download(Stream& stream, const void* device_data, size_t size);
// The planes one after another, as in a .yuv file.
Bytes planar_bytes(const PictureView& picture);

testing::AssertionResult same_bytes(std::span<const uint8_t> actual,
                                    std::span<const uint8_t> expected);

struct EncodedStream {
  Bytes bytes;
  // By frame: where its first picture starts, and where its packet ends.
  std::vector<size_t> offsets, ends;
};
EncodedStream encode_stream(Stream& stream, const EncoderPlan& plan,
                            std::span<const Picture> frames);
inline Bytes encode_frames(Stream& stream, const vc2::Plan& plan, std::span<const Picture> frames) {
  return encode_stream(stream, {plan, plan.sequence.video}, frames).bytes;
}
inline EncodedStream encode_dirac(Stream& stream, const dirac::Settings& settings,
                                  std::span<const Picture> frames) {
  return encode_stream(stream, must(EncoderPlan::create({frames[0].view().format}, settings)),
                       frames);
}

struct DecodedStream {
  std::vector<Bytes> frames;
  std::vector<std::string> damage;

  Bytes joined() const;
};
// Fails as the program does, for a stream that is beyond our limits before its first frame.
Result<DecodedStream> decode_stream(Stream& stream, std::span<const uint8_t> bytes,
                                    size_t piece_bytes = SIZE_MAX);
// Whether some header asks for more, which would take a test too long.
bool has_frame_above(int64_t samples, std::span<const uint8_t> bytes);

// Each as "unit N: message".
std::vector<std::string> breaches_in(std::span<const uint8_t> bytes);

}  // namespace wavebrook::test
