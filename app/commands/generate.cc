#include "app/commands/generate.h"

#include <fmt/ranges.h>

#include "codec/core/settings.h"
#include "codec/media/files/raw_output.h"
#include "codec/rtp/secure/key.h"

namespace wavebrook::app {
namespace {

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '-' ? "\\-" : std::string(1, c);
  return escaped;
}

void print_manual(std::span<const Syntax> subcommands) {
  fmt::print(
      ".TH WAVEBROOK 1\n.SH NAME\nwavebrook \\- GPU codec for SMPTE VC\\-2 and Dirac\n"
      ".SH SYNOPSIS\n.B wavebrook\n.I subcommand\n[\\fIoptions\\fR]\n"
      ".SH DESCRIPTION\nReads any video that FFmpeg reads, and writes VC\\-2 or Dirac that FFmpeg "
      "plays.\n"
      "The bytes are the same with or without a GPU.\n.SH SUBCOMMANDS\n");
  for (const Syntax& subcommand : subcommands) {
    fmt::print(".SS {}\n{}.\n", subcommand.name, roff(subcommand.help));
    for (const Option& option : subcommand.options) {
      fmt::print(".TP\n\\fB{}\\fR \\fI{}\\fR\n\\&{}\n", roff(option.names),
                 is_positional(option) ? "" : option.value_name, roff(option.help));
    }
  }
  fmt::print(
      ".SH EXIT STATUS\n0 done, 1 failed, 2 bad usage, 3 verification found a difference.\n"
      ".SH SEE ALSO\n\\fBwavebrook\\-viewer \\-\\-help\\fR, and the manual in "
      "\\fIshare/doc/wavebrook\\fR.\n");
}

void print_completion(std::span<const Syntax> subcommands) {
  std::string names;
  std::string cases;
  for (const Syntax& subcommand : subcommands) {
    std::string flags = "--help";
    for (const Option& option : subcommand.options) {
      if (!is_positional(option)) flags += " " + option.names;
    }
    std::replace(flags.begin(), flags.end(), ',', ' ');
    names += subcommand.name + " ";
    cases += fmt::format("    {}) words='{}' ;;\n", subcommand.name, flags);
  }
  fmt::print(R"(_wavebrook() {{
  local words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $2 == -* ]] || words=
  case $3 in
    --profile) words='{}' ;;
    --backend) words='auto gpu cpu reference' ;;
  esac
  ((COMP_CWORD > 1)) || words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _wavebrook wavebrook
)",
             cases, fmt::join(kProfileChoices, " "), names);
}

Status write_key(const media::Destination& output) {
  const rtp::Key key = WB_TRY(rtp::Key::generate());
  media::RawOutput file = WB_TRY(media::RawOutput::create(output));
  WB_TRY(file.write(key.file_text()));
  return file.finish().status();
}

}  // namespace

Status generate_file(const std::string& kind, media::Destination output,
                     std::span<const Syntax> subcommands) {
  WB_TRY(find_name("kind of file", kind, {"man", "bash", "key"}));
  output.is_private = true;
  if (kind == "key") return write_key(output).about(output.path);
  if (output.path != "-") return bad_usage("-o goes with `generate key`");
  if (kind == "man") print_manual(subcommands);
  if (kind == "bash") print_completion(subcommands);
  return {};
}

}  // namespace wavebrook::app
