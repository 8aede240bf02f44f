#include "codec/dirac/band_coding.h"

#include <cstring>

#include "codec/dirac/arithmetic.h"
#include "kernels/quantiser/dc_prediction.h"
#include "kernels/runtime/plane.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {
namespace {

// Contexts need only each coefficient's sign. A border of zeros lies above and to the left.
class Signs {
 public:
  // The rows of an empty band are all the same one.
  void clear(Size size, bool is_empty) {
    stride_ = is_empty ? 0 : size.width + 1;
    signs_.assign(stride_ * size.height + size.width + 1, 0);
  }

  int8_t* row(int y) { return signs_.data() + (y + 1) * stride_ + 1; }

 private:
  std::ptrdiff_t stride_ = 0;
  std::vector<int8_t> signs_;
};

// Gathers the lowest bits of 64 bytes.
uint64_t lowest_bits(const uint8_t* bytes) {
  uint64_t bits = 0;
  for (int i = 0; i < 64; i += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, bytes + i, sizeof eight);
    bits |= (eight & 0x0101010101010101) * 0x0102040810204080 >> 56 << i;
  }
  return bits;
}

struct BandContexts {
  Context skip;
  NumberCode<1> index_change;
  Context first[2][2];  // The indices are whether the parent is nonzero, and any neighbour.
  Context follow[2][5];
  Context data, sign[3];
};

struct LevelSource {
  bool is_skipped(int codeblock) const { return is_kept[codeblock] == 0; }

  const int16_t* of_picture;
  const uint8_t* is_kept;  // The flags start at the band's first codeblock.
};

struct LevelSink {
  static bool is_skipped(int /*codeblock*/) { return false; }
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

  void start(const Band& band, bool is_empty) {
    band_ = band;
    std::swap(parents_, signs_);
    if (band.level < 2) parents_.clear(band.size, true);
    signs_.clear(band.size, is_empty);
  }

  // The coder is passed by value, so that its state stays in registers.
  template <class Coder, class Levels>
  Coder code(Coder coder, const Levels& levels, int index) {
    BandContexts contexts;
    const CodeblockGrid grid{syntax_.codeblocks_at(band_.level)};
    for (int number = 0; number < grid.counts.area(); ++number) {
      const bool has_skip_flag = grid.counts.area() > 1;
      if (has_skip_flag && coder.bit(contexts.skip, levels.is_skipped(number))) continue;
      if (syntax_.codeblocks && syntax_.codeblocks->mode == 1) {
        index = std::clamp(index + contexts.index_change.with_sign(coder, 0), 0, kMaxQuantIndex);
      }
      const Area area = grid.area(band_.size, number);
      if constexpr (Coder::kWrites) {
        const int16_t* of_codeblock = levels.of_picture + CodeblockGrid::start_of(band_, area);
        coder = write_codeblock(coder, contexts, of_codeblock, find_kinds(of_codeblock, area));
      } else {
        for (int y = area.top; y < area.bottom; ++y)
          read_row(coder, contexts, levels, area, y, index);
      }
    }
    return coder;
  }

 private:
  // Codes and returns a level whose first bit has said that it is not zero.
  template <class Coder>
  [[gnu::always_inline]] static int code_level(Coder& coder, BandContexts& contexts,
                                               bool has_parent, int hint, int wanted) {
    const int magnitude =
        code_nonzero(coder, contexts.follow[has_parent], contexts.data, std::abs(wanted));
    return magnitude * (1 - 2 * coder.digit(contexts.sign[1 + hint], wanted < 0));
  }

  // Gives the signs that hint at those of a row. Only edges in one direction have any.
  const int8_t* hints(int y) {
    if (band_.orientation == kHighLow) return signs_.row(y - 1);
    return band_.orientation == kLowHigh ? signs_.row(y) - 1 : signs_.row(-1);
  }

