#include "codec/dirac/band_coding.h"

#include <atomic>
#include <cstring>

#include "codec/dirac/arithmetic.h"
#include "kernels/quantiser/dc_prediction.h"
#include "kernels/runtime/plane.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {
namespace {

// -1, 0 or 1 for each coefficient, which is all that contexts need. Zeros lie above and to the
// left.
class Signs {
 public:
  explicit Signs(Size size = {}) : stride_(size.width + 1), signs_(stride_ * (size.height + 1)) {}

  int8_t* row(int y) { return signs_.data() + (y + 1) * stride_ + 1; }

 private:
  std::ptrdiff_t stride_;
  std::vector<int8_t> signs_;
};

struct BandContexts {
  Context skip;
  NumberCode<1> index_change;
  Context first[2][2];  // By whether the parent is nonzero, and any neighbour.
  Context follow[2][5];
  Context data, sign[3];
};

// What a writer codes.
struct DenseLevels {
  int at(int x, int y) const { return band[y * width + x]; }
  bool are_zero(Area area) const {
    int16_t any = 0;
    for (int y = area.top; y < area.bottom && any == 0; ++y) {
      for (int x = area.left; x < area.right; ++x) any |= band[y * width + x];
    }
    return any == 0;
  }

  const int16_t* band;
  std::ptrdiff_t width;
};

// What a reader finds.
struct SparseLevels {
  static bool are_zero(Area /*area*/) { return false; }
  void put(int x, int y, int level, int index) const {
    found.push_back({band.start + y * band.size.width + x, level, static_cast<uint32_t>(index)});
  }

  Band band;
  std::vector<CodedLevel>& found;
};

// Codes the bands of one chain, from the coarsest.
class ChainCoder {
 public:
  explicit ChainCoder(const ResidualSyntax& syntax) : syntax_(syntax) {}

  void start(const Band& band) {
    band_ = band;
    parents_ = band.level < 2 ? Signs(band.size) : std::move(signs_);
    signs_ = Signs(band.size);
  }

  // A writer knows all levels, so it can find their contexts with vectors, outside its serial loop.
  void foresee(const DenseLevels& levels) {
    const auto [width, height] = band_.size;
    kinds_.resize(band_.size.area() + sizeof(uint64_t));
    for (int y = 0; y < height; ++y) {
      const int16_t* row = levels.band + y * levels.width;
      int8_t* __restrict signs = signs_.row(y);
      uint8_t* __restrict kinds = &kinds_[y * levels.width];
      const int8_t* above = signs_.row(y - 1);
      const int8_t* parents = parents_.row(y / 2);
      for (int x = 0; x < width; ++x)
        signs[x] = static_cast<int8_t>(std::clamp<int16_t>(row[x], -1, 1));
      for (int x = 0; x < divide_up(width, 2); ++x)
        kinds[2 * x] = kinds[2 * x + 1] = (parents[x] & 1) * kHasParent;
      for (int x = 0; x < width; ++x)
        kinds[x] |= ((signs[x - 1] | above[x - 1] | above[x]) & 1) * kHasNeighbour |
                    (signs[x] & 1) * kIsNonzero;
    }
  }

  // By value, a coder's state stays in registers.
  template <class Coder, class Levels>
  Coder code(Coder coder, const Levels& levels, int index) {
    BandContexts contexts;
    const Size counts = syntax_.codeblocks_at(band_.level);
    const Size size = band_.size;
    for (int j = 0; j < counts.height; ++j) {
      for (int i = 0; i < counts.width; ++i) {
        const Area area{slice_edge(size.width, i, counts.width),
                        slice_edge(size.height, j, counts.height),
                        slice_edge(size.width, i + 1, counts.width),
                        slice_edge(size.height, j + 1, counts.height)};
        if (counts.area() > 1 && coder.bit(contexts.skip, levels.are_zero(area))) continue;
        if (syntax_.codeblocks && syntax_.codeblocks->mode == 1) {
          index = std::clamp(index + contexts.index_change.with_sign(coder, 0), 0, kMaxQuantIndex);
        }
        if constexpr (Coder::kWrites) {
          write_codeblock(coder, contexts, levels, area);
        } else {
          for (int y = area.top; y < area.bottom; ++y)
            read_row(coder, contexts, levels, area, y, index);
        }
      }
    }
    return coder;
  }

 private:
  // Gives the level, whose first bit has said that it is not zero.
  template <class Coder>
  [[gnu::always_inline]] int code_level(Coder& coder, BandContexts& contexts, bool has_parent,
                                        int x, int y, int wanted) {
    const int magnitude =
        code_nonzero(coder, contexts.follow[has_parent], contexts.data, std::abs(wanted));
    const int hint = band_.orientation == kHighLow   ? signs_.row(y - 1)[x]
                     : band_.orientation == kLowHigh ? signs_.row(y)[x - 1]
                                                     : 0;
    return coder.bit(contexts.sign[1 + hint], wanted < 0) ? -magnitude : magnitude;
  }

