#include "codec/filters/analysis/border_finder.h"

#include <numeric>

namespace wavebrook {
namespace {

using Line = BorderFinder::Line;
using Row = std::vector<uint8_t>;

// A dark scene fades into its edges. A border is evenly black, and the picture starts with a step
// along most of its length.
int border_of(const std::vector<Line>& lines) {
  constexpr float kMaxBlack = 36, kMaxUnevenness = 6, kMinStep = 10;
  constexpr int kMaxRamp = 4;
  const auto count = static_cast<int>(lines.size());
  const float black = std::ranges::max(lines[0]);
  if (black > kMaxBlack) return 0;
  int border = 0;
  while (border < count && std::ranges::max(lines[border]) <= black + kMaxUnevenness) ++border;
  if (border + kMaxRamp > count * 9 / 20) return 0;
  const Line& last = lines[border - 1];
  const Line& inside = lines[border + kMaxRamp - 1];
  int stepped = 0;
  for (int i = 0; i < BorderFinder::kPieces; ++i) stepped += inside[i] > last[i] + kMinStep ? 1 : 0;
  return 2 * stepped > BorderFinder::kPieces ? border : 0;
}

// The first rows of a letterbox's upper bar may carry data, such as PAL's signal for wide screens.
int top_border_of(const std::vector<Line>& rows) {
  constexpr int kMaxDataRows = 4, kMinBar = 8;
  int border = border_of(rows);
  for (int data = 1; data <= kMaxDataRows && border == 0 && data < std::ssize(rows); ++data) {
    const int bar = border_of({rows.begin() + data, rows.end()});
    if (bar >= kMinBar) border = data + bar;
  }
  return border;
}

// Leaves out the ends of the rows, where the shift would reach past them.
double difference(const Row& one, const Row& other, int shift = 0) {
  const auto margin = std::ssize(one) / 16;
  int sum = 0;
  for (auto x = margin; x < std::ssize(one) - margin; ++x)
    sum += std::abs(one[x] - other[x + shift]);
  return sum / static_cast<double>(std::ssize(one) - 2 * margin);
}

// A torn row is like the one above it in its field, but only if it is moved sideways.
bool is_displaced(const Row& row, const Row& above) {
  constexpr int kMinShift = 3;
  const auto max_shift = static_cast<int>(row.size() / 16);
  const double limit = 0.6 * difference(row, above);
  for (int shift = kMinShift; shift <= max_shift; ++shift) {
    if (std::min(difference(row, above, shift), difference(row, above, -shift)) < limit)
      return true;
  }
  return false;
}

// A row of noise is no more like the one above it than like a part of that far away.
bool is_noise(const Row& row, const Row& above) {
  return difference(row, above) > 0.85 * difference(row, above, static_cast<int>(row.size() / 16));
}

// Counts the torn rows from `first` up.
int torn_rows_in(std::span<const Row> rows, int first, int most) {
  std::vector<double> steps;
  for (int y = first; y < first + 2 * most; ++y) steps.push_back(difference(rows[y], rows[y + 2]));
  std::ranges::nth_element(steps.begin() + most, steps.begin() + most * 3 / 2, steps.end());
  const double usual = steps[most * 3 / 2];
  int torn = 0;
  for (int y = 0; y < most; ++y) {
    const Row &row = rows[first + y], &above = rows[first + y + 2];
    if (steps[y] < 1.5 * usual + 1) continue;
    const bool continues_noise =
        y <= torn + 1 && steps[y] > 2.5 * usual + 4 && is_noise(row, above);
    if (continues_noise || is_displaced(row, above)) torn = y + 1;
  }
  return torn;
}

}  // namespace

void BorderFinder::add(const AnyPlane& luma) {
  const auto [width, height] = luma.size;
  std::vector<Row> rows(height, Row(width));
  for_each_position(luma.size, [&](int x, int y) {
    rows[y][x] = static_cast<uint8_t>(luma.clamped(x, y) >> (luma.bit_depth - 8));
  });
  rows_.resize(height);
  columns_.resize(width);
  for (int piece = 0; piece < kPieces && std::min(width, height) >= kPieces; ++piece) {
    const auto raise = [&](Line& line, int sum, int count) {
      line[piece] = std::max(line[piece], static_cast<float>(sum) / static_cast<float>(count));
    };
    const int left = width * piece / kPieces, right = width * (piece + 1) / kPieces;
    for (int y = 0; y < height; ++y)
      raise(rows_[y], std::reduce(rows[y].begin() + left, rows[y].begin() + right, 0),
            right - left);
    const int top = height * piece / kPieces, bottom = height * (piece + 1) / kPieces;
    std::vector<int> sums(width);
    for (int y = top; y < bottom; ++y)
      std::ranges::transform(sums, rows[y], sums.begin(), std::plus());
    for (int x = 0; x < width; ++x) raise(columns_[x], sums[x], bottom - top);
  }
  // Only tapes of standard definition have such noise.
  constexpr int kMaxTapeHeight = 1152;
  if (height <= kMaxTapeHeight) bottoms_.emplace_back(rows.rbegin(), rows.rbegin() + height / 6);
}

// The change of heads comes at the same row in most frames.
int BorderFinder::count_torn_rows(int border) const {
  const auto most = static_cast<int>(rows_.size()) / 24;
  if (bottoms_.empty() || most < 2 || border + 2 * most + 2 > std::ssize(bottoms_[0])) return 0;
  std::vector<int> counts;
  for (const std::vector<Row>& rows : bottoms_) counts.push_back(torn_rows_in(rows, border, most));
  std::ranges::sort(counts);
  const int median = counts[(counts.size() - 1) / 2];
  const auto is_near = [&](int count) { return std::abs(count - median) <= 2; };
  return 2 * std::ranges::count_if(counts, is_near) > std::ssize(counts) ? median : 0;
}

void BorderFinder::conclude(Findings& findings) const {
  if (rows_.empty()) return;
  Margins& borders = findings.borders;
  borders = {border_of(columns_), top_border_of(rows_),
             border_of({columns_.rbegin(), columns_.rend()}),
             border_of({rows_.rbegin(), rows_.rend()})};
  findings.head_switching_rows = count_torn_rows(borders.bottom);
  // Such noise hides a letterbox's lower bar.
  if (findings.head_switching_rows > 0) {
    const int below = borders.bottom + findings.head_switching_rows;
    borders.bottom = below + border_of({rows_.rbegin() + below, rows_.rend()});
  }
}

}  // namespace wavebrook
