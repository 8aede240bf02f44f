// Encodes any video to VC-2 or Dirac.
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

// Fidelity says how the pictures that go into the encoder stand to the source.
enum class Fidelity {
  kSource,     // They hold all of its samples, which can be had back.
  kFiltered,   // They did so before the filters.
  kConverted,  // They were converted in a way that may not be undone.
};

struct EncodeReport : TranscodeReport {
  Transform transform;  // The first picture has this transform.
  Quality quality;      // The quality and XPSNR stay empty unless they were measured.
  Xpsnr xpsnr;
  bool was_done = false;  // The part was there already, so nothing was written.
  Fidelity fidelity = Fidelity::kConverted;
  rtp::SendCounts sent;
};

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer);

}  // namespace wavebrook
