// A video frame comes from an input that is not VC-2 or Dirac.
#pragma once

#include "codec/core/frame.h"
#include "codec/media/files/input_file.h"
#include "codec/media/handles.h"
#include "kernels/convert/image.h"

namespace wavebrook::media {

// Stored samples need no decoding, and any thread may read them into memory of its choice.
struct StoredSamples {
  // Gives the image as it lies in the bytes of `range`, once those are at `data`.
  Image at(uint8_t* data) const {
    Image placed = image;
    for (int plane = 0; plane < kMaxPlanes; ++plane) placed.planes[plane] = data + offsets[plane];
    return placed;
  }

  Image image;
  std::ptrdiff_t offsets[kMaxPlanes] = {};
  FileRange range;
};

struct VideoFrame {
  bool is_on_device() const { return on_device.owner || dense; }

  // FFmpeg's frame always has the labels, as a software decoder gives them. It has the samples
  // unless they are in one of the three places below.
  AvFrame frame;
  // The image is in host memory that `frame` owns, or anywhere for a feed. Rare formats have none.
  std::optional<Image> image;
  std::optional<StoredSamples> stored;
  Frame on_device;  // A hardware decoder gives this. For a checker, `image` is a copy.
  std::shared_ptr<const void> copy_owner;
  std::shared_ptr<Buffer> dense;  // This holds the samples of `on_device` while the frame waits.
  bool is_damaged = false;
  bool is_woven = false;  // A woven frame was made from two pictures, which were fields.

  // Packets count from where decoding began.
  int64_t packet = 0;        // The frame was coded in this one.
  int64_t packets_read = 0;  // One thread would give it after this many, the end included.
};

}  // namespace wavebrook::media
