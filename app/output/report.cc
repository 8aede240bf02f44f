#include "app/output/report.h"

namespace wavebrook::app {
namespace {

std::string ratio_text(Rational value) {
  return fmt::format("{}/{}", value.numerator, value.denominator);
}

std::string_view limit_of(const timeline::Seconds& busy) {
  return kActivityNames.at(std::ranges::max_element(busy) - busy.begin());
}

Json timeline_json(const TranscodeReport& report, const timeline::Seconds& busy) {
  Json json = {{"startup", report.choice.startup_ms / 1000}, {"limit", limit_of(busy)}};
  for (size_t i = 0; i < busy.size(); ++i) json[kActivityNames.at(i)] = busy.at(i);
  return json;
}

void print_timeline(std::FILE* file, const TranscodeReport& report, const timeline::Seconds& busy) {
  const auto print_row = [&](std::string_view name, double seconds, bool is_limit) {
    fmt::print(file, "{:<9}  {:>8.3f} s  {:>4.0f} %{}\n", name, seconds,
               100 * seconds / report.seconds, is_limit ? "  <- the limit" : "");
  };
  fmt::print(file, "\nThe whole run took {:.3f} s. These overlap, and were busy for:\n",
             report.seconds);
  print_row("start-up", report.choice.startup_ms / 1000, false);
  for (size_t i = 0; i < busy.size(); ++i) {
    std::string name(kActivityNames.at(i));
    std::ranges::replace(name, '_', ' ');
    if (busy.at(i) > 0) print_row(name, busy.at(i), kActivityNames.at(i) == limit_of(busy));
  }
}

std::string decoder_text(const DecoderUse& use) {
  const std::string reason = use.why_software.empty() ? "" : fmt::format(" ({})", use.why_software);
  if (use.on_cpu == 0 && use.on_gpu > 0) return "Decoded on the GPU";
  if (use.on_gpu == 0) return "Decoded on the CPU" + reason;
  return fmt::format("Decoded on the GPU, but for {} frames on the CPU{}", use.on_cpu, reason);
}

}  // namespace

Options ReportOptions::declare() {
  return {{"--json", "", &is_json, "Print the result as JSON on standard output"},
          {"-q,--quiet", "", &is_quiet, "Print no progress or summary"}};
}

Status ReportOptions::check_beside(const std::string& output) const {
  if (is_json && output == "-") return bad_usage("--json and -o - cannot share standard output");
  return {};
}

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void print_json(const Json& value) { fmt::print("{}\n", to_text(value, 2)); }

Json to_json(const VideoFormat& video) {
  return {{"width", video.picture.size.width},
          {"height", video.picture.size.height},
          {"pix_fmt", pixel_format_name(video.picture)},
          {"chroma", name_of(video.picture.chroma)},
          {"bit_depth", video.picture.bit_depth},
          {"frame_rate", ratio_text(video.frame_rate)},
          {"pixel_aspect", ratio_text(video.pixel_aspect)},
          {"scan", name_of(video.scan)},
          {"range", video.is_full_range ? "full" : "limited"},
          {"primaries", name_of(video.colour.primaries)},
          {"matrix", name_of(video.colour.matrix)},
          {"transfer", name_of(video.colour.transfer)}};
}

Json to_json(const DecoderUse& use) {
  Json json = {{"decoder", use.on_gpu > 0 ? "gpu" : "cpu"},
               {"decoded_frames", {{"gpu", use.on_gpu}, {"cpu", use.on_cpu}}}};
  if (!use.why_software.empty()) json["decoder_reason"] = use.why_software;
  return json;
}

std::FILE* table_file(const TranscodeOptions& options) {
  return options.output.path == "-" || options.md5_path == "-" ? stderr : stdout;
}

void print_checks(const Checks& checks, Json json, bool is_json, std::FILE* tables,
                  Console& console) {
  const std::string_view backend = name_of(checks.device.backend);
  if (checks.checker)
    console.say(fmt::format("Verified: {} and {} agree", backend, name_of(*checks.checker)));
  if (checks.checker == Backend::kCpu && checks.device.backend == Backend::kCpu)
    console.notice(
        "the cpu backend was compared with itself, which shows only that it is repeatable");
  if (!is_json) {
    if (checks.speed) print_speed(tables, *checks.speed);
    return;
  }
  json.update({{"backend", backend},
               {"device", describe(checks.device)},
               {"verified", checks.checker.has_value()}});
  if (checks.checker == Backend::kCpu) json["verified_against"] = "cpu";
  if (checks.speed) json["performance"] = to_json(*checks.speed);
  print_json(json);
}

void print_report(const TranscodeOptions& options, bool is_json, const TranscodeReport& report,
                  std::string_view what, const Json& more, Console& console) {
  const auto frames = static_cast<double>(report.frames);
  const auto bytes = static_cast<double>(report.bytes);
  const Device device = report.choice.device;
  // A recording is only copied.
  const bool has_device = report.choice.first_stream != nullptr;
  const Size size = report.video.picture.size;
  const std::string pictures =
      report.layout.empty() ? describe(report.video.picture)
                            : fmt::format("{}x{} {}", size.width, size.height, report.layout);
  console.say(fmt::format("{}: {} frame{} of {}{}", options.output.path, report.frames,
                          report.frames == 1 ? "" : "s", pictures, what));
  console.say(fmt::format("{:.2f} MB ({:.1f} Mbit/s) in {:.2f} s, {:.1f} frames/s{}", bytes / 1e6,
                          8e-6 * bytes / std::max(frames, 1.0) * report.video.frame_rate.value(),
                          report.seconds, frames / report.seconds,
                          has_device ? " on " + describe(device) : ""));
  // On a machine without a GPU it goes without saying.
  if (has_device && device.backend == Backend::kGpu) console.say(decoder_text(report.decoders));
  Json json = {{"input", options.input},
               {"output", options.output.path},
               {"frames", report.frames},
               {"bytes", report.bytes},
               {"seconds", report.seconds},
               {"format", to_json(report.video)},
               {"input_damaged", report.is_input_damaged}};
  if (has_device) json.update(to_json(report.decoders));
  json.update(more);
  if (!has_device) {
    if (is_json) print_json(json);
    return;
  }
  if (!report.layout.empty()) json["format"]["pix_fmt"] = report.layout;
  if (report.busy) json["timeline"] = timeline_json(report, *report.busy);
  print_checks({device, options.checks.checker().value(), report.speed}, json, is_json,
               table_file(options), console);
  if (report.busy && !is_json) print_timeline(table_file(options), report, *report.busy);
}

}  // namespace wavebrook::app
