// Undoes 3:2 pulldown. Each frame keeps its first field, and takes the second field that combs
// least with it: its own, or that of the frame before or after. Two of every five are then the same
// film frame, and one is dropped. Nothing is assumed of the cadence, so it may break anywhere.
#include "codec/filters/filter.h"
#include "kernels/deinterlace/combing.h"

namespace wavebrook {
namespace {

constexpr Cycle kPulldown = {5, 4};

// Frames count from the first of the cycle. The measures reach one frame beyond it either way.
class FieldMeasures {
 public:
  static constexpr int kFrames = kPulldown.in + 2;

  // Waits for the stream.
  Status measure(Stream& stream, const FilterInput& from) {
    using enum FieldPair::Measure;
    const int parity = from.first_parity();
    const auto field = [&](int frame, int rows) { return field_of(from.plane(frame, 0), rows); };
    FieldPairs pairs;
    for (int frame = -1; frame <= kPulldown.in; ++frame) {
      for (int first = frame - 1; first <= frame + 1; ++first)
        pairs.at[pairs.count++] = {kCombing, field(parity == 0 ? first : frame, 0),
                                   field(parity == 0 ? frame : first, 1)};
      const AnyPlane kept = field(frame, parity);
      pairs.at[pairs.count++] = {kDifference, kept, field(frame - 1, parity)};
      pairs.at[pairs.count++] = {kCombing, field_of(kept, 0), field_of(kept, 1)};
    }
    WB_TRY(stream.reserve(on_device_, sizeof frames_, Memory::kDevice));
    measure_fields(stream, pairs, on_device_.data<uint64_t>());
    stream.copy(frames_, on_device_.data(), sizeof frames_);
    return stream.wait();
  }

  // Measures the first field of one frame against the second field of itself or a neighbour.
  uint64_t combing(int first, int second) const {
    return frames_[second + 1].combing[first - second + 1];
  }
  // Measures how far a frame's first field differs from that of the frame before.
  uint64_t change(int frame) const { return frames_[frame + 1].change; }
  // Returns the combing that the first field's own rows would give, for as many rows.
  uint64_t roughness(int frame) const { return 2 * frames_[frame + 1].roughness; }

 private:
  struct {
    uint64_t combing[3], change, roughness;
  } frames_[kFrames] = {};
  Buffer on_device_;
};

class Cadence {
 public:
  Cadence(const FieldMeasures& measures, const FilterInput& from)
      : measures_(measures), from_(from) {
    while (frames_ < kPulldown.in && from.has(frames_)) ++frames_;
  }

  int frames() const { return frames_; }

  // Returns the frame whose second field completes this one's first.
  int partner(int frame) const {
    int best = frame;
    for (const int other : {frame - 1, frame + 1}) {
      if (measures_.combing(frame, other) < measures_.combing(frame, best)) best = other;
    }
    return best;
  }

  // A true second field suits its own frame or the next, and never the frame before.
  bool has_wrong_order() const {
    int balance = 0;
    for (int second = -1; second <= kPulldown.in; ++second) {
      const uint64_t before = measures_.combing(second - 1, second),
                     after = measures_.combing(second + 1, second);
      if (5 * measures_.combing(second, second) > 6 * std::min(before, after))
        balance += before < after ? 1 : -1;
    }
    return balance > 0;
  }

  // A frame lacks a partner if an edit has taken it, or in video that never had one.
  bool lacks_partner(int frame) const {
    const bool is_video =
        !repeat() && 3 * measures_.combing(frame, partner(frame)) > 4 * measures_.roughness(frame);
    return is_video || rivalry(frame) > 1.2;
  }

  // Finds a frame whose first field changes far less than those around it do.
  std::optional<int> repeat() const {
    const int frame = stillest();
    uint64_t around = UINT64_MAX;
    for (const int other : {frame - 1, frame + 1}) {
      if (has_change(other)) around = std::min(around, measures_.change(other));
    }
    if (!has_change(frame)) return std::nullopt;
    const bool is_exact = measures_.change(frame) == 0 && frames_ == kPulldown.in;
    const bool stands_out = around != UINT64_MAX && 3 * measures_.change(frame) < around;
    return is_exact || stands_out ? std::optional(frame) : std::nullopt;
  }

