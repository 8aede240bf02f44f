// Python's keywords as the command line's options: max_rate=... is --max-rate.
#pragma once

#include "app/options/common_options.h"
#include "bindings/python/native/calls.h"

namespace wavebrook::python {

// It raises for a keyword that is none of them, or a value of the wrong type. None is the default.
void assign_keywords(const py::dict& keywords, const app::Options& options);

// Where work on frames is done: on the GPU that holds them, or else where the options say.
PendingDevice device_for(app::DeviceOptions& options, std::optional<int> gpu);
std::unique_ptr<Stream> open_stream_on(const PendingDevice& device);

}  // namespace wavebrook::python
