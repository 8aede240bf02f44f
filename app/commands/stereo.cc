#include "codec/jobs/matching/stereo.h"

#include "app/output/report.h"
#include "codec/jobs/options/kernel_options.h"

namespace wavebrook::app {
namespace {

class StereoCommand final : public Command {
 public:
  Options options() override {
    Options options = {
        {"left", "FILE", &request_.left, "The left picture of a rectified pair"},
        {"right", "FILE", &request_.right, "The right picture"},
        {"-o,--output", "FILE", &request_.output.path,
         "A .png of 16-bit grey: disparity times 256; for videos, a name such as map-%04d.png"}};
    append(options, stereo_.declare());
    append(
        options,
        {{"--method",
          "NAME",
          &method_,
          "blocks (default), or sgm for semi-global matching, which errs less",
          {},
          {"blocks", "sgm"}},
         {"--fill", "", &fills_, "Give pixels without a match the disparity of the background"},
         {"--colour", "", &request_.is_coloured,
          "Write a colour picture instead: blue is far, and red is near"},
         {"--no-gradients", "", &is_plain_, "Compare the pixels themselves, not their gradients"},
         {"--volume", "FILE", &request_.volume_path, "Also save all the costs, as .npy"},
         {"--overwrite", "", &request_.output.may_overwrite, "Replace an output that exists"}});
    append(options, checks_.declare());
    append(options, device_.declare());
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    request_.settings = WB_TRY(stereo_.settings());
    request_.settings.uses_gradients = !is_plain_;
    request_.settings.fills = fills_;
    request_.settings.is_semi_global = method_ == "sgm";
    if (request_.settings.is_semi_global && (stereo_.window || is_plain_ || request_.volume_path))
      return bad_usage("--window, --no-gradients and --volume go with --method blocks");
    request_.checker = WB_TRY(checks_.checker());
    request_.compares_speed = checks_.compares_speed;
    const bool uses_stdout = request_.output.path == "-" || request_.volume_path == "-";
    if (report_.is_json && uses_stdout)
      return bad_usage("--json and - cannot share standard output");
    Console console(report_.is_quiet);
    const PendingDevice device = WB_TRY(device_.start());
    const StereoReport result = WB_TRY(find_disparity(request_, device, console.observer()));

    console.say(fmt::format("{}: {}{}x{}, {:.1f} % of it matched{}, on {}", request_.output.path,
                            result.frames > 1 ? fmt::format("{} frames of ", result.frames) : "",
                            result.size.width, result.size.height, 100 * result.matched_share,
                            fills_ ? " or filled" : "", describe(result.choice.device)));
    print_checks({result.choice.device, request_.checker, result.speed},
                 {{"left", request_.left},
                  {"right", request_.right},
                  {"output", request_.output.path},
                  {"width", result.size.width},
                  {"height", result.size.height},
                  {"frames", result.frames},
                  {"matched", result.matched_share}},
                 report_.is_json, uses_stdout ? stderr : stdout, console);
    return {};
  }

 private:
  StereoRequest request_;
  StereoOptions stereo_;
  std::optional<std::string> method_;
  bool is_plain_ = false;
  bool fills_ = false;
  CheckOptions checks_;
  DeviceOptions device_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_stereo_command() { return std::make_unique<StereoCommand>(); }

}  // namespace wavebrook::app
