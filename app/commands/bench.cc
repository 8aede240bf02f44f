#include "app/bench/bench.h"

#include <filesystem>

#include "app/output/report.h"

namespace wavebrook::app {
namespace {

// Looks for the demo clip below the current folder, then in the source tree that the program was
// built in, and then where it is installed.
std::string demo_clip() {
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  constexpr const char* kName = "cockatoo-720p.mp4";
  for (const std::filesystem::path& folder : {std::filesystem::path("assets"), prefix / "assets"}) {
    if (std::filesystem::exists(folder / kName)) return folder / kName;
  }
  return prefix / "share/wavebrook" / kName;
}

template <class T>
std::string column(const std::optional<T>& value, fmt::format_string<const T&> format) {
  return value ? fmt::format(format, *value) : "-";
}

class BenchCommand final : public Command {
 public:
  Options options() override {
    Options options = {
        {"cases", "CASE", &names_, "The cases to run (default: all)"},
        {"--input", "FILE", &footage_, "A video or a large photo (default: the demo clip)"}};
    append(options, device_.declare());
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    constexpr std::string_view kRow = "{:<22}  {:>9}  {:>9}  {:>8}  {:>7}  {}\n";
    const std::vector<bench::Benchmark> cases = WB_TRY(chosen_cases());
    const DeviceChoice choice = WB_TRY(WB_TRY(device_.start()).get());
    const std::unique_ptr<Stream> stream = WB_TRY(Stream::open(choice.device));
    const std::string footage = footage_ ? *footage_ : demo_clip();
    const char* other_clock = choice.device.backend == Backend::kGpu ? "GPU clock" : "OpenCV";
    Json results = Json::array();
    for (const bench::Benchmark& one : cases) {
      const bench::Measurement result = WB_TRY(about(one.name, one.run(*stream, footage)));
      if (results.empty()) {
        Console(report_.is_quiet).announce(choice);
        if (!report_.is_json)
          fmt::print(kRow, "Case", "ms", other_clock, "Bytes", "PSNR", describe(choice.device));
      }
      Json entry = {{"name", one.name}, {"ms", result.ms}};
      if (result.device_ms) entry["device_ms"] = *result.device_ms;
      if (result.opencv_ms) entry["opencv_ms"] = *result.opencv_ms;
      if (result.upload_ms) entry["upload_ms"] = *result.upload_ms;
      if (result.bytes) entry["bytes"] = *result.bytes;
      if (result.psnr) entry["psnr"] = *result.psnr;
      results.push_back(std::move(entry));
      if (report_.is_json) continue;
      fmt::print(kRow, one.name, fmt::format("{:.4f}", result.ms),
                 column(result.device_ms ? result.device_ms : result.opencv_ms, "{:.4f}"),
                 column(result.bytes, "{}"), column(result.psnr, "{:.2f}"), one.description);
      if (result.upload_ms)
        fmt::print(kRow, "", fmt::format("{:.4f}", *result.upload_ms), "", "", "",
                   "only uploading its frames");
      std::fflush(stdout);
    }
    if (report_.is_json)
      print_json({{"device", describe(choice.device)}, {"input", footage}, {"cases", results}});
    return {};
  }

 private:
  Result<std::vector<bench::Benchmark>> chosen_cases() const {
    std::vector<bench::Benchmark> all = bench::codec_cases();
    for (bench::Benchmark& one : bench::kernel_cases()) all.push_back(std::move(one));
    if (names_.empty()) return all;
    std::vector<bench::Benchmark> chosen;
    chosen.reserve(names_.size());
    for (const std::string& name : names_)
      chosen.push_back(all[WB_TRY(find_name("case", name, names_of(all)))]);
    return chosen;
  }

  std::vector<std::string> names_;
  std::optional<std::string> footage_;
  DeviceOptions device_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace wavebrook::app
