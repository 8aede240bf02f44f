#include "codec/jobs/matching/motion.h"

#include "app/options/kernel_options.h"
#include "app/output/report.h"

namespace wavebrook::app {
namespace {

class MotionCommand final : public Command {
 public:
  Options options() override {
    Options options = common_.declare(
        "The output: .csv or - for a table; .npy for an array; .y4m, .mkv, .mp4 or images for the "
        "video "
        "with arrows",
        search_.declare());
    remove(options, {"--pix-fmt"});
    return options;
  }

  Status run() override {
    const TranscodeRequest request = WB_TRY(common_.request());
    const SearchSettings settings = WB_TRY(search_.settings());
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    const TranscodeReport report =
        WB_TRY(find_motion(request, settings, device, console.observer()));
    const char* search = settings.is_hierarchical ? "hierarchical" : "exhaustive";
    print_report(common_, report,
                 fmt::format(" matched ({}, blocks of {}, range {})", search, settings.block,
                             settings.range),
                 {{"search", search}, {"block", settings.block}, {"range", settings.range}},
                 console);
    return {};
  }

 private:
  TranscodeOptions common_;
  SearchOptions search_;
};

}  // namespace

std::unique_ptr<Command> make_motion_command() { return std::make_unique<MotionCommand>(); }

}  // namespace wavebrook::app
