// A frame of an input that is not VC-2 or Dirac.
#pragma once

#include "codec/core/frame.h"
#include "codec/media/files/input_file.h"
#include "codec/media/handles.h"
#include "kernels/convert/image.h"

namespace wavebrook::media {

// Samples that need no decoding, and that any thread may read into memory of its choice.
struct StoredSamples {
  // The image as it lies in the bytes of `range`, once those are at `data`.
  Image at(uint8_t* data) const {
    Image placed = image;
    for (int plane = 0; plane < kComponents; ++plane) placed.planes[plane] = data + offsets[plane];
    return placed;
  }

  Image image;
  std::ptrdiff_t offsets[kComponents] = {};
  FileRange range;
};

struct VideoFrame {
  bool is_on_device() const { return on_device.owner || dense; }

  // It always has the labels, as a software decoder gives them. It has the samples unless they
  // are in one of the three places below.
  AvFrame frame;
  std::optional<Image>
      image;  // In host memory that `frame` owns, or a feed's anywhere. Rare formats have none.
  std::optional<StoredSamples> stored;
  Frame on_device;  // From a hardware decoder. If a checker needs it, `image` is a copy.
  std::shared_ptr<const void> copy_owner;
  std::shared_ptr<Buffer> dense;  // In place of the samples of `on_device`, while it waits.
  bool is_damaged = false;
  bool is_woven = false;  // From two pictures, which were fields.

  // Packets count from where decoding began.
  int64_t packet = 0;        // The one that it was coded in.
  int64_t packets_read = 0;  // When a decoder with one thread gives it. The end counts as one.
};

}  // namespace wavebrook::media
