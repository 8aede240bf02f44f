// Gives each frame of a film once. A frame keeps its first field, and takes the field beside it
// that completes its picture. Then the repeats are dropped. Nothing is assumed of where they are,
// so the cadence may break anywhere, and a cycle that lacks a repeat gives an extra frame.
#include "codec/filters/field_matcher.h"

namespace wavebrook {
namespace {

struct FilmFrame {
  std::optional<int> partner;  // A field that has none is deinterlaced.
  double change, motion;
  bool is_repeat;
  bool is_dropped = false;
};

class Decimator {
 public:
  Decimator(Stream& stream, const Cadence& cadence) : stream_(stream), cadence_(cadence) {}

  Status run(const FilterInput& from, const NextOutput& next) {
    if (!from.is_alpha) {
      WB_TRY(study(from));
      drop_repeats();
    }
    for (int i = 0; i < std::ssize(frames_); ++i) {
      if (frames_[i].is_dropped) continue;
      const PictureView to = WB_TRY(next());
      if (const std::optional<int> partner = frames_[i].partner) {
        weave_fields(stream_, from, 2 * i, 2 * i + *partner, to);
      } else {
        deinterlace_frame(stream_, from, 2 * i, to);
      }
    }
    return {};
  }

 private:
  Status study(const FilterInput& from) {
    frames_.clear();
    for (int i = 0; i < cadence_.in && from.has(i); ++i) {
      WB_TRY(matcher_.measure(stream_, from, i));
      const bool is_still =
          !matcher_.has_moved(0) && (cadence_.pairs_fields || !matcher_.has_moved(1));
      frames_.push_back({.partner = cadence_.pairs_fields ? matcher_.partner(0, true) : 1,
                         .change = matcher_.change(0),
                         .motion = matcher_.motion(0),
                         .is_repeat = is_still || (from.has(i - 1) && is_far_stiller(from, i))});
    }
    return {};
  }

  // Dropouts and coding may change a repeat, but not as much as the motion around it.
  bool is_far_stiller(const FilterInput& from, int frame) const {
    return from.has(frame + 1) && 3 * matcher_.change(0) < matcher_.change(2) &&
           (frames_.empty() || 3 * matcher_.change(0) < frames_.back().change);
  }

  // Heavy noise passes for motion, but the film's other repeats have shown how much there is.
  bool is_like_other_repeats(const FilmFrame& frame) const {
    const double most = std::ranges::max(frames_, {}, &FilmFrame::motion).motion;
    return frame.motion < 1.5 * cadence_.noise && frame.motion < 0.75 * most;
  }

  void drop_repeats() {
    std::vector<FilmFrame*> repeats;
    for (FilmFrame& frame : frames_) {
      if (frame.is_repeat || is_like_other_repeats(frame)) repeats.push_back(&frame);
    }
    std::ranges::stable_sort(repeats, {}, &FilmFrame::change);
    const auto frames = static_cast<int>(frames_.size());
    const bool is_whole = frames == cadence_.in;
    int spare = frames - std::max(frames * cadence_.out / cadence_.in, 1);
    for (FilmFrame* repeat : repeats) {
      // A short last cycle need not have a repeat, so there only a certain one goes.
      const double most = std::ranges::max(frames_, {}, &FilmFrame::change).change;
      if (spare == 0 || (!is_whole && 3 * repeat->change >= most)) break;
      repeat->is_dropped = true;
      --spare;
    }
    // Where an edit has left half of a film frame in the place of the repeat, that goes instead.
    const auto is_half = [](const FilmFrame& frame) { return !frame.partner; };
    if (is_whole && spare > 0 && std::ranges::count_if(frames_, is_half) == 1)
      std::ranges::find_if(frames_, is_half)->is_dropped = true;
  }

  Stream& stream_;
  Cadence cadence_;
  FieldMatcher matcher_;
  std::vector<FilmFrame> frames_;
};

class CadenceFilter final : public Filter {
 public:
  explicit CadenceFilter(const Cadence& cadence) : cadence_(cadence) {}

  FilterPointer settled(const VideoFormat& video, const Findings& found) const override {
    if (found.has_cadence()) return std::make_shared<CadenceFilter>(found.cadence);
    const bool may_be_film = found.kind == ScanKind::kMixed || found.kind == ScanKind::kStill;
    const bool has_pulldown = may_be_film && is_rate_of_pulldown(video.frame_rate.value());
    return std::make_shared<CadenceFilter>(has_pulldown ? Cadence() : Cadence{1, 1});
  }
  int reach() const override { return 1; }
  Cycle cycle() const override { return {cadence_.in, cadence_.out, cadence_.in, extras_}; }
  bool deinterlaces() const override { return true; }
  Rational output_rate(Rational rate) const override {
    return cadence_.is_soft ? Cycle{5, 4}.applied_to(rate) : cycle().applied_to(rate);
  }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    return FilterWork(
        std::bind_front(&Decimator::run, std::make_shared<Decimator>(setting.stream, cadence_)));
  }

 private:
  Cadence cadence_;
  std::shared_ptr<std::vector<int64_t>> extras_ = cadence_.in > cadence_.out
                                                      ? std::make_shared<std::vector<int64_t>>()
                                                      : nullptr;
};

}  // namespace

Result<FilterPointer> make_ivtc(std::string_view name, std::optional<std::string_view> argument) {
  if (argument) return takes_no_setting(name, *argument);
  return std::make_shared<CadenceFilter>(Cadence());
}

}  // namespace wavebrook
