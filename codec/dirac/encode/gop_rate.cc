#include "codec/dirac/encode/gop_rate.h"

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

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean_of(std::span<const double> values) {
  return sum_of(values) / static_cast<double>(values.size());
}

}  // namespace

GopRate::GopRate(const Plan& plan, const Target& target, std::span<const GopEntry> entries,
                 const Lookahead& lookahead)
    : plan_(plan),
      target_(target),
      entries_(entries),
      lookahead_(lookahead),
      buffer_(DecoderBuffer::of(plan)),
      model_(plan.format(), entries, lookahead.difficulties(), target.corrections),
      margin_(Tuning::kBufferMargin),
      numbers_(entries.size()),
      indices_(entries.size()),
      sizes_(entries.size()) {
  for (int picture = 0; picture < std::ssize(entries); ++picture)
    numbers_[entries[picture].frame] = picture;
  weigh_pictures(target.index);
  reweigh_if_far_from(target.index);
}

// The pictures' weights depend a little on the index.
void GopRate::reweigh_if_far_from(double earlier_index) {
  const double index = mean_of(plan_indices(margin_).second);
  if (std::abs(index - earlier_index) > Tuning::kMaxWeightDrift) weigh_pictures(index);
}

void GopRate::weigh_pictures(double index) {
  const double scale = std::sqrt(std::min(plan_.settings.gop, Tuning::kUsualReuse));
  reuses_ = plan_.settings.is_lossless()
                ? std::vector<double>(entries_.size(), 1)
                : lookahead_.macroblock_tree(entries_, scale * step_at(index));
  step_shares_.clear();
  for (const double reuse : reuses_) step_shares_.push_back(scale / std::sqrt(reuse));
}

double GopRate::step_of(int picture, double index) const {
  return plan_.settings.is_lossless() ? 0 : step_at(index) * step_shares_[picture];
}

// Gives each picture's index, if those that are not yet coded take this one or their floor.
std::vector<double> GopRate::indices_at(double index, const Floors& floors) const {
  std::vector<double> indices = indices_;
  for (size_t i = 0; i < indices.size(); ++i) {
    if (!sizes_[i]) indices[i] = std::max(index, floors[i]);
  }
  return indices;
}

// Gives each picture's known size, or its expected one with a margin.
std::vector<double> GopRate::sizes_at(std::span<const double> indices, double margin) const {
  std::vector<double> sizes(indices.size());
  for (int i = 0; i < std::ssize(indices); ++i) {
    const std::optional<int64_t> known = sizes_[i];
    sizes[i] =
        known ? static_cast<double>(*known)
              : (1 + margin) * model_.bytes(i, step_of(i, indices[i])) * repair_factor(i, indices);
  }
  return sizes;
}

// A picture with a finer index than its references' also pays to mend their errors.
double GopRate::repair_factor(int picture, std::span<const double> indices) const {
  const GopEntry& entry = entries_[picture];
  if (entry.is_intra()) return 1;
  const double of_references =
      (indices[numbers_[entry.references[0]]] + indices[numbers_[entry.references[1]]]) / 2;
  return portable_exp2(std::clamp((of_references - indices[picture]) / 4, -1.0, 1.0));
}

double GopRate::index_for_budget(const Floors& floors) const {
  if (!target_.bytes) return target_.index;
  return min_index(Tuning::kMinIndex,
                   [&, budget = static_cast<double>(*target_.bytes)](double index) {
                     return sum_of(sizes_at(indices_at(index, floors), 0)) <= budget;
                   });
}

// Returns the index for the pictures that are not yet coded, and that their floors leave free.
double GopRate::wanted_index(const Floors& floors) const {
  const double index = index_for_budget(floors);
  if (too_fine_ && too_coarse_) {
    // Even where the model is far out, interpolating between two passes closes in.
    const double width = too_coarse_->index - too_fine_->index;
    const double share = too_fine_->excess / (too_fine_->excess - too_coarse_->excess);
    const double middle = too_fine_->index + width * std::clamp(share, 0.2, 0.8);
    const double swing = wanted_.empty() ? 0 : std::abs(width) / 8;
    return std::clamp(index, middle - swing, middle + swing);
  }
  if (wanted_.empty()) return index;
  // The last pictures are small, and could not make up for much.
  const double mean = mean_of(wanted_);
  return std::clamp(index, mean - Tuning::kMaxIndexSwing, mean + Tuning::kMaxIndexSwing);
}

// Gives the wanted index and each picture's own. The run of pictures that the buffer limits most
// gets the finest index that fits, and then the run that it limits most among the others.
std::pair<double, std::vector<double>> GopRate::plan_indices(double margin) const {
  Floors floors(entries_.size(), kNoFloor);
  const auto shortage_at = [&](double index) {
    return buffer_ ? buffer_->find_shortage(sizes_at(indices_at(index, floors), margin))
                   : std::nullopt;
  };
  double wanted = wanted_index(floors);
  for (int round = 0; round < Tuning::kMaxLimitedRuns && shortage_at(wanted); ++round) {
    // What even the coarsest index cannot mend must not make all other pictures coarse too.
    const std::optional<Shortage> incurable = shortage_at(kMaxIndex);
    const double tolerated = incurable ? Tuning::kToleratedShortage * incurable->bytes : 0;
    const double fitting = min_index(wanted, [&](double index) {
      const std::optional<Shortage> shortage = shortage_at(index);
      return !shortage || shortage->bytes <= tolerated;
    });
    const std::optional<Shortage> run = shortage_at(fitting - Tuning::kIndexResolution);
    if (!run || fitting == wanted) break;
    const bool is_last = round + 1 == Tuning::kMaxLimitedRuns;
    for (int i = is_last ? 0 : run->first; i < (is_last ? std::ssize(floors) : run->last + 1); ++i)
      floors[i] = std::max(floors[i], fitting);
    wanted = wanted_index(floors);
  }
  return {wanted, indices_at(wanted, floors)};
}

