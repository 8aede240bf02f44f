#include "app/commands/transcode_command.h"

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
  append(own, {given_.declare_md5s(), given_.declare_live()});
  append(own, given_.pictures.declare());
  return declare(
      fmt::format(
          "The output: {}, or - for Y4M on standard output. Here .mkv is FFV1, .mp4 is "
          "H.264, .mov is ProRes and .mxf is DNxHR, and images are numbered as in frame-%04d.png",
          media::list_extensions(media::Content::kPictures)),
      own);
}

Status TranscodeCommand::prepare() {
  if (given_.md5_path == "-" && (report_.is_json || given_.checks.compares_speed))
    return bad_usage("--framemd5 - cannot share standard output");
  WB_TRY(report_.check_beside(given_.output.path));
  if (given_.output.is_live) {
    given_.output.stop = stop_on_signal(OnSignal::kFinish);
  } else if (media::is_pipe(given_.input) && !media::is_pipe(given_.output.path)) {
    given_.output.stop = stop_on_signal(OnSignal::kFinishThenDie);
  }
  return {};
}

}  // namespace wavebrook::app
