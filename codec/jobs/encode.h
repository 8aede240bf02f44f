// From any video to VC-2 or Dirac.
#pragma once

#include "codec/core/encoder.h"
#include "codec/media/output/link_output.h"
#include "codec/pipeline/transcode.h"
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
  PictureView source, decoded;  // In device memory.
  Quality quality;
};

// The k-th of several ranges of frames, which `join` puts together again.
struct Part {
  int number, count;  // From 1.
};

struct EncodeRequest : TranscodeRequest {
  bool reads_back() const { return proves || on_quality; }

  CodecSettings settings;

  bool proves = false;  // Decodes each frame again, and fails unless it equals the source.
  // If set, each frame is decoded again and measured.
  std::function<void(const FrameReport&)> on_quality;
  bool measures_xpsnr = false;  // With that.
  // With that, it may also see each frame before and after.
  std::function<Status(Stream&, const DecodedFrame&)> on_decoded;
  std::optional<Part> part;
  // If set, the packets go there, and the output's path only names it. Needs High Quality.
  std::optional<media::LinkDestination> link;
};

// What the pictures that go into the encoder are.
enum class Fidelity {
  kSource,     // All of its samples, which can be had back.
  kFiltered,   // The same, after filters.
  kConverted,  // In a way that may not be undone.
};

struct EncodeReport : TranscodeReport {
  Transform transform;    // Of the first picture.
  Quality quality;        // If it was measured.
  bool was_done = false;  // Whether the part was there already, and so nothing was written.
  Fidelity fidelity = Fidelity::kConverted;
  Xpsnr xpsnr;           // If it was measured.
  rtp::SendCounts sent;  // To a link.
};

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer);

}  // namespace wavebrook