  template <class Reader>
  [[gnu::always_inline]] void read_row(Reader& reader, BandContexts& contexts,
                                       const LevelSink& levels, Area area, int y, int index) {
    int8_t* signs = signs_.row(y);
    const int8_t* above = signs_.row(y - 1);
    const int8_t* parents = parents_.row(y / 2);
    for (int x = area.left; x < area.right; ++x) {
      const bool has_parent = parents[x >> 1] != 0;
      const bool has_neighbour = (signs[x - 1] | above[x - 1] | above[x]) != 0;
      if (reader.bit(contexts.first[has_parent][has_neighbour], false)) continue;
      const int level = code_level(reader, contexts, has_parent, hints(y)[x], 0);
      signs[x] = static_cast<int8_t>(std::clamp(level, -1, 1));
      levels.put(x, y, level, index);
    }
  }

  // A writer knows all levels, so it can find their contexts with vectors, outside its serial loop.
  std::span<const uint8_t> find_kinds(const int16_t* levels, Area area) {
    const int width = area.right - area.left;
    const size_t count = width * (area.bottom - area.top);
    kinds_.resize(std::max(kinds_.size(), count + kKindsAtOnce));
    doubled_.resize(std::max(doubled_.size(), count + 2));
    // A load waits long for narrower stores, so all rows take each step before any takes the next.
    for (int y = area.top, at = 0; y < area.bottom; ++y, at += width) {
      int8_t* __restrict signs = signs_.row(y) + area.left;
      for (int x = 0; x < width; ++x)
        signs[x] = static_cast<int8_t>(std::clamp<int16_t>(levels[at + x], -1, 1));
    }
    const int first_parent = area.left / 2;
    const int parent_count = (area.right + 1) / 2 - first_parent;
    for (int y = area.top / 2, at = 0; 2 * y < area.bottom; ++y, at += parent_count) {
      uint16_t* __restrict doubled = doubled_.data() + at;
      const int8_t* parents = parents_.row(y) + first_parent;
      for (int x = 0; x < parent_count; ++x) doubled[x] = (parents[x] & 1) * 0x0101;
    }
    for (int y = area.top, at = 0; y < area.bottom; ++y, at += width) {
      uint8_t* __restrict kinds = kinds_.data() + at;
      const int8_t* signs = signs_.row(y) + area.left;
      const int8_t* above = signs_.row(y - 1) + area.left;
      const int8_t* hint = hints(y) + area.left;
      const auto* parents = reinterpret_cast<const uint8_t*>(
                                doubled_.data() + (y / 2 - area.top / 2) * parent_count) +
                            area.left % 2;
      for (int x = 0; x < width; ++x) {
        const uint8_t is_nonzero = signs[x] & 1;
        const uint8_t has_neighbour = (signs[x - 1] | above[x - 1] | above[x]) & 1;
        kinds[x] = (is_nonzero | has_neighbour | parents[x]) * kIsUnusual +
                   is_nonzero * kIsNonzero + has_neighbour * kHasNeighbour +
                   parents[x] * kHasParent + (hint[x] + 1) * kHintUnit;
      }
    }
    std::fill_n(&kinds_[count], kKindsAtOnce, 0);
    return {kinds_.data(), count};
  }

  // Most levels are zeros among zeros, which are coded in runs.
  [[gnu::noinline]] static ArithmeticWriter write_codeblock(const ArithmeticWriter& given,
                                                            BandContexts& contexts,
                                                            const int16_t* levels,
                                                            std::span<const uint8_t> kinds) {
    ArithmeticWriter writer = given;
    int next = 0;
    for (int first = 0; first < std::ssize(kinds); first += kKindsAtOnce) {
      for (uint64_t unusual = lowest_bits(&kinds[first]); unusual != 0; unusual &= unusual - 1) {
        const int i = first + std::countr_zero(unusual);
        if (i > next) writer.ones(contexts.first[0][0], i - next);
        next = i + 1;
        const int kind = kinds[i];
        const bool has_parent = (kind & kHasParent) != 0;
        const bool has_neighbour = (kind & kHasNeighbour) != 0;
        const bool is_zero = (kind & kIsNonzero) == 0;
        writer.bit(contexts.first[has_parent][has_neighbour], is_zero);
        if (!is_zero) code_level(writer, contexts, has_parent, kind / kHintUnit - 1, levels[i]);
      }
    }
    writer.ones(contexts.first[0][0], static_cast<int>(kinds.size()) - next);
    return writer;
  }

