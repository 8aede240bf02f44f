#include "codec/media/labels.h"

#include <fmt/format.h>

extern "C" {
#include <libavutil/dovi_meta.h>
#include <libavutil/mastering_display_metadata.h>
}

#include <algorithm>

#include "codec/media/ffmpeg.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {
namespace {

// These three give FFmpeg's number for each of ours.
constexpr int kPrimaries[] = {AVCOL_PRI_BT709,    AVCOL_PRI_SMPTE170M, AVCOL_PRI_BT470BG,
                              AVCOL_PRI_SMPTE428, AVCOL_PRI_BT2020,    AVCOL_PRI_SMPTE432};
constexpr int kMatrices[] = {AVCOL_SPC_BT709,    AVCOL_SPC_BT470BG,    AVCOL_SPC_YCGCO,
                             AVCOL_SPC_RGB,      AVCOL_SPC_BT2020_NCL, AVCOL_SPC_FCC,
                             AVCOL_SPC_SMPTE240M};
constexpr int kTransfers[] = {AVCOL_TRC_BT709,    AVCOL_TRC_BT1361_ECG, AVCOL_TRC_LINEAR,
                              AVCOL_TRC_SMPTE428, AVCOL_TRC_SMPTE2084,  AVCOL_TRC_ARIB_STD_B67};
// The number is the same in all three of FFmpeg's lists.
constexpr int kUnspecified = AVCOL_SPC_UNSPECIFIED;

template <class Enum>
Enum find_or(std::span<const int> table, int tag, Enum otherwise) {
  const auto found = std::find(table.begin(), table.end(), tag);
  return found == table.end() ? otherwise : static_cast<Enum>(found - table.begin());
}

Colour colour_of(ColourTags tags, const Colour& otherwise) {
  if (tags.matrix == AVCOL_SPC_SMPTE170M) tags.matrix = AVCOL_SPC_BT470BG;
  if (tags.matrix == AVCOL_SPC_BT2020_CL) tags.matrix = AVCOL_SPC_BT2020_NCL;
  if (tags.primaries == AVCOL_PRI_SMPTE431) tags.primaries = AVCOL_PRI_SMPTE432;
  return {find_or(kPrimaries, tags.primaries, otherwise.primaries),
          find_or(kMatrices, tags.matrix, otherwise.matrix),
          find_or(kTransfers, tags.transfer, otherwise.transfer)};
}

// What the tags leave open is guessed from the size, or for HDR is BT.2020.
Colour guessed_colour(const ColourTags& tags, Size size) {
  const bool is_hdr =
      tags.transfer == AVCOL_TRC_SMPTE2084 || tags.transfer == AVCOL_TRC_ARIB_STD_B67;
  return colour_of(tags, is_hdr ? Colour{Primaries::kBt2020, ColourMatrix::kBt2020}
                                : usual_colour(size.width, size.height));
}

template <class Record>
std::optional<Record> record_in(const SideData& side_data, AVPacketSideDataType type) {
  const auto found = side_data.find(type);
  if (found == side_data.end() || found->second.size() < sizeof(Record)) return std::nullopt;
  Record record{};
  std::memcpy(&record, found->second.data(), sizeof record);
  return record;
}

// The content's own peak says more than that of the display on which it was graded.
int peak_nits_of(const SideData& side_data) {
  constexpr double kMaxNits = 10000;
  double nits = 0;
  const auto display =
      record_in<AVMasteringDisplayMetadata>(side_data, AV_PKT_DATA_MASTERING_DISPLAY_METADATA);
  if (display && display->has_luminance != 0)
    nits = positive(display->max_luminance).value_or(Rational{0}).value();
  const auto content =
      record_in<AVContentLightMetadata>(side_data, AV_PKT_DATA_CONTENT_LIGHT_LEVEL);
  if (content && content->MaxCLL > 0) nits = content->MaxCLL;
  return static_cast<int>(std::min(nits, kMaxNits));
}

Scan declared_scan(AVFieldOrder declared) {
  // FFmpeg's own tools write TB for top first, whatever its documentation says.
  if (declared == AV_FIELD_TT || declared == AV_FIELD_TB) return Scan::kTopFieldFirst;
  if (declared == AV_FIELD_BB || declared == AV_FIELD_BT) return Scan::kBottomFieldFirst;
  return Scan::kProgressive;
}

int first_specified(int tag, int otherwise) { return tag != kUnspecified ? tag : otherwise; }

using DisplayMatrix = std::array<std::array<int32_t, 3>, 3>;

DisplayMatrix display_matrix_of(const SideData& side_data) {
  constexpr DisplayMatrix kUpright = {{{1}, {0, 1}}};
  return record_in<DisplayMatrix>(side_data, AV_PKT_DATA_DISPLAYMATRIX).value_or(kUpright);
}

Properties properties_of(const Labels& labels) {
  const VideoFormat& video = labels.video;
  const auto text_of = [](auto... values) {
    return (fmt::format("{} ", static_cast<double>(values)) + ...);
  };
  Properties properties = {
      {"pixel aspect", text_of(video.pixel_aspect.value())},
      {"colour", text_of(video.colour.primaries, video.colour.matrix, video.colour.transfer)},
      {"range", text_of(video.is_full_range)},
      {"chroma siting", text_of(labels.siting().across, labels.siting().down)}};
  for (const auto& [type, bytes] : labels.side_data)
    properties[side_data_name(type)].append(bytes.begin(), bytes.end());
  return properties;
}

}  // namespace

