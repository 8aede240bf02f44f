#include "codec/vc2/encode/frame_encoder.h"

#include <numeric>

#include "codec/vc2/picture_header.h"
#include "kernels/slices/encode/trimmer.h"

namespace wavebrook::vc2 {
namespace {

void begin_picture(const Plan& plan, uint32_t number, const PackedSlices& slices,
                   std::vector<uint8_t>& units) {
  const SliceGeometry& geometry = plan.geometry;
  const auto count = static_cast<uint32_t>(geometry.slice_count());
  const uint32_t common = std::gcd(slices.size, count);
  const TransformParameters parameters{
      .wavelet = static_cast<uint32_t>(geometry.transform.vertical),
      .depth = static_cast<uint32_t>(geometry.transform.depth),
      .slices_across = static_cast<uint32_t>(geometry.slices.width),
      .slices_down = static_cast<uint32_t>(geometry.slices.height),
      .slice_bytes = {slices.size / common, count / common},
      .prefix_bytes = static_cast<uint32_t>(plan.rules.prefix_bytes),
      .size_scaler = slices.size_scaler};
  const ParseCode code =
      plan.profile == Profile::kLowDelay ? ParseCode::kLdPicture : ParseCode::kHqPicture;
  begin_unit(code,
             write_picture_header(code, plan.sequence.major_version,
                                  {.number = number, .parameters = parameters}),
             slices.size, units);
}

}  // namespace

Result<std::span<uint8_t>> FrameEncoder::encode(const Plan& plan, const PictureView& frame,
                                                int64_t frame_number, Buffer& packet) {
  size_t size = 0;
  for (int i = 0; i < plan.pictures_per_frame(); ++i) {
    const PackedSlices slices = WB_TRY(pack(plan, plan.sequence.picture_in(frame, i)));
    std::vector<uint8_t> headers = i == 0 ? plan.preamble : std::vector<uint8_t>();
    begin_picture(plan, frame_number * plan.pictures_per_frame() + i, slices, headers);
    const size_t start = std::exchange(size, size + headers.size() + slices.size);
    if (size > packet.size()) {
      Buffer larger;
      WB_TRY(stream_.reserve(larger, size, Memory::kHost));
      std::copy_n(packet.data(), start, larger.data());
      packet = std::move(larger);
    }
    stream_.copy(std::copy(headers.begin(), headers.end(), packet.data() + start), slices.data,
                 slices.size);
    WB_TRY(stream_.wait());
  }
  return std::span(packet.data(), size);
}

Result<PackedSlices> FrameEncoder::pack(const Plan& plan, const PictureView& picture) {
  WB_TRY(prepare(plan));
  transform_->analyse(picture);
  const PackedSlices slices = WB_TRY(packer_->pack(plan.slice_bytes));
  if (!plan.trims || slices.index == 0) return slices;
  // The bytes that trimming saves buy the next finer quantiser. A bit is worth 0.13 squared steps.
  constexpr int kBitPrice = 34;
  trim_blocks(stream_, *coefficients_, TrimRules(plan.rules.matrix, slices.index - 1, kBitPrice));
  return packer_->pack(plan.slice_bytes);
}

Status FrameEncoder::prepare(const Plan& plan) {
  if (prepared_ && plan.profile == prepared_->profile && plan.geometry == prepared_->geometry &&
      plan.rules.qps.indices == prepared_->rules.qps.indices)
    return {};
  prepared_.reset();
  const bool is_low_delay = plan.profile == Profile::kLowDelay;
  coefficients_ = WB_TRY(Coefficients::create(
      stream_, plan.geometry, magnitude_after_analysis(plan.geometry, is_low_delay)));
  transform_ = WB_TRY(WaveletTransform::create(*coefficients_));
  packer_ = WB_TRY(prepared(is_low_delay ? ld_packer(stream_, *coefficients_, plan.rules)
                                         : hq_packer(stream_, *coefficients_, plan.rules)));
  prepared_ = plan;
  return {};
}

}  // namespace wavebrook::vc2
