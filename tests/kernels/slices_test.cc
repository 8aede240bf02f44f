#include <cmath>

#include "codec/vc2/default_matrices.h"
#include "codec/vc2/ffmpeg_rules.h"
#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/slices/decode/finder.h"
#include "kernels/slices/decode/unpacker.h"
#include "kernels/slices/encode/packer.h"
#include "kernels/wavelet/wavelet.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

TEST(Quantiser, FactorsAreTheStandards) {
  const std::vector<uint32_t> first = {4, 5, 6, 7, 8, 10, 11, 13, 16, 19, 23, 27, 32, 38, 45, 54};
  for (int index = 0; index < 16; ++index) EXPECT_EQ(quant_factor(index), first[index]);
  EXPECT_EQ(quant_factor(45), 9742);
  EXPECT_EQ(quant_factor(63), 220436);
}

TEST(Quantiser, DividingByWayOfAFloatIsExactForMediumCoefficients) {
  for (int index = 0; index <= kMaxQuantIndex; ++index) {
    const int64_t factor = quant_factor(index);
    // Only a magnitude next to a step of the quotient can go wrong.
    for (int64_t step = factor; step / 4 < 320'000; step += factor) {
      for (const int64_t magnitude : {divide_up(step, 4) - 1, divide_up(step, 4)}) {
        const float t =
            std::fma(static_cast<float>(magnitude) + 0.125F, quant_reciprocal<float>(index), 1.0F);
        ASSERT_EQ(static_cast<int64_t>(t) - 1, 4 * magnitude / factor)
            << magnitude << " at " << index;
      }
    }
  }
}

struct Packing {
  SliceGeometry geometry;
  SliceRules rules;
  bool is_low_delay;
  std::vector<Picture> pictures;
  std::vector<uint32_t> caps;
  Trimming trimming = Trimming::kOn;
  std::optional<uint32_t> slice_cap;
};

Packing random_packing(Random& random, bool is_low_delay) {
  const auto wavelet = static_cast<Wavelet>(random.between(0, kWavelets - 1));
  // An emulated GPU takes long over each Low Delay slice.
  const auto many = [&](int count) {
    return is_low_delay ? std::min(count, rounds(count)) : count;
  };
  const Size slices = random.one_in(6)
                          ? Size{many(random.between(20, 40)), many(random.between(10, 20))}
                          : Size{random.between(1, 6), random.between(1, 6)};
  Packing packing{{random.format({130, 80}, {8, 8, 10, 12, 16}),
                   {wavelet, wavelet, random.between(1, 4)},
                   slices},
                  {},
                  is_low_delay};
  const bool is_fixed = !is_low_delay && random.one_in(4);
  if (is_low_delay) {
    for (int index = 0; index <= kMaxQuantIndex; ++index) packing.rules.qps.add(index);
  } else {
    if (random.one_in(2)) packing.slice_cap = random.pick({24, 60, 256, 600, 1440});
    packing.rules = vc2::ffmpeg::hq_slice_rules(
        is_fixed ? std::optional(random.pick({0, 9, 41})) : std::nullopt, packing.slice_cap);
  }
  packing.rules.matrix = vc2::default_matrix(packing.geometry.transform).value_or(QuantMatrix{});
  if (random.one_in(4)) packing.trimming = Trimming::kOff;
  for (int i = 0; i < 2; ++i) {
    packing.pictures.push_back(patchwork(packing.geometry.format, random));
    const int64_t spare =
        2 * packing.geometry.format.bytes() / random.pick({1, 4, 8, 12, 30, 100, 100000});
    packing.caps.push_back(is_fixed ? kUncapped : 7 * slices.area() + spare);
  }
  return packing;
}

uint32_t largest_slice(const Packing& packing, const Bytes& bytes, uint32_t scaler) {
  std::vector<SliceSpan> slices;
  EXPECT_EQ(find_slices(
                {false, static_cast<uint32_t>(packing.rules.prefix_bytes), scaler}, 0,
                packing.geometry.slice_count(), 0,
                [&](size_t /*size*/) { return std::span(bytes); }, slices),
            bytes.size());
  return std::ranges::max(slices, {}, &SliceSpan::size).size;
}

// What is said of each picture and then its slices, from one packer.
std::vector<Bytes> pack(Stream& stream, const Packing& packing) {
  const auto coefficients = must(Coefficients::create(
      stream, packing.geometry, magnitude_after_analysis(packing.geometry, packing.is_low_delay)));
  const auto transform = must(WaveletTransform::create(*coefficients));
  const auto packer =
      must(prepared(packing.is_low_delay ? ld_packer(stream, *coefficients, packing.rules)
                                         : hq_packer(stream, *coefficients, packing.rules)));
  std::vector<Bytes> results;
  for (size_t i = 0; i < packing.pictures.size(); ++i) {
    const Picture on_device = copy_to(stream, packing.pictures[i].view(), Memory::kDevice);
    transform->analyse(on_device.view());
    const PackedSlices slices = must(packer->pack(packing.caps[i], packing.trimming));
    EXPECT_LE(slices.size, packing.caps[i]);
    const std::string facts =
        fmt::format("{} {} {} {} {}", slices.size_scaler, slices.index, slices.is_trimmed,
                    slices.is_capped, slices.largest_dc_sum);
    results.emplace_back(facts.begin(), facts.end());
    results.push_back(download(stream, slices.data, slices.size));
    if (packing.slice_cap) {
      EXPECT_LE(largest_slice(packing, results.back(), slices.size_scaler), *packing.slice_cap);
    }
  }
  return results;
}

