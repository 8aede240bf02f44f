// Any bytes, through the decoder of all profiles. The cpu backend must match the reference.
#include "codec/core/decoder.h"
#include "kernels/runtime/threads.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook;
  constexpr int64_t kMaxSamples = 40'000;
  constexpr int kMaxFuzzedSlices = 3000;
  constexpr int kMaxFrames = 6;
  static const auto cpu = (limit_threads(1), Stream::open({Backend::kCpu}).value());
  const std::span bytes(data, size);
  UnitReader units(bytes);
  while (const std::optional<Unit> unit = units.next()) {
    if ((units.sequence() && units.sequence()->video.picture.samples() > kMaxSamples) ||
        (unit->coding && unit->coding->geometry.slice_count() > kMaxFuzzedSlices))
      return 0;
  }

  Decoder fast(*cpu);
  Decoder plain(reference_stream());
  fast.submit({bytes});
  plain.submit({bytes});
  fast.flush();
  plain.flush();
  for (int i = 0; i < kMaxFrames; ++i) {
    const std::optional<Decoded> actual = fast.collect().value();
    const std::optional<Decoded> expected = plain.collect().value();
    if (actual.has_value() != expected.has_value()) std::abort();
    if (!actual) break;
    if (first_difference(actual->frame.picture, expected->frame.picture)) std::abort();
  }
  return 0;
}
