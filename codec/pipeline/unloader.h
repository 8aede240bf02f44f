// Brings frames from a stream's device to the host, in the layout that an output takes.
#pragma once

#include "codec/core/frame.h"
#include "codec/media/output/picture_output.h"

namespace wavebrook {

struct HostImage {
  Image image;
  int64_t number = 0;
  int64_t pts = 0;
  std::shared_ptr<const void> owner;
};

class Unloader {
 public:
  Unloader(Stream& stream, const media::PictureForm& form)
      : stream_(stream), form_(form), converter_(stream) {}

  // Waits for the result.
  Result<HostImage> unload(const Frame& frame);

 private:
  Stream& stream_;
  media::PictureForm form_;
  Converter converter_;
  Pool<Buffer> pool_;
};

}  // namespace wavebrook
