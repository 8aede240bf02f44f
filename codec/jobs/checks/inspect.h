// Reads a VC-2 or Dirac stream without decoding it, and tells what it holds.
#pragma once

#include <map>

#include "codec/dirac/picture_syntax.h"
#include "codec/vc2/conformance.h"

namespace wavebrook {

// These facts cover all fragments of a picture.
struct PictureFacts {
  uint32_t number = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  int fragments = 0;
  vc2::PictureCoding coding;
  std::map<int, int> slices_by_index;
};

struct DiracPictureFacts {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  dirac::PictureHeader header;
  std::optional<PredictionRules> rules;  // Only an inter picture has rules.
  uint64_t motion_bytes = 0;
  Transform transform{.depth = 0};
  std::map<int, int> bands_by_index;  // Empty bands are not counted.
};

struct Inspector {
  std::function<void(int64_t number, const Unit&)> on_unit;
  // This hears of each sequence header that makes sense and differs from the one before.
  std::function<void(uint64_t offset, const SequenceHeader&, const Sequence&)> on_format;
  std::function<void(const PictureFacts&)> on_picture;
  std::function<void(const DiracPictureFacts&)> on_dirac_picture;
  std::function<void(const vc2::Breach&)> on_breach;  // Without it, nothing is checked.
  // This hears of the container's damage, and of what the checksums show.
  std::function<void(const std::string&)> on_damage;
};

// Offsets count the bytes of the video stream, also inside a container.
Status inspect(const std::string& path, const Inspector& inspector);

}  // namespace wavebrook
