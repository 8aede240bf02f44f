#include "app/commands/batch.h"
#include "app/commands/transcode_command.h"
#include "codec/jobs/render.h"

namespace wavebrook::app {
namespace {

class FilterCommand final : public TranscodeCommand {
 public:
  Options options() override {
    Options own = given_.filters.declare();
    append(own, batch_.declare());
    Options options = declare_for_pictures(own);
    options[0] = batch_.declare_inputs();
    options[1].help += "; or a folder/";
    return options;
  }

  Status run() override {
    const bool is_batch = WB_TRY(batch_.settle());
    WB_TRY(prepare());
    const TranscodeRequest request = WB_TRY(given_.picture_request());
    const std::string name = is_batch ? "file" + batch_.extension() : request.output.path;
    WB_TRY(about(is_batch ? batch_.extension() : name,
                 media::PictureOutput::create({name}, request.pictures)));
    if (is_batch) {
      const auto run = [](const TranscodeRequest& file, const PendingDevice& device,
                          const Observer& observer) {
        return render(file, device, observer, false);
      };
      return batch_.run({request, run});
    }
    Console console(report_.is_quiet);
    const PendingDevice device = WB_TRY(given_.device.start());
    const TranscodeReport report = WB_TRY(render(request, device, console.observer(), false));
    print_report(given_, report_.is_json, report, "", Json::object(), console);
    return {};
  }

 private:
  BatchOptions batch_{given_, report_, media::Content::kPictures};
};

}  // namespace

std::unique_ptr<Command> make_filter_command() { return std::make_unique<FilterCommand>(); }

}  // namespace wavebrook::app
