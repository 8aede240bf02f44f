#include "app/commands/batch.h"
#include "app/options/coding_options.h"
#include "app/output/report.h"

namespace wavebrook::app {
namespace {

Result<Part> parse_part(const std::string& text) {
  constexpr int kMostParts = 100'000;
  const auto numbers = parse_pair(text, '/');
  if (numbers && numbers->first >= 1 && numbers->first <= numbers->second &&
      numbers->second <= kMostParts)
    return Part{numbers->first, numbers->second};
  return bad_usage("--part takes K/N, with K from 1 to N and N up to {}, not \"{}\"", kMostParts,
                   text);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return path.ends_with('/') || std::filesystem::is_directory(path, ignored);
}

std::string proof_text(const EncodeReport& report) {
  if (report.fidelity == Fidelity::kConverted)
    return fmt::format(
        "Proved only that every frame decodes to its conversion to {}, which cannot be undone",
        media::pixel_format_name(report.video.picture));
  return fmt::format("Proved lossless: every frame decodes to its {}source",
                     report.fidelity == Fidelity::kFiltered ? "filtered " : "");
}

// JSON has no infinity, so the PSNR of an exact picture is null.
Json quality_json(const Quality& quality, const Xpsnr& xpsnr) {
  const std::optional<double> ssim = quality.ssim();
  return {{"psnr", quality.psnr()},
          {"psnr_y", quality.psnr(0)},
          {"psnr_cb", quality.psnr(1)},
          {"psnr_cr", quality.psnr(2)},
          {"ssim", ssim ? Json(*ssim) : Json()},
          {"xpsnr_y", xpsnr.of(0)},
          {"xpsnr_cb", xpsnr.of(1)},
          {"xpsnr_cr", xpsnr.of(2)},
          {"exact", quality.is_exact()}};
}

std::string quality_text(const Quality& quality, const Xpsnr& xpsnr) {
  const std::optional<double> ssim = quality.ssim();
  return fmt::format("PSNR {:.3f} dB (Y {:.3f}, Cb {:.3f}, Cr {:.3f})  SSIM {}  XPSNR Y {:.3f} dB",
                     quality.psnr(), quality.psnr(0), quality.psnr(1), quality.psnr(2),
                     ssim ? fmt::format("{:.6f}", *ssim) : "-", xpsnr.of(0));
}

class EncodeCommand final : public Command {
 public:
  Options options() override {
    Options own = coding_.declare();
    own.push_back({"--psnr", "", &measures_quality_,
                   "Report PSNR, SSIM and XPSNR for each frame and overall"});
    own.push_back(common_.declare_md5s());
    append(own, filters_.declare());
    own.push_back(
        {"--part", "K/N", &part_, "Encode only the K-th of N ranges of frames, for `join`"});
    own.push_back({"--jobs", "N", &jobs_,
                   "Files to encode at once, into a folder (default: by the cores and GPUs)"});
    Options options = common_.declare(
        "The output: .vc2, .drc, .mkv, .mov or .ts, - for a bare stream on standard output, or a "
        "folder/",
        own);
    options[0] = {
        "inputs", "FILE", &inputs_,
        "The input, or - for standard input; with a folder as output, any files and folders"};
    return options;
  }

  Status run() override {
    if (inputs_.empty()) return bad_usage("an input is required (see --help)");
    common_.input = inputs_[0];
    EncodeRequest request{WB_TRY(common_.request())};
    request.filters = WB_TRY(filters_.filters());
    WB_TRY(coding_.apply(request));
    for (const Options& options : {coding_.declare(), filters_.declare(), common_.frames.declare()})
      request.recipe += spell(options) + ";";
    const std::string& output = request.output.path;
    if (is_folder(output)) {
      if (request.md5_path && !is_folder(*request.md5_path))
        return bad_usage("with a folder as output, --framemd5 takes a folder too, as in lists/");
      if (part_ || measures_quality_ || request.compares_speed)
        return bad_usage("--part, --psnr and -p take one input, and a file as output");
      WB_TRY(check_range("--jobs", jobs_, 1, 128));
      return encode_batch(inputs_, request, jobs_, common_);
    }
    if (inputs_.size() > 1)
      return bad_usage("several inputs need a folder as output, as in -o out/");
    if (part_) request.part = WB_TRY(parse_part(*part_));
    return encode_file(request);
  }

 private:
  Status encode_file(EncodeRequest& request) {
    request.measures_xpsnr = measures_quality_;
    if (measures_quality_)
      request.on_quality = [this](const FrameReport& frame) { report_frame(frame); };
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    const EncodeReport report = WB_TRY(encode(request, device, console.observer()));

    if (report.was_done) {
      console.say(fmt::format("{}: this part is already done", request.output.path));
      if (common_.report.is_json)
        print_json({{"input", request.input}, {"output", request.output.path}, {"skipped", true}});
      return {};
    }
    const Transform& transform = report.transform;
    const std::string_view profile = profile_of(request.settings);
    Json more = {{"profile", profile},
                 {"wavelet", name_of(transform.vertical)},
                 {"depth", transform.depth},
                 {"field_coding", coding_.is_field_coded},
                 {"proved_lossless", request.proves && report.fidelity != Fidelity::kConverted},
                 {"checksums", !coding_.skips_checksums}};
    if (const auto* long_gop = std::get_if<dirac::Settings>(&request.settings))
      more.update({{"gop", long_gop->gop}, {"effort", long_gop->effort}});
    if (measures_quality_) {
      more["quality"] = quality_json(report.quality, report.xpsnr);
      more["quality"]["frames"] = std::move(frames_);
      if (!common_.report.is_json)
        fmt::print(table_file(common_), "overall  {}\n",
                   quality_text(report.quality, report.xpsnr));
    }
    const char* format = profile == "dirac" ? "Dirac" : profile == "ld" ? "VC-2 LD" : "VC-2 HQ";
    print_report(
        common_, report,
        fmt::format(" as {} ({}, depth {})", format, name_of(transform.vertical), transform.depth),
        more, console);
    if (request.proves) console.say(proof_text(report));
    return {};
  }

  void report_frame(const FrameReport& frame) {
    if (!common_.report.is_json) {
      return fmt::print(table_file(common_), "frame {}  {} bytes  {}\n", frame.number, frame.bytes,
                        quality_text(frame.quality, frame.xpsnr));
    }
    Json entry = {{"frame", frame.number}, {"bytes", frame.bytes}};
    entry.update(quality_json(frame.quality, frame.xpsnr));
    frames_.push_back(std::move(entry));
  }

  TranscodeOptions common_;
  FilterOptions filters_;
  CodingOptions coding_;
  std::vector<std::string> inputs_;
  std::optional<std::string> part_;
  std::optional<int64_t> jobs_;
  bool measures_quality_ = false;
  std::vector<Json> frames_;
};

}  // namespace

std::unique_ptr<Command> make_encode_command() { return std::make_unique<EncodeCommand>(); }

}  // namespace wavebrook::app
