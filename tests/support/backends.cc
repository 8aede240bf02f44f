#include "tests/support/backends.h"

#include <hwy/targets.h>

#include <cstdlib>

namespace wavebrook::test {

testing::AssertionResult is_ok(const Status& status) {
  return status.ok() ? testing::AssertionSuccess()
                     : testing::AssertionFailure() << status.message();
}

std::vector<Target> fast_targets() {
  std::vector<Target> targets = {{Backend::kGpu}};
  for (const int64_t set : hwy::SupportedAndGeneratedTargets())
    targets.push_back({Backend::kCpu, set});
  return targets;
}

std::vector<Target> backends() { return {{Backend::kReference}, {Backend::kCpu}, {Backend::kGpu}}; }

std::string name_of(const testing::TestParamInfo<Target>& info) {
  const std::string backend(wavebrook::name_of(info.param.backend));
  return info.param.instruction_set == 0
             ? backend
             : backend + "_" + hwy::TargetName(info.param.instruction_set);
}

void OnTarget::SetUp() {
  if (GetParam().backend == Backend::kGpu && !list_gpus().ok())
    WB_SKIP_WITHOUT("GPU", list_gpus().status().message());
  hwy::SetSupportedTargetsForTest(GetParam().instruction_set);
  stream_ = must(Stream::open({GetParam().backend}));
}

void OnTarget::TearDown() { hwy::SetSupportedTargetsForTest(0); }

int rounds(int usual) {
  const char* effort = std::getenv("WAVEBROOK_TEST_EFFORT");
  return effort == nullptr ? usual : std::max(static_cast<int>(usual * std::stod(effort)), 1);
}

}  // namespace wavebrook::test
