// Codes one Dirac picture after another. The device finds motion and levels, and reconstructs;
// the host's threads code those as bytes while it goes on to the next picture.
#pragma once

#include <tbb/task_group.h>

#include "codec/dirac/depth_choice.h"
#include "codec/dirac/plan.h"
#include "codec/dirac/quantisers.h"
#include "codec/dirac/reconstruction.h"

namespace wavebrook::dirac {

// Pictures and planes are in device memory.
struct PictureJob {
  PictureView source;
  double step;
  int reference_count = 0;
  const ReferencePicture* references[2] = {};  // With one reference, both are the same.
  PlaneView<BlockMatch> seeds[2];
  PlaneView<Motion> motion;
  bool keeps_motion = false;  // Whether `motion` holds an earlier pass's, which will do.
  bool reconstructs = false;
};

class PictureEncoder {
 public:
  PictureEncoder(Stream& stream, const Plan& plan)
      : stream_(stream), plan_(plan), compensator_(stream) {}
  PictureEncoder(const PictureEncoder&) = delete;
  PictureEncoder& operator=(const PictureEncoder&) = delete;
  ~PictureEncoder() noexcept { finish(); }

  // `body` gets all that follows the picture's header, by the time that finish() returns.
  Status encode(const PictureJob& job, std::vector<uint8_t>& body);
  void finish();
  // Of the latest job that asked for it. The work is queued.
  const PictureView& reconstruction() const { return reconstruction_.view(); }

 private:
  // What the host codes.
  struct Handover {
    Buffer levels, motion;
    tbb::task_group coding;
  };
  // For one kind of picture and one depth.
  struct Bands {
    Subbands analysed, decoded;
  };

  void decide(const PictureJob& job);
  Status quantise(const PictureQuantisers& quantisers, Bands& bands, Handover& handover);
  Status quantise_dc(const PictureQuantisers& quantisers, Bands& bands, Handover& handover);
  Status reconstruct(const PictureJob& job, Bands& bands);
  std::vector<uint8_t> write(int reference_count, const Transform& transform,
                             std::span<const int> indices, const Handover& handover) const;

  Stream& stream_;
  const Plan& plan_;
  Compensator compensator_;
  DepthChooser depth_chooser_;
  Bands intra_, inter_[kMostDepth];
  Buffer levels_, dc_values_;
  Picture reconstruction_;
  std::array<Handover, 3> handovers_;
  size_t pictures_ = 0;
};

}  // namespace wavebrook::dirac
