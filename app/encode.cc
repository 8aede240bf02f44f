#include "codec/pipeline/encode.h"

#include <charconv>
#include <cmath>

#include "app/report.h"

namespace wavebrook::app {
namespace {

// Such as "200M", "1.5G", "800k" or "6000000".
Result<vc2::Bitrate> parse_bitrate(const std::string& text) {
  constexpr double kMost = 1e15;
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string_view suffix = rest;
  const size_t unit =
      suffix.size() == 1 ? std::string_view("kKmMgG").find(suffix) : std::string_view::npos;
  if (unit != std::string_view::npos) value *= std::pow(1000, 1 + unit / 2);
  if (error != std::errc() || (!suffix.empty() && unit == std::string_view::npos) ||
      !(value > 0 && value <= kMost)) {
    return bad_usage("--bitrate takes bits a second, such as 200M, not \"{}\"", text);
  }
  return vc2::Bitrate{static_cast<uint64_t>(std::llround(value))};
}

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
    Options own = {
        {"--profile", "NAME", &profile_,
         "hq (High Quality, the default) or ld (Low Delay, constant bytes)"},
        {"--bitrate", "BITS", &bitrate_,
         "Cap every frame to this many bits a second, such as 200M"},
        {"--ratio", "R", &ratio_, "Cap every frame to 1/R of its raw size (default: 6)"},
        {"--qindex", "N", &index_, "Use this quantiser index, 0 to 115, with no cap"},
        {"--lossless", "", &is_lossless_, "Lose nothing, and prove it by decoding each frame"},
        {"--no-proof", "", &skips_proof_, "Skip that proof"},
        {"--wavelet", "NAME", &wavelet_,
         "dd97 (default), legall, dd137, haar, haar-shift, fidelity or daubechies"},
        {"--depth", "N", &depth_, "Transform levels, 1 to 4 (default: 4)"},
        {"--field-coding", "", &is_field_coded_, "Code each field as a picture"},
        {"--psnr", "", &measures_quality_, "Report PSNR and SSIM for each frame and overall"}};
    append(own, filters_.declare());
    return common_.declare(
        "The output: .vc2, .mkv, .mov or .ts, or - for a bare stream on standard output", own);
  }

  Status run() override {
    EncodeRequest request{WB_TRY(common_.request())};
    request.filters = WB_TRY(filters_.filters());
    request.settings = WB_TRY(settings());
    request.is_lossless = is_lossless_;
    request.proves = is_lossless_ && !skips_proof_;
    if (measures_quality_)
      request.on_quality = [this](const FrameReport& frame) { report_frame(frame); };
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    const EncodeReport report = WB_TRY(encode(request, device, console.observer()));

    const Transform& transform = report.geometry.transform;
    Json more = {{"profile", profile_.value_or("hq")},
                 {"wavelet", name_of(transform.vertical)},
                 {"depth", transform.depth},
                 {"field_coding", is_field_coded_},
                 {"proved_lossless", request.proves}};
    if (measures_quality_) {
      more["quality"] = quality_json(report.quality);
      more["quality"]["frames"] = std::move(frames_);
      if (!common_.report.is_json)
        fmt::print(table_file(common_), "overall  {}\n", quality_text(report.quality));
    }
    const bool is_low_delay = request.settings.profile == Profile::kLowDelay;
    print_report(common_, report,
                 fmt::format(" as VC-2 {} ({}, depth {})", is_low_delay ? "LD" : "HQ",
                             name_of(transform.vertical), transform.depth),
                 more, console);
    if (request.proves) {
      console.say(fmt::format("Proved lossless: every frame decodes to its {}source",
                              request.filters.is_empty() ? "" : "filtered "));
    }
    return {};
  }

 private:
  Result<vc2::Rate> rate() const {
    const bool given[] = {bitrate_.has_value(), ratio_.has_value(), index_.has_value(),
                          is_lossless_};
    if (std::count(std::begin(given), std::end(given), true) > 1) {
      return bad_usage("give only one of --bitrate, --ratio, --qindex and --lossless");
    }
    if (skips_proof_ && !is_lossless_) return bad_usage("--no-proof goes with --lossless");
    WB_TRY(check_range("--qindex", index_, 0, kMaxQuantIndex));
    if (bitrate_) return WB_TRY(parse_bitrate(*bitrate_));
    if (ratio_) return vc2::Ratio{*ratio_};
    if (index_ || is_lossless_) return vc2::FixedIndex{static_cast<int>(index_.value_or(0))};
    return vc2::Ratio{};
  }

  Result<vc2::Settings> settings() const {
    vc2::Settings settings{.rate = WB_TRY(rate()), .is_field_coded = is_field_coded_};
    // The name .drc will choose long-GOP Dirac, so it must not come to mean anything else.
    if (!profile_ && common_.output.path.ends_with(".drc")) {
      return bad_usage(
          "a .drc file holds long-GOP Dirac, which this version cannot write; use .vc2, or give "
          "--profile");
    }
    if (WB_TRY(find_name("profile", profile_.value_or("hq"), {"hq", "ld"})) == 1)
      settings.profile = Profile::kLowDelay;
    if (wavelet_) settings.wavelet = WB_TRY(parse_wavelet(*wavelet_));
    WB_TRY(check_range("--depth", depth_, 1, vc2::kMaxEncoderDepth));
    if (depth_) settings.depth = static_cast<int>(*depth_);
    WB_TRY(vc2::check_settings(settings));
    return settings;
  }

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
  std::optional<std::string> profile_, bitrate_, wavelet_;
  std::optional<double> ratio_;
  std::optional<int64_t> index_, depth_;
  bool is_lossless_ = false;
  bool skips_proof_ = false;
  bool is_field_coded_ = false;
  bool measures_quality_ = false;
  std::vector<Json> frames_;
};

}  // namespace

std::unique_ptr<Command> make_encode_command() { return std::make_unique<EncodeCommand>(); }

}  // namespace wavebrook::app
