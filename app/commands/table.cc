#include "app/commands/table.h"

#include "app/commands/command.h"
#include "app/commands/generate.h"
#include "codec/terminal/program.h"

namespace wavebrook::app {
namespace {

struct Subcommand {
  const char* name;
  const char* help;
  MakeCommand* make;
  bool prints_text = false;
};

constexpr Subcommand kSubcommands[] = {
    {"encode", "Transcode a video to VC-2, Dirac or FFV1", make_encode_command},
    {"decode", "Decode VC-2, Dirac or FFV1 to Y4M, bare samples, images or another codec",
     make_decode_command},
    {"send", "Encode a video as VC-2, and send it live over RTP", make_send_command},
    {"receive", "Receive VC-2 over RTP, and record or decode it", make_receive_command},
    {"join", "Join the parts that `encode --part` wrote", make_join_command},
    {"verify", "Check stored files by their checksums, or against a source", make_verify_command,
     true},
    {"compare", "Measure one video against another: PSNR, SSIM and XPSNR", make_compare_command,
     true},
    {"sweep", "Estimate the size and quality that several settings would give", make_sweep_command,
     true},
    {"filter", "Restore, deinterlace or scale a video, or make a copy for a phone or an editor",
     make_filter_command},
    {"analyse", "Find a video's scan, cadence, borders and noise, and the filters that it needs",
     make_analyse_command, true},
    {"motion", "Find motion vectors, as a table or as arrows", make_motion_command, true},
    {"stereo", "Find the disparity of a pair of pictures", make_stereo_command},
    {"kernel", "Run, verify and time one kernel", make_kernel_command, true},
    {"probe", "Describe a VC-2 or Dirac stream, or check that it conforms", make_probe_command,
     true},
    {"bench", "Time the benchmark cases", make_bench_command, true},
    {"devices", "List the backends that this machine can use", make_devices_command, true}};

Status parse_and_run(int argc, char** argv) {
  std::vector<std::unique_ptr<Command>> commands;
  std::vector<Syntax> subcommands;
  for (const auto& [name, help, make, prints_text] : kSubcommands) {
    commands.push_back(make());
    subcommands.push_back({name, help, commands.back()->options()});
  }
  std::string kind;
  std::optional<std::string> key_file;
  bool may_overwrite = false;
  subcommands.push_back({"generate",
                         "Print the manual page or the shell completion, or make a key for a link",
                         {{"kind", "NAME", &kind, "man, bash or key"},
                          {"-o,--output", "FILE", &key_file, "Write the key to this file"},
                          {"--overwrite", "", &may_overwrite, "Replace the file if it exists"}}});
  const Syntax program{"wavebrook", "Wavebrook: a GPU codec for SMPTE VC-2 and Dirac"};
  const Syntax* chosen = WB_TRY(parse_arguments(argc, argv, program, subcommands));
  if (chosen == nullptr) return {};
  const bool generates = chosen == &subcommands.back();
  if (generates || kSubcommands[chosen - subcommands.data()].prints_text) end_quietly_if_unread();
  if (generates) return generate_file(kind, {key_file.value_or("-"), may_overwrite}, subcommands);
  return commands[chosen - subcommands.data()]->run();
}

}  // namespace

int run_subcommand(int argc, char** argv) {
  return run_program([&] { return parse_and_run(argc, argv); });
}

}  // namespace wavebrook::app
