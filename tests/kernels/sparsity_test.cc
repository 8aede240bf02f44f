#include "kernels/sparsity/sparsity.h"

#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

Bytes histograms_of(Stream& stream, const Picture& picture, const QuantMatrix& matrix) {
  const Picture on_device = copy_to(stream, picture.view(), Memory::kDevice);
  const Buffer scratch = must(stream.allocate(sizeof(sparsity::Scratch), Memory::kDevice));
  const Buffer result = must(stream.allocate(sizeof(sparsity::Histograms), Memory::kHost));
  // The second run needs the scratch memory as the first has left it.
  for (int run = 0; run < 2; ++run)
    count_coefficients(stream, {on_device.view(),
                                {matrix, {}},
                                scratch.data<sparsity::Scratch>(),
                                result.data<sparsity::Histograms>()});
  must(stream.wait());
  return {result.data(), result.data() + result.size()};
}

using FastSparsity = OnTarget;

TEST_P(FastSparsity, MatchesTheReference) {
  for (int seed = 0; seed < rounds(20); ++seed) {
    Random random(seed);
    const Picture picture = patchwork(
        random.format(seed % 4 == 0 ? Size{600, 400} : Size{100, 70}, {8, 10, 16}), random);
    QuantMatrix matrix;
    for (uint8_t& entry : matrix) entry = random.between(0, 16);
    ASSERT_TRUE(same_bytes(histograms_of(stream(), picture, matrix),
                           histograms_of(reference_stream(), picture, matrix)))
        << "seed " << seed;
  }
}

WB_TEST_ON(FastSparsity, fast_targets());

}  // namespace
}  // namespace wavebrook::test
