// Reconstructs unpacked Dirac pictures on a stream's device, and holds the references.
#pragma once

#include <deque>

#include "codec/dirac/decode/unpacking.h"
#include "codec/dirac/reconstruction.h"

namespace wavebrook::dirac {

// How a picture was coded, for those who study it.
struct Coding {
  PictureHeader header;
  size_t bytes;
  Transform transform;
  PredictionRules rules;  // These two are for an inter picture.
  std::vector<Motion> blocks;
  Sequence sequence;  // These two are for unpacking it again, as its levels take much memory.
  std::vector<uint8_t> body;
};

class PictureDecoder {
 public:
  static constexpr size_t kMaxReferences = 8;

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
