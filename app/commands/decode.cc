#include "codec/jobs/render.h"

#include "app/output/report.h"

namespace wavebrook::app {
namespace {

class DecodeCommand final : public Command {
 public:
  Options options() override {
    Options options = common_.declare({});
    reword(options, {"--size", "--input-pix-fmt", "--rate"},
           "Does not apply here, as VC-2 and Dirac state this themselves");
    reword(options, {"--pix-fmt"},
           "Convert to this format, such as yuv422p10; source restores the original format of a "
           "lossless file");
    return options;
  }

  Status run() override {
    const TranscodeRequest request = WB_TRY(common_.request());
    if (request.hints.size)
      return failure("--size is for bare samples; VC-2 and Dirac state their size themselves");
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    const TranscodeReport report = WB_TRY(render(request, device, console.observer(), true));
    print_report(common_, report, "", Json::object(), console);
    if (!report.is_input_damaged) return {};
    return failure("{}: it is damaged; all that could be decoded was written", request.input);
  }

 private:
  PictureOptions common_;
};

}  // namespace

std::unique_ptr<Command> make_decode_command() { return std::make_unique<DecodeCommand>(); }

}  // namespace wavebrook::app
