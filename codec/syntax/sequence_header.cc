#include "codec/syntax/sequence_header.h"

#include <algorithm>

#include "codec/syntax/header_coding.h"
#include "codec/syntax/parse_unit.h"

namespace wavebrook {
namespace {

template <class Coder>
void code_sequence_header(Coder& coder, SequenceHeader& header) {
  const auto number = [&](uint32_t& value) { coder.numbers(value); };
  const auto ratio = [&](Rational& value) { coder.numbers(value.numerator, value.denominator); };
  const auto preset = [&](auto& group, auto numbers) {
    coder.group(group, [&](auto& value) {
      coder.numbers(value.index);
      if (value.index == 0) numbers(value.numbers);
    });
  };
  coder.numbers(header.major_version, header.minor_version, header.profile, header.level,
                header.base_format);
  coder.group(header.frame_size, [&](auto& size) { coder.numbers(size[0], size[1]); });
  coder.group(header.chroma, number);
  coder.group(header.scan, number);
  preset(header.frame_rate, ratio);
  preset(header.pixel_aspect, ratio);
  coder.group(header.clean_area, [&](CleanArea& area) {
    coder.numbers(area.width, area.height, area.left, area.top);
  });
  preset(header.signal_range, [&](SignalRange& range) {
    coder.numbers(range.luma_offset, range.luma_excursion, range.chroma_offset,
                  range.chroma_excursion);
  });
  preset(header.colour, [&](ColourNumbers& colour) {
    coder.group(colour.primaries, number);
    coder.group(colour.matrix, number);
    coder.group(colour.transfer, number);
  });
  coder.numbers(header.coding_mode);
}

Rational ratio_of(const std::optional<Preset<Rational>>& preset, std::span<const Rational> table,
                  uint32_t inherited) {
  if (!preset || preset->index >= table.size()) return table[inherited];
  if (preset->index > 0) return table[preset->index];
  return preset->numbers.is_positive() ? preset->numbers : table[inherited];
}

Colour colour_of(const std::optional<Preset<ColourNumbers>>& preset, uint32_t inherited) {
  if (!preset || preset->index >= std::size(kColours)) return kColours[inherited];
  const auto known = [](std::optional<uint32_t> index, auto last) {
    using Enum = decltype(last);
    return index && *index <= static_cast<uint32_t>(last) ? static_cast<Enum>(*index) : Enum{};
  };
  if (preset->index > 0) return kColours[preset->index];
  return {known(preset->numbers.primaries, Primaries::kBt2020),
          known(preset->numbers.matrix, ColourMatrix::kBt2020),
          known(preset->numbers.transfer, Transfer::kHlg)};
}

Status interpret_range(const SequenceHeader& header, const BaseFormat& base, Sequence& sequence) {
  const Preset<SignalRange> preset =
      header.signal_range.value_or(Preset<SignalRange>{base.signal_range});
  if (preset.index >= std::size(kSignalRanges)) {
    return failure("signal range {} is not defined", preset.index);
  }
  const SignalRange range = preset.index == 0 ? preset.numbers : kSignalRanges[preset.index];
  if (range.luma_excursion == 0 || range.chroma_excursion == 0) {
    return failure("the signal range has an excursion of 0");
  }
  sequence.luma_depth = ceil_log2(uint64_t{range.luma_excursion} + 1);
  sequence.chroma_depth = ceil_log2(uint64_t{range.chroma_excursion} + 1);
  const int depth = std::max(sequence.luma_depth, sequence.chroma_depth);
  if (depth > kMaxBitDepth) {
    return beyond_limit("{}-bit samples are beyond the limit of {} bits", depth, kMaxBitDepth);
  }
  sequence.video.picture.bit_depth = std::max(round_up(depth, 2), 8);
  sequence.video.is_full_range = range.luma_offset == 0;
  return {};
}

Status interpret_size(const SequenceHeader& header, const BaseFormat& base, Sequence& sequence) {
  const auto [width, height] = header.frame_size.value_or(std::array{base.width, base.height});
  WB_TRY(check_picture_size(width, height));
  const uint32_t chroma = header.chroma.value_or(static_cast<uint32_t>(base.chroma));
  if (chroma > static_cast<uint32_t>(Chroma::k420)) {
    return failure("chroma format {} is not defined", chroma);
  }
  if (header.coding_mode > 1) return failure("coding mode {} is not defined", header.coding_mode);
  sequence.is_field_coded = header.coding_mode == 1;
  PictureFormat& picture = sequence.video.picture;
  picture.size = {static_cast<int>(width), static_cast<int>(height)};
  picture.chroma = static_cast<Chroma>(chroma);
  const int pictures = sequence.pictures_per_frame();
  if (!picture.divides_evenly(pictures)) {
    return failure("a {}x{} frame does not divide into {} {}", width, height,
                   name_of(picture.chroma), sequence.is_field_coded ? "fields" : "samples");
  }
  return {};
}

}  // namespace

std::vector<uint8_t> write_sequence_header(SequenceHeader header) {
  HeaderWriter writer;
  code_sequence_header(writer, header);
  return writer.bytes();
}

std::vector<uint8_t> sequence_header_unit(const SequenceHeader& header) {
  std::vector<uint8_t> unit;
  begin_unit(ParseCode::kSequenceHeader, write_sequence_header(header), 0, unit);
  return unit;
}

Result<Parsed<SequenceHeader>> read_sequence_header(std::span<const uint8_t> bytes) {
  HeaderReader reader(bytes);
  SequenceHeader header;
  code_sequence_header(reader, header);
  if (!reader.is_whole()) return failure("the sequence header is cut off or garbled");
  return Parsed<SequenceHeader>{header, reader.bytes_read()};
}

PictureFormat Sequence::picture_format() const {
  PictureFormat format = video.picture;
  if (is_field_coded) format.size.height /= 2;
  return format;
}

size_t Sequence::max_unit_size() const {
  constexpr int64_t kSlack = 32 << 20;
  constexpr int kBytesPerSample = 8;
  return std::min<int64_t>(kSlack + kBytesPerSample * picture_format().samples(), UINT32_MAX);
}

Result<Sequence> interpret(const SequenceHeader& header) {
  if (header.base_format >= std::size(kBaseFormats)) {
    return failure("base format {} is not defined", header.base_format);
  }
  const BaseFormat& base = kBaseFormats[header.base_format];
  Sequence sequence{.is_top_field_first = base.is_top_field_first,
                    .major_version = header.major_version};
  WB_TRY(interpret_size(header, base, sequence));
  WB_TRY(interpret_range(header, base, sequence));
  sequence.clean_area = header.clean_area.value_or(
      CleanArea{base.width - 2 * base.clean_margin, base.height, base.clean_margin, 0});
  VideoFormat& video = sequence.video;
  const bool is_interlaced = header.scan ? *header.scan == 1 : base.is_interlaced;
  if (is_interlaced)
    video.scan = base.is_top_field_first ? Scan::kTopFieldFirst : Scan::kBottomFieldFirst;
  video.frame_rate = ratio_of(header.frame_rate, kFrameRates, base.frame_rate);
  video.pixel_aspect = ratio_of(header.pixel_aspect, kPixelAspects, base.pixel_aspect);
  video.colour = colour_of(header.colour, base.colour);
  return sequence;
}

}  // namespace wavebrook
