// Any bytes, through the Dirac decoder. The cpu backend must match the reference.
#include <tbb/global_control.h>

#include "codec/dirac/frame_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook;
  constexpr int64_t kMostSamples = 40'000;
  constexpr int kMostFrames = 6;
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  static const auto cpu = Stream::open({Backend::kCpu}).value();
  for (vc2::UnitReader units(bytes_from({data, size})); units.next();) {
    if (const auto& sequence = units.sequence();
        sequence && sequence->video.picture.samples() > kMostSamples)
      return 0;
  }
  dirac::FrameReader reader(*cpu, bytes_from({data, size}),
                            {.on_damage = [](const std::string&) {}, .runs_reference = true});
  for (int i = 0; i < kMostFrames; ++i) {
    auto frame = reader.next();
    if (!frame.ok() || !frame.value()) break;
    const dirac::Samples& samples = *frame.value()->samples;
    if (first_difference(samples.decoded.view(), samples.by_reference.view())) std::abort();
  }
  return 0;
}
