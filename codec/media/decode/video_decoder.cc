#include "codec/media/decode/video_decoder.h"

#include "codec/media/decode/nvdec.h"
#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

Result<std::unique_ptr<VideoDecoder>> VideoDecoder::open(Input& input, const Decoding& decoding,
                                                         Notify on_damage) {
  if (decoding.choice == DecoderChoice::kGpu)
    WB_TRY(Nvdec::count_engines(*WB_TRY(decoding.device(Wait::kYes)), *input.video().codecpar));
  return input.is_uncompressed() ? open_uncompressed(input, std::move(on_damage))
                                 : open_compressed(input, decoding, std::move(on_damage));
}

}  // namespace wavebrook::media
