// Reads a Dirac picture's motion and levels from its bytes. That is serial within a chain of bands,
// so host threads do it. It depends on no other picture, so it runs ahead of reconstruction.
#pragma once

#include <functional>
#include <mutex>

#include "codec/dirac/band_coding.h"

namespace wavebrook::dirac {

struct UnpackedPicture {
  PictureHeader header;
  Sequence sequence;
  Transform transform{.depth = 0};
  std::vector<CodedLevel> levels;  // The levels come in any order.
  PredictionRules rules;           // Only an inter picture has rules and blocks.
  std::vector<Motion> blocks;
  std::vector<uint8_t> body;
  bool has_wide_dc = false;
  bool is_hurt = false;  // Some block of bytes did not end where it should.
};

class Unpacking : Immovable {
 public:
  // Copies the bytes that follow the picture's header.
  Unpacking(const PictureHeader& header, const Sequence& sequence, std::span<const uint8_t> body)
      : body_(body.begin(), body.end()), picture_{header, sequence} {}
  ~Unpacking();

  // Starts unpacking, behind the pictures that started earlier. A second call does nothing.
  void start();
  // Starts unpacking if need be, and waits for the picture. Call it only once.
  Result<UnpackedPicture> take();

 private:
  Status read_syntax();
  void read_blocks();
  void read_levels(int chain);
  void wait();

  std::vector<uint8_t> body_;
  PictureBody syntax_;
  std::optional<Status> status_;  // start() sets the status.
  UnpackedPicture picture_;
  std::mutex mutex_;  // The mutex guards the picture's levels and is_hurt.
  std::function<void()> wait_;
};

}  // namespace wavebrook::dirac
