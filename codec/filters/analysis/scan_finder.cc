#include "codec/filters/analysis/scan_finder.h"

#include <map>

namespace wavebrook {
namespace {

using Evidence = ScanFinder::Evidence;
using Order = FieldMatcher::Order;

struct Verdict {
  // NOLINTNEXTLINE(modernize-use-nullptr): the check misreads a defaulted comparison.
  auto operator<=>(const Verdict&) const = default;

  ScanKind kind;
  int in = 1, out = 1;
};

struct Vote {
  Verdict verdict;
  bool is_sure = true;  // The others count only if no run is sure.
};

constexpr Verdict kHard = {ScanKind::kHardTelecine, 5, 4}, kSoft = {ScanKind::kSoftTelecine, 2, 2};

// A pattern has an R for each frame of a cycle that repeats the one before.
constexpr std::string_view kOneInFive = "R....";

// At other rates, repeats are more likely to be how the picture was drawn.
std::vector<std::string_view> patterns_at(double frame_rate) {
  if (is_rate_of_pulldown(frame_rate)) return {kOneInFive};
  if (frame_rate > 55) return {"R.", "R.RR."};
  if (frame_rate > 45) return {"R."};
  return {};
}

enum class Fit { kNo, kPerhaps, kYes };

// Says whether the repeats move clearly less than the new frames around them. Where nothing
// moves, frames speak neither for nor against.
Fit fit_from(std::span<const Evidence> frames, std::string_view pattern, size_t phase) {
  const auto is_repeat = [&](size_t i) { return pattern[(i + phase) % pattern.size()] == 'R'; };
  constexpr double kLeastMotion = 0.5;
  // A cut must not outweigh all the rest.
  std::vector<double> motions;
  for (const Evidence& frame : frames) motions.push_back(frame.motion);
  std::ranges::sort(motions);
  const double most = motions[motions.size() - 2];
  double of_repeats = 0, of_news = 0;
  int repeats = 0, dips = 0, misses = 0;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (!is_repeat(i)) continue;
    const Evidence* around = nullptr;
    for (size_t j = std::max<size_t>(i, 1) - 1; j < std::min(i + 2, frames.size()); ++j) {
      if (!is_repeat(j) && (around == nullptr || frames[j].motion < around->motion))
        around = &frames[j];
    }
    if (around == nullptr) continue;
    const Evidence& repeat = frames[i];
    of_repeats += std::min(repeat.motion, most);
    of_news += around->motion;
    ++repeats;
    misses += repeat.motion > 2 * (around->motion + 2 * kLeastMotion) ? 1 : 0;
    const bool is_stiller =
        repeat.motion < 0.8 * around->motion && repeat.change < 0.95 * around->change;
    dips += is_stiller && around->motion > kLeastMotion ? 1 : 0;
  }
  if (misses > 1 || dips == 0 || dips < std::min(repeats, 2) || of_repeats > 0.85 * of_news)
    return Fit::kNo;
  return of_repeats < 0.6 * of_news && dips >= std::min(repeats, 3) ? Fit::kYes : Fit::kPerhaps;
}

// The first frame has none before it to repeat.
Fit fit_of(std::span<const Evidence> frames, std::string_view pattern) {
  Fit best = Fit::kNo;
  for (size_t phase = 0; phase < pattern.size() && frames.size() > pattern.size(); ++phase)
    best = std::max(best, fit_from(frames.subspan(1), pattern, phase));
  return best;
}

// Gives nothing if the fields show no order. In every five frames, pulldown has two that are whole
// and have no order, one that is even, and two that are shifted.
std::optional<Vote> judge_fields(std::span<const Evidence> frames, double frame_rate) {
  constexpr std::ptrdiff_t kLongStreak = 7;
  int even = 0, shifted = 0, whole = 0, streak = 0, longest_streak = 0;
  for (const Evidence& frame : frames) {
    even += frame.order == Order::kEven ? 1 : 0;
    shifted += frame.order == Order::kShifted ? 1 : 0;
    whole += frame.order == Order::kNone && frame.is_whole && frame.has_moved ? 1 : 0;
    streak = frame.order == Order::kNone ? 0 : streak + 1;
    longest_streak = std::max(longest_streak, streak);
  }
  const auto is_many = [&](int count) { return 8 * count > std::ssize(frames); };
  if (!is_many(even + shifted)) return std::nullopt;
  const bool has_film = is_many(whole) && shifted >= 2;
  const bool is_broken_up = longest_streak < std::min(kLongStreak, std::ssize(frames) - 1);
  // Coding leaves traces of the shifted frames in the whole ones.
  const bool has_their_share =
      4 * shifted > std::ssize(frames) && 2 * shifted <= std::ssize(frames);
  // Bare frames get a rate of 25 by default, but that of film is nobody's mistake.
  const Fit fit = frame_rate > 24.5 && frame_rate < 31 ? fit_of(frames, kOneInFive) : Fit::kNo;
  const bool has_few_fields = 3 * (even + shifted) < std::ssize(frames);
  if ((is_broken_up || has_their_share) && fit == Fit::kYes) return Vote{kHard};
  if (is_broken_up && is_rate_of_pulldown(frame_rate) &&
      (has_film || (fit == Fit::kPerhaps && !has_few_fields)))
    return Vote{kHard, has_film && shifted >= even};
  if (is_broken_up && (even + shifted <= whole || has_few_fields)) return std::nullopt;
  if (has_film) return Vote{{ScanKind::kMixed}};
  return Vote{{shifted > 2 * even ? ScanKind::kShiftedFields : ScanKind::kInterlaced},
              !is_broken_up};
}

// Gives nothing if the run might be of any kind.
std::optional<Vote> judge_run(std::span<const Evidence> frames, double duration,
                              double frame_rate) {
  if (is_rate_of_pulldown(frame_rate) && duration > 1.2 && duration < 1.3) return Vote{kSoft};
  if (const std::optional<Vote> vote = judge_fields(frames, frame_rate)) return vote;
  bool may_repeat = false;
  for (const std::string_view pattern : patterns_at(frame_rate)) {
    const Fit fit = fit_of(frames, pattern);
    const auto news = static_cast<int>(std::ranges::count(pattern, '.'));
    // The last run of a clip may be too short to show the pattern, or that there is none.
    const bool is_long = frames.size() > 2 * pattern.size();
    if (fit == Fit::kYes)
      return Vote{{ScanKind::kRepeatedFrames, static_cast<int>(pattern.size()), news}, is_long};
    may_repeat = may_repeat || fit == Fit::kPerhaps || !is_long;
  }
  if (4 * std::ranges::count_if(frames, &Evidence::is_whole) <= std::ssize(frames))
    return std::nullopt;
  const auto moves_whole = [](const Evidence& frame) { return frame.is_whole && frame.has_moved; };
  const bool moves = 2 * std::ranges::count_if(frames, moves_whole) > std::ssize(frames);
  return Vote{{ScanKind::kProgressive}, moves && !may_repeat};
}

// Where the runs disagree, the verdict is the one that loses no picture of any of them.
Verdict combine(const std::map<Verdict, int>& votes) {
  if (votes.empty()) return {ScanKind::kStill};
  if (votes.size() == 1) return votes.begin()->first;
  const auto count = [&](ScanKind kind) {
    int runs = 0;
    for (const auto& [verdict, its_runs] : votes) runs += verdict.kind == kind ? its_runs : 0;
    return runs;
  };
  const int hard = count(ScanKind::kHardTelecine), soft = count(ScanKind::kSoftTelecine);
  // Film has titles and slow scenes, in which pulldown hardly shows.
  const bool is_film = hard + soft > count(ScanKind::kProgressive);
  if (count(ScanKind::kInterlaced) + count(ScanKind::kMixed) > 0 || (hard > 0 && !is_film))
    return {ScanKind::kMixed};
  if (is_film) return hard > 0 ? kHard : kSoft;
  return {count(ScanKind::kShiftedFields) > 0 ? ScanKind::kShiftedFields : ScanKind::kProgressive};
}

struct OrderedRun {
  std::vector<Evidence> frames;
  int lead;  // So many more frames suit top field first than bottom field first.
};

// An order that keeps changing is none.
OrderedRun in_likelier_order(std::span<const std::array<Evidence, 2>> frames) {
  int counts[2] = {};
  for (const auto& both : frames) {
    for (const int order : {0, 1}) counts[order] += both[order].order != Order::kNone ? 1 : 0;
  }
  const int order = counts[1] > counts[0] ? 1 : 0;
  OrderedRun run{.lead = counts[0] - counts[1]};
  for (const auto& both : frames) {
    run.frames.push_back(both[order]);
    if (3 * counts[1 - order] > counts[order]) run.frames.back().order = Order::kNone;
  }
  return run;
}

// Noise and coding change even a repeat. The repeats are the frames that change least.
double motion_of_repeats(std::vector<double> motions, const Verdict& verdict) {
  if (verdict.in == verdict.out) return 0;
  std::ranges::sort(motions);
  return motions[motions.size() * (verdict.in - verdict.out) * 3 / 4 / verdict.in];
}

}  // namespace