  enum Kind : uint8_t {
    kIsUnusual = 1,
    kIsNonzero = 2,
    kHasNeighbour = 4,
    kHasParent = 8,
    kHintUnit = 16
  };
  static constexpr int kKindsAtOnce = 64;

  const ResidualSyntax& syntax_;
  Band band_{};
  // Each thread keeps its sign planes, as fresh memory takes longer to map than to fill.
  static inline thread_local std::array<Signs, 2> planes_;
  Signs& signs_ = planes_[0];
  Signs& parents_ = planes_[1];
  std::vector<uint8_t> kinds_;
  std::vector<uint16_t> doubled_;  // Each parent's flag stands twice, for its two children.
};

// Calls code(coder, band number) for each band of the chain.
template <class Code>
void for_each_band(const ResidualSyntax& syntax, std::span<const Band> bands, int chain,
                   Code code) {
  const int per_plane = syntax.transform().bands();
  ChainCoder coder(syntax);
  for (int i = 0; i < per_plane; ++i) {
    const int band = chain / kChainsPerPlane * per_plane + i;
    if (bands[band].orientation + 1 == chain % kChainsPerPlane) code(coder, band);
  }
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
    LevelSink{band, levels}.put(x, y, std::clamp(*value, -CodedLevel::kMax, CodedLevel::kMax), 0);
  });
}

}  // namespace

std::vector<CodeblockGrid> codeblock_grids(const ResidualSyntax& syntax) {
  const int per_plane = syntax.transform().bands();
  std::vector<CodeblockGrid> grids;
  uint32_t first = 0;
  for (int i = 0; i < kComponents * per_plane; ++i) {
    grids.push_back({syntax.codeblocks_at((i % per_plane + 2) / 3), first});
    first += grids.back().counts.area();
  }
  return grids;
}

std::vector<std::vector<uint8_t>> write_bands(const PictureFormat& format,
                                              const ResidualSyntax& syntax, Codeblocked levels) {
  const std::vector<Band> bands = bands_of(format, syntax.transform());
  std::vector<std::vector<uint8_t>> bytes(bands.size());
  const std::vector<CodeblockGrid> grids = codeblock_grids(syntax);
  const auto write_band = [&](ChainCoder& coder, int i) {
    const std::span is_kept(levels.is_kept + grids[i].first, grids[i].counts.area());
    const bool is_empty = std::ranges::max(is_kept) == 0;
    coder.start(bands[i], is_empty);
    if (!is_empty)
      coder.code(ArithmeticWriter(bytes[i]), LevelSource{levels.levels, is_kept.data()}, 0)
          .finish();
  };
  parallel_for(kChains, [&](int chain) { for_each_band(syntax, bands, chain, write_band); });
  return bytes;
}

bool read_chain(const PictureFormat& format, const PictureHeader& header,
                const ResidualSyntax& syntax, int chain, std::vector<CodedLevel>& levels) {
  const std::vector<Band> bands = bands_of(format, syntax.transform());
  bool is_whole = true;
  for_each_band(syntax, bands, chain, [&](ChainCoder& coder, int i) {
    const CodedBand& coded = syntax.bands[i];
    coder.start(bands[i], coded.bytes.empty());
    if (coded.bytes.empty()) return;
    const auto read = [&](auto reader) {
      return coder.code(reader, LevelSink{bands[i], levels}, static_cast<int>(coded.index))
          .has_ended_well();
    };
    is_whole &=
        header.is_arithmetic ? read(ArithmeticReader(coded.bytes)) : read(PlainReader(coded.bytes));
    if (header.is_intra() && bands[i].level == 0) add_dc_prediction(bands[i], levels);
  });
  return is_whole;
}

}  // namespace wavebrook::dirac
