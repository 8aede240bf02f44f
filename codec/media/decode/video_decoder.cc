#include "codec/media/decode/video_decoder.h"

#include "codec/media/decode/nvdec.h"
#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

Result<std::unique_ptr<VideoDecoder>> VideoDecoder::open(Input& input, const Decoding& decoding,
                                                         Notify on_damage) {
  if (decoding.choice == DecoderChoice::kGpu)
    WB_TRY(Nvdec::count_engines(*WB_TRY(decoding.device(Wait::kYes)), *input.info().video));
  if (input.info().holds(AV_CODEC_ID_RAWVIDEO) || input.info().holds(AV_CODEC_ID_V210))
    return open_uncompressed(input, decoding, std::move(on_damage));
  std::unique_ptr<VideoDecoder> decoder = WB_TRY(open_compressed(input, decoding, on_damage));
  if (!input.info().holds(AV_CODEC_ID_HEVC)) return decoder;
  return weave_fields(std::move(decoder), std::move(on_damage));
}

}  // namespace wavebrook::media
