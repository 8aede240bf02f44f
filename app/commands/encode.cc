#include "app/commands/batch.h"
#include "app/output/encode_report.h"
#include "codec/media/files/stop.h"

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

class EncodeCommand final : public Command {
 public:
  Options options() override {
    Options own = coding_.declare();
    own.push_back(printer_.declare_psnr());
    own.push_back(common_.declare_live());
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
    if (request.output.is_live && (part_ || is_folder(output)))
      return bad_usage("--live takes one whole input, and a file as output");
    if (is_folder(output)) {
      if (std::ranges::any_of(inputs_, media::is_pipe))
        media::set_on_signal(media::OnSignal::kFinishThenDie);
      if (request.md5_path && !is_folder(*request.md5_path))
        return bad_usage("with a folder as output, --framemd5 takes a folder too, as in lists/");
      if (part_ || printer_.measures_quality() || request.compares_speed)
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
    printer_.attach_to(request);
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    const EncodeReport report = WB_TRY(encode(request, device, console.observer()));

    if (report.was_done) {
      console.say(fmt::format("{}: this part is already done", request.output.path));
      if (common_.report.is_json)
        print_json({{"input", request.input}, {"output", request.output.path}, {"skipped", true}});
      return {};
    }
    printer_.print(request, coding_, report, Json::object(), console);
    return {};
  }

  TranscodeOptions common_;
  FilterOptions filters_;
  CodingOptions coding_;
  std::vector<std::string> inputs_;
  std::optional<std::string> part_;
  std::optional<int64_t> jobs_;
  EncodePrinter printer_{common_};
};

}  // namespace

std::unique_ptr<Command> make_encode_command() { return std::make_unique<EncodeCommand>(); }

}  // namespace wavebrook::app
