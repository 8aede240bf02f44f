// Reconstructs unpacked Dirac pictures on a stream's device, and holds the references.
#pragma once

#include <deque>

#include "codec/dirac/decode/unpacking.h"
#include "codec/dirac/reconstruction.h"

namespace wavebrook::dirac {

// Describes how a picture was coded, for the viewer.
struct Coding {
  PictureHeader header;
  size_t bytes;
  Transform transform;
  PredictionRules rules;  // Only an inter picture has rules and blocks.
  std::vector<Motion> blocks;
  Sequence sequence;  // The levels take much memory, so they are unpacked again from the body.
  std::vector<uint8_t> body;
};

class PictureDecoder {
 public:
  static constexpr size_t kMaxReferences = 8;

  explicit PictureDecoder(Stream& stream) : stream_(stream), obmc_(stream) {}

  // Fails if a reference of the picture is not held, and names that reference.
  Status check_references(const PictureHeader& header) const;
  // Queues the decoding of the next picture in coding order, which must outlast the work. `to` is
  // in device memory and has the picture's format, which may change only after forget().
  Status decode(const UnpackedPicture& picture, const PictureView& to);
  // Retires the reference that an undecodable picture would have retired.
  void skip(const PictureHeader& header) {
    if (header.retired != 0) retire(header.number + header.retired);
  }
  // Drops all references, at the end of a sequence.
  void forget() {
    while (!held_.empty()) retire(held_.front().number);
  }

 private:
  struct Reference {
    uint32_t number;
    ReferencePicture picture;
  };

  const Reference* find(uint32_t number) const;
  Status predict(const UnpackedPicture& picture);
  Status synthesise(const UnpackedPicture& picture, const PictureView& to,
                    const CodedDepths& depths);
  void retire(uint32_t number);
  Status hold(uint32_t number, const PictureView& picture);

  Stream& stream_;
  Obmc obmc_;
  Subbands bands_;
  Buffer levels_, blocks_;

  std::deque<Reference> held_;  // The earliest reference comes first.
  std::vector<ReferencePicture> spare_;
};

}  // namespace wavebrook::dirac
