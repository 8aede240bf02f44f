#include "app/common_options.h"

#include <cstdlib>

namespace wavebrook::app {

void DeviceOptions::declare(Options& options) {
  options.push_back({"--backend", "NAME", &backend_,
                     "auto (default), gpu, cpu or reference; also WAVEBROOK_BACKEND"});
  options.push_back({"--device", "N", &gpu_index_, "The GPU to use, counted from 0"});
  options.push_back({"--threads", "N", &threads_, "CPU threads to use (default: all)"});
}

Result<PendingDevice> DeviceOptions::start() {
  WB_TRY(check_range("--device", gpu_index_, 0, 1023));
  WB_TRY(check_range("--threads", threads_, 1, 1024));
  const char* from_environment = std::getenv("WAVEBROOK_BACKEND");
  const bool is_set = from_environment != nullptr && *from_environment != '\0';
  const std::string name = backend_.value_or(is_set ? from_environment : "auto");
  const int found = WB_TRY(find_name("backend", name, {"reference", "cpu", "gpu", "auto"}));
  std::optional<Backend> backend;
  if (name != "auto") backend = static_cast<Backend>(found);
  if (gpu_index_ && !backend) backend = Backend::kGpu;
  if (threads_) thread_limit_.emplace(tbb::global_control::max_allowed_parallelism, *threads_);
  return PendingDevice(backend, static_cast<int>(gpu_index_.value_or(0)));
}

void ReportOptions::declare(Options& options) {
  options.push_back({"--json", "", &is_json, "Print the result as JSON on standard output"});
  options.push_back({"-q,--quiet", "", &is_quiet, "Print no progress or summary"});
}

void CheckOptions::declare(Options& options) {
  options.push_back({"-e,--verify", "", &verifies, "Run the reference backend too, and compare"});
  options.push_back(
      {"-p,--performance", "", &compares_speed, "Time the work on the CPU and the GPU"});
}

Options FilterOptions::declare() {
  return {{"-f,--filters", "CHAIN", &chain_,
           "Any of deinterlace[=frame|field], median=N, dilate=N and erode=N, with commas between"},
          {"--field-order", "NAME", &field_order_, "tff or bff, whatever the input says"}};
}

Result<Filters> FilterOptions::filters() const {
  Filters filters;
  if (chain_) filters = WB_TRY(parse_filters(*chain_));
  if (!field_order_) return filters;
  const bool is_top_first = WB_TRY(find_name("field order", *field_order_, {"tff", "bff"})) == 0;
  if (!filters.deinterlacing) return bad_usage("--field-order goes with -f deinterlace");
  filters.deinterlacing->order = is_top_first ? Scan::kTopFieldFirst : Scan::kBottomFieldFirst;
  filters.deinterlacing->is_order_forced = true;
  return filters;
}

Result<Wavelet> parse_wavelet(const std::string& name) {
  return static_cast<Wavelet>(
      WB_TRY(find_name("wavelet", name, {std::begin(kWaveletNames), std::end(kWaveletNames)})));
}

Options TranscodeOptions::declare(const std::string& output_help, const Options& own) {
  Options options = {{"input", "FILE", &input, "The input, or - for standard input"},
                     {"-o,--output", "FILE", &output.path, output_help}};
  append(options, own);
  options.push_back(
      {"--pix-fmt", "NAME", &pixel_format, "Convert to this format, such as yuv422p10"});
  options.push_back({"--frames", "N", &frames, "Stop after this many frames"});
  options.push_back({"--overwrite", "", &output.may_overwrite, "Replace the output if it exists"});
  checks.declare(options);
  device.declare(options);
  report.declare(options);
  return options;
}

Result<TranscodeRequest> TranscodeOptions::request() const {
  WB_TRY(check_range("--frames", frames, 1, INT64_MAX));
  if (report.is_json && output.path == "-")
    return bad_usage("--json and -o - cannot share standard output");
  TranscodeRequest request{input,  output,          std::nullopt,
                           frames, checks.verifies, checks.compares_speed};
  if (pixel_format) request.pixel_format = WB_TRY(media::parse_pixel_format(*pixel_format));
  return request;
}

}  // namespace wavebrook::app