Status ScanFinder::add(Stream& stream, FilterInput from) {
  for (const int order : {0, 1}) {
    from.scan = order == 0 ? Scan::kTopFieldFirst : Scan::kBottomFieldFirst;
    WB_TRY(matchers_[order].measure(stream, from));
  }
  const auto evidence_of = [&](int order) {
    const FieldMatcher& matcher = matchers_[order];
    const bool is_whole = matcher.partner(0, false) == 1 && matcher.partner(1, false) == 0;
    return Evidence{matcher.order_beside(matchers_[1 - order]), is_whole, matcher.has_moved(0),
                    matcher.change(0), matcher.motion(0)};
  };
  frames_.push_back({evidence_of(0), evidence_of(1)});
  return {};
}

void ScanFinder::conclude(double frame_rate, Findings& findings) const {
  int balance = 0;
  std::map<Verdict, int> votes, guesses;
  std::vector<double> motions;
  for (const Run& run : runs_) {
    const auto [frames, lead] = in_likelier_order(run.frames);
    const std::optional<Vote> vote = judge_run(frames, run.duration, frame_rate);
    if (!vote) continue;
    ++(vote->is_sure ? votes : guesses)[vote->verdict];
    if (vote->verdict.kind != ScanKind::kProgressive) balance += lead;
    for (size_t i = 1; i < frames.size(); ++i) motions.push_back(frames[i].motion);
  }
  // Beside video, even a trace of film is worth telling, and changes no filter.
  if (votes.contains({ScanKind::kInterlaced}) && guesses.contains(kHard)) ++votes[kHard];
  const Verdict verdict = combine(votes.empty() ? guesses : votes);
  findings.kind = verdict.kind;
  const bool is_soft = verdict.kind == ScanKind::kSoftTelecine;
  const bool has_whole_frames = is_soft || verdict.kind == ScanKind::kRepeatedFrames ||
                                verdict.kind == ScanKind::kProgressive;
  if (balance != 0 && !has_whole_frames)
    findings.field_order = balance > 0 ? Scan::kTopFieldFirst : Scan::kBottomFieldFirst;
  findings.cadence = {verdict.in, verdict.out, !has_whole_frames, is_soft,
                      motion_of_repeats(motions, verdict)};
}

}  // namespace wavebrook
