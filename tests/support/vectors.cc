#include "tests/support/vectors.h"

extern "C" {
#include <libavutil/md5.h>
}
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

namespace wavebrook::test {

std::vector<TestVector> vectors_of(const std::string& format) {
  const char* named = std::getenv("WAVEBROOK_VECTORS");
  const std::filesystem::path folder =
      (named != nullptr ? named : source_folder() / "../shared/vectors") / format;
  std::vector<TestVector> all;
  std::ifstream manifest(folder / "MANIFEST.tsv");
  std::string line;
  std::getline(manifest, line);
  while (std::getline(manifest, line)) {
    std::istringstream fields(line);
    std::string name;
    fields >> name;
    TestVector& vector = all.emplace_back(TestVector{folder / name});
    for (int column = 1; column <= 5; ++column) fields >> vector.md5;
    vector.is_conformant = line.find("NOT CONFORMANT") == std::string::npos;
  }
  return all;
}

std::string md5_of(const Bytes& bytes) {
  uint8_t digest[16];
  av_md5_sum(digest, bytes.data(), bytes.size());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace wavebrook::test
