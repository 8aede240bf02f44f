// Codes a cell of frames as Dirac. Its bytes depend on its samples and its target alone, so any
// number of encoders can share a sequence.
#pragma once

#include <functional>
#include <map>

#include "codec/dirac/lookahead.h"
#include "codec/dirac/picture_encoder.h"
#include "codec/dirac/rate_control.h"

namespace wavebrook::dirac {

struct CodedPicture {
  Place place;
  std::vector<uint8_t> body;  // All that follows its header.

  bool operator==(const CodedPicture&) const = default;
};

struct CodedCell {
  std::vector<CodedPicture> pictures;  // In coding order.
  Outcome outcome;
};

class Encoder {
 public:
  // The plan must outlast it.
  Encoder(Stream& stream, const Plan& plan)
      : stream_(stream), plan_(plan), lookahead_(stream), pictures_(stream, plan) {}

  // Copies the cell's next frame, from host or device memory, and waits for that.
  Status add(const PictureView& frame);
  // Codes the frames that have been added. The next one starts a new cell.
  Result<CodedCell> encode(const Target& target);
  // Of that cell, in device memory, until the next add().
  const PictureView& frame(int number) const { return frames_[number].view(); }

  // If set, it hears before each picture how many of the pass are done, and may fail the cell.
  std::function<Status(int done)> on_progress;
  // If set, it sees each picture that others are predicted from, in device memory.
  std::function<void(int frame, const PictureView&)> on_reconstruction;

 private:
  Result<CodedCell> code_pass(std::span<const Place> places, double index, bool keeps_motion);
  Status code_picture(std::span<const Place> places, int picture, PictureJob job,
                      std::vector<uint8_t>& body);

  Stream& stream_;
  const Plan& plan_;
  std::vector<Picture> frames_;
  size_t count_ = 0;
  Lookahead lookahead_;
  Buffer motion_;                         // A field for each picture, if a later pass may need it.
  std::map<int, ReferencePicture> held_;  // By frame.
  std::vector<ReferencePicture> spare_;
  PictureEncoder pictures_;
};

// How many should share a sequence, to keep the device busy within bounded memory.
int encoders_for(Device device, const Plan& plan);

}  // namespace wavebrook::dirac
