#include "codec/vc2/decoder.h"

namespace wavebrook::vc2 {
namespace {

// Takes the first unit off `packet`.
Result<std::span<const uint8_t>> take_unit(std::span<const uint8_t>& packet, ParseCode& code) {
  const std::optional<ParseInfo> info = read_parse_info(packet);
  if (!info || info->next_offset < ParseInfo::kSize || info->next_offset > packet.size()) {
    return failure("the packet is cut off");
  }
  code = info->code;
  return std::exchange(packet, packet.subspan(info->next_offset)).first(info->next_offset);
}

}  // namespace

Result<PictureView> Decoder::decode(const CodedFrame& frame) {
  for (int i = 0; i < std::ssize(frame.pictures); ++i) {
    const CodedPicture& picture = frame.pictures[i];
    const uint8_t* bytes = WB_TRY(stream_.stage(std::span(picture.bytes), bytes_));
    const SliceSpan* slices = WB_TRY(stream_.stage(std::span(picture.slices), slices_));
    WB_TRY(reconstruct(picture.coding, bytes, slices, frame.sequence, i));
  }
  return frame_.view();
}

Result<PictureView> Decoder::decode(std::span<const uint8_t> packet) {
  ParseCode code{};
  const std::span<const uint8_t> header = WB_TRY(take_unit(packet, code));
  if (code != ParseCode::kSequenceHeader) return failure("the packet has no sequence header");
  const Sequence sequence =
      WB_TRY(interpret(WB_TRY(read_sequence_header(header.subspan(ParseInfo::kSize))).header));
  for (int i = 0; i < (sequence.is_field_coded ? 2 : 1); ++i) {
    const std::span<const uint8_t> unit = WB_TRY(take_unit(packet, code));
    WB_TRY(decode_unit(unit, code, sequence, i));
  }
  return frame_.view();
}

Status Decoder::decode_unit(std::span<const uint8_t> unit, ParseCode code, const Sequence& sequence,
                            int picture) {
  if (!is_picture(code)) return failure("the packet has no picture");
  const auto parsed =
      WB_TRY(read_picture_header(code, sequence.major_version, unit.subspan(ParseInfo::kSize)));
  const PictureCoding coding =
      WB_TRY(interpret(parsed.header.parameters.value(), is_low_delay(code), sequence));
  const uint8_t* bytes = WB_TRY(stream_.stage(unit, bytes_));
  const auto start = static_cast<uint32_t>(ParseInfo::kSize + parsed.size);
  const SliceSpan* slices =
      WB_TRY(finder_.find({unit, bytes, start, coding.geometry.slice_count(), coding.syntax}));
  WB_TRY(reconstruct(coding, bytes, slices, sequence, picture));
  WB_TRY(stream_.wait());
  return finder_.did_fill() ? Status() : failure("the slices do not fill the picture's unit");
}

Status Decoder::reconstruct(const PictureCoding& coding, const uint8_t* device_bytes,
                            const SliceSpan* device_slices, const Sequence& sequence, int picture) {
  WB_TRY(prepare(coding.geometry));
  WB_TRY(frame_.reshape(stream_, sequence.video.picture, Memory::kDevice));
  unpacker_->unpack(device_bytes, device_slices, coding.syntax);
  transform_->synthesise(sequence.picture_in(frame_.view(), picture),
                         {sequence.luma_depth, sequence.chroma_depth, sequence.chroma_depth});
  return {};
}

Status Decoder::prepare(const SliceGeometry& geometry) {
  if (transform_ && coefficients_->geometry() == geometry) return {};
  WB_TRY(stream_.wait());
  transform_.reset();
  unpacker_.reset();
  coefficients_.reset();
  coefficients_ = WB_TRY(Coefficients::create(stream_, geometry, Magnitude::kLong));
  unpacker_ = WB_TRY(SliceUnpacker::create(*coefficients_));
  transform_ = WB_TRY(WaveletTransform::create(*coefficients_));
  return {};
}

}  // namespace wavebrook::vc2
