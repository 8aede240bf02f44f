#include "codec/terminal/parser.h"

#include <CLI/CLI.hpp>

namespace wavebrook {
namespace {

// CLI11 only sorts the words. Options parse their own values, as they do for every other caller.
void declare(CLI::App& parser, const Option& option) {
  const auto set = [&option](const CLI::results_t& words) {
    for (const std::string& word : words) {
      if (const Status status = option.set(word); !status.ok())
        throw CLI::ValidationError(status.message());
    }
    return true;
  };
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    parser.add_flag(option.names, **flag, option.help);
    return;
  }
  CLI::Option* added = parser.add_option(option.names, set, option.help);
  added->type_name(option.value_name);
  added->required(std::holds_alternative<std::string*>(option.target));
  if (!std::holds_alternative<std::vector<std::string>*>(option.target)) return;
  if (added->get_positional()) {
    added->expected(1, -1)->allow_extra_args();
  } else {
    added->take_all();
  }
}

}  // namespace

Result<const Syntax*> parse_arguments(int argc, char** argv, const Syntax& program,
                                      std::span<const Syntax> subcommands) {
  CLI::App parser(program.help, program.name);
  parser.set_version_flag("--version", program.name + " " WAVEBROOK_VERSION);
  parser.require_subcommand(0, 1);
  for (const Option& option : program.options) declare(parser, option);
  for (const Syntax& subcommand : subcommands) {
    CLI::App& subparser = *parser.add_subcommand(subcommand.name, subcommand.help);
    for (const Option& option : subcommand.options) declare(subparser, option);
  }
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return nullptr;
  } catch (const CLI::ValidationError& error) {
    return bad_usage("{}", error.what());
  } catch (const CLI::ParseError& error) {
    return bad_usage("{} (see --help)", error.what());
  }
  if (subcommands.empty()) return &program;
  for (const Syntax& subcommand : subcommands) {
    if (parser.got_subcommand(subcommand.name)) return &subcommand;
  }
  std::cerr << parser.help();
  return bad_usage("a subcommand is needed");
}

}  // namespace wavebrook
