// `encode` into a folder.
#pragma once

#include "app/options/common_options.h"
#include "codec/jobs/encode.h"

namespace wavebrook::app {

// The model's output is the folder. Fails if any file does.
Status encode_batch(std::span<const std::string> inputs, const EncodeRequest& model,
                    std::optional<int64_t> jobs, TranscodeOptions& options);

}  // namespace wavebrook::app
