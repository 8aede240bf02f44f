// Streams from other encoders, with checksums from other decoders. They are not in the repository.
#pragma once

#include "tests/support/shell.h"

namespace wavebrook::test {

struct TestVector {
  std::filesystem::path path;
  std::string md5;
  bool is_conformant;
};

// `format` is "vc2" or "dirac". There are none without their folder.
std::vector<TestVector> vectors_of(const std::string& format);

std::string md5_of(const Bytes& bytes);

}  // namespace wavebrook::test
