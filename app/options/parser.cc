#include "app/options/parser.h"

#include <CLI/CLI.hpp>

namespace wavebrook::app {
namespace {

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

}  // namespace wavebrook::app