class FastSlices : public OnTarget {
 protected:
  void check_packing(bool is_low_delay) const {
    for (int seed = 0; seed < rounds(50); ++seed) {
      Random random(seed);
      const Packing packing = random_packing(random, is_low_delay);
      const std::vector<Bytes> actual = pack(stream(), packing);
      const std::vector<Bytes> expected = pack(reference_stream(), packing);
      for (size_t i = 0; i < actual.size(); ++i)
        ASSERT_TRUE(same_bytes(actual[i], expected[i])) << "seed " << seed;
    }
  }
};

TEST_P(FastSlices, HighQualityMatchesTheReference) { check_packing(false); }
TEST_P(FastSlices, LowDelayMatchesTheReference) { check_packing(true); }

TEST_P(FastSlices, RefusesACapBelowTheSmallestSlices) {
  Random random(1);
  Packing packing = random_packing(random, false);
  packing.rules = vc2::ffmpeg::hq_slice_rules(std::nullopt, packing.slice_cap);
  packing.caps[0] = 7 * packing.geometry.slice_count() - 1;
  EXPECT_THROW(pack(stream(), packing), std::runtime_error);
}

// Without the blocks' padding, which holds anything.
std::vector<int32_t> unpack(Stream& stream, const SliceGeometry& geometry,
                            const SliceSyntax& syntax, std::span<const uint8_t> bytes,
                            std::span<const SliceSpan> slices) {
  const auto coefficients = must(Coefficients::create(stream, geometry, Magnitude::kLong));
  const Buffer device_bytes = must(stream.upload(bytes));
  const Buffer device_slices = must(stream.upload(slices));
  const auto unpacker = must(prepared(slice_unpacker(stream, *coefficients)));
  unpacker->unpack(device_bytes.data(), device_slices.data<SliceSpan>(), syntax);
  const Bytes all =
      download(stream, coefficients->values(), sizeof(int32_t) * coefficients->layout().size());
  std::vector<int32_t> values;
  for (const Block& block : coefficients->layout().blocks()) {
    const int32_t* first = reinterpret_cast<const int32_t*>(all.data()) + block.start;
    values.insert(values.end(), first, first + block.count);
  }
  return values;
}

TEST_P(FastSlices, UnpackingAnyBytesMatchesTheReference) {
  for (int seed = 0; seed < rounds(150); ++seed) {
    Random random(seed);
    const SliceGeometry geometry{
        random.format({90, 50}, {8}),
        {.depth = random.between(0, 4), .horizontal_only_depth = random.between(0, 1)},
        {random.between(1, 5), random.between(1, 5)}};
    SliceSyntax syntax{random.one_in(2), random.pick({0U, 2U}), random.pick({1U, 3U})};
    for (uint8_t& entry : syntax.matrix) entry = random.pick({0, 5, 200});
    std::vector<SliceSpan> slices(geometry.slice_count());
    uint32_t size = 0;
    for (SliceSpan& slice : slices) {
      slice = {size, static_cast<uint32_t>(random.between(0, random.pick({4, 100, 1500})))};
      size += slice.size;
    }
    // Few 1 bits make long codes, and many make runs of zeros.
    Bytes bytes = random.bytes(size);
    const int mask = random.pick({0xFF, 0x55, 0x57});
    const int ones = random.pick({0, 0, 0xF7});
    for (uint8_t& byte : bytes) byte = random.one_in(9) ? byte : (byte & mask) | ones;
    ASSERT_TRUE(unpack(stream(), geometry, syntax, bytes, slices) ==
                unpack(reference_stream(), geometry, syntax, bytes, slices))
        << "seed " << seed;
  }
}

TEST_P(FastSlices, FindingFollowsTheLengthsThroughAnyBytes) {
  SliceFinder finder(stream());
  for (int seed = 0; seed < rounds(100); ++seed) {
    Random random(seed);
    const SliceSyntax syntax{false, random.pick({0U, 0U, 1U, 4U}),
                             random.pick({1U, 2U, 3U, 8U, 400U})};
    const int start = random.between(14, 40);
    const int longest = random.pick({0, 20, 255});
    Bytes unit = random.bytes(start);
    std::vector<uint32_t> expected;
    for (const size_t size = random.between(100, 200'000); unit.size() < size;) {
      expected.push_back(unit.size());
      unit.resize(unit.size() + syntax.prefix_bytes + 1, 7);
      for (int c = 0; c < kComponents; ++c) {
        unit.push_back(random.between(0, longest));
        for (const uint8_t byte : random.bytes(size_t{unit.back()} * syntax.size_scaler))
          unit.push_back(byte);
      }
      expected.push_back(unit.size() - expected.back());
    }
    const int surplus = random.pick({0, 0, -1, 9});
    unit.resize(unit.size() + surplus);
    if (surplus < 0) std::fill(expected.end() - 2, expected.end(), 0);

    const Buffer on_device = must(stream().upload(std::span<const uint8_t>(unit)));
    const SliceSpan* found = must(finder.find({unit, on_device.data(), static_cast<uint32_t>(start),
                                               static_cast<int>(expected.size() / 2), syntax}));
    const size_t bytes = sizeof(uint32_t) * expected.size();
    ASSERT_TRUE(same_bytes(download(stream(), found, bytes),
                           {reinterpret_cast<const uint8_t*>(expected.data()), bytes}))
        << "seed " << seed;
    EXPECT_EQ(finder.did_fill(), surplus == 0) << "seed " << seed;
  }
}

WB_TEST_ON(FastSlices, fast_targets());

}  // namespace
}  // namespace wavebrook::test
