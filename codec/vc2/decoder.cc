#include "codec/vc2/decoder.h"

namespace wavebrook::vc2 {

Result<PictureView> Decoder::decode(const CodedFrame& frame) {
  const Sequence& sequence = frame.sequence;
  WB_TRY(frame_.reshape(stream_, sequence.video.picture, Memory::kDevice));
  const CodedDepths depths = {sequence.luma_depth, sequence.chroma_depth, sequence.chroma_depth};
  for (int i = 0; i < std::ssize(frame.pictures); ++i) {
    const CodedPicture& picture = frame.pictures[i];
    WB_TRY(decode(picture.coding, picture.bytes, picture.slices, depths,
                  sequence.picture_in(frame_.view(), i)));
  }
  return frame_.view();
}

Status Decoder::decode(const PictureCoding& coding, std::span<const uint8_t> bytes,
                       std::span<const SliceSpan> slices, const CodedDepths& depths,
                       const PictureView& target) {
  WB_TRY(prepare(coding.geometry));
  const uint8_t* device_bytes = WB_TRY(place_on_device(bytes, bytes_));
  const SliceSpan* device_slices = WB_TRY(place_on_device(slices, slices_));
  unpacker_->unpack(device_bytes, device_slices, coding.syntax);
  transform_->synthesise(target, depths);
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

template <class T>
Result<const T*> Decoder::place_on_device(std::span<const T> values, Buffer& buffer) {
  if (!stream_.is_remote(Memory::kHost, Memory::kDevice)) return values.data();
  WB_TRY(stream_.reserve(buffer, values.size_bytes(), Memory::kDevice));
  stream_.copy(buffer.data(), values.data(), values.size_bytes());
  return buffer.data<T>();
}

Result<PictureView> decode_packet(Stream& stream, Decoder& decoder,
                                  std::span<const uint8_t> packet) {
  std::string damage;
  FrameReader reader(bytes_from(packet), [&](const std::string& line) { damage = line; });
  const std::optional<CodedFrame> frame = WB_TRY(reader.next());
  if (!frame || !damage.empty()) return mismatch("the coded frame cannot be read back: {}", damage);
  const PictureView picture = WB_TRY(decoder.decode(*frame));
  WB_TRY(stream.wait());
  return picture;
}

}  // namespace wavebrook::vc2
