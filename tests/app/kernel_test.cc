#include <gmock/gmock.h>

#include <ctime>
#include <nlohmann/json.hpp>

#include "codec/jobs/study/kernel_run.h"
#include "kernels/runtime/stopwatch.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class KernelCommand : public OnTarget, protected Shell {
 protected:
  std::string command(std::string_view rest) const {
    return fmt::format("wavebrook kernel {} --backend {} 2>&1", rest,
                       wavebrook::name_of(GetParam().backend));
  }
};

TEST_P(KernelCommand, EveryListedKernelVerifiesAndIsTimed) {
  const std::string list = output_of("wavebrook kernel");
  for (const char* name : {"haar", "wavelet", "deinterlace", "median", "dilate", "erode", "sad",
                           "sad3d", "stereo", "argmin", "sort", "convert"}) {
    EXPECT_THAT(list, HasSubstr(std::string(name) + "  "));
    const std::string said = output_of(command(fmt::format("{} -x 49 -y 6 -i 2 -e -p", name)));
    EXPECT_THAT(said, HasSubstr("Verified"));
    EXPECT_THAT(said, testing::ContainsRegex("Speedup\n +49 +6 +2 "));
  }
}

TEST_P(KernelCommand, ARunHasOneTimeFromWhichItsRatesFollow) {
  const auto report = nlohmann::json::parse(
      output_of(fmt::format("wavebrook kernel median -x 500 -y 200 -i 4 -p --json --backend {}",
                            wavebrook::name_of(GetParam().backend))));
  const bool is_gpu = GetParam().backend == Backend::kGpu;
  const nlohmann::json& speed = report["performance"];
  const nlohmann::json& time =
      is_gpu || speed["contender"]["backend"] == "cpu" ? speed["contender"] : speed["baseline"];
  EXPECT_EQ(report["ms"], time["total_ms"]);
  const double ms = time["iteration_ms"], rate = time["gb_per_second"];
  EXPECT_DOUBLE_EQ(4 * ms, time["kernel_ms"]);
  EXPECT_NEAR(rate * ms * 1e6, 2 * 500 * 200, 1);
  EXPECT_NEAR(
      time["share_of_ceiling"].get<double>() * time["ceiling_gb_per_second"].get<double>() / rate,
      1, 1e-6);
}

TEST_P(KernelCommand, TheExampleKernelVerifiesAtAwkwardSizesAndAsAFilter) {
  make_clip("in.y4m");
  for (const char* rest :
       {"kernel sharpen -x 1 -y 1", "kernel sharpen -x 263 -y 9 -p",
        "kernel sharpen -x 65 -y 5 --bits 16", "filter in.y4m -f sharpen -o out.y4m"}) {
    EXPECT_THAT(output_of(fmt::format("wavebrook-sharpen {} -e --backend {} 2>&1", rest,
                                      wavebrook::name_of(GetParam().backend))),
                HasSubstr("Verified"));
  }
}

TEST_P(KernelCommand, ListsMayBeLongerThanAPictureIsWide) {
  for (const char* list : {"argmin -x 65536 -y 1 -i 1 -e", "sort -x 1 -y 20011 -i 1 -e"})
    EXPECT_THAT(output_of(command(list)), HasSubstr("Verified"));
}

TEST_P(KernelCommand, TakesEachKernelsOptionsAndFootage) {
  make_clip("in.y4m");
  for (const char* rest :
       {"haar -x 128 -y 128 -i 2 --levels 3 --inverse",
        "wavelet -x 33 -y 13 --wavelet legall --levels 4 --bits 12 --inverse",
        "sad -x 33 -y 13 --block 4 --search hierarchical", "sort -x 9 -y 9 --values"}) {
    EXPECT_THAT(output_of(command(std::string(rest) + " -e")), HasSubstr("Verified"));
  }
  EXPECT_THAT(output_of(command("median --window 7 --bits 16 --input in.y4m -e --json")),
              HasSubstr("\"width\": 96"));
}

TEST_P(KernelCommand, VerifyingCatchesAPlantedDifferenceInEveryKernel) {
  const KernelSettings settings{{20, 10}};
  for (const Kernel& kernel : kernels()) {
    const auto pictures = must(noise_pictures(kernel.picture_format(settings), kernel.pictures, 0));
    const std::vector<Plane> inputs = must(inputs_from(pictures, kernel, settings));
    const auto faulty = [&](Stream& on, PlaneSpan in) {
      Operation operation = must(operation_of(kernel, settings)(on, in));
      if (on.backend() == Backend::kReference) return operation;
      operation.queue = [&on, queue = operation.queue, last = operation.outputs.back()] {
        must(queue());
        uint8_t* byte = last.data + (last.size.height - 1) * last.stride + last.row_bytes() - 1;
        const uint8_t flipped = download(on, byte, 1)[0] ^ 1;
        on.copy(byte, &flipped, 1);
        return on.wait();
      };
      return operation;
    };
    const KernelRun run{.make = faulty, .inputs = views_of(inputs), .checker = Backend::kReference};
    EXPECT_EQ(run_kernel(run, must(choose_device(GetParam().backend, 0))).status().code(),
              Status::Code::kMismatch)
        << kernel.name;
  }
}

WB_TEST_ON(KernelCommand, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

using Waiting = OnTarget;

TEST_P(Waiting, LeavesTheHostAsleep) {
  const PlaneFormat format{{4096, 2048}, 32};
  const Plane picture = must(Plane::create(stream(), format, Memory::kDevice));
  const Plane map = must(Plane::create(stream(), {format.size, 16}, Memory::kDevice));
  StereoMatcher matcher(stream(), {.window = {31, 31}, .disparities = 256});
  for (int i = 0; i < 30; ++i) ASSERT_OK(matcher.match(picture.view(), picture.view(), map.view()));
  const Stopwatch wall;
  const std::clock_t before = std::clock();
  ASSERT_OK(stream().wait());
  EXPECT_LT(1.0 * (std::clock() - before) / CLOCKS_PER_SEC, wall.seconds() / 2);
}

WB_TEST_ON(Waiting, std::vector<Target>{{Backend::kGpu}});

}  // namespace
}  // namespace wavebrook::test
