// Brings frames from a stream's device to the host, in the layout that an output takes.
#pragma once

#include "codec/core/stage.h"
#include "codec/media/output/frame_md5.h"
#include "codec/media/output/pictures/picture_output.h"
#include "codec/pipeline/restorer.h"

namespace wavebrook {

using media::HostImage;

class Unloader {
 public:
  Unloader(Stream& stream, const media::PictureForm& form,
           std::shared_ptr<media::FrameMd5> md5s = nullptr)
      : stream_(stream),
        form_(form),
        md5s_(std::move(md5s)),
        converter_(stream),
        restorer_(stream) {}

  // Waits for the result.
  Result<HostImage> unload(const Frame& frame);

 private:
  Result<HostImage> convert(const Frame& frame);
  Status list(const HostImage& picture) const;

  Stream& stream_;
  media::PictureForm form_;
  std::shared_ptr<media::FrameMd5> md5s_;
  Converter converter_;
  Restorer restorer_;
  Pool<Buffer> pool_;
};

std::unique_ptr<Stage<HostImage>> make_unloaders(Stream& stream, bool has_threads,
                                                 const media::PictureForm& form,
                                                 const std::shared_ptr<media::FrameMd5>& md5s);

}  // namespace wavebrook
