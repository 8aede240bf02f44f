// Opening a decoder on the card takes longer than decoding a short file. So the decoders that one
// file has finished with are kept for the next that is coded alike. Any thread may use them.
#pragma once

#include <list>

#include "codec/media/decode/nvdec.h"

namespace wavebrook::media {

struct OpenDecoder {
  std::unique_ptr<Nvdec> card;  // It is null for software.
  std::optional<FfmpegDecoder> decoder;
};

class KeptDecoders {
 public:
  // Gives an empty one if none suits. One that has waited longest then makes room for a new one.
  OpenDecoder take(const AVCodecParameters& video, Rational time_base);
  // The decoder must hold no frames.
  void keep(const AVCodecParameters& video, Rational time_base, OpenDecoder decoder);

 private:
  std::mutex mutex_;
  std::list<std::pair<std::string, OpenDecoder>> idle_;  // Each comes with what it was opened for.
};

}  // namespace wavebrook::media
