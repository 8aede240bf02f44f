#include "app/coding_options.h"
#include "app/report.h"

namespace wavebrook::app {
namespace {

// JSON has no infinity, so the PSNR of an exact picture is null.
Json quality_json(const Quality& quality) {
  const std::optional<double> ssim = quality.ssim();
  return {{"psnr", quality.psnr()},
          {"psnr_y", quality.psnr(0)},
          {"psnr_cb", quality.psnr(1)},
          {"psnr_cr", quality.psnr(2)},
          {"ssim", ssim ? Json(*ssim) : Json()},
          {"exact", quality.is_exact()}};
}

std::string quality_text(const Quality& quality) {
  const std::optional<double> ssim = quality.ssim();
  return fmt::format("PSNR {:.3f} dB (Y {:.3f}, Cb {:.3f}, Cr {:.3f})  SSIM {}", quality.psnr(),
                     quality.psnr(0), quality.psnr(1), quality.psnr(2),
                     ssim ? fmt::format("{:.6f}", *ssim) : "-");
}

class EncodeCommand final : public Command {
 public:
  Options options() override {
    Options own = coding_.declare();
    own.push_back(
        {"--psnr", "", &measures_quality_, "Report PSNR and SSIM for each frame and overall"});
    append(own, filters_.declare());
    return common_.declare(
        "The output: .vc2, .drc, .mkv, .mov or .ts, or - for a bare stream on standard output",
        own);
  }

  Status run() override {
    EncodeRequest request{WB_TRY(common_.request())};
    request.filters = WB_TRY(filters_.filters());
    WB_TRY(coding_.apply(request));
    if (measures_quality_)
      request.on_quality = [this](const FrameReport& frame) { report_frame(frame); };
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    const EncodeReport report = WB_TRY(encode(request, device, console.observer()));

    const Transform& transform = report.transform;
    const std::string_view profile = profile_of(request.settings);
    Json more = {{"profile", profile},
                 {"wavelet", name_of(transform.vertical)},
                 {"depth", transform.depth},
                 {"field_coding", coding_.is_field_coded},
                 {"proved_lossless", request.proves}};
    if (const auto* long_gop = std::get_if<dirac::Settings>(&request.settings))
      more.update({{"gop", long_gop->gop}, {"effort", long_gop->effort}});
    if (measures_quality_) {
      more["quality"] = quality_json(report.quality);
      more["quality"]["frames"] = std::move(frames_);
      if (!common_.report.is_json)
        fmt::print(table_file(common_), "overall  {}\n", quality_text(report.quality));
    }
    const char* format = profile == "dirac" ? "Dirac" : profile == "ld" ? "VC-2 LD" : "VC-2 HQ";
    print_report(
        common_, report,
        fmt::format(" as {} ({}, depth {})", format, name_of(transform.vertical), transform.depth),
        more, console);
    if (request.proves) {
      console.say(fmt::format("Proved lossless: every frame decodes to its {}source",
                              request.filters.is_empty() ? "" : "filtered "));
    }
    return {};
  }

 private:
  void report_frame(const FrameReport& frame) {
    if (!common_.report.is_json) {
      return fmt::print(table_file(common_), "frame {}  {} bytes  {}\n", frame.number, frame.bytes,
                        quality_text(frame.quality));
    }
    Json entry = {{"frame", frame.number}, {"bytes", frame.bytes}};
    entry.update(quality_json(frame.quality));
    frames_.push_back(std::move(entry));
  }

  TranscodeOptions common_;
  FilterOptions filters_;
  CodingOptions coding_;
  bool measures_quality_ = false;
  std::vector<Json> frames_;
};

}  // namespace

std::unique_ptr<Command> make_encode_command() { return std::make_unique<EncodeCommand>(); }

}  // namespace wavebrook::app