void GopRate::choose_steps(std::span<const int> wave) {
  const auto [wanted, indices] = plan_indices(margin_);
  for (const int picture : wave) indices_[picture] = indices[picture];
  wanted_.push_back(wanted);
  tries_ = 0;
  model_.forget_slopes();
}

void GopRate::learn(int picture, int64_t bytes) {
  sizes_[picture] = bytes;
  model_.learn(picture, step(picture),
               static_cast<double>(bytes) / repair_factor(picture, indices_));
}

// Gives the bytes that the buffer would lack, even if all further pictures were the coarsest.
double GopRate::starvation() const {
  if (!buffer_) return 0;
  const std::optional<Shortage> shortage =
      buffer_->find_shortage(sizes_at(indices_at(kMaxIndex, Floors(entries_.size(), kNoFloor)), 0));
  return shortage ? shortage->bytes : 0;
}

// A wave's references stay as they are, so its sizes soon show what each step costs.
std::vector<int> GopRate::choose_again(std::span<const int> wave) {
  ++tries_;
  if (!buffer_ || tries_ >= Tuning::kMaxTries) return {};
  const bool starves = starvation() > 0;
  const std::vector<std::optional<int64_t>> known = sizes_;
  for (const int picture : wave) sizes_[picture].reset();
  const auto [wanted, indices] = plan_indices(starves ? tries_ * margin_ : margin_);
  sizes_ = known;
  std::vector<int> changed;
  for (const int picture : wave) {
    const double change = indices[picture] - indices_[picture];
    const bool is_limited =
        std::max(indices[picture], indices_[picture]) > std::max(wanted, wanted_.back());
    // The last tries only make room, so that the wave ends with sizes that fit.
    const bool may_refine = 2 * tries_ <= Tuning::kMaxTries;
    const bool is_worth_it =
        is_limited && (may_refine ? std::abs(change) : change) > Tuning::kMaxRegret;
    if (!(starves ? change > 0 : is_worth_it)) continue;
    indices_[picture] = indices[picture];
    changed.push_back(picture);
  }
  return changed;
}

bool GopRate::is_limited() const { return std::ranges::max(indices_) > std::ranges::max(wanted_); }

double GopRate::excess() const {
  if (!target_.bytes) return 0;
  return portable_log2(sum_of(sizes_at(indices_, 0)) /
                       std::max(static_cast<double>(*target_.bytes), 1.0));
}

// Says whether the size is off by more than the tolerance, and other indices could change it.
bool GopRate::misses_budget() const {
  if (std::abs(portable_exp2(excess()) - 1) <= target_.tolerance) return false;
  if (excess() > 0) return true;
  return std::ranges::max(indices_) > Tuning::kMinIndex && !is_limited();
}

Outcome GopRate::outcome() const {
  return {mean_of(indices_),
          static_cast<int64_t>(sum_of(sizes_at(indices_, 0))),
          {starvation(), misses_budget() ? std::abs(excess()) : 0},
          model_.corrections()};
}

// Says whether the sizes that are now known would give most of the bytes much other indices.
bool GopRate::is_uneven(std::span<const double> sizes) const {
  const std::vector<double> planned = plan_indices(margin_).second;
  double regret = 0;
  for (size_t i = 0; i < sizes.size(); ++i) regret += sizes[i] * std::abs(planned[i] - indices_[i]);
  return regret > Tuning::kMaxRegret / 2 * sum_of(sizes);
}

bool GopRate::restart_if_missed() {
  const Outcome last = outcome();
  const std::vector<double> sizes = sizes_at(indices_, 0);
  const Attempt attempt{mean_of(wanted_), excess()};
  const bool was_limited = is_limited();
  const bool starves = last.faults.starvation > 0;
  const bool misses = last.faults.miss > 0;
  if ((starves || attempt.excess > 0) && std::ranges::min(indices_) >= kMaxIndex) return false;
  std::ranges::fill(sizes_, std::nullopt);
  wanted_.clear();
  ++passes_;
  const bool is_far_out = starves || last.faults.miss > Tuning::kGrossMiss;
  if (passes_ >= (is_far_out ? Tuning::kMaxPasses : Tuning::kMaxPassesForBudget)) return false;
  if (!starves && !misses && !(was_limited && is_uneven(sizes))) return false;
  if (misses && !starves) (attempt.excess > 0 ? too_fine_ : too_coarse_) = attempt;
  if (starves) margin_ *= 2;
  reweigh_if_far_from(last.index);
  return true;
}

}  // namespace wavebrook::dirac
