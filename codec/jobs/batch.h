// Encodes, filters or decodes many files into a folder, several at a time.
#pragma once

#include "codec/jobs/for_each_file.h"
#include "codec/pipeline/job.h"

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
  std::vector<std::string> images;  // The input may be a pattern or a folder that stands for these.
};

// A folder gives all files below it but the hidden ones, each to the same place below `folder`.
// A run of numbered frames is one video. Fails if two inputs would share an output, or an
// output is an input.
Result<std::vector<BatchFile>> plan_batch(std::span<const std::string> inputs,
                                          const std::string& folder, const std::string& extension);

// Gives the videos that a batch would take from a file or folder.
Result<std::vector<std::string>> videos_at(const std::string& path);

// Gives the extensions that the outputs of a batch may have.
Names batch_containers(media::Content content);

struct BatchJob {
  TranscodeRequest model;  // The model's output is a folder, and so is its path for MD5s.
  std::function<Result<TranscodeReport>(const TranscodeRequest&, const PendingDevice&,
                                        const Observer&)>
      run;
};

// Runs the job on each file, but for those that an earlier run has finished with the same recipe
// and that are still whole. The jobs take the devices in turn.
void run_batch(std::span<BatchFile> files, const BatchJob& job,
               std::span<const PendingDevice> devices, int jobs,
               const std::function<void(const BatchFile&)>& on_finished,
               const ProgressListener& on_progress);

}  // namespace wavebrook
