#include "codec/jobs/parts/join.h"

#include "app/output/report.h"

namespace wavebrook::app {
namespace {

class JoinCommand final : public Command {
 public:
  Options options() override {
    Options options = {
        {"parts", "FILE", &request_.parts, "All parts of one job, in any order"},
        {"-o,--output", "FILE", &request_.output.path, "The output, as for `encode`"},
        {"--source", "FILE", &request_.source, "Where the source is now, for its sound"},
        {"--strict", "", &request_.is_strict, "Fail if anything cannot be kept"},
        {"--overwrite", "", &request_.output.may_overwrite, "Replace the output if it exists"}};
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    const std::string& output = request_.output.path;
    if (request_.parts.empty()) return bad_usage("the parts are required (see --help)");
    WB_TRY(report_.check_beside(output));
    Console console(report_.is_quiet);
    const JoinReport report = WB_TRY(join(request_, console.observer().notify));
    console.say(fmt::format("{}: {} frames of {} from {} parts", output, report.frames,
                            describe(report.video.picture), request_.parts.size()));
    if (report_.is_json) {
      print_json({{"parts", request_.parts},
                  {"output", output},
                  {"frames", report.frames},
                  {"bytes", report.bytes},
                  {"format", to_json(report.video)}});
    }
    return {};
  }

 private:
  JoinRequest request_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_join_command() { return std::make_unique<JoinCommand>(); }

}  // namespace wavebrook::app
