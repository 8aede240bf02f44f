#include "codec/jobs/checks/compare.h"

#include "app/output/quality_report.h"
#include "codec/media/files/raw_output.h"

namespace wavebrook::app {
namespace {

class CompareCommand final : public Command {
 public:
  Options options() override {
    Options options = {
        {"a", "FILE", &original_, "The original, or - for standard input"},
        {"b", "FILE", &other_, "The video to measure against it"},
        {"--frames", "N", &frames_.frames, "Compare only the first N frames", {1}},
        {"--size", "WxH", &frames_.size, "The size of the bare samples in a .yuv or .raw file"},
        {"--input-pix-fmt", "NAME", &frames_.input_pixel_format,
         "Their format, in FFmpeg's name or v210 (default: yuv420p)"}};
    append(options, device_.declare());
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    if (original_ == "-" && other_ == "-")
      return bad_usage("only one of the two can be standard input");
    if (frames_.size && !is_bare(original_) && !is_bare(other_))
      return bad_usage("--size goes with a .yuv or .raw file");
    Console console(report_.is_quiet);
    CompareRequest request{WB_TRY(request_for(original_)), WB_TRY(request_for(other_)),
                           frames_.frames};
    Json frames = Json::array();
    request.on_frame = [&](int64_t number, const Quality& quality, const Xpsnr& xpsnr,
                           bool is_rgb) {
      if (report_.is_json) {
        frames.emplace_back(Json{{"frame", number}}).update(quality_json(quality, xpsnr));
      } else if (!report_.is_quiet) {
        console.result(fmt::format("frame {}  {}", number, quality_text(quality, xpsnr, is_rgb)));
      }
    };
    const PendingDevice device = WB_TRY(device_.start());
    const CompareReport report = WB_TRY(compare(request, device, console.observer()));
    if (!report_.is_json) {
      console.result("overall  " + quality_text(report.quality, report.xpsnr, report.is_rgb));
      return {};
    }
    Json json = {{"a", original_},
                 {"b", other_},
                 {"backend", name_of(WB_TRY(device.get()).device.backend)},
                 {"frames", report.frames},
                 {"format", to_json(report.video)},
                 {"rgb", report.is_rgb},
                 {"quality", quality_json(report.quality, report.xpsnr)}};
    json["quality"]["frames"] = std::move(frames);
    print_json(json);
    return {};
  }

 private:
  static bool is_bare(const std::string& path) { return media::has_extension(path, "yuv,raw"); }

  Result<TranscodeRequest> request_for(const std::string& path) const {
    TranscodeRequest request{.input = path};
    WB_TRY(frames_.apply(request));
    if (!is_bare(path)) request.hints = {};
    return request;
  }

  std::string original_, other_;
  FrameOptions frames_;
  DeviceOptions device_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace wavebrook::app
