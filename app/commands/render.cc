// `filter` and `decode` both write plain pictures.
#include "codec/jobs/render.h"

#include "app/commands/batch.h"
#include "app/commands/transcode_command.h"

namespace wavebrook::app {
namespace {

class RenderCommand final : public TranscodeCommand {
 public:
  explicit RenderCommand(bool decodes) : decodes_(decodes) {}

  Options options() override {
    Options own = decodes_ ? Options() : given_.filters.declare();
    append(own, batch_.declare());
    Options options = declare_for_pictures(own);
    options[0] = batch_.declare_inputs();
    options[1].help += "; or a folder/";
    if (!decodes_) return options;
    reword(options, "pix-fmt",
           "Convert to this format, such as yuv422p10; source restores the original format of a "
           "lossless file");
    return without(options, {"size", "input-pix-fmt", "rate"});
  }

  Status run() override {
    const bool is_batch = WB_TRY(batch_.settle());
    WB_TRY(prepare());
    const TranscodeRequest request = WB_TRY(given_.picture_request());
    const std::string name = is_batch ? "file" + batch_.extension() : request.output.path;
    WB_TRY(about(is_batch ? batch_.extension() : name,
                 media::PictureOutput::create({name}, request.pictures)));
    const auto run = [&](const TranscodeRequest& file, const PendingDevice& device,
                         const Observer& observer) {
      return render(file, device, observer, decodes_);
    };
    if (is_batch) return batch_.run({request, run});
    Console console(report_.is_quiet);
    const PendingDevice device = WB_TRY(given_.device.start());
    const TranscodeReport report = WB_TRY(run(request, device, console.observer()));
    print_report(given_, report_.is_json, report, "", Json::object(), console);
    return report.check(request.input);
  }

 private:
  bool decodes_;
  BatchOptions batch_{given_, report_, media::Content::kPictures};
};

}  // namespace

std::unique_ptr<Command> make_filter_command() { return std::make_unique<RenderCommand>(false); }
std::unique_ptr<Command> make_decode_command() { return std::make_unique<RenderCommand>(true); }

}  // namespace wavebrook::app
