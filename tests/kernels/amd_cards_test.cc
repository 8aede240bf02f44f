#include "kernels/runtime/amd_cards.h"

#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

TEST(AmdCards, OneThatTheBuildLacksIsNamed) {
  const Shell shell;
  shell.output_of(R"(for version in 0 90010 110000; do
      mkdir $version; printf 'simd_count 440\nunique_id 18446744073709551615\ngfx_target_version %s\n' $version >$version/properties
    done)");
  EXPECT_OK(check_amd_cards("gfx906 gfx90a gfx1100", shell.path(".")));
  EXPECT_THAT(check_amd_cards("gfx906 gfx1100", shell.path(".")).message(),
              testing::HasSubstr("no code for gfx90a"));
  EXPECT_THAT(check_amd_cards("gfx90a gfx1101", shell.path(".")).message(),
              testing::HasSubstr("no code for gfx1100"));
  EXPECT_OK(check_amd_cards("gfx906", shell.path("no-driver")));
}

}  // namespace
}  // namespace wavebrook::test