  // Half a film frame is the next best to drop. The end of a clip need not drop any.
  std::optional<int> dropped() const {
    if (repeat() || frames_ < kPulldown.in) return repeat();
    int worst = 0;
    for (int frame = 1; frame < frames_; ++frame)
      if (rivalry(frame) > rivalry(worst)) worst = frame;
    return rivalry(worst) > 1 ? worst : stillest();
  }

  // Says whether a whole picture is dropped that one could tell from the one before.
  bool loses_motion() const {
    const std::optional<int> frame = dropped();
    const PictureFormat& format = from_.at(0).format;
    const uint64_t one_step_everywhere = format.size.area() / 2 << (format.bit_depth - 8);
    return frame && !repeat() && rivalry(*frame) <= 1 &&
           measures_.change(*frame) > one_step_everywhere;
  }

 private:
  bool has_change(int frame) const { return from_.has(frame) && from_.has(frame - 1); }

  int stillest() const {
    int best = 0;
    for (int frame = 1; frame < frames_; ++frame) {
      if (!has_change(best) || measures_.change(frame) < measures_.change(best)) best = frame;
    }
    return best;
  }

  // Some first field suits this frame's partner so many times better; the result is at least 1.
  double rivalry(int frame) const {
    const int second = partner(frame);
    const uint64_t best =
        std::min({measures_.combing(second - 1, second), measures_.combing(second, second),
                  measures_.combing(second + 1, second)});
    return static_cast<double>(measures_.combing(frame, second) + 1) /
           static_cast<double>(best + 1);
  }

  const FieldMeasures& measures_;
  const FilterInput& from_;
  int frames_ = 0;
};

void weave_fields(Stream& stream, const FilterInput& from, int first, int second,
                  const PictureView& to) {
  if (first == second) return copy_picture(stream, from.at(first), to);
  for (int c = 0; c < kComponents; ++c) {
    for (const int parity : {0, 1}) {
      const AnyPlane rows =
          field_of(from.plane(parity == from.first_parity() ? first : second, c), parity);
      if (rows.size.height > 0) copy_plane(stream, rows, field_of(plane_of(to, c), parity));
    }
  }
}

class Ivtc final : public Filter {
 public:
  int reach() const override { return 2; }
  Cycle cycle() const override { return kPulldown; }
  bool deinterlaces() const override { return true; }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    return FilterWork([setting, measures = std::make_shared<FieldMeasures>()](
                          FilterInput from, const NextOutput& next) -> Status {
      WB_TRY(measures->measure(setting.stream, from));
      const Cadence cadence(*measures, from);
      if (cadence.has_wrong_order()) {
        from.scan = from.first_parity() == 0 ? Scan::kBottomFieldFirst : Scan::kTopFieldFirst;
        WB_TRY(measures->measure(setting.stream, from));
      }
      if (cadence.loses_motion())
        setting.notify(
            "ivtc drops some frames that are not repeats, as there the video has no 3:2 pulldown");
      for (int frame = 0; frame < cadence.frames(); ++frame) {
        if (frame == cadence.dropped()) continue;
        const PictureView to = WB_TRY(next());
        if (cadence.lacks_partner(frame)) {
          deinterlace_frame(setting.stream, from, 2 * frame, to);
        } else {
          weave_fields(setting.stream, from, frame, cadence.partner(frame), to);
        }
      }
      return {};
    });
  }
};

}  // namespace

Result<FilterPointer> make_ivtc(std::string_view name, std::optional<std::string_view> argument) {
  if (argument) return bad_usage("{} takes no setting, not \"{}\"", name, *argument);
  return std::make_shared<Ivtc>();
}

}  // namespace wavebrook
