#include "codec/vc2/encode/frame_encoder.h"

#include <numeric>

#include "codec/syntax/checksums.h"
#include "codec/vc2/default_matrices.h"
#include "codec/vc2/ffmpeg_rules.h"
#include "codec/vc2/picture_header.h"

namespace wavebrook::vc2 {
namespace {

void begin_picture(const Plan& plan, const SliceGeometry& geometry, uint32_t number,
                   const PackedSlices& slices, std::vector<uint8_t>& units) {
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

Result<EncodedFrame> FrameEncoder::encode(const Plan& plan, const PictureView& frame,
                                          int64_t frame_number, Buffer& packet) {
  size_t size = 0;
  Transform first;
  bool is_capped = false;
  for (int i = 0; i < plan.pictures_per_frame(); ++i) {
    const auto [geometry, slices] = WB_TRY(pack(plan, plan.sequence.picture_in(frame, i)));
    is_capped |= slices.is_capped;
    std::vector<uint8_t> headers;
    if (i == 0) {
      first = geometry.transform;
      headers = plan.preamble;
      if (plan.has_checksums) reserve_checksums(plan.pictures_per_frame(), headers);
    }
    begin_picture(plan, geometry, frame_number * plan.pictures_per_frame() + i, slices, headers);
    const size_t start = size;
    size += headers.size() + slices.size;
    if (size > packet.size()) {
      Buffer larger;
      WB_TRY(stream_.reserve(larger, size, Memory::kHost));
      std::copy_n(packet.data(), start, larger.data());
      packet = std::move(larger);
    }
    std::ranges::copy(headers, packet.data() + start);
    stream_.copy(packet.data() + start + headers.size(), slices.data, slices.size);
    WB_TRY(stream_.wait());
  }
  const std::span<uint8_t> bytes(packet.data(), size);
  if (plan.has_checksums) fill_checksums({&bytes, 1});
  return EncodedFrame{bytes, first, is_capped};
}

Result<PackedPicture> FrameEncoder::pack(const Plan& plan, const PictureView& picture) {
  const PackedPicture packed = WB_TRY(plan.for_graphics ? pack_graphics_or_not(plan, picture)
                                                        : pack_smallest(plan, picture));
  if (plan.shallower && packed.slices.largest_dc_sum > ffmpeg::kMaxDcSum)
    return pack_as(plan, picture, *plan.shallower);
  return packed;
}

Result<PackedPicture> FrameEncoder::pack_smallest(const Plan& plan, const PictureView& picture) {
  const auto measure = [&](const PictureView& sample, size_t candidate) -> Result<size_t> {
    // A sample has slices of the same size.
    SliceGeometry geometry = plan.geometries[candidate];
    const auto in_proportion = [&](int Size::*side) {
      return divide_up(geometry.slices.*side * sample.format.size.*side,
                       geometry.format.size.*side);
    };
    geometry.slices = {in_proportion(&Size::width), in_proportion(&Size::height)};
    geometry.format = sample.format;
    return WB_TRY(pack_as(plan, sample, geometry)).slices.size;
  };
  return pack_as(plan, picture,
                 plan.geometries[WB_TRY(survey_.choose(picture, plan.geometries.size(), measure))]);
}

// Waiting for the survey would leave a GPU idle. So the picture is packed as the last one was, and
// again if the survey says otherwise.
Result<PackedPicture> FrameEncoder::pack_graphics_or_not(const Plan& plan,
                                                         const PictureView& picture) {
  const auto geometry = [&] {
    return was_graphics_ ? plan.for_graphics.value() : plan.geometries[0];
  };
  WB_TRY(haar_survey_.prepare());
  const Kernels& kernels = *WB_TRY(kernels_for(plan, geometry()));
  kernels.transform->analyse(picture, plan.bias);
  kernels.packer->start(plan.slice_bytes, plan.trimming);
  haar_survey_.start(picture);
  const PackedPicture packed = WB_TRY(pack_analysed(plan, kernels));
  const bool is_graphics = haar_survey_.is_haar_better(plan.slice_bytes);
  if (is_graphics == was_graphics_) return packed;
  was_graphics_ = is_graphics;
  return pack_as(plan, picture, geometry());
}

Result<PackedPicture> FrameEncoder::pack_as(const Plan& plan, const PictureView& picture,
                                            const SliceGeometry& geometry) {
  const Kernels& kernels = *WB_TRY(kernels_for(plan, geometry));
  kernels.transform->analyse(picture, plan.bias);
  return pack_analysed(plan, kernels);
}

Result<PackedPicture> FrameEncoder::pack_analysed(const Plan& plan, const Kernels& kernels) {
  PackedSlices slices = WB_TRY(kernels.packer->pack(plan.slice_bytes, plan.trimming));
  // A picture that reaches index 0 may be lossless without trimming.
  if (slices.is_trimmed && slices.index == 0)
    slices = WB_TRY(kernels.packer->pack(plan.slice_bytes, Trimming::kOff));
  return PackedPicture{kernels.geometry, slices};
}

Result<FrameEncoder::Kernels*> FrameEncoder::kernels_for(const Plan& plan,
                                                         const SliceGeometry& geometry) {
  if (!prepared_ || plan.profile != prepared_->profile ||
      plan.geometries != prepared_->geometries ||
      plan.rules.qps.indices != prepared_->rules.qps.indices ||
      plan.rules.max_block_bytes != prepared_->rules.max_block_bytes) {
    kernels_.clear();
    prepared_ = plan;
  }
  const auto found = std::ranges::find(kernels_, geometry, &Kernels::geometry);
  if (found != kernels_.end()) return &*found;

  const bool is_low_delay = plan.profile == Profile::kLowDelay;
  SliceRules rules = plan.rules;
  rules.matrix = default_matrix(geometry.transform).value();
  Kernels kernels{geometry};
  kernels.coefficients = WB_TRY(
      Coefficients::create(stream_, geometry, magnitude_after_analysis(geometry, is_low_delay)));
  kernels.transform = WB_TRY(WaveletTransform::create(*kernels.coefficients));
  kernels.packer =
      WB_TRY(prepared(is_low_delay ? ld_packer(stream_, *kernels.coefficients, rules)
                                   : hq_packer(stream_, *kernels.coefficients, rules)));
  return &kernels_.emplace_back(std::move(kernels));
}

}  // namespace wavebrook::vc2
