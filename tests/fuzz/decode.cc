// Any bytes, through the frame reader and the decoder. The cpu backend must match the reference.
#include <tbb/global_control.h>

#include "codec/vc2/decoder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook;
  constexpr int64_t kMostWork = 30'000;
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  static const auto cpu = Stream::open({Backend::kCpu}).value();
  static const auto reference = Stream::open({Backend::kReference}).value();
  vc2::Decoder fast(*cpu);
  vc2::Decoder plain(*reference);
  vc2::FrameReader reader(bytes_from({data, size}), [](const std::string&) {});
  for (int64_t work = 0; work < kMostWork;) {
    auto frame = reader.next();
    if (!frame.ok() || !frame.value()) break;
    const vc2::CodedFrame& coded = *frame.value();
    work += coded.sequence.video.picture.samples() + 10 * std::ssize(coded.pictures[0].slices);
    if (work < kMostWork &&
        first_difference(fast.decode(coded).value(), plain.decode(coded).value())) {
      std::abort();
    }
  }
  return 0;
}
