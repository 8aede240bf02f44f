#include "codec/jobs/options/picture_options.h"

#include "codec/core/numbers.h"

namespace wavebrook {

Options PictureOptions::declare() {
  return {{"--crf", "N", &crf, "The quality of .mp4: 1 to 51, and less is better (default: 20)"},
          {"--codec", "NAME", &codec,
           "Any video encoder of FFmpeg, such as prores_ks, dnxhd, v210 or libx265"},
          {"--codec-option", "KEY=VALUE", &codec_options,
           "An option of that encoder, such as profile=dnxhr_lb; it may be repeated"},
          {"--channels", "LIST", &channels,
           "Keep only these channels of sound, counted from 1, such as 3,4"},
          {"--keep-location", "", &keeps_location,
           "Keep the place where the video was filmed in a copy"},
          {"--raw", "", &is_raw,
           "Write bare samples, with --pix-fmt also as v210, uyvy422, nv12, bgra and others"}};
}

Result<media::PictureRequest> PictureOptions::request() const {
  if (crf && !(*crf >= 1 && *crf <= 51)) return bad_usage("--crf must be 1 to 51, not {}", *crf);
  media::PictureRequest request{.is_raw = is_raw,
                                .codec = codec,
                                .codec_options = codec_options,
                                .crf = crf,
                                .keeps_location = keeps_location};
  if (!channels) return request;
  const std::string commas(std::ranges::count(*channels, ','), ',');
  request.channels = numbers_between(*channels, commas);
  if (request.channels.size() != commas.size() + 1 || std::ranges::min(request.channels) < 1)
    return bad_usage("--channels takes numbers from 1 with commas between, such as 3,4, not \"{}\"",
                     *channels);
  for (int& channel : request.channels) --channel;
  return request;
}

}  // namespace wavebrook
