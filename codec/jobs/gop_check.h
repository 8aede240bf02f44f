// Decodes an encoder's packets again, to prove them lossless or to measure them.
#pragma once

#include "codec/core/read_back.h"
#include "codec/jobs/encode.h"

namespace wavebrook {

class GopCheck {
 public:
  // The arguments must outlast the check.
  GopCheck(const EncodeRequest& request, const PendingDevice& device, const media::Labels& labels)
      : request_(request), device_(device), labels_(labels) {}

  // Does nothing unless the request reads back.
  Status check(const Gop& gop);
  const Quality& quality() const { return quality_; }
  const Xpsnr& xpsnr() const { return xpsnr_; }

 private:
  Status take(const ReadBack::Measured& frame);

  const EncodeRequest& request_;
  const PendingDevice& device_;
  const media::Labels& labels_;
  std::unique_ptr<Stream> stream_;
  std::optional<ReadBack> read_back_;
  std::optional<XpsnrMeter> xpsnr_meter_;
  Quality quality_;
  Xpsnr xpsnr_;
};

}  // namespace wavebrook
