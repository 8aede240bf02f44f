// Codes one Dirac picture after another. The device finds motion and levels, and reconstructs;
// the host's threads code those as bytes while it goes on to the next picture.
#pragma once

#include <deque>

#include "codec/dirac/encode/depth_choice.h"
#include "codec/dirac/encode/plan.h"
#include "codec/dirac/encode/quantisers.h"
#include "codec/dirac/reconstruction.h"
#include "codec/vc2/encode/transform_survey.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {

// Pictures and planes are in device memory.
struct PictureJob {
  const Plan& plan;
  PictureView source;
  double step;
  int reference_count = 0;
  const ReferencePicture* references[2] = {};  // With one reference, both are the same.
  PlaneView<BlockMatch> seeds[2];
  PlaneView<Motion> motion;
  bool keeps_motion = false;  // Whether `motion` holds an earlier pass's, which will do.
  bool reconstructs = false;
};

class PictureEncoder : Immovable {
 public:
  explicit PictureEncoder(Stream& stream) : stream_(stream), obmc_(stream), survey_(stream) {}
  ~PictureEncoder() noexcept { finish(); }

  // `body` gets all that follows the picture's header, by the time that finish() returns. It
  // gives the transform that it has chosen.
  Result<Transform> encode(const PictureJob& job, std::vector<uint8_t>& body);
  void finish();
  // Of the latest job that asked for it. The work is queued.
  const PictureView& reconstruction() const { return reconstruction_.view(); }

 private:
  // What the host codes.
  struct Handover {
    void wait() {
      if (wait_for_coding) std::exchange(wait_for_coding, {})();
    }

    Buffer levels, motion;
    std::function<void()> wait_for_coding;
  };
  struct Bands {
    PictureFormat format;
    Transform transform;
    Subbands analysed, decoded;
  };

  Status predict(const PictureJob& job, Handover& handover);
  void decide(const PictureJob& job);
  Result<Transform> choose_transform(const PictureJob& job, const PictureView& picture);
  Result<Bands*> bands_for(const PictureFormat& format, const Transform& transform);
  // Transforms and quantises the source or the residual, and waits until the levels are on the
  // host.
  Result<PictureQuantisers> find_levels(const PictureJob& job, const PictureView& picture,
                                        Bands& bands, Handover& handover);
  Status quantise(const PictureQuantisers& quantisers, Bands& bands, Handover& handover);
  Status quantise_dc(const PictureQuantisers& quantisers, Bands& bands, Handover& handover);
  Status reconstruct(const PictureJob& job, Bands& bands);
  static std::vector<uint8_t> write(const Plan& plan, int reference_count,
                                    const Transform& transform, std::span<const int> indices,
                                    const Handover& handover);

  Stream& stream_;
  Obmc obmc_;
  DepthChooser depth_chooser_;
  TransformSurvey survey_;
  std::deque<Bands> bands_;
  Buffer levels_, dc_values_;
  Picture reconstruction_;
  std::array<Handover, 3> handovers_;
  Handover surveyed_;
  size_t pictures_ = 0;
};

}  // namespace wavebrook::dirac
