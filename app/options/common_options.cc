#include "app/options/common_options.h"

#include <cstdlib>
#include <sstream>

#include "app/program.h"
#include "codec/media/files/stop.h"

namespace wavebrook::app {

void DeviceOptions::declare(Options& options) {
  options.push_back({"--backend", "NAME", &backend_,
                     "auto (default), gpu, cpu or reference; also WAVEBROOK_BACKEND"});
  options.push_back({"--device", "N", &gpu_index_, "The GPU to use, counted from 0"});
  options.push_back({"--threads", "N", &threads_, "CPU threads to use (default: all)"});
}

Result<std::optional<Backend>> DeviceOptions::backend() {
  WB_TRY(check_range("--device", gpu_index_, 0, 1023));
  WB_TRY(check_range("--threads", threads_, 1, 1024));
  const char* from_environment = std::getenv("WAVEBROOK_BACKEND");
  const bool is_set = from_environment != nullptr && *from_environment != '\0';
  const std::string name = backend_.value_or(is_set ? from_environment : "auto");
  const int found = WB_TRY(find_name("backend", name, {"reference", "cpu", "gpu", "auto"}));
  std::optional<Backend> backend;
  if (name != "auto") backend = static_cast<Backend>(found);
  if (gpu_index_ && !backend) backend = Backend::kGpu;
  if (threads_) limit_threads(static_cast<int>(*threads_));
  return backend;
}

Result<PendingDevice> DeviceOptions::start() {
  return PendingDevice(WB_TRY(backend()), gpu_index());
}

Result<std::vector<PendingDevice>> DeviceOptions::start_all() {
  const PendingDevice first = WB_TRY(start());
  std::vector<PendingDevice> devices = {first};
  if (gpu_index_ || WB_TRY(devices[0].get()).device.backend != Backend::kGpu) return devices;
  for (int i = 1; i < std::ssize(WB_TRY(list_gpus())); ++i) devices.emplace_back(Backend::kGpu, i);
  std::erase_if(devices, [](const PendingDevice& device) { return !device.get().ok(); });
  return devices;
}

void ReportOptions::declare(Options& options) {
  options.push_back({"--json", "", &is_json, "Print the result as JSON on standard output"});
  options.push_back({"-q,--quiet", "", &is_quiet, "Print no progress or summary"});
}

void CheckOptions::declare(Options& options) {
  options.push_back(
      {"-e,--verify", "", &verifies, "Do the work on a second backend too, and compare"});
  options.push_back(
      {"--against", "NAME", &against, "For -e: reference (default), or cpu, which is much faster"});
  options.push_back(
      {"-p,--performance", "", &compares_speed,
       "Time the work on the CPU and the GPU, or without a GPU on the reference and the CPU"});
}

Result<std::optional<Backend>> CheckOptions::checker() const {
  if (!verifies && against) return bad_usage("--against goes with -e");
  if (!verifies) return std::nullopt;
  return static_cast<Backend>(WB_TRY(
      find_name("backend to verify against", against.value_or("reference"), {"reference", "cpu"})));
}

Options FilterOptions::declare() {
  std::string all;
  for (const FilterType& type : filter_types()) {
    const char* separator = all.empty() ? "" : &type == &filter_types().back() ? " and " : ", ";
    all += fmt::format("{}{}{}", separator, type.name, type.argument);
  }
  return {{"-f,--filters", "CHAIN", &chain, fmt::format("Any of {}, with commas between", all)},
          {"--field-order", "NAME", &field_order,
           "Treat the input as interlaced in this order, whatever it says: tff or bff"}};
}

Result<Filters> FilterOptions::filters() const {
  Filters filters;
  if (chain) filters = WB_TRY(Filters::parse(*chain));
  if (!field_order) return filters;
  const bool is_top_first = WB_TRY(find_name("field order", *field_order, {"tff", "bff"})) == 0;
  filters.field_order = is_top_first ? Scan::kTopFieldFirst : Scan::kBottomFieldFirst;

  return filters;
}

Options FrameOptions::declare() {
  Options options = {
      {"--pix-fmt", "NAME", &pixel_format, "Convert to this format, such as yuv422p10"}};
  append(options, declare_input());
  append(options, {{"--rate", "RATE", &rate,
                    "Frames a second of bare samples or images, such as 30000/1001 (default: 25)"},
                   {"--strict", "", &is_strict,
                    "Fail if anything would be lost or changed, or the input ends early"}});
  return options;
}

Options FrameOptions::declare_input() {
  return {{"--program", "N", &programme, "The programme of a transport stream to take"},
          {"--start", "N", &start, "Leave out this many frames"},
          {"--frames", "N", &frames, "Stop after this many frames"},
          {"--size", "WxH", &size, "The input is bare samples of this size"},
          {"--input-pix-fmt", "NAME", &input_pixel_format,
           "The pixel format of bare samples, by FFmpeg's name or as v210 (default: yuv420p)"}};
}

Status FrameOptions::apply(TranscodeRequest& request) const {
  WB_TRY(check_range("--frames", frames, 1, INT64_MAX));
  WB_TRY(check_range("--start", start, 0, INT32_MAX));
  request.frame_limit = frames;
  request.start = start.value_or(0);
  request.is_strict = is_strict;
  if (pixel_format) request.pixel_format = WB_TRY(media::parse_pixel_format(*pixel_format));
  request.hints = {std::nullopt, input_pixel_format, rate};
  WB_TRY(check_range("--program", programme, 0, UINT16_MAX));
  if (programme) request.hints.programme = static_cast<int>(*programme);
  if (!size) return input_pixel_format ? bad_usage("--input-pix-fmt goes with --size") : Status();
  const auto sides = parse_pair(*size, 'x');
  if (!sides)
    return bad_usage("--size takes a width and a height, such as 1920x1080, not \"{}\"", *size);
  request.hints.size = {sides->first, sides->second};
  return check_picture_size(sides->first, sides->second);
}

std::optional<std::pair<int, int>> parse_pair(const std::string& text, char separator) {
  std::istringstream words(text);
  std::pair<int, int> numbers;
  char between = 0;
  const bool is_whole =
      words >> numbers.first >> between >> numbers.second && words.eof() && between == separator;
  return is_whole ? std::optional(numbers) : std::nullopt;
}

Result<Wavelet> parse_wavelet(const std::string& name) {
  return static_cast<Wavelet>(
      WB_TRY(find_name("wavelet", name, {std::begin(kWaveletNames), std::end(kWaveletNames)})));
}

Options TranscodeOptions::declare(const std::string& output_help, const Options& own) {
  Options options = {{"input", "FILE", &input, "The input, or - for standard input"},
                     {"-o,--output", "FILE", &output.path, output_help}};
  append(options, own);
  append(options, frames.declare());
  options.push_back(
      {"--decoder", "NAME", &decoder, "What decodes the input: auto (default), gpu or cpu"});
  options.push_back({"--overwrite", "", &output.may_overwrite, "Replace the output if it exists"});
  checks.declare(options);
  device.declare(options);
  report.declare(options);
  return options;
}

Option TranscodeOptions::declare_md5s() {
  return {"--framemd5", "FILE", &md5_path, "Also list each frame's MD5, as FFmpeg's framemd5 does"};
}

Option TranscodeOptions::declare_live() {
  return {"--live", "", &output.is_live,
          "Write the output under its own name as it goes, and finish it on Ctrl+C"};
}

Result<TranscodeRequest> TranscodeOptions::plain_request() const {
  if (md5_path == output.path) return bad_usage("--framemd5 and -o need different names");
  if (md5_path == "-" && (report.is_json || checks.compares_speed))
    return bad_usage("--framemd5 - cannot share standard output");
  if (report.is_json && output.path == "-")
    return bad_usage("--json and -o - cannot share standard output");
  const std::optional<Backend> checker = WB_TRY(checks.checker());
  TranscodeRequest request{.input = input,
                           .output = output,
                           .checker = checker,
                           .compares_speed = checks.compares_speed};
  WB_TRY(frames.apply(request));
  request.md5_path = md5_path;
  request.decoding.choice = static_cast<media::DecoderChoice>(
      WB_TRY(find_name("decoder", decoder.value_or("auto"),
                       {media::kDecoderNames.begin(), media::kDecoderNames.end()})));
  return request;
}

Result<TranscodeRequest> TranscodeOptions::request() const {
  TranscodeRequest request = WB_TRY(plain_request());
  if (output.is_live) {
    finish_on_signals();
  } else if (media::is_pipe(input) && !media::is_pipe(output.path)) {
    media::set_on_signal(media::OnSignal::kFinishThenDie);
  }
  return request;
}

Option PictureOptions::declare_crf() {
  return {"--crf", "N", &crf, "The quality of .mp4: 1 to 51, and less is better (default: 20)"};
}

Options PictureOptions::declare(Options own) {
  own.push_back(declare_md5s());
  own.push_back(declare_live());
  own.push_back(declare_crf());
  own.push_back(
      {"--raw", "", &is_raw,
       "Write bare samples, with --pix-fmt also as v210, uyvy422, nv12, bgra and others"});
  return TranscodeOptions::declare(
      "The output: .y4m, .yuv, .mkv (FFV1), .mp4 (H.264), images such as frame-%04d.png, or - for "
      "Y4M on "
      "standard output",
      own);
}

Result<TranscodeRequest> PictureOptions::request() {
  const bool restores_source = frames.pixel_format == "source";
  if (restores_source) frames.pixel_format.reset();
  std::optional<media::PixelFormat> format;
  if (const std::optional<std::string> name = frames.pixel_format;
      name && !media::parse_pixel_format(*name).ok()) {
    format = WB_TRY(media::PixelFormat::parse(*name));
    frames.pixel_format.reset();
  }
  TranscodeRequest request = WB_TRY(TranscodeOptions::request());
  if (crf && !(*crf >= 1 && *crf <= 51)) return bad_usage("--crf must be 1 to 51, not {}", *crf);
  request.pictures = {format, restores_source, is_raw, crf};
  return request;
}

}  // namespace wavebrook::app
