#include "app/commands/batch.h"
#include "app/commands/transcode_command.h"
#include "app/output/encode_report.h"
#include "codec/core/numbers.h"

namespace wavebrook::app {
namespace {

Result<Part> parse_part(const std::string& text) {
  constexpr int kMaxParts = 100'000;
  const std::vector<int> numbers = numbers_between(text, "/");
  if (numbers.size() == 2 && numbers[0] >= 1 && numbers[0] <= numbers[1] && numbers[1] <= kMaxParts)
    return Part{numbers[0], numbers[1]};
  return bad_usage("--part takes K/N, with K from 1 to N and N up to {}, not \"{}\"", kMaxParts,
                   text);
}

class EncodeCommand final : public TranscodeCommand {
 public:
  Options options() override {
    Options own = given_.coding.declare_for_files();
    own.push_back(printer_.declare_psnr());
    own.push_back(given_.declare_live());
    own.push_back(given_.declare_md5s());
    append(own, given_.filters.declare());
    own.push_back(
        {"--part", "K/N", &part_, "Encode only the K-th of N ranges of frames, for `join`"});
    append(own, batch_.declare());
    Options options =
        declare(fmt::format("The output: {}; - for a bare stream on standard output; or a folder/",
                            media::list_extensions(media::Content::kCoded)),
                own);
    options[0] = batch_.declare_inputs();
    return options;
  }

  Status run() override {
    const bool is_batch = WB_TRY(batch_.settle());
    WB_TRY(prepare());
    EncodeRequest request = WB_TRY(given_.encode_request());
    if (request.output.is_live && part_)
      return bad_usage("--live takes one whole input, and a file as output");
    if (request.is_ffv1 && request.filters.is_empty() && given_.decoder != "gpu")
      given_.device.prefer_cpu();
    if (is_batch) return encode_batch(request);
    if (part_) request.part = WB_TRY(parse_part(*part_));
    return encode_file(request);
  }

 private:
  Status encode_batch(const EncodeRequest& model) {
    if (part_ || printer_.measures_quality())
      return bad_usage("--part and --psnr take one input, and a file as output");
    WB_TRY(check_ffv1(model, batch_.extension()));
    const auto run = [&](const TranscodeRequest& file, const PendingDevice& device,
                         const Observer& observer) -> Result<TranscodeReport> {
      EncodeRequest request = model;
      static_cast<TranscodeRequest&>(request) = file;
      return TranscodeReport(WB_TRY(encode(request, device, observer)));
    };
    return batch_.run({model, run});
  }

  Status encode_file(EncodeRequest& request) {
    printer_.attach_to(request);
    Console console(report_.is_quiet);
    const PendingDevice device = WB_TRY(given_.device.start());
    const EncodeReport report = WB_TRY(encode(request, device, console.observer()));

    if (report.was_done) {
      console.say(fmt::format("{}: this part is already done", request.output.path));
      if (report_.is_json)
        print_json({{"input", request.input}, {"output", request.output.path}, {"skipped", true}});
      return {};
    }
    printer_.print(request, report, Json::object(), console);
    return report.check(request.input);
  }

  BatchOptions batch_{given_, report_, media::Content::kCoded};
  std::optional<std::string> part_;
  EncodePrinter printer_{given_, report_};
};

}  // namespace

std::unique_ptr<Command> make_encode_command() { return std::make_unique<EncodeCommand>(); }

}  // namespace wavebrook::app
