#include "app/commands/transcode_command.h"

#include "codec/media/files/stop.h"
#include "codec/terminal/program.h"

namespace wavebrook::app {

Options TranscodeCommand::declare(const std::string& output_help, const Options& own) {
  Options options = {{"input", "FILE", &given_.input, "The input, or - for standard input"},
                     {"-o,--output", "FILE", &given_.output.path, output_help}};
  append(options, given_.declare(own));
  append(options, report_.declare());
  return options;
}

Options TranscodeCommand::declare_for_pictures(Options own) {
  append(own, {given_.declare_md5s(), given_.declare_live(), given_.declare_crf(),
               given_.declare_raw()});
  return declare(
      "The output: .y4m, .yuv, .mkv (FFV1), .mp4 (H.264), images such as frame-%04d.png, or - for "
      "Y4M on standard output",
      own);
}

Status TranscodeCommand::prepare() {
  if (given_.md5_path == "-" && (report_.is_json || given_.checks.compares_speed))
    return bad_usage("--framemd5 - cannot share standard output");
  WB_TRY(report_.check_beside(given_.output.path));
  if (given_.output.is_live) {
    finish_on_signals();
  } else if (media::is_pipe(given_.input) && !media::is_pipe(given_.output.path)) {
    media::set_on_signal(media::OnSignal::kFinishThenDie);
  }
  return {};
}

}  // namespace wavebrook::app