Siting Labels::siting() const {
  // AVChromaLocation counts unspecified, left, centre, top left, top, bottom left and bottom.
  constexpr Siting kSitings[] = {{0, 1}, {0, 1}, {1, 1}, {0, 0}, {1, 0}, {0, 2}, {1, 2}};
  return kSitings[std::clamp<int>(tags.chroma_location, 0, std::size(kSitings) - 1)];
}

Orientation Labels::orientation() const {
  const DisplayMatrix matrix = display_matrix_of(side_data);
  const bool transposes = std::abs(int64_t{matrix[0][1]}) > std::abs(int64_t{matrix[0][0]});
  if (transposes) return {true, matrix[1][0] < 0, matrix[0][1] < 0};
  return {false, matrix[0][0] < 0, matrix[1][1] < 0};
}

bool Labels::is_rotated() const {
  const DisplayMatrix matrix = display_matrix_of(side_data);
  const bool is_tilted = matrix[0][0] != 0 && matrix[0][1] != 0;
  return is_tilted || orientation() != Orientation();
}

void Labels::forget_rotation() { side_data.erase(AV_PKT_DATA_DISPLAYMATRIX); }

void Labels::keep_as_rgb() {
  tags.matrix = AVCOL_SPC_RGB;
  video.set_encoding(kRgb);
}

void Labels::relabel(const VideoFormat& converted) {
  if (converted.colour.matrix != video.colour.matrix) tags.matrix = kUnspecified;
  if (converted.colour.transfer != video.colour.transfer) tags.transfer = kUnspecified;
  if (converted.colour.primaries != video.colour.primaries) {
    tags.primaries = kUnspecified;
    side_data.erase(AV_PKT_DATA_ICC_PROFILE);
  }
  if (video.light().is_hdr() && !converted.light().is_hdr()) {
    for (const int type : {AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_CONTENT_LIGHT_LEVEL,
                           AV_PKT_DATA_DOVI_CONF})
      side_data.erase(type);
  }
  video = converted;
}

void Labels::take(const GivenLabels& given, Size size) {
  tags.primaries = given.primaries.value_or(tags.primaries);
  tags.matrix = given.matrix.value_or(tags.matrix);
  tags.transfer = given.transfer.value_or(tags.transfer);
  if (given.primaries || given.matrix || given.transfer) video.colour = guessed_colour(tags, size);
  video.is_full_range = given.is_full_range.value_or(video.is_full_range);
  if (!given.display_aspect) return;
  const AVRational pixel_aspect = av_div_q(to_av(*given.display_aspect), {size.width, size.height});
  video.pixel_aspect = positive(pixel_aspect).value_or(video.pixel_aspect);
}

bool Labels::states_transfer() const { return tags.transfer != kUnspecified; }

