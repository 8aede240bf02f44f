// An export runs the very job of the command that it spells.
#pragma once

#include "codec/jobs/options/job_options.h"
#include "ui/engine/task.h"

namespace wavebrook::preview {

struct Export {
  std::string command_line() const;
  // Fails for options that the command would refuse.
  Result<Task::Work> work(std::optional<Backend> backend, int gpu_index) const;

  TranscodeOptions options;
  bool writes_pictures = false;          // If so, the command is `filter`, and otherwise `encode`.
  std::optional<std::string> container;  // With one, the input and the output are folders.
};

}  // namespace wavebrook::preview
