// Finds what videos are, and what `restore` would do to them.
#pragma once

#include "codec/pipeline/reader.h"

namespace wavebrook {

struct Analysis {
  std::string path;
  Status status;  // After a failure, the rest is empty.
  Findings found;
  Filters restoring;
  Rational restored_rate;
};

Analysis analyse(const std::string& path, const media::InputHints& hints,
                 const std::stop_token& stop);
// Takes files and folders, as a batch does. Any thread may call `on_finished`, one at a time.
Result<std::vector<Analysis>> analyse_all(std::span<const std::string> paths,
                                          const media::InputHints& hints,
                                          const std::function<void(const Analysis&)>& on_finished,
                                          const Observer& observer);

}  // namespace wavebrook
