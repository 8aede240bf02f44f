#include "codec/media/output/pictures/output_labels.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

bool is_among(const PictureEncoder& encoder, const char* codecs) {
  return av_match_name(avcodec_get_name(static_cast<AVCodecID>(encoder.codec_id())), codecs) != 0;
}

bool states_no_matrix(const SinkKind& kind) { return kind.is_y4m() || kind.is_bare_samples(); }

ColourMatrix assumed_matrix(const VideoFormat& video) {
  return usual_colour(video.picture.size.width, video.picture.size.height).matrix;
}

// Programs show these images as sRGB. Only PNG can state other primaries.
bool needs_tone_mapping(const VideoFormat& video, const SinkKind& kind,
                        const PictureEncoder& encoder, const PictureRequest& request) {
  const bool is_for_screens = kind.is_images() && !is_among(encoder, "tiff,dpx") && !request.format;
  if (!video.light().is_hdr()) return is_for_screens && !is_among(encoder, "png");
  return is_for_screens || (video.picture.bit_depth == 8 && !encoder.is_lossless());
}

Encoding encoding_in_output(const VideoFormat& video, const PixelFormat& format,
                            const SinkKind& kind, const PictureEncoder& encoder,
                            const PictureRequest& request) {
  Encoding encoding = video.encoding();
  if (states_no_matrix(kind)) {
    if (!request.is_decoded && !video.light().is_hdr()) encoding.matrix = assumed_matrix(video);
    return encoding;
  }
  if (encoder.is_lossless() && kind.is_container("matroska")) return encoding;
  // Many players ignore a label of full range, and know only three matrices.
  encoding.is_full_range = format.name.starts_with("yuvj") || is_among(encoder, "mjpeg");
  if (encoding.matrix != ColourMatrix::kBt601 && encoding.matrix != ColourMatrix::kBt2020)
    encoding.matrix = ColourMatrix::kBt709;
  // The decoders of these codecs go by one matrix, whatever the container says.
  if (is_among(encoder, "mjpeg,vp8,webp,theora")) encoding.matrix = ColourMatrix::kBt601;
  if (is_among(encoder, "dnxhd")) encoding.matrix = ColourMatrix::kBt709;
  return encoding;
}

}  // namespace

Labels labels_in_output(Labels pictures, const PixelFormat& format, const SinkKind& kind,
                        const PictureEncoder& encoder, const PictureRequest& request) {
  VideoFormat video = video_for(format.layout, pictures.video);
  if (needs_tone_mapping(video, kind, encoder, request)) video = tone_mapped(video);
  if (!video.is_rgb())
    video.set_encoding(encoding_in_output(video, format, kind, encoder, request));
  // Phones play no H.264 that is coded by fields.
  if (kind.is_viewing_copy() && !request.codec) video.scan = Scan::kProgressive;
  pictures.relabel(video);
  ColourTags& tags = pictures.tags;
  if (is_among(encoder, "prores")) {
    // ProRes has only one number for each of these.
    if (video.colour.matrix == ColourMatrix::kBt601) tags.matrix = AVCOL_SPC_SMPTE170M;
    if (video.colour.transfer == Transfer::kTvGamma) tags.transfer = AVCOL_TRC_BT709;
  }
  if (is_among(encoder, "png") && !video.light().is_hdr()) {
    // A PNG that gave the camera's curve would be shown paler than the video is.
    tags.transfer = video.light().exceeds_bt709() ? AVCOL_TRC_GAMMA22 : AVCOL_TRC_IEC61966_2_1;
    if (!video.light().exceeds_bt709()) tags.primaries = AVCOL_PRI_BT709;
  }
  return pictures;
}

void tell_of_changes(const VideoFormat& pictures, const VideoFormat& output, const SinkKind& kind,
                     const PictureEncoder& encoder, const Notifiers& notifiers) {
  const bool is_copy = !encoder.is_lossless() || kind.is_images();
  const Notify& notify = is_copy ? notifiers.expected_loss : notifiers.loss;
  const PictureFormat &from = pictures.picture, &to = output.picture;
  if (to.bit_depth < from.bit_depth || to.chroma > from.chroma)
    notify(fmt::format("{} {}-bit is reduced to {} {}-bit", name_of(from.chroma), from.bit_depth,
                       name_of(to.chroma), to.bit_depth));
  const bool is_tone_mapped = conversion_between(pictures, output).light.has_value();
  if (is_tone_mapped) notify("its colours are tone-mapped to BT.709");
  const bool is_recoded =
      !is_tone_mapped && !output.is_rgb() && pictures.encoding() != output.encoding();
  if (is_recoded && !is_copy)
    notifiers.advice(describe_change(pictures, output) + ", which players assume of this output");

  VideoFormat assumed = tone_mapped(output);
  if (!output.is_rgb()) assumed.colour.matrix = assumed_matrix(output);
  const bool has_no_labels = kind.is_y4m() || (kind.is_images() && output.light().is_hdr());
  if (has_no_labels && assumed.colour != output.colour)
    notifiers.advice(
        fmt::format("this output cannot state {}, so players will assume {}; .mkv states it",
                    describe_colour(output, assumed), describe_colour(assumed, output)));
  if (pictures.scan != Scan::kProgressive && !encoder.is_lossless() && !encoder.codes_fields() &&
      !kind.is_images())
    notifiers.loss(
        "the video is interlaced, so motion will look combed; -f deinterlace-mc=field or -f ivtc "
        "mends that");
}

}  // namespace wavebrook::media
