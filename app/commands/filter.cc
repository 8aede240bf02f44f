#include "app/output/report.h"
#include "codec/jobs/render.h"

namespace wavebrook::app {
namespace {

class FilterCommand final : public Command {
 public:
  Options options() override { return common_.declare(filters_.declare()); }

  Status run() override {
    TranscodeRequest request = WB_TRY(common_.request());
    request.filters = WB_TRY(filters_.filters());
    if (request.filters.is_empty() && !request.filters.field_order)
      return bad_usage("-f is needed, as in -f deinterlace,median=3");
    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    print_report(common_, WB_TRY(render(request, device, console.observer(), false)), "",
                 Json::object(), console);
    return {};
  }

 private:
  PictureOptions common_;
  FilterOptions filters_;
};

}  // namespace

std::unique_ptr<Command> make_filter_command() { return std::make_unique<FilterCommand>(); }

}  // namespace wavebrook::app
