#include "codec/media/given_labels.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

struct NamedTag {
  std::string_view name;
  int number;
};
using NamedTags = std::vector<NamedTag>;

// FFmpeg's names come first, and then the short ones that our own reports print.
template <class Tag>
NamedTags named_tags(const char* (*ffmpegs_name)(Tag), std::initializer_list<Tag> tags,
                     const NamedTags& own) {
  NamedTags all;
  for (const Tag tag : tags) all.push_back({ffmpegs_name(tag), tag});
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

NamedTags matrix_names() {
  return named_tags(av_color_space_name,
                    {AVCOL_SPC_BT709, AVCOL_SPC_BT470BG, AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT2020_NCL,
                     AVCOL_SPC_SMPTE240M, AVCOL_SPC_FCC, AVCOL_SPC_YCGCO},
                    {{"bt601", AVCOL_SPC_SMPTE170M}, {"bt2020", AVCOL_SPC_BT2020_NCL}});
}

NamedTags primaries_names() {
  return named_tags(av_color_primaries_name,
                    {AVCOL_PRI_BT709, AVCOL_PRI_BT470M, AVCOL_PRI_BT470BG, AVCOL_PRI_SMPTE170M,
                     AVCOL_PRI_SMPTE240M, AVCOL_PRI_FILM, AVCOL_PRI_BT2020, AVCOL_PRI_SMPTE428,
                     AVCOL_PRI_SMPTE431, AVCOL_PRI_SMPTE432, AVCOL_PRI_EBU3213},
                    {{"p3", AVCOL_PRI_SMPTE432}});
}

NamedTags transfer_names() {
  return named_tags(
      av_color_transfer_name,
      {AVCOL_TRC_BT709, AVCOL_TRC_GAMMA22, AVCOL_TRC_GAMMA28, AVCOL_TRC_SMPTE170M,
       AVCOL_TRC_SMPTE240M, AVCOL_TRC_LINEAR, AVCOL_TRC_LOG, AVCOL_TRC_LOG_SQRT,
       AVCOL_TRC_IEC61966_2_4, AVCOL_TRC_BT1361_ECG, AVCOL_TRC_IEC61966_2_1, AVCOL_TRC_BT2020_10,
       AVCOL_TRC_BT2020_12, AVCOL_TRC_SMPTE2084, AVCOL_TRC_SMPTE428, AVCOL_TRC_ARIB_STD_B67},
      {{"pq", AVCOL_TRC_SMPTE2084}, {"hlg", AVCOL_TRC_ARIB_STD_B67}});
}

// The name has been checked against the option's choices.
std::optional<int> number_of(const std::optional<std::string>& name, const NamedTags& tags) {
  if (!name) return std::nullopt;
  return tags[chosen<int>(names_of(tags), *name)].number;
}

}  // namespace

Options LabelOptions::declare() {
  return {{"--input-matrix",
           "NAME",
           &matrix,
           "The input's matrix, whatever it says, such as bt709 or smpte170m",
           {},
           names_of(matrix_names())},
          {"--input-range", "NAME", &range, "Its range: full or video", {}, {"full", "video"}},
          {"--input-primaries",
           "NAME",
           &primaries,
           "Its primaries, such as bt709 or bt2020",
           {},
           names_of(primaries_names())},
          {"--input-transfer",
           "NAME",
           &transfer,
           "Its transfer, such as bt709, smpte2084 or arib-std-b67",
           {},
           names_of(transfer_names())},
          {"--input-aspect", "W:H", &aspect,
           "The shape in which its whole picture is shown, such as 16:9"}};
}

Result<GivenLabels> LabelOptions::labels() const {
  constexpr int kMaxTerm = 100'000;
  GivenLabels given{number_of(primaries, primaries_names()), number_of(matrix, matrix_names()),
                    number_of(transfer, transfer_names())};
  if (range) given.is_full_range = range == "full";
  if (!aspect) return given;
  AVRational ratio{};
  if (av_parse_ratio(&ratio, aspect->c_str(), kMaxTerm, AV_LOG_MAX_OFFSET, nullptr) >= 0)
    given.display_aspect = positive(ratio);
  if (given.display_aspect) return given;
  return bad_usage("--input-aspect takes a width and a height, such as 16:9, not \"{}\"", *aspect);
}

}  // namespace wavebrook::media
