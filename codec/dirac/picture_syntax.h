// Reads and writes a Dirac picture unit, down to its blocks of entropy-coded bytes.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "codec/syntax/parse_unit.h"
#include "codec/syntax/sequence_header.h"
#include "kernels/prediction/field.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook::dirac {

// The header gives a picture's place among the others, as distances in pictures.
struct PictureHeader {
  int reference_count = 0;
  bool is_reference = false;
  bool is_arithmetic = true;
  uint32_t number = 0;
  std::array<int32_t, 2> references{};
  int32_t retired = 0;  // 0 retires nothing.

  bool is_intra() const { return reference_count == 0; }
  // A picture is "B" if it is predicted from a later one.
  std::string_view type() const {
    if (is_intra()) return "I";
    return references[0] > 0 || (reference_count == 2 && references[1] > 0) ? "B" : "P";
  }
  ParseCode code() const;
};

struct GlobalSyntax {
  std::optional<std::array<int32_t, 2>> pan;
  std::optional<std::pair<uint32_t, std::array<int32_t, 4>>> matrix;  // The exponent is first.
  std::optional<std::pair<uint32_t, std::array<int32_t, 2>>> perspective;
};

// The blocks of motion data are coded in this order.
enum MotionBlock {
  kSplits,
  kModes,
  kVectors,
  kDcValues = kVectors + 4,
  kMotionBlocks = kDcValues + kComponents
};

struct PredictionSyntax {
  uint32_t block_preset = 0;
  std::array<uint32_t, 4> blocks{};  // Preset 0 gives both lengths, then both separations.
  uint32_t precision = 0;
  std::optional<std::array<GlobalSyntax, 2>> global;
  uint32_t mode = 0;
  std::optional<std::pair<uint32_t, std::array<int32_t, 2>>> weights;
  std::array<std::span<const uint8_t>, kMotionBlocks> motion;
};

struct Codeblocks {
  std::array<std::array<uint32_t, 2>, kMaxLevels + 1> counts{};  // Levels give across, then down.
  uint32_t mode = 0;  // In mode 1, each codeblock has its own index.
};

struct CodedBand {
  uint32_t index = 0;
  std::span<const uint8_t> bytes;  // A band without bytes is all zeros.
};

struct ResidualSyntax {
  uint32_t wavelet = 0;
  uint32_t depth = 0;
  std::optional<Codeblocks> codeblocks;
  std::vector<CodedBand> bands;

  Transform transform() const;
  Size codeblocks_at(int level) const;
};

// The body is all that follows the picture's header.
struct PictureBody {
  PredictionSyntax prediction;  // Only an inter picture has a prediction.
  bool has_residual = true;
  ResidualSyntax residual;
};

std::vector<uint8_t> write_header(PictureHeader header);
std::vector<uint8_t> write_body(int reference_count, PictureBody body);

// Takes the bytes after the parse info.
Result<Parsed<PictureHeader>> read_header(ParseCode code, std::span<const uint8_t> bytes);
// Fails if the picture cannot be decoded, or is beyond our limits. The result points into `bytes`.
Result<PictureBody> read_body(const PictureHeader& header, const Sequence& sequence,
                              std::span<const uint8_t> bytes);

// syntax_of() and interpret() undo each other, for square blocks with default weights.
PredictionSyntax syntax_of(const PredictionRules& rules);
Result<PredictionRules> interpret(const PredictionSyntax& syntax, Size luma);

}  // namespace wavebrook::dirac
