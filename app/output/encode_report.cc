#include "app/output/encode_report.h"

#include "app/output/quality_report.h"

namespace wavebrook::app {
namespace {

std::string proof_text(const EncodeReport& report) {
  if (report.fidelity == Fidelity::kConverted)
    return fmt::format(
        "Proved only that every frame decodes to its conversion to {}, which cannot be undone",
        report.layout.empty() ? pixel_format_name(report.video.picture) : report.layout);
  return fmt::format("Proved lossless: every frame decodes to its {}source",
                     report.fidelity == Fidelity::kFiltered ? "filtered " : "");
}

}  // namespace

Option EncodePrinter::declare_psnr() {
  return {"--psnr", "", &measures_quality_,
          "Report PSNR, SSIM and XPSNR for each frame and overall"};
}

void EncodePrinter::attach_to(EncodeRequest& request) {
  request.measures_xpsnr = measures_quality_;
  if (measures_quality_)
    request.on_quality = [this](const FrameReport& frame) { print_frame(frame); };
}

void EncodePrinter::print(const EncodeRequest& request, const EncodeReport& report,
                          const Json& more, Console& console) {
  Json json = {{"profile", "ffv1"},
               {"proved_lossless", request.proves && report.fidelity != Fidelity::kConverted},
               {"checksums", !options_.coding.skips_checksums}};
  std::string what = " as FFV1";
  if (!request.is_ffv1) {
    const std::string_view profile = profile_of(request.settings);
    const std::string_view wavelet = name_of(report.transform.vertical);
    json.update({{"profile", profile},
                 {"wavelet", wavelet},
                 {"depth", report.transform.depth},
                 {"field_coding", options_.coding.is_field_coded}});
    const char* vc2_name = profile == "ld" ? "VC-2 LD" : "VC-2 HQ";
    what = fmt::format(" as {} ({}, depth {})", profile == "dirac" ? "Dirac" : vc2_name, wavelet,
                       report.transform.depth);
  }
  if (const auto* long_gop = std::get_if<dirac::Settings>(&request.settings))
    json.update({{"gop", long_gop->gop}, {"effort", long_gop->effort}});
  if (measures_quality_) {
    json["quality"] = quality_json(report.quality, report.xpsnr);
    json["quality"]["frames"] = std::move(frames_);
    if (!report_.is_json)
      fmt::print(table_file(options_), "overall  {}\n", quality_text(report.quality, report.xpsnr));
  }
  json.update(more);
  print_report(options_, report_.is_json, report, what, json, console);
  if (request.proves) console.say(proof_text(report));
}

void EncodePrinter::print_frame(const FrameReport& frame) {
  if (!report_.is_json) {
    return fmt::print(table_file(options_), "frame {}  {} bytes  {}\n", frame.number, frame.bytes,
                      quality_text(frame.quality, frame.xpsnr));
  }
  Json entry = {{"frame", frame.number}, {"bytes", frame.bytes}};
  entry.update(quality_json(frame.quality, frame.xpsnr));
  frames_.push_back(std::move(entry));
}

}  // namespace wavebrook::app
