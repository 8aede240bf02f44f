// Encodes any video to VC-2, Dirac or FFV1.
#pragma once

#include "codec/core/encoder.h"
#include "codec/media/output/link_output.h"
#include "codec/pipeline/job.h"
#include "kernels/quality/quality.h"
#include "kernels/xpsnr/xpsnr.h"

namespace wavebrook {

struct FrameReport {
  int64_t number;
  size_t bytes;
  Quality quality;
  Xpsnr xpsnr;
  std::string_view type = "I";
};

struct DecodedFrame {
  int64_t number;
  const media::Labels& labels;
  PictureView source, decoded;  // Both pictures are in device memory.
  Quality quality;
};

// A part is one of several ranges of frames, which `join` puts together again.
struct Part {
  int number, count;  // Parts are numbered from 1.
};

struct EncodeRequest : TranscodeRequest {
  bool reads_back() const { return proves || on_quality; }

  CodecSettings settings;
  bool is_ffv1 = false;  // If so, the request for pictures counts in place of the settings.

  bool proves = false;  // If so, each frame is decoded again, and must equal its source.
  // If set, each frame is decoded again and measured.
  std::function<void(const FrameReport&)> on_quality;
  bool measures_xpsnr = false;  // XPSNR needs `on_quality`.
  // Beside `on_quality`, this sees each frame before and after coding.
  std::function<Status(Stream&, const DecodedFrame&)> on_decoded;
  std::optional<Part> part;
  // If set, the packets go there, and the output's path only names it.
  std::optional<media::LinkDestination> link;
};

struct EncodeReport : TranscodeReport {
  Transform transform;  // The first picture has this transform.
  Quality quality;      // The quality and XPSNR stay empty unless they were measured.
  Xpsnr xpsnr;
  bool was_done = false;  // The part was there already, so nothing was written.
  rtp::SendCounts sent;
};

// Fails if FFV1 is asked for with something that it lacks, or for an output of this name.
Status check_ffv1(const EncodeRequest& request, const std::string& path);

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer);

}  // namespace wavebrook
