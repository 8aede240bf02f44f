#include "codec/vc2/decode/frame_decoder.h"

namespace wavebrook::vc2 {

Status FrameDecoder::decode(const CodedFrame& frame, const PictureView& to) {
  for (int i = 0; i < std::ssize(frame.pictures); ++i) {
    const CodedPicture& picture = frame.pictures[i];
    const uint8_t* bytes = WB_TRY(stream_.stage(std::span<const uint8_t>(picture.bytes), bytes_));
    const SliceSpan* slices = WB_TRY(stream_.stage(std::span(picture.slices), slices_));
    WB_TRY(reconstruct(picture.coding, bytes, slices, frame.sequence,
                       frame.sequence.picture_in(to, i)));
  }
  return {};
}

Status FrameDecoder::decode_in_place(std::span<const uint8_t> unit, const Sequence& sequence,
                                     const PictureView& to) {
  const ParseCode code = code_of(unit);
  const auto parsed =
      WB_TRY(read_picture_header(code, sequence.major_version, unit.subspan(ParseInfo::kSize)));
  const PictureCoding coding =
      WB_TRY(interpret(parsed.header.parameters.value(), is_low_delay(code), sequence));
  const uint8_t* bytes = WB_TRY(stream_.stage(unit, bytes_));
  const auto start = static_cast<uint32_t>(ParseInfo::kSize + parsed.size);
  const SliceSpan* slices =
      WB_TRY(finder_.find({unit, bytes, start, coding.geometry.slice_count(), coding.syntax}));
  WB_TRY(reconstruct(coding, bytes, slices, sequence, to));
  WB_TRY(stream_.wait());
  return finder_.did_fill() ? Status() : failure("the slices do not fill the picture's unit");
}

Status FrameDecoder::reconstruct(const PictureCoding& coding, const uint8_t* device_bytes,
                                 const SliceSpan* device_slices, const Sequence& sequence,
                                 const PictureView& to) {
  WB_TRY(prepare(coding.geometry));
  unpacker_->unpack(device_bytes, device_slices, coding.syntax);
  transform_->synthesise(to, {sequence.luma_depth, sequence.chroma_depth, sequence.chroma_depth});
  return {};
}

Status FrameDecoder::prepare(const SliceGeometry& geometry) {
  if (transform_ && coefficients_->geometry() == geometry) return {};
  WB_TRY(stream_.wait());
  transform_.reset();
  unpacker_.reset();
  coefficients_.reset();
  coefficients_ = WB_TRY(Coefficients::create(stream_, geometry, Magnitude::kLong));
  unpacker_ = WB_TRY(prepared(slice_unpacker(stream_, *coefficients_)));
  transform_ = WB_TRY(WaveletTransform::create(*coefficients_));
  return {};
}

}  // namespace wavebrook::vc2
