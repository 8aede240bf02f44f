#include "codec/jobs/render.h"

#include "app/commands/transcode_command.h"

namespace wavebrook::app {
namespace {

class DecodeCommand final : public TranscodeCommand {
 public:
  Options options() override {
    Options options = without(declare_for_pictures({}), {"size", "input-pix-fmt", "rate"});
    reword(options, "pix-fmt",
           "Convert to this format, such as yuv422p10; source restores the original format of a "
           "lossless file");
    return options;
  }

  Status run() override {
    WB_TRY(prepare());
    const TranscodeRequest request = WB_TRY(given_.picture_request());
    Console console(report_.is_quiet);
    const PendingDevice device = WB_TRY(given_.device.start());
    const TranscodeReport report = WB_TRY(render(request, device, console.observer(), true));
    print_report(given_, report_.is_json, report, "", Json::object(), console);
    if (!report.is_input_damaged) return {};
    return failure("{}: it is damaged; all that could be decoded was written", request.input);
  }
};

}  // namespace

std::unique_ptr<Command> make_decode_command() { return std::make_unique<DecodeCommand>(); }

}  // namespace wavebrook::app
