// Codes one Dirac picture after another. The device finds motion and levels, and reconstructs;
// the host's threads code those as bytes while it goes on to the next picture.
#pragma once

#include <deque>

#include "codec/dirac/encode/depth_choice.h"
#include "codec/dirac/encode/plan.h"
#include "codec/dirac/encode/predictor.h"
#include "codec/dirac/encode/quantisers.h"
#include "codec/vc2/encode/transform_survey.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {

struct PictureJob {
  const Plan& plan;
  PictureView source;  // The source is in device memory.
  double step;
  MotionJob motion;  // An intra picture has no references.
  bool reconstructs = false;
  std::optional<Transform> transform;  // Without a transform, the encoder chooses one.

  bool is_intra() const { return motion.reference_count == 0; }
};

class PictureEncoder : Immovable {
 public:
  static constexpr int kMaxUnfinished = 3;

  explicit PictureEncoder(Stream& stream) : stream_(stream), predictor_(stream), survey_(stream) {}
  ~PictureEncoder() noexcept { finish(); }

  // Codes a picture, and returns the transform that it has chosen. `body` gets all that follows the
  // header, by the time that finish() returns or kMaxUnfinished more pictures are encoded.
  Result<Transform> encode(const PictureJob& job, std::vector<uint8_t>& body);
  void finish() {
    for (EntropyJob& entropy : entropy_jobs_) entropy.wait();
  }
  // Returns the reconstruction of the latest job that asked for one. Its work is only queued.
  const PictureView& reconstruction() const { return reconstruction_.view(); }

 private:
  // A host thread codes these levels and blocks of one picture as bytes.
  struct EntropyJob {
    void wait() {
      const std::function<void()> wait_once = std::exchange(wait_for_coding, {});
      if (wait_once) wait_once();
    }

    Codeblocked codeblocks() const { return {levels.data<int16_t>(), is_kept.data()}; }

    Buffer levels, is_kept, motion;
    PredictionRules rules;
    std::function<void()> wait_for_coding;
  };
  struct Bands {
    PictureFormat format;
    Transform transform;
    Subbands analysed, decoded;
  };

  Status predict(const PictureJob& job, EntropyJob& entropy);
  Result<Transform> choose_transform(const PictureJob& job, const PictureView& picture);
  Result<Bands*> bands_for(const PictureFormat& format, const Transform& transform);
  // Transforms and quantises the source or the residual, and waits until the host has the levels.
  Result<PictureQuantisers> find_levels(const PictureJob& job, const PictureView& picture,
                                        Bands& bands, EntropyJob& entropy);
  Status quantise(const PictureQuantisers& quantisers, bool is_intra, Bands& bands,
                  EntropyJob& entropy);
  Status quantise_dc(const PictureQuantisers& quantisers, Bands& bands, EntropyJob& entropy);
  Status reconstruct(const PictureJob& job, Bands& bands);
  static std::vector<uint8_t> write(const Plan& plan, int reference_count,
                                    const Transform& transform, std::span<const int> indices,
                                    const EntropyJob& entropy);

  Stream& stream_;
  Predictor predictor_;
  DepthChooser depth_chooser_;
  TransformSurvey survey_;
  std::deque<Bands> bands_;
  Buffer levels_, dc_values_;
  Picture reconstruction_;
  std::array<EntropyJob, kMaxUnfinished> entropy_jobs_;
  EntropyJob surveyed_;
  size_t pictures_ = 0;
};

}  // namespace wavebrook::dirac
