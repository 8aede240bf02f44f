// Python's keywords as the command line's options: max_rate=... is --max-rate.
#pragma once

#include "bindings/python/native/calls.h"
#include "codec/jobs/options/job_options.h"

namespace wavebrook::python {

// It raises for a keyword that is none of them, or a value of the wrong type. None is the default.
void assign_keywords(const py::dict& keywords, const Options& options);

// Where work on frames is done: on the GPU that holds them, or else where the options say.
PendingDevice device_for(DeviceOptions& options, std::optional<int> gpu);
std::unique_ptr<Stream> open_stream_on(const PendingDevice& device);

}  // namespace wavebrook::python
