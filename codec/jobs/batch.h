// Encodes many files into a folder, several at a time.
#pragma once

#include "codec/jobs/encode.h"

namespace wavebrook {

struct BatchFile {
  enum class Outcome { kDone, kSkipped, kFailed, kIgnored };

  std::string input, output;
  Outcome outcome = Outcome::kFailed;
  std::string error;
  std::vector<std::string> notices;
  int64_t frames = 0;
  int64_t bytes = 0;
  DecoderUse decoders;
  std::vector<std::string> images;  // If the input is the pattern for a run of them in a folder.
};

// A folder gives all files below it but the hidden ones, each to the same place below `folder`.
// A run of numbered DPX or EXR files is one video. Fails if two inputs would share an output, or an
// output is an input.
Result<std::vector<BatchFile>> plan_batch(std::span<const std::string> inputs,
                                          const std::string& folder);

// Any thread may call these, one at a time.
struct BatchObserver {
  std::function<void(const BatchFile&)> on_finished;
  std::function<void(const Progress&)> on_progress;  // Its share is of the inputs' bytes.
};

// Codes each file as `model` says, but for those that an earlier run has finished with the same
// recipe and that are still whole. The jobs take the devices in turn. The model's path for MD5s is
// a folder.
void run_batch(std::span<BatchFile> files, const EncodeRequest& model,
               std::span<const PendingDevice> devices, int jobs, const BatchObserver& observer);

}  // namespace wavebrook
