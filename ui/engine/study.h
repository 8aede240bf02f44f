// A kernel on the viewer's frames.
#pragma once

#include "codec/jobs/study/kernels.h"
#include "ui/engine/painting.h"

namespace wavebrook::preview {

struct Study {
  const bench::Kernel& kernel() const { return bench::kernels()[kernel_number]; }
  bool operator==(const Study&) const = default;

  int kernel_number = 0;
  bench::KernelSettings settings;  // The frames give the size.
  StereoSettings stereo;           // For the stereo view.
};

// All that is needed to run it again, to verify or to time it.
struct KernelCase {
  std::string_view name;
  KernelRun run;
  std::vector<Plane> inputs;  // That the run borrows.
  double ms = 0;              // Of one run, with its transfers.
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
