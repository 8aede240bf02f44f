#include "codec/core/format_choice.h"

namespace wavebrook {
namespace {

// Gives the coarsest chroma format that holds all of the source's chroma.
Chroma chroma_for(const SampleTraits& source) {
  if (source.is_grey) return Chroma::k420;
  if (source.chroma_shift_across == 0) return Chroma::k444;
  return source.chroma_shift_down == 0 ? Chroma::k422 : Chroma::k420;
}

Result<PictureFormat> natural_format(const SampleTraits& source, const FormatNeeds& needs,
                                     const Notify& notify) {
  constexpr int kMaxDepthInFfmpeg = 12;
  PictureFormat format{source.size, chroma_for(source),
                       std::min(round_up(source.bit_depth, 2), 16)};
  const bool keeps_all = source.unkept.empty() || (source.has_plain_samples() && needs.keeps_alpha);
  if (needs.is_lossless && !keeps_all) {
    return failure(
        "coding {} would lose {}, so it cannot be lossless; {}--pix-fmt allows the conversion",
        source.name, source.unkept,
        source.has_plain_samples() ? "--profile ffv1 keeps it, and " : "");
  }
  if (format.bit_depth > needs.max_bit_depth) {
    const std::string reason = needs.max_bit_depth == 8
                                   ? "Dirac frames that are predicted from others have 8 bits; "
                                     "--gop 1 keeps 10, and --profile hq keeps all"
                                   : "Dirac holds only 10; --profile hq keeps more";
    if (needs.is_lossless)
      return failure("{} bits cannot be kept without loss: {}, as does --profile ffv1",
                     source.bit_depth, reason);
    notify(fmt::format("{} bits are reduced to {}: {}", source.bit_depth, needs.max_bit_depth,
                       reason));
    format.bit_depth = needs.max_bit_depth;
  }
  if (needs.is_for_coding && format.bit_depth > kMaxDepthInFfmpeg) {
    format.bit_depth = needs.is_lossless ? 16 : kMaxDepthInFfmpeg;
    if (!needs.is_lossless) {
      notify(fmt::format(
          "{} bits are reduced to the 12 that FFmpeg can decode; --pix-fmt {} keeps them",
          source.bit_depth, pixel_format_name({{}, format.chroma, 16})));
    }
  }
  const SampleTraits chosen = traits_of(format);
  const bool has_other_chroma = source.chroma_shift_across != chosen.chroma_shift_across ||
                                source.chroma_shift_down != chosen.chroma_shift_down;
  if (source.is_rgb && !needs.keeps_rgb) {
    notify(fmt::format("{} is converted to {}{}", source.name, chosen.name,
                       needs.is_for_coding ? " with the BT.709 matrix" : ""));
  } else if (!source.is_grey && has_other_chroma) {
    notify(fmt::format("the chroma of {} is widened to {}", source.name, name_of(format.chroma)));
  }
  return format;
}

}  // namespace

SampleTraits traits_of(const PictureFormat& format, bool is_rgb) {
  constexpr const char* kNames[] = {"yuv444p", "yuv422p", "yuv420p"};
  const Chroma chroma = is_rgb ? Chroma::k444 : format.chroma;
  std::string name = is_rgb ? "gbrp" : kNames[static_cast<int>(chroma)];
  if (format.bit_depth > 8) name += fmt::format("{}le", format.bit_depth);
  return {.name = name,
          .size = format.size,
          .chroma_shift_across = chroma == Chroma::k444 ? 0 : 1,
          .chroma_shift_down = chroma == Chroma::k420 ? 1 : 0,
          .bit_depth = format.bit_depth,
          .is_rgb = is_rgb};
}

Result<PictureFormat> parse_pixel_format(const std::string& name) {
  for (const Chroma chroma : {Chroma::k444, Chroma::k422, Chroma::k420}) {
    for (const int bit_depth : {8, 10, 12, 16}) {
      const PictureFormat format{{}, chroma, bit_depth};
      const std::string own = pixel_format_name(format);
      if (own == name || own == name + "le") return format;
    }
  }
  return bad_usage(
      "cannot code pixel format \"{}\": use yuv420p, yuv422p or yuv444p, alone or with 10, 12 or "
      "16 after it",
      name);
}

// Chroma formats are numbered from the finest.
PictureFormat finer_format(const PictureFormat& a, const PictureFormat& b) {
  return {a.size, std::min(a.chroma, b.chroma), std::max(a.bit_depth, b.bit_depth)};
}

Result<PictureFormat> choose_format(const SampleTraits& source, const FormatNeeds& needs,
                                    const Notify& notify) {
  const Size size = source.size;
  if (size.height % needs.pictures_per_frame != 0)
    return bad_usage("a frame of {} rows cannot be split into two fields", size.height);
  PictureFormat format = needs.asked ? *needs.asked : WB_TRY(natural_format(source, needs, notify));
  format.size = size;
  if (source.has_alpha && !needs.keeps_alpha) notify(kAlphaIsDropped);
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
