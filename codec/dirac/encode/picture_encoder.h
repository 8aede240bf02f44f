// Codes one Dirac picture. The device finds motion and levels, and reconstructs while the host
// codes those as bytes.
#pragma once

#include "codec/dirac/encode/depth_choice.h"
#include "codec/dirac/encode/plan.h"
#include "codec/dirac/encode/predictor.h"
#include "codec/dirac/encode/quantisers.h"
#include "codec/vc2/encode/transform_survey.h"
#include "kernels/quality/quality.h"
#include "kernels/runtime/pool.h"

namespace wavebrook::dirac {

struct PictureJob {
  const Plan& plan;
  PictureView source;  // The source is in device memory.
  double step;
  MotionJob motion;  // An intra picture has no references.
  bool measures_error = false;

  ReferencePicture* reference = nullptr;  // If there is one, it gets the reconstruction.
  std::optional<Transform> transform;     // Without a transform, the encoder chooses one.
  bool is_reference = true;
  // If there is an original, the reconstruction's quality is measured against it.
  const PictureView* original = nullptr;

  bool is_intra() const { return motion.reference_count == 0; }
};

struct CodedPicture {
  std::vector<uint8_t> body;  // The body is all that follows the picture's header.
  Transform transform;
  double squared_error = 0;  // It is that against the job's source, if the job asks for it.
  Quality quality;
};

// Does the arithmetic coding. It may run on any thread, while the encoder goes on to other
// pictures.
using PictureWriter = std::function<CodedPicture()>;

class PictureEncoder {
 public:
  explicit PictureEncoder(Stream& stream)
      : stream_(stream), predictor_(stream), survey_(stream), meter_(stream) {}

  Result<PictureWriter> encode(const PictureJob& job);
  // Returns the reconstruction of the latest job that needed one. Its work is only queued.
  const PictureView& reconstruction() const { return reconstruction_.view(); }

 private:
  // The device leaves these in host memory.
  struct Decisions {
    Codeblocked codeblocks() const { return {kept_levels.data<int16_t>(), is_kept.data()}; }

    Buffer kept_levels, is_kept, motion;
  };

  Codeblocked codeblocks() const { return decisions_->codeblocks(); }

  Status predict(const PictureJob& job);
  Result<Transform> choose_transform(const PictureJob& job, const PictureView& picture);
  // Transforms and quantises the source or the residual, and waits until the host has the levels.
  Result<PictureQuantisers> find_levels(const PictureJob& job, const PictureView& picture,
                                        const Transform& transform);
  Status quantise(const PictureQuantisers& quantisers, bool is_intra);
  Status quantise_dc(const PictureQuantisers& quantisers);
  Status reconstruct(const PictureJob& job);
  static std::vector<uint8_t> write(const PictureJob& job, const Transform& transform,
                                    std::span<const int> indices, const Decisions& decisions);

  Stream& stream_;
  Predictor predictor_;
  DepthChooser depth_chooser_;
  TransformSurvey survey_;
  QualityMeter meter_;
  Subbands analysed_, decoded_;
  Buffer levels_;
  Buffer dc_values_;  // These are in host memory.
  Pool<Decisions> pool_;
  std::shared_ptr<Decisions> decisions_;
  Picture reconstruction_;
};

}  // namespace wavebrook::dirac
