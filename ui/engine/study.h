// Runs a kernel on the viewer's frames.
#pragma once

#include "codec/jobs/study/kernel_run.h"
#include "ui/engine/painting.h"

namespace wavebrook::preview {

struct Study {
  const Kernel& kernel() const { return kernels()[kernel_number]; }
  bool operator==(const Study&) const = default;

  int kernel_number = 0;
  KernelSettings settings;  // The frames give the size.
  StereoSettings stereo;    // The stereo view has settings of its own.
};

// A case holds all that is needed to run a kernel again, to verify or to time it.
struct KernelCase {
  std::string_view name;
  KernelRun run;
  std::vector<Plane> inputs;  // The run borrows these planes.
  double ms = 0;              // One run took this long, with its transfers.
};

struct Studied {
  Pane pane;
  std::shared_ptr<const KernelCase> kernel;
};

// Takes as many frames as the kernel does. `shown` is the one that the viewer is at.
Result<Studied> study_kernel(const Study& study, const Frames& frames, const SharedFrame& shown,
                             Painter& painter, const DeviceChoice& device);

// Without a left frame, the right one holds both pictures side by side.
Result<Studied> study_stereo(const StereoSettings& settings, const SharedFrame& left,
                             const SharedFrame& right, Painter& painter,
                             const DeviceChoice& device);

}  // namespace wavebrook::preview
