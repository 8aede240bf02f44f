#include "kernels/recentre/recentre.h"

#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

using FastRecentre = OnTarget;

TEST_P(FastRecentre, MatchesTheReference) {
  Random random(1);
  for (const Size size : random.some_of(rounds(40), awkward_sizes())) {
    const PlaneFormat format{size, random.pick({8, 10, 16})};
    const Plane source = patchwork_plane(format, random);
    const Plane decoded = patchwork_plane(format, random);
    const int side = random.pick({2, 4, 8, 16});
    const int step = random.pick({1, 2, 7});
    const bool dithers = random.one_in(2);
    ASSERT_TRUE(matches_reference(stream(),
                                  [&](Stream& on) {
                                    const GuardedPlane first(on, source.view()),
                                        second(on, decoded.view()), to(on, format);
                                    recentre(on, {first, second, to, side, step, dithers});
                                    return to.read();
                                  }))
        << size.width << "x" << size.height;
  }
}

WB_TEST_ON(FastRecentre, fast_targets());

}  // namespace
}  // namespace wavebrook::test
