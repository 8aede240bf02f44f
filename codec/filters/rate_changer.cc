// Implements the filter `fps`. It goes by the numbers of frames, so uneven times stay uneven.
#include <cmath>

#include "codec/core/numbers.h"
#include "codec/filters/filter.h"
#include "kernels/interpolate/interpolate.h"

namespace wavebrook {
namespace {

// As in the trade, 23.976, 29.97 and 59.94 stand for the rates of NTSC.
std::optional<Rational> parse_rate(std::string_view text) {
  constexpr double kMin = 0.001, kMax = 1e6;
  const std::vector<int> terms = numbers_between(text, "/");
  if (terms.size() == 2 && terms[0] > 0 && terms[1] > 0) return reduced_ratio(terms[0], terms[1]);
  const double rate = parse_number<double>(text).value_or(0);
  if (!(rate >= kMin && rate <= kMax)) return std::nullopt;
  const int64_t whole = std::llround(rate * 1.001);
  if (whole % 6 == 0 && whole > 0 && std::abs(rate - static_cast<double>(whole) / 1.001) < 0.005)
    return reduced_ratio(1000 * whole, 1001);
  return reduced_ratio(std::llround(1000 * rate), 1000);
}

Status make_frames(Stream& stream, Interpolator& interpolator, const Cycle& cycle,
                   const FilterInput& from, const NextOutput& next) {
  bool has_motion = from.is_alpha;
  for (int offset = cycle.first_offset(from.number); offset < cycle.out; offset += cycle.in) {
    const PictureView to = WB_TRY(next());
    const int phase = (offset * kPhases + cycle.out / 2) / cycle.out;
    if (phase % kPhases == 0 || !from.has(1)) {
      copy_picture(stream, from.at(phase / kPhases), to);
      continue;
    }
    if (!has_motion) WB_TRY(interpolator.find_motion(from.at(0), from.at(1)));
    has_motion = true;
    WB_TRY(interpolator.between(from.at(0), from.at(1), phase, to));
  }
  return {};
}

class RateChanger final : public Filter {
 public:
  RateChanger(Rational from, Rational to) : from_(from), to_(to) {}

  FilterPointer settled(const VideoFormat& video, const Findings& /*found*/) const override {
    return std::make_shared<RateChanger>(video.frame_rate, to_);
  }
  int reach() const override { return 1; }
  Cycle cycle() const override {
    constexpr int kMaxTerm = 1 << 16;
    const auto [in, out] = reduced_ratio(uint64_t{from_.numerator} * to_.denominator,
                                         uint64_t{from_.denominator} * to_.numerator, kMaxTerm);
    return {static_cast<int>(in), static_cast<int>(out)};
  }
  Rational output_rate(Rational /*rate*/) const override { return to_; }
  bool interpolates() const override { return true; }

  Status check(const VideoFormat& video) const override {
    // The frames between two of the input are all in memory at once.
    constexpr int kMaxFactor = 64;
    if (video.scan != Scan::kProgressive)
      return bad_usage("fps needs progressive frames, as in progressive,fps={:g}", to_.value());
    if (to_.value() <= kMaxFactor * from_.value()) return {};
    return bad_usage("fps can multiply the frame rate by at most {}, but {:g} is to become {:g}",
                     kMaxFactor, from_.value(), to_.value());
  }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    return FilterWork([&stream = setting.stream, ratio = cycle(),
                       interpolator = std::make_shared<Interpolator>(setting.stream)](
                          const FilterInput& from, const NextOutput& next) {
      return make_frames(stream, *interpolator, ratio, from, next);
    });
  }

 private:
  Rational from_, to_;
};

}  // namespace

Result<FilterPointer> make_rate_changer(std::string_view name,
                                        std::optional<std::string_view> argument) {
  const std::optional<Rational> rate = parse_rate(argument.value_or(""));
  if (rate) return std::make_shared<RateChanger>(VideoFormat().frame_rate, *rate);
  return bad_usage("{0} takes a frame rate, as in {0}=50, {0}=59.94 or {0}=60000/1001, not \"{1}\"",
                   name, argument.value_or(""));
}

}  // namespace wavebrook
