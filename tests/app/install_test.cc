#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Installed : public testing::Test, protected Shell {
 protected:
  void SetUp() override {
    if (run("test -e ../programs/cmake_install.cmake").status != 0)
      GTEST_SKIP() << "the tests have left their build";
    output_of("cmake --install ../programs/ --prefix $PWD/prefix");
  }
};

TEST_F(Installed, TheExampleBuildsWithPkgConfigAndWithCmake) {
  if (run("nm -D prefix/lib*/libwavebrook.so | grep __.san_").status == 0)
    GTEST_SKIP() << "the library needs its sanitizer";
  const std::string examples = source_folder() / "examples";
  output_of(fmt::format(
      R"(set -e; export PKG_CONFIG_PATH=$(dirname $(find $PWD/prefix -name wavebrook.pc))
      cc -std=c99 -Wall -Wextra -pedantic -Werror '{0}/stream.c' $(pkg-config --cflags --libs wavebrook) -o stream
      LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./stream >one.vc2
      cmake -S '{0}' -B examples -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix && cmake --build examples && examples/stream >other.vc2
      cmp one.vc2 other.vc2 && prefix/bin/wavebrook probe --check one.vc2)",
      examples));
  EXPECT_EQ(ffmpeg_decode("one.vc2").size(), 25 * 640 * 360 * 3 / 2);
}

TEST_F(Installed, TheOpeningOfTheLibrarysPageWorks) {
  if (run("nm -D prefix/lib*/libwavebrook.so | grep __.san_").status == 0)
    GTEST_SKIP() << "the library needs its sanitizer";
  output_of(fmt::format(
      R"(set -e; export PKG_CONFIG_PATH=$(dirname $(find $PWD/prefix -name wavebrook.pc))
      (echo 'static char pixels[4 * 1920 * 1080]; int main(void) {{'; sed -n '/^```c/,/^```$/{{/```/!p}}' '{}'; echo '}}') >opening.c
      cc -std=c99 -Wall -Werror -include stdio.h -include wavebrook/wavebrook.h opening.c $(pkg-config --cflags --libs wavebrook)
      LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./a.out >one.vc2)",
      (source_folder() / "docs/library.md").string()));
  EXPECT_EQ(ffmpeg_decode("one.vc2").size(), 1920 * 1080 * 3 / 2);
}

TEST_F(Installed, TheLibraryExportsItsHeaderAloneAndNeedsNoFfmpeg) {
  EXPECT_EQ(
      output_of("nm -D --defined-only prefix/lib*/libwavebrook.so | awk '$2 != \"A\" { sub(/@.*/, "
                "\"\", $3); print $3 }' | sort"),
      output_of(
          "grep -oP '\\bwavebrook_\\w+(?=\\()' prefix/include/wavebrook/wavebrook.h | sort -u"));
  EXPECT_THAT(output_of("ldd prefix/lib*/libwavebrook.so"),
              testing::Not(testing::ContainsRegex("libav|libsw|opencv|libGL")));
}

// Their results differ between C libraries, so parts from different machines might not fit.
TEST_F(Installed, TheLibraryCallsNoInexactFunctionOfLibm) {
  EXPECT_EQ(run("nm -Du prefix/lib*/libwavebrook.so | grep -Ew "
                "'(exp2?|log2?|pow|cbrt|hypot|sin|cos|tan)f?'")
                .out,
            "");
}

TEST_F(Installed, TheManualPageAndTheCompletionKnowTheOptions) {
  EXPECT_THAT(output_of("cat prefix/share/man/man1/wavebrook.1"), HasSubstr("\\fB\\-\\-gop"));
  EXPECT_EQ(
      output_of(
          ". prefix/share/bash-completion/completions/wavebrook; COMP_WORDS=(wavebrook encode "
          "--lo) COMP_CWORD=2 && _wavebrook wavebrook --lo encode; echo ${COMPREPLY[*]}"),
      "--lossless\n");
}

}  // namespace
}  // namespace wavebrook::test
