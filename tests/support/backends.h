// Runs a test on each instruction set of the cpu backend, and on the GPU if there is one.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "kernels/runtime/stream.h"

#define ASSERT_OK(...) ASSERT_TRUE(::wavebrook::test::is_ok((__VA_ARGS__).status()))
#define EXPECT_OK(...) EXPECT_TRUE(::wavebrook::test::is_ok((__VA_ARGS__).status()))

namespace wavebrook::test {

testing::AssertionResult is_ok(const Status& status);

// The value, or an exception that fails the test with the error's message.
template <class T>
T must(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return std::move(result).value();
}
inline void must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

struct Target {
  Backend backend;
  int64_t instruction_set = 0;  // One of Highway's targets, or 0 for the best.
};

std::vector<Target> fast_targets();
// The three backends, as users get them.
std::vector<Target> backends();
std::string name_of(const testing::TestParamInfo<Target>& info);

class OnTarget : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override;
  void TearDown() override;

  Stream& stream() const { return *stream_; }

 private:
  std::unique_ptr<Stream> stream_;
};

// Skips the test, or fails it if WAVEBROOK_REQUIRE_<what> is set.
#define WB_SKIP_WITHOUT(what, reason)                                       \
  do {                                                                      \
    ASSERT_EQ(std::getenv("WAVEBROOK_REQUIRE_" what), nullptr) << (reason); \
    GTEST_SKIP() << (reason);                                               \
  } while (false)

// How many cases a seeded test tries. WAVEBROOK_TEST_EFFORT multiplies it.
int rounds(int usual);

}  // namespace wavebrook::test

#define WB_TEST_ON(Suite, targets) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(targets), ::wavebrook::test::name_of)