Status Labels::check_conversion(const VideoFormat& converted) const {
  const auto dolby = record_in<AVDOVIDecoderConfigurationRecord>(side_data, AV_PKT_DATA_DOVI_CONF);
  if (dolby && dolby->dv_bl_signal_compatibility_id == 0)
    return failure(
        "it is Dolby Vision of profile {}, whose pictures have false colours without Dolby's own "
        "processing; use an HDR10 or HLG version of it",
        dolby->dv_profile);
  const bool is_unknown = tags.matrix == AVCOL_SPC_ICTCP || tags.matrix == AVCOL_SPC_SMPTE2085;
  if (!is_unknown || converted.colour == video.colour) return {};
  return failure("its matrix, {}, cannot be converted",
                 av_color_space_name(static_cast<AVColorSpace>(tags.matrix)));
}

Labels labels_of(const InputInfo& input, const AVFrame& frame) {
  const AVCodecParameters& declared = *input.declared;
  const SampleTraits samples = traits_of(frame);
  Labels labels{.tags = {first_specified(frame.color_primaries, declared.color_primaries),
                         first_specified(frame.colorspace, declared.color_space),
                         first_specified(frame.color_trc, declared.color_trc),
                         frame.chroma_location}};
  if (samples.is_rgb) labels.tags.matrix = AVCOL_SPC_BT709;
  if (labels.tags.matrix == AVCOL_SPC_RGB && samples.is_grey) labels.tags.matrix = kUnspecified;
  VideoFormat& video = labels.video;
  video.frame_rate = input.frame_rate.value_or(video.frame_rate);
  const Rational frames_aspect = positive(frame.sample_aspect_ratio).value_or(Rational());
  video.pixel_aspect = input.pixel_aspect.value_or(frames_aspect);
  video.scan = scan_of(frame);
  if (video.scan == Scan::kProgressive) video.scan = declared_scan(declared.field_order);
  const int range =
      frame.color_range != AVCOL_RANGE_UNSPECIFIED ? frame.color_range : declared.color_range;
  const bool is_usually_full = samples.is_grey || samples.name.starts_with("yuvj");
  const bool is_full =
      range == AVCOL_RANGE_UNSPECIFIED ? is_usually_full : range == AVCOL_RANGE_JPEG;
  video.is_full_range = is_full && !samples.is_rgb;
  video.colour = guessed_colour(labels.tags, samples.size);
  // The container's side data overrides the frame's.
  labels.side_data = input.side_data;
  labels.side_data.merge(side_data_of(frame));
  video.peak_nits = peak_nits_of(labels.side_data);
  return labels;
}

Labels labels_of(const InputInfo& input, const Sequence& sequence) {
  const VideoFormat& from_header = sequence.video;
  const AVCodecParameters& declared = *input.declared;
  const Colour colour = from_header.colour;
  Labels labels{
      from_header,
      {first_specified(declared.color_primaries, kPrimaries[static_cast<int>(colour.primaries)]),
       first_specified(declared.color_space, kMatrices[static_cast<int>(colour.matrix)]),
       first_specified(declared.color_trc, kTransfers[static_cast<int>(colour.transfer)]),
       declared.chroma_location}};
  labels.video.colour = colour_of(labels.tags, colour);
  labels.video.is_full_range |= declared.color_range == AVCOL_RANGE_JPEG;
  if (sequence.is_rgb()) {
    labels.tags.matrix = AVCOL_SPC_BT709;
    labels.video.set_encoding({});
  }
  // A container may round the aspect that it was given, so a slight difference is not meant.
  const Rational of_container = input.pixel_aspect.value_or(from_header.pixel_aspect);
  if (std::abs(of_container.value() / from_header.pixel_aspect.value() - 1) > 0.005)
    labels.video.pixel_aspect = of_container;
  labels.side_data = input.side_data;
  labels.video.peak_nits = peak_nits_of(labels.side_data);
  return labels;
}

Properties properties_of(const InputInfo& input, const AVFrame& frame) {
  Properties properties = properties_of(labels_of(input, frame));
  // The container's aspect may hide the frame's.
  if (const std::optional<Rational> aspect = positive(frame.sample_aspect_ratio))
    properties["pixel aspect"] = fmt::format("{} ", aspect->value());
  return properties;
}

