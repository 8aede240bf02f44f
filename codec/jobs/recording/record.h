// Copies a link to files, without decoding.
#pragma once

#include "codec/pipeline/request.h"

namespace wavebrook {

struct RecordingOptions {
  bool adds_checksums = true;
  std::optional<double> segment_seconds;
};

struct RecordingReport : TranscodeReport {
  std::vector<std::string> files;
};

// Gives the name of a recording's next file, and advances `number` to it. Unless the output may be
// overwritten, it passes over the names that are taken, so a recorder can simply be started again.
std::string next_file_name(const media::Destination& output, int64_t& number);

// The request's hints must have the link. A new file starts with each segment, and when the sender
// changes its sound tracks. The report has no device.
Result<RecordingReport> record(const TranscodeRequest& request, const RecordingOptions& options,
                               const Observer& observer);

}  // namespace wavebrook
