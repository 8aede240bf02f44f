#include "codec/jobs/matching/motion.h"

#include "app/commands/transcode_command.h"
#include "codec/jobs/options/kernel_options.h"

namespace wavebrook::app {
namespace {

class MotionCommand final : public TranscodeCommand {
 public:
  Options options() override {
    const char* output_help =
        "The output: .csv or - for a table; .npy for an array; .y4m, .mkv, .mp4 or images for the "
        "video with arrows";
    return without(declare(output_help, search_.declare()), {"pix-fmt"});
  }

  Status run() override {
    WB_TRY(prepare());
    const TranscodeRequest request = WB_TRY(given_.request());
    const SearchSettings settings = WB_TRY(search_.settings());
    Console console(report_.is_quiet);
    const PendingDevice device = WB_TRY(given_.device.start());
    const TranscodeReport report =
        WB_TRY(find_motion(request, settings, device, console.observer()));
    const char* search = settings.is_hierarchical ? "hierarchical" : "exhaustive";
    print_report(given_, report_.is_json, report,
                 fmt::format(" matched ({}, blocks of {}, range {})", search, settings.block,
                             settings.range),
                 {{"search", search}, {"block", settings.block}, {"range", settings.range}},
                 console);
    return {};
  }

 private:
  SearchOptions search_;
};

}  // namespace

std::unique_ptr<Command> make_motion_command() { return std::make_unique<MotionCommand>(); }

}  // namespace wavebrook::app
