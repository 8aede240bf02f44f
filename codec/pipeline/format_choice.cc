#include "codec/pipeline/format_choice.h"

namespace wavebrook {
namespace {

// The smallest that holds all of the source's chroma.
Chroma chroma_for(const media::SampleTraits& source) {
  if (source.is_grey) return Chroma::k420;
  if (source.chroma_shift_across == 0) return Chroma::k444;
  return source.chroma_shift_down == 0 ? Chroma::k422 : Chroma::k420;
}

Result<PictureFormat> natural_format(const media::SampleTraits& source, const FormatNeeds& needs,
                                     const Notify& notify) {
  constexpr int kDeepestInFfmpeg = 12;
  PictureFormat format{source.size, chroma_for(source),
                       std::min(round_up(source.bit_depth, 2), 16)};
  if (needs.is_lossless && !source.unkept.empty()) {
    return failure(
        "coding {} would lose {}, so it cannot be lossless; --pix-fmt allows the conversion",
        source.name, source.unkept);
  }
  if (format.bit_depth > needs.most_bit_depth) {
    const std::string reason = needs.most_bit_depth == 8
                                   ? "Dirac frames that are predicted from others have 8 bits; "
                                     "--gop 1 keeps 10, and --profile hq keeps all"
                                   : "Dirac holds only 10; --profile hq keeps more";
    if (needs.is_lossless)
      return failure("{} bits cannot be kept without loss: {}", source.bit_depth, reason);
    notify(fmt::format("{} bits are reduced to {}: {}", source.bit_depth, needs.most_bit_depth,
                       reason));
    format.bit_depth = needs.most_bit_depth;
  }
  if (needs.is_for_coding && format.bit_depth > kDeepestInFfmpeg) {
    format.bit_depth = needs.is_lossless ? 16 : kDeepestInFfmpeg;
    if (!needs.is_lossless) {
      notify(fmt::format(
          "{} bits are reduced to the 12 that FFmpeg can decode; --pix-fmt {} keeps them",
          source.bit_depth, media::pixel_format_name({{}, format.chroma, 16})));
    }
  }
  const media::SampleTraits chosen = media::traits_of(format);
  if (source.is_rgb && !needs.keeps_rgb) {
    notify(fmt::format("{} is converted to {} with the BT.709 matrix", source.name, chosen.name));
  } else if (!source.is_grey && (source.chroma_shift_across != chosen.chroma_shift_across ||
                                 source.chroma_shift_down != chosen.chroma_shift_down)) {
    notify(fmt::format("the chroma of {} is widened to {}", source.name, name_of(format.chroma)));
  }
  return format;
}

}  // namespace

Result<PictureFormat> choose_format(const media::SampleTraits& source, const FormatNeeds& needs,
                                    const Notify& notify) {
  const Size size = source.size;
  if (size.height % needs.pictures_per_frame != 0) {
    return bad_usage("a frame of {} rows cannot be split into two fields", size.height);
  }
  PictureFormat format = needs.asked ? *needs.asked : WB_TRY(natural_format(source, needs, notify));
  format.size = size;
  if (source.has_alpha) notify("alpha is dropped");
  if (needs.is_for_coding && !format.divides_evenly(needs.pictures_per_frame)) {
    const Chroma wider = format.divides_evenly(1) ? Chroma::k422 : Chroma::k444;
    if (!source.is_grey || needs.asked) {
      notify(fmt::format("{}x{} cannot be coded {} {}, so chroma is widened to {}", size.width,
                         size.height, needs.pictures_per_frame > 1 ? "as fields in" : "in",
                         name_of(format.chroma), name_of(wider)));
    }
    format.chroma = wider;
  }
  return format;
}

}  // namespace wavebrook
