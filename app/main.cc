#include <CLI/CLI.hpp>
#include <csignal>

#include "app/command.h"
#include "app/console.h"
#include "codec/media/staged_file.h"

namespace wavebrook::app {
namespace {

struct Entry {
  const char* name;
  const char* help;
  std::unique_ptr<Command> (*make)();
};

constexpr Entry kEntries[] = {
    {"encode", "Transcode a video to VC-2 or Dirac", make_encode_command},
    {"decode", "Decode VC-2 or Dirac to Y4M, bare planes, FFV1 or images", make_decode_command},
    {"filter", "Deinterlace or filter a video", make_filter_command},
    {"motion", "Find motion vectors, as a table or as arrows", make_motion_command},
    {"stereo", "Find the disparity of a pair of pictures", make_stereo_command},
    {"kernel", "Run, verify and time one kernel", make_kernel_command},
    {"probe", "Describe a VC-2 or Dirac stream, or check that it conforms", make_probe_command},
    {"bench", "Time the benchmark cases", make_bench_command},
    {"devices", "List the backends that this machine can use", make_devices_command}};

void declare(CLI::App& parser, const Option& option) {
  const auto add = [&]<class T>(T* target) {
    if constexpr (std::is_same_v<T, bool>) {
      parser.add_flag(option.names, *target, option.help);
    } else {
      parser.add_option(option.names, *target, option.help)
          ->type_name(option.value_name)
          ->required(std::is_same_v<T, std::string>);
    }
  };
  std::visit(add, option.target);
}

Status parse_and_run(int argc, char** argv) {
  CLI::App parser("Wavebrook: a GPU codec for SMPTE VC-2 and Dirac", "wavebrook");
  parser.set_version_flag("--version", "wavebrook " WAVEBROOK_VERSION);
  parser.require_subcommand(0, 1);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  for (const Entry& entry : kEntries) {
    auto& [subparser, command] =
        commands.emplace_back(parser.add_subcommand(entry.name, entry.help), entry.make());
    for (const Option& option : command->options()) declare(*subparser, option);
  }
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    return bad_usage("{} (see --help)", error.what());
  }
  for (const auto& [subparser, command] : commands) {
    if (subparser->parsed()) return command->run();
  }
  std::cerr << parser.help();
  return bad_usage("a subcommand is needed");
}

int exit_status(Status::Code code) {
  switch (code) {
    case Status::Code::kOk:
      return 0;
    case Status::Code::kBadUsage:
      return 2;
    case Status::Code::kMismatch:
      return 3;
    default:
      return 1;
  }
}

void leave_no_debris(int signal) {
  media::remove_staged_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, leave_no_debris) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // These then show as errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

Status run(int argc, char** argv) {
  try {
    WB_TRY(parse_and_run(argc, argv));
  } catch (const std::bad_alloc&) {
    return failure("out of memory");
  } catch (const std::exception& error) {
    return failure("{}", error.what());
  }
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0
             ? Status()
             : failure("cannot write to standard output");
}

}  // namespace
}  // namespace wavebrook::app

int main(int argc, char** argv) {
  using namespace wavebrook::app;
  handle_signals();
  const wavebrook::Status status = run(argc, argv);
  if (!status.ok()) print_error(status.message());
  return exit_status(status.code());
}
