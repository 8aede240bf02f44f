// Decodes Dirac pictures in two steps. Unpacking is serial within a band, and so is for the host's
// threads, but depends on no other picture. Reconstruction runs on a stream's device.
#pragma once

#include <deque>

#include "codec/dirac/picture_syntax.h"
#include "codec/dirac/reconstruction.h"
#include "kernels/bands/bands.h"

namespace wavebrook::dirac {

struct UnpackedPicture {
  PictureHeader header;
  Sequence sequence;
  Transform transform{.depth = 0};
  std::vector<CodedLevel> levels;
  PredictionRules rules;  // These two are for an inter picture.
  std::vector<Motion> blocks;
  bool has_wide_dc = false;
  bool is_hurt = false;  // Whether some block of bytes did not end where it should.
};

// How a picture was coded, for those who study it.
struct Coding {
  PictureHeader header;
  size_t bytes;
  Transform transform;
  PredictionRules rules;  // These two are for an inter picture.
  std::vector<Motion> blocks;
};

// Takes the bytes that follow the picture's header.
Result<UnpackedPicture> unpack(const PictureHeader& header, const Sequence& sequence,
                               std::span<const uint8_t> body);

class PictureDecoder {
 public:
  static constexpr size_t kMostReferences = 8;

  explicit PictureDecoder(Stream& stream) : stream_(stream), obmc_(stream) {}

  // Fails, naming it, if a reference of the picture is not held.
  Status check_references(const PictureHeader& header) const;
  // Queues the work, for pictures in coding order; `picture` must outlast it. `to` is in device
  // memory, and has its format, which may change only after forget().
  Status decode(const UnpackedPicture& picture, const PictureView& to);
  // For a picture that cannot be decoded.
  void skip(const PictureHeader& header) {
    if (header.retired != 0) retire(header.number + header.retired);
  }
  // At the end of a sequence.
  void forget();

 private:
  struct Held {
    uint32_t number;
    ReferencePicture picture;
  };

  const Held* find(uint32_t number) const;
  Status predict(const UnpackedPicture& picture);
  Status synthesise(const UnpackedPicture& picture, const PictureView& to,
                    const CodedDepths& depths);
  void retire(uint32_t number);
  Status hold(uint32_t number, const PictureView& picture);

  Stream& stream_;
  Obmc obmc_;
  Subbands bands_[2][kMaxLevels + 1];  // For inter and intra pictures, by depth.
  Buffer levels_, blocks_;

  std::deque<Held> held_;  // The earliest first.
  std::vector<ReferencePicture> spare_;
};

}  // namespace wavebrook::dirac
