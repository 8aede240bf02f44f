#include "codec/jobs/options/job_options.h"

#include <fmt/ranges.h>

#include <cstdlib>

#include "codec/core/numbers.h"
#include "codec/jobs/options/recipe.h"

namespace wavebrook {
namespace {

// Each list is in the order of its enumeration.
const Names kBackends = {"reference", "cpu", "gpu", "auto"};
const Names kDecoders = {"auto", "gpu", "cpu"};

}  // namespace

Options DeviceOptions::declare() {
  return {{"--backend", "NAME", &backend_,
           "auto (default), gpu, cpu or reference; also WAVEBROOK_BACKEND"},
          {"--device", "N", &gpu_index_, "The GPU to use, counted from 0", {0, 1023}},
          {"--threads", "N", &threads_, "CPU threads to use (default: all)", {1, 1024}}};
}

Result<std::optional<Backend>> DeviceOptions::backend() {
  const char* from_environment = std::getenv("WAVEBROOK_BACKEND");
  const bool is_set = from_environment != nullptr && *from_environment != '\0';
  const std::string name = backend_.value_or(is_set ? from_environment : "auto");
  const int found = WB_TRY(find_name("backend", name, kBackends));
  if (threads_) limit_threads(static_cast<int>(*threads_));
  if (name != "auto") return static_cast<Backend>(found);
  if (gpu_index_) return Backend::kGpu;
  return prefers_cpu_ ? std::optional(Backend::kCpu) : std::nullopt;
}

Result<PendingDevice> DeviceOptions::start() {
  const std::optional<Backend> asked = WB_TRY(backend());
  return asked ? PendingDevice(asked, gpu_index()) : PendingDevice::by_need();
}

Result<std::vector<PendingDevice>> DeviceOptions::start_all() {
  const PendingDevice first = WB_TRY(start());
  std::vector<PendingDevice> devices = {first};
  if (gpu_index_ || WB_TRY(first.get()).device.backend != Backend::kGpu) return devices;
  const auto gpus = std::ssize(WB_TRY(list_gpus()));
  for (int i = 1; i < gpus; ++i) devices.emplace_back(Backend::kGpu, i);
  std::erase_if(devices, [](const PendingDevice& device) { return !device.get().ok(); });
  return devices;
}

Options CheckOptions::declare() {
  return {
      {"-e,--verify", "", &verifies, "Do the work on a second backend too, and compare"},
      {"--against", "NAME", &against, "For -e: reference (default), or cpu, which is much faster"},
      {"-p,--performance", "", &compares_speed,
       "Time the work on the CPU and the GPU, or without a GPU on the reference and the CPU"}};
}

Result<std::optional<Backend>> CheckOptions::checker() const {
  if (!verifies && against) return bad_usage("--against goes with -e");
  if (!verifies) return std::nullopt;
  const std::string name = against.value_or("reference");
  const int found = WB_TRY(find_name("backend to verify against", name, {"reference", "cpu"}));
  return static_cast<Backend>(found);
}

Options FilterOptions::declare() {
  std::vector<std::string> forms;
  for (const FilterType& type : filter_types())
    forms.push_back(fmt::format("{}{}", type.name, type.argument));
  const std::string all =
      fmt::format("{} and {}", fmt::join(forms.begin(), forms.end() - 1, ", "), forms.back());
  return {{"-f,--filters", "CHAIN", &chain, fmt::format("Any of {}, with commas between", all)},
          {"--field-order",
           "NAME",
           &field_order,
           "Treat the input as interlaced in this order, whatever it says: tff or bff",
           {},
           {"tff", "bff"}}};
}

Result<Filters> FilterOptions::filters() const {
  Filters filters = chain ? WB_TRY(Filters::parse(*chain)) : Filters();
  if (field_order)
    filters.field_order = field_order == "tff" ? Scan::kTopFieldFirst : Scan::kBottomFieldFirst;
  return filters;
}

Options FrameOptions::declare() {
  Options options = {
      {"--pix-fmt", "NAME", &pixel_format, "Convert to this format, such as yuv422p10"},
      {"--program",
       "N",
       &programme,
       "The programme of a transport stream to take",
       {0, UINT16_MAX}},
      {"--start", "N", &start, "Leave out this many frames", {0, INT32_MAX}},
      {"--frames", "N", &frames, "Stop after this many frames", {1}},
      {"--size", "WxH", &size, "The input is bare samples of this size"},
      {"--input-pix-fmt", "NAME", &input_pixel_format,
       "The pixel format of bare samples, by FFmpeg's name or as v210 (default: yuv420p)"},
      {"--rate", "RATE", &rate,
       "Frames a second of bare samples or images, such as 30000/1001 (default: 25)"},
      {"--strict", "", &is_strict,
       "Fail if anything would be lost or changed, or the input ends early"}};
  append(options, labels.declare());
  return options;
}

Status FrameOptions::apply(TranscodeRequest& request) const {
  request.frame_limit = frames;
  request.start = start.value_or(0);
  request.is_strict = is_strict;
  if (pixel_format) request.pixel_format = WB_TRY(parse_pixel_format(*pixel_format));
  request.hints = {.pixel_format = input_pixel_format, .rate = rate, .programme = programme};
  request.hints.labels = WB_TRY(labels.labels());
  if (!size) return input_pixel_format ? bad_usage("--input-pix-fmt goes with --size") : Status();
  const std::vector<int> sides = numbers_between(*size, "x");
  if (sides.size() != 2)
    return bad_usage("--size takes a width and a height, such as 1920x1080, not \"{}\"", *size);
  request.hints.size = {sides[0], sides[1]};
  return check_picture_size(sides[0], sides[1]);
}

Options TranscodeOptions::declare(const Options& own) {
  Options options = own;
  append(options, frames.declare());
  options.push_back(declare_decoder());
  options.push_back({"--overwrite", "", &output.may_overwrite, "Replace the output if it exists"});
  append(options, checks.declare());
  append(options, device.declare());
  return options;
}

Option TranscodeOptions::declare_decoder() {
  return {"--decoder", "NAME",   &decoder, "What decodes the input: auto (default), gpu or cpu",
          {},          kDecoders};
}

Option TranscodeOptions::declare_md5s() {
  return {"--framemd5", "FILE", &md5_path, "Also list each frame's MD5, as FFmpeg's framemd5 does"};
}

Option TranscodeOptions::declare_live() {
  return {"--live", "", &output.is_live,
          "Write the output under its own name as it goes, and finish it on Ctrl+C"};
}

Result<TranscodeRequest> TranscodeOptions::request() const {
  if (md5_path == output.path) return bad_usage("--framemd5 and -o need different names");
  TranscodeRequest request{.input = input, .output = output};
  request.checker = WB_TRY(checks.checker());
  request.compares_speed = checks.compares_speed;
  WB_TRY(frames.apply(request));
  request.hints.stop = output.stop;
  request.filters = WB_TRY(filters.filters());
  request.md5_path = md5_path;
  request.decoding.choice = chosen<media::DecoderChoice>(kDecoders, decoder.value_or("auto"));
  return request;
}

Result<TranscodeRequest> TranscodeOptions::picture_request() const {
  media::PictureRequest wanted = WB_TRY(pictures.request());
  TranscodeOptions planar = *this;
  wanted.names_planar_format = frames.pixel_format && parse_pixel_format(*frames.pixel_format).ok();
  if (frames.pixel_format && !wanted.names_planar_format) {
    planar.frames.pixel_format.reset();
    wanted.restores_source = frames.pixel_format == "source";
    if (!wanted.restores_source)
      wanted.format = WB_TRY(media::PixelFormat::parse(*frames.pixel_format));
  }
  TranscodeRequest request = WB_TRY(planar.request());
  request.pictures = wanted;
  request.recipe = picture_recipe(*this);
  return request;
}

Result<EncodeRequest> TranscodeOptions::ffv1_request() const {
  const std::string unused =
      spell(without(CodingOptions(coding).declare(), {"profile", "lossless", "no-proof"}));
  if (!unused.empty()) return bad_usage("{} does not go with --profile ffv1", unused);
  EncodeRequest result{WB_TRY(picture_request())};
  result.is_ffv1 = result.is_lossless = true;
  result.proves = result.pictures.proves = coding.proves();
  result.recipe = coding_recipe(*this);
  return result;
}

Result<EncodeRequest> TranscodeOptions::encode_request() const {
  if (coding.is_ffv1()) return ffv1_request();
  // The frames of a GOP that is filling are lost if the process is killed.
  constexpr int kLiveGop = 12;
  CodingOptions implied = coding;
  if (!coding.profile && media::has_extension(output.path, "drc")) implied.profile = "dirac";
  if (implied.is_dirac() && output.is_live && !coding.gop) implied.gop = kLiveGop;

  EncodeRequest result{WB_TRY(request())};
  result.settings = WB_TRY(implied.settings());
  result.is_lossless = coding.is_lossless;
  result.proves = coding.proves();
  result.recipe = coding_recipe(*this);
  return result;
}

}  // namespace wavebrook
