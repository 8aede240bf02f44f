#include "app/commands/batch.h"
#include "app/output/report.h"
#include "codec/jobs/render.h"

namespace wavebrook::app {
namespace {

class FilterCommand final : public Command {
 public:
  Options options() override {
    Options own = filters_.declare();
    append(own, batch_.declare());
    Options options = common_.declare(own);
    options[0] = batch_.declare_inputs();
    options[1].help += "; or a folder/";
    return options;
  }

  Status run() override {
    const bool is_batch = WB_TRY(batch_.settle());
    const std::string recipe =
        fmt::format("filter;{};{};{}", spell(filters_.declare()), spell(common_.frames.declare()),
                    spell({common_.declare_crf()}));
    TranscodeRequest request = WB_TRY(common_.request());
    request.recipe = recipe;
    request.filters = WB_TRY(filters_.filters());
    const std::string name = is_batch ? "file" + batch_.extension() : request.output.path;
    const auto output = WB_TRY(about(is_batch ? batch_.extension() : name,
                                     media::PictureOutput::create({name}, request.pictures)));
    if (request.filters.is_empty() && !request.filters.field_order && !output->is_viewing_copy())
      return bad_usage("-f is needed, as in -f deinterlace,median=3");
    if (is_batch) {
      const auto run = [](const TranscodeRequest& file, const PendingDevice& device,
                          const Observer& observer) {
        return render(file, device, observer, false);
      };
      return batch_.run({request, run, false});
    }
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    print_report(common_, WB_TRY(render(request, device, console.observer(), false)), "",
                 Json::object(), console);
    return {};
  }

 private:
  PictureOptions common_;
  FilterOptions filters_;
  BatchOptions batch_{common_, {"mkv", "mp4", "y4m"}};
};

}  // namespace

std::unique_ptr<Command> make_filter_command() { return std::make_unique<FilterCommand>(); }

}  // namespace wavebrook::app
