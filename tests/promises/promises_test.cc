// What a release has stored opens in every later one, and programs written for it keep working.
// Each folder here was filled by make-fixtures with that release's program, and never changes.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

class FirstRelease : public testing::Test, protected Shell {
 protected:
  FirstRelease() {
    output_of(fmt::format("cp -r '{}'/* . && touch -d @1700000000 source.mkv",
                          (source_folder() / "tests/promises/version-1").string()));
  }

  std::string md5_of_decoded(const std::string& name) const {
    return output_of(fmt::format("wavebrook decode {} -o - | md5sum", name)).substr(0, 32);
  }
};

TEST_F(FirstRelease, ItsStreamsDecodeToTheSamePictures) {
  std::istringstream lines(output_of("cat decoded.txt"));
  int count = 0;
  for (std::string name, md5; lines >> name >> md5; ++count) {
    EXPECT_EQ(md5_of_decoded(name), md5) << name;
    output_of("wavebrook probe --check " + name);
    EXPECT_THAT(output_of("wavebrook verify " + name), testing::StartsWith("unchecked"));
  }
  EXPECT_EQ(count, 7);
}

TEST_F(FirstRelease, ItsPartsJoinWithEachOtherAndWithNewOnes) {
  for (const auto& [stem, extension, options] :
       {std::tuple{"hq", "vc2", ""}, {"dirac", "drc", "--gop 4"}}) {
    output_of(fmt::format(
        R"(set -e; wavebrook join {0}-part-?.{1} --source source.mkv -o {0}-old.mkv
        wavebrook encode source.mkv {2} --part 2/2 -o new.{1}
        wavebrook join {0}-part-1.{1} new.{1} --source source.mkv -o {0}-mixed.mkv)",
        stem, extension, options));
    EXPECT_EQ(md5_of_decoded(fmt::format("{}-old.mkv", stem)),
              md5_of_decoded(fmt::format("{}.{}", stem, extension)));
    EXPECT_EQ(ffprobe(fmt::format("{}-mixed.mkv", stem), "stream=codec_name"), "dirac\nflac\n");
    EXPECT_EQ(ffmpeg_decode(fmt::format("{}-mixed.mkv", stem)).size(), 8 * 96 * 48 * 3 / 2);
  }
}

TEST_F(FirstRelease, ItsBatchOutputCountsAsDone) {
  EXPECT_EQ(
      nlohmann::json::parse(output_of("wavebrook encode source.mkv -o batch/ --json"))["skipped"],
      1);
}

TEST_F(FirstRelease, ItsJsonFieldsAreStillThere) {
  for (const auto& [file, command] : {std::pair{"encode.json", "encode source.mkv -o new.vc2"},
                                      {"probe.json", "probe dirac.drc"}}) {
    const nlohmann::json now =
        nlohmann::json::parse(output_of(fmt::format("wavebrook {} --json", command))).flatten();
    const nlohmann::json then = nlohmann::json::parse(read(file)).flatten();
    for (const auto& [field, value] : then.items()) {
      ASSERT_TRUE(now.contains(field)) << field;
      EXPECT_STREQ(now[field].type_name(), value.type_name()) << field;
    }
  }
}

}  // namespace
}  // namespace wavebrook::test
