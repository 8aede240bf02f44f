#include "codec/vc2/encoder.h"

#include <numeric>

#include "codec/vc2/picture_header.h"
#include "kernels/slices/trimmer.h"

namespace wavebrook::vc2 {
namespace {

ParseCode picture_code(Profile profile) {
  return profile == Profile::kLowDelay ? ParseCode::kLdPicture : ParseCode::kHqPicture;
}

}  // namespace

Result<std::unique_ptr<Encoder>> Encoder::create(Stream& stream, const Plan& plan) {
  auto encoder = std::make_unique<Encoder>(stream, plan);
  const bool is_low_delay = plan.profile == Profile::kLowDelay;
  const Magnitude magnitude = magnitude_after_analysis(plan.geometry, is_low_delay);
  encoder->coefficients_ = WB_TRY(Coefficients::create(stream, plan.geometry, magnitude));
  Coefficients& coefficients = *encoder->coefficients_;
  encoder->transform_ = WB_TRY(WaveletTransform::create(coefficients));
  const auto create_packer = is_low_delay ? SlicePacker::create_ld : SlicePacker::create_hq;
  encoder->packer_ = WB_TRY(create_packer(coefficients, plan.rules));
  return encoder;
}

Result<std::span<uint8_t>> Encoder::encode(const PictureView& frame, int64_t frame_number) {
  const Sequence& sequence = plan_.sequence;
  if (frame.format != sequence.video.picture) {
    return failure("the frame is {}, but the sequence is {}", describe(frame.format),
                   describe(sequence.video.picture));
  }
  const PictureView on_device = WB_TRY(upload_.stage(stream_, frame, Memory::kDevice));
  packet_size_ = 0;
  for (int i = 0; i < plan_.pictures_per_frame(); ++i) {
    const PackedSlices slices = WB_TRY(pack(sequence.picture_in(on_device, i)));
    const auto number = static_cast<uint32_t>(frame_number * plan_.pictures_per_frame() + i);
    std::vector<uint8_t> headers;
    if (i == 0) begin_unit(ParseCode::kSequenceHeader, plan_.sequence_header, 0, headers);
    begin_unit(picture_code(plan_.profile), picture_header(number, slices), slices.size, headers);
    WB_TRY(append(headers, slices));
  }
  return std::span(packet_.data(), packet_size_);
}

bool Encoder::adopt(const Plan& plan) {
  const bool fits = plan.profile == plan_.profile && plan.geometry == plan_.geometry &&
                    plan.rules.ladder.indices == plan_.rules.ladder.indices;
  if (fits) plan_ = plan;
  return fits;
}

Result<PackedSlices> Encoder::pack(const PictureView& picture) {
  transform_->analyse(picture);
  const PackedSlices slices = WB_TRY(packer_->pack(plan_.slice_bytes));
  if (!plan_.trims || slices.index == 0) return slices;
  // The bytes that trimming saves buy the next finer quantiser. A bit is worth 0.13 squared steps.
  constexpr int kBitPrice = 34;
  trim_blocks(*coefficients_, TrimRules(plan_.rules.matrix, slices.index - 1, kBitPrice));
  return packer_->pack(plan_.slice_bytes);
}

std::vector<uint8_t> Encoder::picture_header(uint32_t number, const PackedSlices& slices) const {
  const SliceGeometry& geometry = plan_.geometry;
  const auto count = static_cast<uint32_t>(geometry.slice_count());
  const uint32_t common = std::gcd(slices.size, count);
  const TransformParameters parameters{
      .wavelet = static_cast<uint32_t>(geometry.transform.vertical),
      .depth = static_cast<uint32_t>(geometry.transform.depth),
      .slices_across = static_cast<uint32_t>(geometry.slices.width),
      .slices_down = static_cast<uint32_t>(geometry.slices.height),
      .slice_bytes = {slices.size / common, count / common},
      .prefix_bytes = static_cast<uint32_t>(plan_.rules.prefix_bytes),
      .size_scaler = slices.size_scaler};
  return write_picture_header(picture_code(plan_.profile), plan_.sequence.major_version,
                              {.number = number, .parameters = parameters});
}

Status Encoder::append(std::span<const uint8_t> headers, const PackedSlices& slices) {
  const size_t size = packet_size_ + headers.size() + slices.size;
  if (size > packet_.size()) {
    Buffer larger;
    WB_TRY(stream_.reserve(larger, size, Memory::kHost));
    std::copy_n(packet_.data(), packet_size_, larger.data());
    packet_ = std::move(larger);
  }
  uint8_t* const payload = std::copy(headers.begin(), headers.end(), packet_.data() + packet_size_);
  stream_.copy(payload, slices.data, slices.size);
  packet_size_ = size;
  return stream_.wait();
}

}  // namespace wavebrook::vc2