  template <class Reader>
  [[gnu::always_inline]] void read_row(Reader& reader, BandContexts& contexts,
                                       const SparseLevels& levels, Area area, int y, int index) {
    int8_t* signs = signs_.row(y);
    const int8_t* above = signs_.row(y - 1);
    const int8_t* parents = parents_.row(y / 2);
    for (int x = area.left; x < area.right; ++x) {
      const bool has_parent = parents[x >> 1] != 0;
      const bool has_neighbour = (signs[x - 1] | above[x - 1] | above[x]) != 0;
      if (reader.bit(contexts.first[has_parent][has_neighbour], false)) continue;
      const int level = code_level(reader, contexts, has_parent, x, y, 0);
      signs[x] = level < 0 ? -1 : 1;
      levels.put(x, y, level, index);
    }
  }

  // Most levels are zeros among zeros. They are counted eight at a time, and coded in runs.
  [[gnu::always_inline]] void write_codeblock(ArithmeticWriter& writer, BandContexts& contexts,
                                              const DenseLevels& levels, Area area) {
    int quiet = 0;
    for (int y = area.top; y < area.bottom; ++y) {
      const uint8_t* kinds = &kinds_[y * levels.width];
      for (int x = area.left; x < area.right;) {
        const int kind = kinds[x];
        if (kind == 0) {
          uint64_t eight = 0;
          std::memcpy(&eight, kinds + x, sizeof eight);
          const int count = std::min(std::countr_zero(eight) / 8, area.right - x);
          quiet += count;
          x += count;
          continue;
        }
        writer.ones(contexts.first[0][0], std::exchange(quiet, 0));
        const bool has_parent = (kind & kHasParent) != 0;
        if (!writer.bit(contexts.first[has_parent][(kind & kHasNeighbour) != 0],
                        (kind & kIsNonzero) == 0))
          code_level(writer, contexts, has_parent, x, y, levels.at(x, y));
        ++x;
      }
    }
    writer.ones(contexts.first[0][0], quiet);
  }

  enum Kind : uint8_t { kIsNonzero = 1, kHasNeighbour = 2, kHasParent = 4 };

  const ResidualSyntax& syntax_;
  Band band_{};
  Signs signs_, parents_;
  std::vector<uint8_t> kinds_;  // For a writer.
};

// The DC band is a chain of its own.
constexpr int kChainsPerPlane = 4;
constexpr int kChains = kComponents * kChainsPerPlane;

// Calls code(chain, its coder, band number) for every band, on all threads.
template <class Code>
void for_each_band(const ResidualSyntax& syntax, std::span<const Band> bands, Code code) {
  const int per_plane = syntax.transform().bands();
  parallel_for(kChains, [&](int chain) {
    ChainCoder coder(syntax);
    for (int i = 0; i < per_plane; ++i) {
      const int band = chain / kChainsPerPlane * per_plane + i;
      if (bands[band].orientation + 1 != chain % kChainsPerPlane) continue;
      coder.start(bands[band]);
      code(chain, coder, band);
    }
  });
}

void add_dc_prediction(const Band& band, std::vector<CodedLevel>& levels) {
  const int width = band.size.width;
  std::vector<int32_t> values(band.size.area() + width + 1);
  int32_t* const origin = &values[width + 1];
  for (const CodedLevel coded : levels)
    origin[coded.position - band.start] = band_dequantiser(coded.index, true)(coded.level);
  levels.clear();
  for_each_position(band.size, [&](int x, int y) {
    int32_t* value = origin + y * width + x;
    *value = add_prediction(*value, predict_dc(x, y, value[-1], value[-width], value[-width - 1]));
    SparseLevels{band, levels}.put(x, y, std::clamp(*value, -CodedLevel::kMost, CodedLevel::kMost),
                                   0);
  });
}

}  // namespace

std::vector<std::vector<uint8_t>> write_bands(const PictureFormat& format,
                                              const ResidualSyntax& syntax, const int16_t* levels) {
  const std::vector<Band> bands = bands_of(format, syntax.transform());
  std::vector<std::vector<uint8_t>> bytes(bands.size());
  for_each_band(syntax, bands, [&](int /*chain*/, ChainCoder& coder, int i) {
    const Size size = bands[i].size;
    const DenseLevels dense{levels + bands[i].start, size.width};
    if (dense.are_zero({0, 0, size.width, size.height})) return;
    coder.foresee(dense);
    bytes[i] = coder.code(ArithmeticWriter(), dense, 0).finish();
  });
  return bytes;
}

bool read_bands(const PictureFormat& format, const PictureHeader& header,
                const ResidualSyntax& syntax, std::vector<CodedLevel>& levels) {
  const std::vector<Band> bands = bands_of(format, syntax.transform());
  std::vector<CodedLevel> found[kChains];
  std::atomic<bool> is_whole = true;
  for_each_band(syntax, bands, [&](int chain, ChainCoder& coder, int i) {
    const CodedBand& coded = syntax.bands[i];
    if (coded.bytes.empty()) return;
    const auto read = [&](auto reader) {
      return coder.code(reader, SparseLevels{bands[i], found[chain]}, static_cast<int>(coded.index))
          .has_ended_well();
    };
    if (!(header.is_arithmetic ? read(ArithmeticReader(coded.bytes))
                               : read(PlainReader(coded.bytes))))
      is_whole = false;
    if (header.is_intra() && bands[i].level == 0) add_dc_prediction(bands[i], found[chain]);
  });
  levels.clear();
  for (const std::vector<CodedLevel>& chain : found)
    levels.insert(levels.end(), chain.begin(), chain.end());
  return is_whole;
}

}  // namespace wavebrook::dirac
