#include "kernels/runtime/spare_memory.h"

#include "tests/support/backends.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

using SpareMemory = OnTarget;

TEST_P(SpareMemory, ComesBackAsZerosToAnAllocationOfAboutItsSize) {
  const std::shared_ptr<void> keeping = keep_freed_memory();
  const Bytes ones(5000, 1);
  for (const Memory memory : {Memory::kHost, Memory::kDevice}) {
    Buffer buffer = must(stream().allocate(ones.size(), memory));
    stream().copy(buffer.data(), ones.data(), ones.size());
    must(stream().wait());
    const uint8_t* freed = buffer.data();
    buffer = {};
    EXPECT_NE(must(stream().allocate(5001, memory)).data(), freed);
    buffer = must(stream().allocate(4900, memory));
    EXPECT_EQ(buffer.data(), freed);
    Bytes contents(buffer.size(), 2);
    stream().copy(contents.data(), buffer.data(), buffer.size());
    must(stream().wait());
    EXPECT_EQ(contents, Bytes(4900));
  }
}

WB_TEST_ON(SpareMemory, (std::vector<Target>{{Backend::kGpu}}));

}  // namespace
}  // namespace wavebrook::test
