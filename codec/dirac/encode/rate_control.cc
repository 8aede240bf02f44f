#include "codec/dirac/encode/rate_control.h"

#include <cmath>
#include <numeric>

#include "codec/dirac/encode/quantisers.h"
#include "codec/dirac/encode/tuning.h"
#include "kernels/runtime/portable_math.h"

namespace wavebrook::dirac {
namespace {

// Returns the lowest index from `low` on for which `is_enough`, or else kMaxIndex.
template <class IsEnough>
double min_index(double low, IsEnough is_enough) {
  constexpr int kHalvings = 10;
  if (is_enough(low)) return low;
  double high = kMaxIndex;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (low + high) / 2;
    if (is_enough(middle)) {
      high = middle;
    } else {
      low = middle;
    }
  }
  return high;
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

GopRate::GopRate(const Plan& plan, const Target& target, std::span<const GopEntry> entries,
                 const Lookahead& lookahead)
    : plan_(plan),
      target_(target),
      entries_(entries),
      lookahead_(lookahead),
      model_(plan.format(), entries, lookahead.difficulties(), target.corrections),
      wanted_(entries.size()),
      indices_(entries.size()),
      numbers_(entries.size()) {
  for (int picture = 0; picture < std::ssize(entries); ++picture)
    numbers_[entries[picture].frame] = picture;
  weigh_pictures(target.index);
  reweigh_if_far_from(target.index);
}

// The pictures' weights depend a little on the index.
void GopRate::reweigh_if_far_from(double earlier_index) {
  const double index = wanted_index(0);
  if (std::abs(index - earlier_index) > Tuning::kMaxWeightDrift) weigh_pictures(index);
}

void GopRate::weigh_pictures(double index) {
  const double scale = std::sqrt(std::min(plan_.settings.gop, Tuning::kUsualReuse));
  reuses_ = plan_.settings.is_lossless()
                ? std::vector<double>(entries_.size(), 1)
                : lookahead_.macroblock_tree(entries_, scale * step_at(index));
  step_shares_.clear();
  for (const double reuse : reuses_)
    step_shares_.push_back(scale / portable_exp2(Tuning::kStepPower * portable_log2(reuse)));
}

double GopRate::step_of(int picture, double index) const {
  return plan_.settings.is_lossless() ? 0 : step_at(index) * step_shares_[picture];
}

// Returns a picture's known or expected size, if the pictures from `next` on take this index.
double GopRate::bytes_of(int picture, int next, double index) const {
  if (picture < std::ssize(sizes_)) return static_cast<double>(sizes_[picture]);
  return model_.bytes(picture, step_of(picture, picture < next ? indices_[picture] : index)) *
         repair_factor(picture, next, index);
}

// A picture with a finer index than its references' also pays to mend their errors.
double GopRate::repair_factor(int picture, int next, double index) const {
  const GopEntry& entry = entries_[picture];
  if (entry.is_intra()) return 1;
  const auto index_of = [&](int number) { return number < next ? indices_[number] : index; };
  const double of_references =
      (index_of(numbers_[entry.references[0]]) + index_of(numbers_[entry.references[1]])) / 2;
  return step_at(of_references) / step_at(index_of(picture));
}

// Says whether the decoder's buffer (the VBV) holds out, with a margin on the sizes that are not
// yet known. It fills at --max-rate until it is full, and in each frame period the next picture in
// coding order leaves it. A GOP cannot see the others, which may be coded at the same time or on
// other machines. So each starts with the buffer half full, and must leave it at least so.
bool GopRate::keeps_buffer(int next, double index, double margin) const {
  const std::optional<uint64_t> rate = plan_.settings.max_rate;
  if (!rate) return true;
  const double size = static_cast<double>(plan_.settings.buffer.value_or(*rate)) / 8;
  const double per_frame = static_cast<double>(*rate) / 8 / plan_.sequence.video.frame_rate.value();
  double level = size / 2;
  const auto count = static_cast<int>(entries_.size());
  for (int picture = 0; picture < count; ++picture) {
    const double bytes = bytes_of(picture, next, index);
    const double slack = picture < std::ssize(sizes_) ? 0 : margin * bytes;
    // One picture errs more than several together.
    const double own_slack = Tuning::kMarginOfOnePicture * slack;
    const bool has_room = bytes + own_slack <= level;
    if (!has_room && (picture >= next || next == count)) return false;
    const double taken = bytes + (picture == next ? own_slack : slack);
    level = std::min(level - taken + per_frame, size);
    // Bytes that are saved before the buffer is full would be lost.
    if (picture >= next && level == size) return true;
  }
  // Only the video's last GOP can be short.
  return count < plan_.settings.gop || 2 * level >= size;
}

// Returns the index that the pictures from `next` on would take, were there no decoder's buffer.
double GopRate::wanted_index(int next) const {
  if (!target_.bytes) return target_.index;
  const auto meets_budget = [&, budget = static_cast<double>(*target_.bytes)](double index) {
    double total = 0;
    for (int picture = 0; picture < std::ssize(entries_); ++picture)
      total += bytes_of(picture, next, index);
    return total <= budget;
  };
  const double index = min_index(Tuning::kMinIndex, meets_budget);
  if (next == 0 && too_fine_ && too_coarse_) {
    // Even where the model is far out, bisection closes in.
    const double quarter = (*too_coarse_ - *too_fine_) / 4;
    return std::min(std::max(index, *too_fine_ + quarter), *too_coarse_ - quarter);
  }
  if (next == 0) return index;
  // The last pictures are small, and could not make up for much.
  const double mean = mean_of(std::span(wanted_).first(next));
  return std::clamp(index, mean - Tuning::kMaxIndexSwing, mean + Tuning::kMaxIndexSwing);
}

double GopRate::margin() const {
  return std::ldexp(Tuning::kBufferMargin, std::max(starved_passes_ - 1, 0));
}

bool GopRate::awaits_sizes(int picture) const {
  if (target_.bytes && picture < Tuning::kAwaitedPictures) return true;
  return plan_.settings.max_rate && !keeps_buffer(picture, wanted_index(picture), 2 * margin());
}

double GopRate::choose_step(int picture) {
  wanted_[picture] = wanted_index(picture);
  indices_[picture] = min_index(
      wanted_[picture], [&](double index) { return keeps_buffer(picture, index, margin()); });
  return step_of(picture, indices_[picture]);
}

void GopRate::learn(int picture, int64_t bytes) {
  sizes_.push_back(bytes);
  model_.learn(picture, step_of(picture, indices_[picture]),
               static_cast<double>(bytes) / repair_factor(picture, picture + 1, 0));
}

Outcome GopRate::outcome() const {
  const auto count = static_cast<int>(entries_.size());
  return {mean_of(indices_), std::accumulate(sizes_.begin(), sizes_.end(), int64_t{0}),
          keeps_buffer(count, 0, 0), model_.corrections()};
}

bool GopRate::restart_if_missed() {
  const Outcome last = outcome();
  const double excess =
      target_.bytes ? static_cast<double>(last.bytes) / static_cast<double>(*target_.bytes) - 1 : 0;
  const bool can_shrink = std::ranges::min(indices_) < kMaxIndex;
  const bool can_grow = std::ranges::max(indices_) > Tuning::kMinIndex && indices_ == wanted_;
  const bool is_too_large = excess > target_.tolerance && can_shrink;
  const bool is_too_small = -excess > target_.tolerance && can_grow;
  const bool can_improve = last.keeps_buffer ? is_too_large || is_too_small : can_shrink;
  const bool is_far_out = std::abs(excess) > Tuning::kGrossMiss || !last.keeps_buffer;
  const int max_passes = is_far_out ? Tuning::kMaxPasses : Tuning::kMaxPassesForBudget;
  ++passes_;
  if (!can_improve || passes_ >= max_passes) return false;
  if (last.keeps_buffer && is_too_large) too_fine_ = wanted_[0];
  if (last.keeps_buffer && is_too_small) too_coarse_ = wanted_[0];
  if (!last.keeps_buffer) ++starved_passes_;
  sizes_.clear();
  reweigh_if_far_from(mean_of(wanted_));
  return true;
}

Target RateControl::target(int64_t first, int frames) {
  if (!settings_.bitrate) return {settings_.index};
  const double per_frame = static_cast<double>(*settings_.bitrate) / 8 / frame_rate_;
  const double share = std::clamp(per_frame * frames, 2.0, 1e12);
  GopSlot& slot = slots_[first / settings_.gop % kLag];
  if (slot.outcome) credit_ += slot.budget - static_cast<double>(slot.outcome->bytes);
  // Short GOPs share a miss out, as if they were one of the usual length.
  const double shortness = std::max(Settings().gop / static_cast<double>(settings_.gop), 1.0);
  const double drawn = std::clamp(credit_ / shortness, -share / 2, share);
  credit_ -= drawn;
  slot.budget = share + drawn;
  // A short last GOP still has a whole intra picture to pay for.
  const double excess = std::min(Tuning::kMaxLastExcess * allowed_,
                                 Tuning::kUsualIntraShare * per_frame * (settings_.gop - frames));
  allowed_ += share;

  // Where later GOPs make up for a miss, a short one need not be exact.
  const double slack = slot.outcome ? std::sqrt(shortness) : 1;
  const Outcome earlier = slot.outcome.value_or(Outcome{Settings().index});
  return {earlier.index, static_cast<int64_t>(slot.budget + excess), Tuning::kRateTolerance * slack,
          earlier.corrections};
}

void RateControl::learn(int64_t first, const Outcome& outcome) {
  slots_[first / settings_.gop % kLag].outcome = outcome;
}

}  // namespace wavebrook::dirac
