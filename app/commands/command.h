// A subcommand declares its options as data, and runs once they are filled in.
#pragma once

#include <memory>

#include "codec/core/options.h"

namespace wavebrook::app {

class Command {
 public:
  virtual ~Command() = default;

  virtual Options options() = 0;
  virtual Status run() = 0;
};

using MakeCommand = std::unique_ptr<Command>();
MakeCommand make_analyse_command, make_bench_command, make_compare_command, make_decode_command,
    make_devices_command, make_encode_command, make_filter_command, make_join_command,
    make_kernel_command, make_motion_command, make_probe_command, make_receive_command,
    make_send_command, make_stereo_command, make_sweep_command, make_verify_command;

}  // namespace wavebrook::app
