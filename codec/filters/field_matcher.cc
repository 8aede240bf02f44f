#include "codec/filters/field_matcher.h"

#include <numeric>

#include "kernels/deinterlace/combing.h"

namespace wavebrook {
namespace {

constexpr int kBlockRows = 16;

class MatchingDeinterlacer final : public Filter {
 public:
  explicit MatchingDeinterlacer(FilterPointer inner) : inner_(std::move(inner)) {}

  int reach() const override { return inner_->reach(); }
  Cycle cycle() const override { return inner_->cycle(); }
  bool deinterlaces() const override { return true; }
  void change_format(VideoFormat& video, const Notify& notify) const override {
    inner_->change_format(video, notify);
  }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    return FilterWork([&stream = setting.stream, fields = cycle().out,
                       deinterlace = WB_TRY(inner_->start(setting)),
                       matcher = std::make_shared<FieldMatcher>()](
                          const FilterInput& from, const NextOutput& next) -> Status {
      if (!from.is_alpha) WB_TRY(matcher->measure(stream, from));
      std::vector<PictureView> outputs;
      std::vector<std::optional<int>> partners;
      for (int field = 0; field < fields; ++field) {
        outputs.push_back(WB_TRY(next()));
        partners.push_back(matcher->partner(field, from.scan == Scan::kProgressive));
      }
      int given = 0;
      if (std::ranges::count(partners, std::optional<int>()) > 0)
        WB_TRY(deinterlace(from, [&] { return Result<PictureView>(outputs[given++]); }));
      for (int field = 0; field < fields; ++field) {
        if (const std::optional<int> partner = partners[field])
          weave_fields(stream, from, field, *partner, outputs[field]);
      }
      return {};
    });
  }

 private:
  FilterPointer inner_;
};

}  // namespace

Status FieldMatcher::measure(Stream& stream, const FilterInput& from, int frame) {
  using enum FieldPair::Measure;
  const auto parity = [&](int field) { return from.first_parity() ^ (field & 1); };
  const auto rows = [&](int field) {
    return field_of(from.plane(frame + (field >> 1), 0), parity(field));
  };
  const PictureFormat& format = from.at(0).format;
  FieldPairs pairs{.blocks = {divide_up(format.size.width, FieldPair::kBlockWidth),
                              std::max(format.size.height / 2 / kBlockRows, 1)}};
  for (int field = -2; field <= 2; ++field) {
    const int top = field + parity(field), bottom = field + 1 - parity(field);
    pairs.at[pairs.count++] = {kCombing, rows(top), rows(bottom), kBlockRows};
  }
  for (int field = 0; field <= 3; ++field)
    pairs.at[pairs.count++] = {kDifference, rows(field), rows(field - 2), kBlockRows};
  for (const AnyPlane& own : {rows(0), rows(1)})
    pairs.at[pairs.count++] = {kCombing, field_of(own, 0), field_of(own, 1), kBlockRows / 2};
  if (finds_order_) {
    const AnyPlane top = field_of(from.plane(frame, 0), 0);
    const AnyPlane bottom = field_of(from.plane(frame, 0), 1);
    AnyPlane lower_top = top;
    lower_top.data += top.stride;
    --lower_top.size.height;
    for (const AnyPlane& beside : {top, lower_top})
      pairs.at[pairs.count++] = {kDifference, beside, bottom, kBlockRows};
  }

  blocks_ = pairs.blocks.area();
  level_ = 8 * FieldPair::kBlockWidth * kBlockRows << (format.bit_depth - 8);
  has_before_ = from.has(frame) && from.has(frame - 1);
  has_after_ = from.has(frame + 1);
  WB_TRY(stream.reserve(sums_, pairs.count * blocks_ * sizeof(uint32_t), Memory::kHost));
  measure_fields(stream, pairs, sums_.data<uint32_t>());
  return stream.wait();
}

// Gives the mean of a sample, in 8-bit steps.
double FieldMatcher::total(Blocks sums) const {
  return std::accumulate(sums.begin(), sums.end(), 0.0) / (level_ * static_cast<double>(blocks_));
}

// Detail and noise alone would make a block comb about this much at most.
double FieldMatcher::texture(size_t block) const {
  return roughness(0)[block] + roughness(1)[block];
}

// Noise makes two fields differ by up to 1.35 times what it makes them comb. A block counts if it
// is beyond that, and counts more if no chance could explain it.
int FieldMatcher::weight_of_excess(double sum, double usual) const {
  if (sum > 3 * usual + 3 * level_) return 3;
  return sum > 1.6 * usual + 0.75 * level_ ? 1 : 0;
}

int FieldMatcher::tolerance() const { return 2 + static_cast<int>(blocks_) / 100; }

double FieldMatcher::motion(int field) const {
  std::vector<uint32_t> sums(changes(field).begin(), changes(field).end());
  std::ranges::sort(sums);
  const auto most = std::span(sums).last(divide_up(blocks_, 6));
  const double mean =
      std::accumulate(most.begin(), most.end(), 0.0) / static_cast<double>(most.size());
  return (mean - sums[(blocks_ - 1) / 2]) / level_;
}

