#include "codec/vc2/encode/frame_encoder.h"

#include <numeric>

#include "codec/syntax/checksums.h"
#include "codec/vc2/default_matrices.h"
#include "codec/vc2/ffmpeg_rules.h"
#include "codec/vc2/picture_header.h"
#include "kernels/recentre/recentre.h"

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

bool is_too_bright(const Plan& plan, const PackedPicture& packed) {
  // Up to this index only one band is quantised, and that leaves the mean nearly as it is.
  constexpr int kMaxHarmlessIndex = 4;
  if (packed.geometry.transform.vertical != Wavelet::kHaar) return false;
  return plan.profile == Profile::kLowDelay || packed.slices.index > kMaxHarmlessIndex;
}

}  // namespace

Result<EncodedFrame> FrameEncoder::encode(const Plan& plan, const PictureView& frame,
                                          int64_t frame_number, Buffer& packet) {
  std::vector<uint8_t> headers = plan.preamble;
  if (plan.has_checksums) reserve_checksums(plan.pictures_per_frame(), headers);
  size_t size = headers.size();
  WB_TRY(stream_.reserve(packet, size, Memory::kHost));
  std::ranges::copy(headers, packet.data());
  Transform first;
  bool is_capped = false;
  for (int i = 0; i < plan.pictures_per_frame(); ++i) {
    const PictureView picture = plan.sequence.picture_in(frame, i);
    const auto number = static_cast<uint32_t>(frame_number * plan.pictures_per_frame() + i);
    PackedPicture packed = WB_TRY(pack(plan, picture));
    std::span<uint8_t> unit = WB_TRY(write_picture(plan, packed, number, packet, size));
    if (is_too_bright(plan, packed)) {
      packed = WB_TRY(pack_recentred(plan, picture, packed, unit));
      unit = WB_TRY(write_picture(plan, packed, number, packet, size));
    }
    size += unit.size();
    is_capped |= packed.slices.is_capped;
    if (i == 0) first = packed.geometry.transform;
  }
  const std::span<uint8_t> bytes(packet.data(), size);
  if (plan.has_checksums) fill_checksums({&bytes, 1});
  return EncodedFrame{bytes, first, is_capped};
}

Result<std::span<uint8_t>> FrameEncoder::write_picture(const Plan& plan,
                                                       const PackedPicture& packed, uint32_t number,
                                                       Buffer& packet, size_t start) {
  std::vector<uint8_t> header;
  begin_picture(plan, packed.geometry, number, packed.slices, header);
  const size_t size = header.size() + packed.slices.size;
  if (start + size > packet.size()) {
    Buffer larger;
    WB_TRY(stream_.reserve(larger, start + size, Memory::kHost));
    std::copy_n(packet.data(), start, larger.data());
    packet = std::move(larger);
  }
  std::ranges::copy(header, packet.data() + start);
  stream_.copy(packet.data() + start + header.size(), packed.slices.data, packed.slices.size);
  WB_TRY(stream_.wait());
  return std::span(packet.data() + start, size);
}

// While the coarser bands are nearly exact, small blocks can be corrected, which also lowers the
// error. Otherwise only the DC band can take a correction, and only in its own steps.
Result<PackedPicture> FrameEncoder::pack_recentred(const Plan& plan, const PictureView& picture,
                                                   const PackedPicture& first,
                                                   std::span<const uint8_t> unit) {
  constexpr int kSmallSide = 4, kMaxIndexForSmallBlocks = 16;
  const Transform& transform = first.geometry.transform;
  const int dc_index = band_index(first.slices.index, default_matrix(transform).value(), 0);
  const bool is_fine = plan.profile == Profile::kHighQuality && dc_index == 0 &&
                       first.slices.index <= kMaxIndexForSmallBlocks;
  const int step =
      std::min(static_cast<int>((quant_factor(dc_index) + 2) / 4), 1 << picture.format.bit_depth);
  const int dc_side = 1 << transform.depth;
  WB_TRY(decoded_.reshape(stream_, picture.format, Memory::kDevice));
  WB_TRY(recentred_.reshape(stream_, picture.format, Memory::kDevice));
  WB_TRY(decoder_.decode_in_place(unit, plan.sequence, decoded_.view()));
  for (int c = 0; c < kComponents; ++c) {
    recentre(stream_,
             {plane_of(picture, c), plane_of(decoded_.view(), c), plane_of(recentred_.view(), c),
              is_fine ? std::min(kSmallSide, dc_side) : dc_side, step, !is_fine});
  }
  const PackedPicture packed = WB_TRY(pack_as(plan, recentred_.view(), first.geometry));
  return keep_dc_safe(plan, recentred_.view(), packed);
}

Result<PackedPicture> FrameEncoder::pack(const Plan& plan, const PictureView& picture) {
  const PackedPicture packed = WB_TRY(plan.for_graphics ? pack_graphics_or_not(plan, picture)
                                                        : pack_smallest(plan, picture));
  return keep_dc_safe(plan, picture, packed);
}

Result<PackedPicture> FrameEncoder::keep_dc_safe(const Plan& plan, const PictureView& picture,
                                                 const PackedPicture& packed) {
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
  const HaarVerdict verdict = haar_survey_.judge(plan.slice_bytes);
  const bool may_be_exact = verdict.max_index && plan.profile == Profile::kHighQuality;
  bool is_graphics = verdict.is_better;
  bool is_packed = true;
  // Either of two trials makes it graphics. Both must count whatever the picture before was, as
  // more bytes mean less trimming, and so now and then a coarser index.
  if (!is_graphics && may_be_exact) {
    is_graphics = was_graphics_ && packed.slices.index <= verdict.max_index;
    if (!is_graphics) {
      is_graphics = WB_TRY(nearest_haar_index(plan, picture)) <= verdict.max_index;
      is_packed = !was_graphics_;
    }
    if (!is_graphics && !was_graphics_)
      is_graphics = WB_TRY(pack_as(plan, picture, plan.for_graphics.value())).slices.index <=
                    verdict.max_index;
  }
  if (is_graphics == was_graphics_ && is_packed) return packed;
  was_graphics_ = is_graphics;
  return pack_as(plan, picture, geometry());
}

// An index counts if it misses the cap by so little that most slices will still get it.
Result<int> FrameEncoder::nearest_haar_index(const Plan& plan, const PictureView& picture) {
  const Kernels& kernels = *WB_TRY(kernels_for(plan, plan.for_graphics.value()));
  kernels.transform->analyse(picture, plan.bias);
  const PackedSlices slices =
      WB_TRY(kernels.packer->pack(plan.slice_bytes + plan.slice_bytes / 16, plan.trimming));
  return int{slices.index};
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
