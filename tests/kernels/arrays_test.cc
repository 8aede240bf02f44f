#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/argmin/argmin.h"
#include "kernels/sort/sort.h"
#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

class Arrays : public OnTarget {
 protected:
  uint32_t argmin_of(const std::vector<float>& values) const {
    const Buffer on_device = must(stream().upload<float>(values));
    const Buffer result = must(stream().allocate(sizeof(Minimum), Memory::kDevice));
    const Argmin argmin = must(Argmin::create(stream()));
    argmin.find({on_device.data<float>(), values.size()}, result.data<Minimum>());
    const Minimum least = read(result)[0];
    EXPECT_TRUE(least.value == values.at(least.index) || std::isnan(values[least.index]));
    return least.index;
  }

  std::vector<Minimum> read(const Buffer& results) const {
    std::vector<Minimum> copy(results.size() / sizeof(Minimum));
    stream().copy(copy.data(), results.data(), results.size());
    must(stream().wait());
    return copy;
  }
};

TEST_P(Arrays, ArgminIsTheFirstOfTheLeast) {
  Random random(1);
  for (int round = 0; round < rounds(150); ++round) {
    std::vector<float> values(round < 140 ? round + 1 : random.between(1, 600000));
    const int spread = random.pick({2, 100, 1000000});
    const int offset = random.pick({0, spread});
    for (float& value : values)
      value = static_cast<float>(random.between(-spread, spread) + offset) / 8;
    ASSERT_EQ(argmin_of(values), std::min_element(values.begin(), values.end()) - values.begin())
        << values.size() << " values";
  }
}

TEST_P(Arrays, ArgminPassesOverNanAndHoldsBothZerosEqual) {
  for (const int count : {9, 20000, 600000}) {
    std::vector<float> values(count, NAN);
    EXPECT_EQ(argmin_of(values), 0);
    values[count - 2] = INFINITY;
    EXPECT_EQ(argmin_of(values), count - 2);
    values[count / 2] = -0.0F;
    values[1] = 0.0F;
    EXPECT_EQ(argmin_of(values), 1);
    values[count - 1] = -INFINITY;
    EXPECT_EQ(argmin_of(values), count - 1);
  }
}

TEST_P(Arrays, ArgminKeepsNoStateAndAllocatesNothingOverRepeatsInAnyOrder) {
  stream().be_patient();  // Or a driver may allocate when a wait first turns to sleep.
  constexpr int kRepeats = 100;
  std::vector<float> falling(65536);
  std::iota(falling.rbegin(), falling.rend(), 0.0F);
  const Buffer values = must(stream().upload<float>(falling));
  const Buffer results = must(stream().allocate(kRepeats * sizeof(Minimum), Memory::kDevice));
  const Argmin argmin = must(Argmin::create(stream()));
  Random random(2);
  std::vector<size_t> counts(kRepeats);
  for (size_t& count : counts) count = 2048 << random.between(0, 5);
  const auto repeat = [&] {
    for (int i = 0; i < kRepeats; ++i)
      argmin.find({values.data<float>(), counts[i]}, results.data<Minimum>() + i);
    must(stream().wait());
  };
  repeat();
  const size_t heap = mallinfo2().uordblks;
  repeat();
  EXPECT_LE(mallinfo2().uordblks, heap);
  const std::vector<Minimum> found = read(results);
  for (int i = 0; i < kRepeats; ++i) EXPECT_EQ(found[i].index, counts[i] - 1);
}

TEST_P(Arrays, SortOrdersKeysAndThenValues) {
  Random random(3);
  Buffer scratch;
  for (const int count : {1, 2, 63, 1000, 70001}) {
    for (const int bits : {32, 64}) {
      std::vector<uint64_t> items(count);
      for (uint64_t& item : items) {
        const uint32_t key = static_cast<uint32_t>(random.between(0, count / 2)) * 0x9E3779B9U;
        item = bits == 32 ? key : with_value(key, random.between(0, INT32_MAX));
      }
      const auto as_plane = [&] {
        return plane_with({{count, 1}, bits}, [&](int x, int /*y*/) { return items[x]; });
      };
      const GuardedPlane from(stream(), as_plane().view());
      const GuardedPlane to(stream(), PlaneFormat{{count, 1}, bits});
      ASSERT_OK(sort(stream(), from, to, scratch));
      std::stable_sort(items.begin(), items.end());
      EXPECT_TRUE(same_planes(to.read().view(), as_plane().view()));
    }
  }
}

std::vector<Target> every_target() {
  std::vector<Target> targets = fast_targets();
  targets.push_back({Backend::kReference});
  return targets;
}

WB_TEST_ON(Arrays, every_target());

}  // namespace
}  // namespace wavebrook::test