bool FieldMatcher::has_moved(int field) const {
  if (!has(field) || !has(field - 2)) return true;
  int moved = 0;
  for (size_t i = 0; i < blocks_; ++i) {
    const double combed = std::min(combing(field - 2)[i], combing(field - 1)[i]);
    moved += weight_of_excess(changes(field)[i], std::min(combed, texture(i)));
  }
  return moved > tolerance();
}

// Says whether one of its fields combs clearly more with its other neighbour.
bool FieldMatcher::stands_out(int pair) const {
  const double limit = 1.1 * total(combing(pair));
  return (has(pair - 1) && total(combing(pair - 1)) > limit) ||
         (has(pair + 2) && total(combing(pair + 1)) > limit);
}

// Wherever something moves beside a whole picture, it moves at the picture's edge in time, so the
// fields across that edge comb more than its own. Dropouts may speak against it in a few blocks.
bool FieldMatcher::is_one_picture(int pair) const {
  if (!has(pair) || !has(pair + 1)) return false;
  const Blocks own = combing(pair);
  for (const int side : {-1, 1}) {
    if (!has(side < 0 ? pair - 1 : pair + 2)) continue;
    const Blocks beside = combing(pair + side), across = changes(side < 0 ? pair + 1 : pair + 2);
    int in_favour = 0, against = 0;
    for (size_t i = 0; i < blocks_; ++i) {
      const double usual = std::min<double>(std::min(own[i], beside[i]), texture(i));
      const int moved = weight_of_excess(across[i], usual);
      const bool is_combed = weight_of_excess(own[i], texture(i)) > 0;
      if (beside[i] > 1.25 * own[i] && !is_combed) {
        in_favour += moved;
      } else {
        against += moved;
      }
    }
    if (against > tolerance() + in_favour / 12) return false;
  }
  return true;
}

// A picture of three fields may end with this frame's first field, or start with its second.
bool FieldMatcher::has_pulldown_across() const {
  if (!has_before_ || !has_after_) return false;
  const auto [less, more] = std::minmax({change(0), change(3)});
  return 2 * less < std::min({more, change(1), change(2)});
}

std::optional<int> FieldMatcher::partner(int field, bool expects_pictures) const {
  constexpr double kMargin = 1.05;
  const int across = 2 * field - 1;  // This pair reaches into another frame.
  const bool expects_across = has_pulldown_across();
  const auto suits = [&](int pair) {
    return (expects_pictures || stands_out(pair)) && is_one_picture(pair);
  };
  const double margin = expects_across ? kMargin : 1 / kMargin;
  const bool prefers_across = total(combing(across)) < margin * total(combing(0));
  if (suits(0) && !(prefers_across && suits(across))) return 1 - field;
  if (suits(across)) return across + field;
  return std::nullopt;
}

// In the wrong order, the fields that seem to follow each other are three apart.
FieldMatcher::Order FieldMatcher::order_beside(const FieldMatcher& other) const {
  const Blocks within = combing(0), own = combing(1), theirs = other.combing(1);
  const auto is_beyond = [&](double more, double less) { return more > 1.2 * less + level_ / 8; };
  int in_favour = 0, against = 0;
  for (size_t i = 0; i < blocks_; ++i) {
    // Pictures whose rows come in pairs, as drawn or enlarged ones do, favour one order as they
    // move.
    const auto [nearer, further] = std::minmax(steps(0)[i], steps(1)[i]);
    if (nearer < 0.75 * further) continue;
    // Others may do so by chance, but then they comb far less within a frame.
    const bool is_whole = 2.0 * theirs[i] + within[i] < 3.0 * own[i];
    in_favour += is_beyond(theirs[i], own[i]) && !is_whole ? 1 : 0;
    against += is_beyond(own[i], theirs[i]) ? 4 : 0;
  }
  if (!has_after_ || in_favour <= against + tolerance()) return Order::kNone;
  const double beside = std::max(total(own), has_before_ ? total(combing(-1)) : 0);
  const bool is_apart = total(combing(0)) - beside > 0.05 * (total(theirs) - total(own));
  return is_apart ? Order::kShifted : Order::kEven;
}

void weave_fields(Stream& stream, const FilterInput& from, int one, int other,
                  const PictureView& to) {
  if (one >> 1 == other >> 1) return copy_picture(stream, from.at(one >> 1), to);
  for (int c = 0; c < kComponents; ++c) {
    for (const int field : {one, other}) {
      const int parity = from.first_parity() ^ (field & 1);
      const AnyPlane rows = field_of(from.plane(field >> 1, c), parity);
      if (rows.size.height > 0) copy_plane(stream, rows, field_of(plane_of(to, c), parity));
    }
  }
}

FilterPointer with_field_matching(FilterPointer deinterlacer) {
  return std::make_shared<MatchingDeinterlacer>(std::move(deinterlacer));
}

}  // namespace wavebrook
