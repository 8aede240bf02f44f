#include "codec/vc2/picture_header.h"

#include "codec/syntax/header_coding.h"
#include "codec/vc2/default_matrices.h"

namespace wavebrook::vc2 {
namespace {

template <class Coder>
void code_parameters(Coder& coder, ParseCode code, uint32_t major_version,
                     TransformParameters& parameters) {
  const auto number = [&](uint32_t& value) { coder.numbers(value); };
  coder.numbers(parameters.wavelet, parameters.depth);
  if (major_version >= 3) {
    coder.group(parameters.horizontal_wavelet, number);
    coder.group(parameters.horizontal_only_depth, number);
  }
  coder.numbers(parameters.slices_across, parameters.slices_down);
  if (is_low_delay(code)) {
    coder.numbers(parameters.slice_bytes.numerator, parameters.slice_bytes.denominator);
  } else {
    coder.numbers(parameters.prefix_bytes, parameters.size_scaler);
  }
  coder.group(parameters.custom_matrix, [&](auto& matrix) {
    // More bands than the matrix holds mean a depth that interpret() refuses.
    const uint64_t bands =
        1 + uint64_t{3} * parameters.depth + parameters.horizontal_only_depth.value_or(0);
    for (size_t band = 0; band < std::min<uint64_t>(bands, matrix.size()); ++band) {
      coder.numbers(matrix[band]);
    }
  });
}

template <class Coder>
void code_picture_header(Coder& coder, ParseCode code, uint32_t major_version,
                         PictureHeader& header) {
  coder.fixed(header.number, 32);
  if (is_fragment(code)) {
    FragmentPlace& place = coder.part(header.fragment);
    coder.fixed(place.data_length, 16);
    coder.fixed(place.slice_count, 16);
    if (place.slice_count > 0) {
      coder.fixed(place.x, 16);
      coder.fixed(place.y, 16);
      return;
    }
  }
  code_parameters(coder, code, major_version, coder.part(header.parameters));
}

Result<Transform> interpret_transform(const TransformParameters& parameters) {
  const uint32_t horizontal = parameters.horizontal_wavelet.value_or(parameters.wavelet);
  if (const uint32_t last = std::max(parameters.wavelet, horizontal); last >= kWavelets) {
    return failure("wavelet {} is not defined", last);
  }
  const uint32_t horizontal_only_depth = parameters.horizontal_only_depth.value_or(0);
  if (const uint64_t levels = uint64_t{parameters.depth} + horizontal_only_depth;
      levels > kMaxLevels) {
    return beyond_limit("a transform of {} levels is beyond the limit of {}", levels, kMaxLevels);
  }
  return Transform{static_cast<Wavelet>(parameters.wavelet), static_cast<Wavelet>(horizontal),
                   static_cast<int>(parameters.depth), static_cast<int>(horizontal_only_depth)};
}

Result<Size> interpret_slices(const TransformParameters& parameters) {
  const uint64_t across = parameters.slices_across;
  const uint64_t down = parameters.slices_down;
  if (across == 0 || down == 0) return failure("the slice count is 0");
  if (std::max(across, down) > kMaxSlicesPerSide || across * down > kMaxSlices) {
    return beyond_limit("{}x{} slices are beyond the limit of {} a side and {} in all", across,
                        down, kMaxSlicesPerSide, kMaxSlices);
  }
  return Size{static_cast<int>(across), static_cast<int>(down)};
}

Result<QuantMatrix> interpret_matrix(const TransformParameters& parameters,
                                     const Transform& transform) {
  if (!parameters.custom_matrix) {
    if (const auto matrix = default_matrix(transform)) return *matrix;
    return failure("this transform has no default matrix, and the picture gives none");
  }
  // No slice index is above 255, so a greater entry acts as 255 does.
  QuantMatrix matrix{};
  for (int band = 0; band < kMaxBands; ++band) {
    matrix[band] = std::min((*parameters.custom_matrix)[band], 255U);
  }
  return matrix;
}

}  // namespace

std::vector<uint8_t> write_picture_header(ParseCode code, uint32_t major_version,
                                          PictureHeader header) {
  HeaderWriter writer;
  code_picture_header(writer, code, major_version, header);
  return writer.bytes();
}

Result<Parsed<PictureHeader>> read_picture_header(ParseCode code, uint32_t major_version,
                                                  std::span<const uint8_t> bytes) {
  HeaderReader reader(bytes);
  PictureHeader header;
  code_picture_header(reader, code, major_version, header);
  if (!reader.is_whole()) return failure("the picture header is cut off or garbled");
  return Parsed<PictureHeader>{header, reader.bytes_read()};
}

Result<PictureCoding> interpret(const TransformParameters& parameters, bool is_low_delay,
                                const Sequence& sequence) {
  const Transform transform = WB_TRY(interpret_transform(parameters));
  const Size slices = WB_TRY(interpret_slices(parameters));
  const QuantMatrix matrix = WB_TRY(interpret_matrix(parameters, transform));
  const Rational slice_bytes = parameters.slice_bytes;
  if (parameters.size_scaler == 0) return failure("the size scaler is 0");
  if (slice_bytes.denominator == 0 || slice_bytes.numerator < slice_bytes.denominator) {
    return failure("slices of {}/{} bytes are less than a byte each", slice_bytes.numerator,
                   slice_bytes.denominator);
  }
  return PictureCoding{{sequence.picture_format(), transform, slices},
                       {is_low_delay, parameters.prefix_bytes, parameters.size_scaler, matrix,
                        slice_bytes.numerator, slice_bytes.denominator}};
}

}  // namespace wavebrook::vc2