Properties properties_of(const InputInfo& input, const Sequence& sequence) {
  Properties properties = properties_of(labels_of(input, sequence));
  properties["pixel aspect"] = fmt::format("{} ", sequence.video.pixel_aspect.value());
  properties["source's layout"] = sequence.source.value_or(SourceLayout{}).pixel_format;
  if (!input.has_timestamps)
    properties["frame rate"] = fmt::to_string(sequence.video.frame_rate.value());
  return properties;
}

Labels labels_of(const VideoFormat& video) {
  return {video, {kUnspecified, kUnspecified, kUnspecified}};
}

bool keeps_colour(const VideoFormat& written, const Labels& labels) {
  const bool is_log =
      labels.tags.transfer == AVCOL_TRC_LOG || labels.tags.transfer == AVCOL_TRC_LOG_SQRT;
  return written.colour == labels.video.colour &&
         written.is_full_range == labels.video.is_full_range && !is_log;
}

ColourTags stated_tags(const Labels& labels) {
  const Colour& colour = labels.video.colour;
  int matrix = kMatrices[static_cast<int>(colour.matrix)];
  if (matrix == AVCOL_SPC_BT470BG && colour.primaries == Primaries::kBt601With525Lines)
    matrix = AVCOL_SPC_SMPTE170M;
  return {first_specified(labels.tags.primaries, kPrimaries[static_cast<int>(colour.primaries)]),
          first_specified(labels.tags.matrix, matrix),
          first_specified(labels.tags.transfer, kTransfers[static_cast<int>(colour.transfer)]),
          labels.tags.chroma_location};
}

std::map<std::string, std::string> colour_names(const Labels& labels) {
  const ColourTags tags = stated_tags(labels);
  const auto known = [](const char* name) { return name != nullptr ? name : "unknown"; };
  return {
      {"matrix", known(av_color_space_name(static_cast<AVColorSpace>(tags.matrix)))},
      {"range", labels.video.is_full_range ? "full" : "video"},
      {"primaries", known(av_color_primaries_name(static_cast<AVColorPrimaries>(tags.primaries)))},
      {"transfer",
       known(av_color_transfer_name(static_cast<AVColorTransferCharacteristic>(tags.transfer)))}};
}

void apply_labels(const Labels& labels, AVCodecParameters& parameters) {
  constexpr AVFieldOrder kFieldOrders[] = {AV_FIELD_PROGRESSIVE, AV_FIELD_TT, AV_FIELD_BB};
  const VideoFormat& video = labels.video;
  const ColourTags tags = stated_tags(labels);
  parameters.codec_type = AVMEDIA_TYPE_VIDEO;
  parameters.width = video.picture.size.width;
  parameters.height = video.picture.size.height;
  parameters.format = pixel_format_of(video.picture);
  parameters.sample_aspect_ratio = to_av(video.pixel_aspect);
  parameters.field_order = kFieldOrders[static_cast<int>(video.scan)];
  parameters.color_range = video.is_full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  parameters.color_primaries = static_cast<AVColorPrimaries>(tags.primaries);
  parameters.color_space = static_cast<AVColorSpace>(tags.matrix);
  parameters.color_trc = static_cast<AVColorTransferCharacteristic>(tags.transfer);
  parameters.chroma_location = static_cast<AVChromaLocation>(tags.chroma_location);
}

Scan scan_of(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  const bool is_interlaced = (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
  const bool is_top_first = (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
  const bool is_interlaced = frame.interlaced_frame != 0;
  const bool is_top_first = frame.top_field_first != 0;
#endif
  if (!is_interlaced) return Scan::kProgressive;
  return is_top_first ? Scan::kTopFieldFirst : Scan::kBottomFieldFirst;
}

void set_scan(AVFrame& frame, Scan scan) {
#ifdef AV_FRAME_FLAG_INTERLACED
  if (scan != Scan::kProgressive) frame.flags |= AV_FRAME_FLAG_INTERLACED;
  if (scan == Scan::kTopFieldFirst) frame.flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
  frame.interlaced_frame = scan != Scan::kProgressive ? 1 : 0;
  frame.top_field_first = scan == Scan::kTopFieldFirst ? 1 : 0;
#endif
}

}  // namespace wavebrook::media
