#include "codec/jobs/checks/analyse.h"
#include "app/output/report.h"
#include "codec/filters/settle.h"

namespace wavebrook::app {
namespace {

Json json_of(std::optional<Scan> order) {
  if (order == Scan::kTopFieldFirst) return "tff";
  return order == Scan::kBottomFieldFirst ? Json("bff") : Json();
}

Json json_of(const Analysis& analysis) {
  if (!analysis.status.ok()) return {{"path", analysis.path}, {"error", analysis.status.message()}};
  const Findings& found = analysis.found;
  const auto [left, top, right, bottom] = found.borders;
  const Rational rate = analysis.restored_rate;
  return {{"path", analysis.path},
          {"scan", name_of(found.kind)},
          {"field_order", json_of(found.field_order)},
          {"borders", {{"left", left}, {"top", top}, {"right", right}, {"bottom", bottom}}},
          {"head_switching_rows", found.head_switching_rows},
          {"noise", found.noise},
          {"chain", analysis.restoring.chain()},
          {"restored_frame_rate", {rate.numerator, rate.denominator}}};
}

class AnalyseCommand final : public Command {
 public:
  Options options() override {
    Options options = {{"paths", "PATH", &paths_, "Files and folders"}};
    append(options, without(frames_.declare(),
                            {"pix-fmt", "start", "frames", "strict", "input-matrix", "input-range",
                             "input-primaries", "input-transfer", "input-aspect"}));
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    if (paths_.empty()) return bad_usage("a file or folder is required (see --help)");
    TranscodeRequest request;
    WB_TRY(frames_.apply(request));
    Console console(report_.is_quiet);
    const auto print = [&](const Analysis& analysis) {
      if (!analysis.status.ok()) return console.notice(analysis.status.message());
      if (report_.is_json) return;
      console.result(fmt::format("{}: {}", analysis.path, analysis.found.describe()));
      console.result(fmt::format("  restore means {}", options_for(analysis.restoring)));
    };
    const auto analyses = WB_TRY(analyse_all(paths_, request.hints, print, console.observer()));
    Json files = Json::array();
    for (const Analysis& analysis : analyses) files.push_back(json_of(analysis));
    if (report_.is_json) print_json({{"files", files}});
    if (analyses.empty()) return failure("there is no video to analyse");
    const auto failed =
        std::ranges::count_if(analyses, [](const Analysis& one) { return !one.status.ok(); });
    return failed > 0 ? failure("{} of {} files failed", failed, analyses.size()) : Status();
  }

 private:
  std::vector<std::string> paths_;
  FrameOptions frames_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_analyse_command() { return std::make_unique<AnalyseCommand>(); }

}  // namespace wavebrook::app
