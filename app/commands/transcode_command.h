// The subcommands from one video to another share this base.
#pragma once

#include "app/commands/command.h"
#include "app/output/report.h"

namespace wavebrook::app {

class TranscodeCommand : public Command {
 protected:
  // Puts the subcommand's own options between the files and the common options.
  Options declare(const std::string& output_help, const Options& own);
  // Declares the options for an output of plain pictures, after the subcommand's own.
  Options declare_for_pictures(Options own);

  // Checks the uses of standard output, and settles what Ctrl+C does.
  Status prepare();

  TranscodeOptions given_;
  ReportOptions report_;
};

}  // namespace wavebrook::app
