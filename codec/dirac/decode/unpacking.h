// From a Dirac picture's bytes to its motion and levels. That is serial within a chain of bands,
// and so is for the host's threads. It depends on no other picture, so it runs ahead of
// reconstruction.
#pragma once

#include <functional>
#include <mutex>

#include "codec/dirac/band_coding.h"

namespace wavebrook::dirac {

struct UnpackedPicture {
  PictureHeader header;
  Sequence sequence;
  Transform transform{.depth = 0};
  std::vector<CodedLevel> levels;  // In any order.
  PredictionRules rules;           // These two are for an inter picture.
  std::vector<Motion> blocks;
  std::vector<uint8_t> body;  // The bytes that all this came from.
  bool has_wide_dc = false;
  bool is_hurt = false;  // Whether some block of bytes did not end where it should.
};

class Unpacking : Immovable {
 public:
  // Copies the bytes that follow the picture's header.
  Unpacking(const PictureHeader& header, const Sequence& sequence, std::span<const uint8_t> body)
      : body_(body.begin(), body.end()), picture_{header, sequence} {}
  ~Unpacking();

  // Pictures that start earlier go first. It does nothing a second time.
  void start();
  // Once. It starts the work if need be, and waits.
  Result<UnpackedPicture> take();

 private:
  Status read_syntax();
  void read_blocks();
  void read_levels(int chain);
  void wait();

  std::vector<uint8_t> body_;
  PictureBody syntax_;
  std::optional<Status> status_;  // From the start on.
  UnpackedPicture picture_;
  std::mutex mutex_;  // For its levels and is_hurt.
  std::function<void()> wait_;
};

}  // namespace wavebrook::dirac
