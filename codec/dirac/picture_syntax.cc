#include "codec/dirac/picture_syntax.h"

#include <algorithm>

#include "codec/syntax/header_coding.h"
#include "kernels/quantiser/quantiser.h"

namespace wavebrook::dirac {
namespace {

constexpr int kPictureBit = 0x08;
constexpr int kReferenceBit = 0x04;
constexpr int kPlainBit = 0x40;

// Each preset is a length and a separation.
constexpr std::array<uint32_t, 2> kBlockPresets[] = {{}, {8, 4}, {12, 8}, {16, 12}, {24, 16}};

template <class Coder>
void code_header(Coder& coder, PictureHeader& header) {
  coder.fixed(header.number, 32);
  coder.signed_numbers(std::span(header.references).first(header.reference_count));
  if (header.is_reference) coder.signed_numbers({&header.retired, 1});
}

template <class Coder>
void code_prediction(Coder& coder, int reference_count, PredictionSyntax& syntax) {
  const auto scaled = [&](auto& group) {
    coder.numbers(group.first);
    coder.signed_numbers(group.second);
  };
  coder.numbers(syntax.block_preset);
  if (syntax.block_preset == 0)
    coder.numbers(syntax.blocks[0], syntax.blocks[1], syntax.blocks[2], syntax.blocks[3]);
  coder.numbers(syntax.precision);
  coder.group(syntax.global, [&](auto& both) {
    for (GlobalSyntax& global : std::span(both).first(reference_count)) {
      coder.group(global.pan, [&](auto& pan) { coder.signed_numbers(pan); });
      coder.group(global.matrix, scaled);
      coder.group(global.perspective, scaled);
    }
  });
  coder.numbers(syntax.mode);
  coder.group(syntax.weights, [&](auto& weights) {
    coder.numbers(weights.first);
    coder.signed_numbers(std::span(weights.second).first(reference_count));
    if (reference_count == 1) weights.second[1] = 1;
  });
  coder.align();
  for (int block = 0; block < kMotionBlocks; ++block) {
    if (block >= kVectors + 2 * reference_count && block < kDcValues) continue;
    auto length = static_cast<uint32_t>(syntax.motion[block].size());
    coder.numbers(length);
    coder.block(syntax.motion[block], length);
  }
}

template <class Coder>
void code_residual(Coder& coder, ResidualSyntax& syntax) {
  coder.numbers(syntax.wavelet, syntax.depth);
  if (syntax.depth > kMaxLevels) return;  // check_residual() refuses such a depth.
  coder.group(syntax.codeblocks, [&](Codeblocks& codeblocks) {
    for (auto& count : std::span(codeblocks.counts).first(syntax.depth + 1))
      coder.numbers(count[0], count[1]);
    coder.numbers(codeblocks.mode);
  });
  syntax.bands.resize(kComponents * (1 + 3 * syntax.depth));
  for (CodedBand& band : syntax.bands) {
    coder.align();
    auto length = static_cast<uint32_t>(band.bytes.size());
    coder.numbers(length);
    if (length == 0) continue;
    coder.numbers(band.index);
    coder.block(band.bytes, length);
  }
}

template <class Coder>
void code_body(Coder& coder, int reference_count, PictureBody& body) {
  if (reference_count > 0) {
    code_prediction(coder, reference_count, body.prediction);
    uint32_t is_zero = !body.has_residual;
    coder.fixed(is_zero, 1);
    body.has_residual = is_zero == 0;
  }
  if (body.has_residual) code_residual(coder, body.residual);
}

Status check_residual(const ResidualSyntax& syntax, Size luma) {
  if (syntax.wavelet >= kWavelets) return failure("wavelet {} is not defined", syntax.wavelet);
  if (syntax.depth > kMaxLevels) {
    return beyond_limit("a transform of {} levels is beyond the limit of {}", syntax.depth,
                        kMaxLevels);
  }
  for (const CodedBand& band : syntax.bands) {
    if (band.index > kMaxQuantIndex) return failure("quantiser index {} is too large", band.index);
  }
  if (!syntax.codeblocks) return {};
  if (syntax.codeblocks->mode > 1)
    return failure("codeblock mode {} is not defined", syntax.codeblocks->mode);
  const Size padded = syntax.transform().band_size(luma, static_cast<int>(syntax.depth) + 1);
  for (const auto& [across, down] : std::span(syntax.codeblocks->counts).first(syntax.depth + 1)) {
    if (across == 0 || down == 0 || int64_t{across} > padded.width ||
        int64_t{down} > padded.height) {
      return failure("{}x{} codeblocks do not fit the picture", across, down);
    }
  }
  return {};
}

Result<BlockGrid> interpret_blocks(const PredictionSyntax& syntax, Size luma) {
  if (syntax.block_preset >= std::size(kBlockPresets))
    return failure("block preset {} is not defined", syntax.block_preset);
  const auto [length, separation] = kBlockPresets[syntax.block_preset];
  const auto sizes =
      syntax.block_preset == 0 ? syntax.blocks : std::array{length, length, separation, separation};
  for (const int axis : {0, 1}) {
    const uint64_t side = sizes[axis];
    const uint64_t step = sizes[2 + axis];
    if (step == 0 || side % 4 != 0 || step % 4 != 0 || side < step || side > 2 * step) {
      return failure("blocks of {} samples cannot lie {} apart", side, step);
    }
    if (side > kMaxBlockLength)
      return beyond_limit("blocks of {} samples are beyond the limit of {}", side, kMaxBlockLength);
  }
  const auto size_at = [&](int i) {
    return Size{static_cast<int>(sizes[i]), static_cast<int>(sizes[i + 1])};
  };
  return BlockGrid::over(luma, size_at(0), size_at(2));
}

Result<GlobalMotion> interpret_global(const GlobalSyntax& syntax) {
  GlobalMotion global;
  if (syntax.pan) std::copy_n(syntax.pan->data(), 2, global.pan);
  if (syntax.matrix) {
    global.matrix_bits = syntax.matrix->first;
    for (int i = 0; i < 4; ++i) global.matrix[i / 2][i % 2] = syntax.matrix->second[i];
  }
  if (syntax.perspective) {
    global.perspective_bits = syntax.perspective->first;
    std::copy_n(syntax.perspective->second.data(), 2, global.perspective);
  }
  if (std::max(global.matrix_bits, global.perspective_bits) > 31)
    return failure("the global motion is garbled");
  return global;
}

}  // namespace

ParseCode PictureHeader::code() const {
  return static_cast<ParseCode>(kPictureBit | (is_reference ? kReferenceBit : 0) |
                                (is_arithmetic ? 0 : kPlainBit) | reference_count);
}

Transform ResidualSyntax::transform() const {
  return {static_cast<Wavelet>(wavelet), static_cast<Wavelet>(wavelet), static_cast<int>(depth)};
}

Size ResidualSyntax::codeblocks_at(int level) const {
  if (!codeblocks) return {1, 1};
  return {static_cast<int>(codeblocks->counts[level][0]),
          static_cast<int>(codeblocks->counts[level][1])};
}

std::vector<uint8_t> write_header(PictureHeader header) {
  HeaderWriter writer;
  code_header(writer, header);
  return writer.bytes();
}

std::vector<uint8_t> write_body(int reference_count, PictureBody body) {
  HeaderWriter writer;
  code_body(writer, reference_count, body);
  return writer.bytes();
}

Result<Parsed<PictureHeader>> read_header(ParseCode code, std::span<const uint8_t> bytes) {
  const int bits = static_cast<int>(code);
  PictureHeader header{bits & 3, (bits & kReferenceBit) != 0, (bits & kPlainBit) == 0};
  HeaderReader reader(bytes);
  code_header(reader, header);
  if (!reader.is_whole()) return failure("the picture header is cut off or garbled");
  return Parsed<PictureHeader>{header, reader.bytes_read()};
}

Result<PictureBody> read_body(const PictureHeader& header, const Sequence& sequence,
                              std::span<const uint8_t> bytes) {
  PictureBody body;
  HeaderReader reader(bytes);
  code_body(reader, header.reference_count, body);
  if (!reader.is_whole()) return failure("it is cut off or garbled");
  const PictureFormat format = sequence.picture_format();
  if (body.has_residual) WB_TRY(check_residual(body.residual, format.size));
  if (header.is_intra()) return body;
  if (sequence.luma_depth != 8 || sequence.chroma_depth != 8) {
    return beyond_limit("inter pictures of other than 8 bits are beyond our limits");
  }
  WB_TRY(interpret(body.prediction, format.size));
  return body;
}

PredictionSyntax syntax_of(const PredictionRules& rules) {
  const auto length = static_cast<uint32_t>(rules.grid.across.length);
  const auto separation = static_cast<uint32_t>(rules.grid.across.separation);
  // FFmpeg misreads the first preset.
  const auto* preset =
      std::find(kBlockPresets + 2, std::end(kBlockPresets), std::array{length, separation});
  return {static_cast<uint32_t>((preset - kBlockPresets) % std::ssize(kBlockPresets)),
          {length, length, separation, separation},
          static_cast<uint32_t>(rules.precision)};
}

Result<PredictionRules> interpret(const PredictionSyntax& syntax, Size luma) {
  constexpr int kMaxWeightBits = 8;
  constexpr int kMaxWeight = 1024;
  if (syntax.precision > 3) return failure("vector precision {} is not defined", syntax.precision);
  if (syntax.mode != 0) return failure("prediction mode {} is not defined", syntax.mode);
  PredictionRules rules{WB_TRY(interpret_blocks(syntax, luma)), static_cast<int>(syntax.precision),
                        syntax.global.has_value()};
  for (int i = 0; i < 2 && syntax.global; ++i)
    rules.global[i] = WB_TRY(interpret_global((*syntax.global)[i]));
  if (!syntax.weights) return rules;
  const auto& [bits, weights] = *syntax.weights;
  if (bits > kMaxWeightBits || std::max(std::abs(weights[0]), std::abs(weights[1])) > kMaxWeight) {
    return beyond_limit("reference weights are beyond the limit of {} bits, or of {}",
                        kMaxWeightBits, kMaxWeight);
  }
  rules.weight_bits = static_cast<int>(bits);
  std::copy_n(weights.data(), 2, rules.weights);
  return rules;
}

}  // namespace wavebrook::dirac
