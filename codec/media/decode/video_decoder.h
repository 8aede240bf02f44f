// Gives the frames of an input that is not VC-2 or Dirac, by whichever way is fastest.
#pragma once

#include <climits>

#include "codec/core/workers.h"
#include "codec/media/decode/video_frame.h"
#include "codec/media/input/input.h"

namespace wavebrook::media {

enum class DecoderChoice { kAuto, kGpu, kCpu };

class KeptDecoders;
struct DecoderPool;
std::shared_ptr<KeptDecoders> make_kept_decoders();

struct Decoding {
  DecoderChoice choice = DecoderChoice::kAuto;
  int cores = 0;  // 0 stands for all that may be used.
  // This gives a stream of the device that the frames are for, or null while that is starting.
  // Without it there is one plain decoder, which suits reading here and there.
  std::function<Result<const Stream*>(Wait)> device;
  int max_decoders = INT_MAX;  // Opening a decoder on the card briefly holds up all else there.
  bool must_notice_damage = false;    // If so, kAuto keeps to software.
  bool needs_ffmpegs_frames = false;  // If so, v210 and alpha are not left as they are stored.
  bool copies_to_host = false;        // A checker needs that of frames that the hardware decodes.
  // The files of a batch on one device share these, and count on memory being kept too.
  std::shared_ptr<KeptDecoders> kept;
  // With a pool, a video that suits a FramePicker is opened without decoding its first frame.
  std::shared_ptr<DecoderPool> pool;
};

class VideoDecoder : Immovable {
 public:
  static Result<std::unique_ptr<VideoDecoder>> open(Input& input, const Decoding& decoding,
                                                    Notify on_damage);
  virtual ~VideoDecoder() = default;

  // Gives the frames in display order. Packets that cannot be decoded are reported and skipped.
  // The caller means to read at most `wanted` more frames.
  virtual Result<std::optional<VideoFrame>> next(int64_t wanted) = 0;
  // Forgets all packets, after the input has sought.
  virtual void flush() = 0;
  // Says why the hardware has not decoded all, or not any, if that is known.
  virtual std::string why_software() const { return {}; }
};

Result<std::unique_ptr<VideoDecoder>> open_compressed(Input& input, const Decoding& decoding,
                                                      Notify on_damage);
Result<std::unique_ptr<VideoDecoder>> open_uncompressed(Input& input, const Decoding& decoding,
                                                        Notify on_damage);
// HEVC codes interlaced video as a picture for each field, and FFmpeg gives those as frames.
std::unique_ptr<VideoDecoder> weave_fields(std::unique_ptr<VideoDecoder> pictures,
                                           Notify on_damage);

}  // namespace wavebrook::media
