#include "codec/filters/compensator.h"
#include "codec/filters/field_matcher.h"
#include "kernels/deinterlace/deinterlace.h"

namespace wavebrook {
namespace {

template <class Base, class Made>
class AnyDeinterlacer : public Base {
 public:
  explicit AnyDeinterlacer(bool keeps_both_fields) : keeps_both_fields_(keeps_both_fields) {}

  FilterPointer settled(const VideoFormat& /*video*/, const Findings& /*found*/) const override {
    return with_field_matching(std::make_shared<Made>(keeps_both_fields_));
  }
  Cycle cycle() const override { return {1, keeps_both_fields_ ? 2 : 1}; }
  bool deinterlaces() const override { return true; }

  void change_format(VideoFormat& video, const Notify& notify) const override {
    const bool is_labelled = video.scan != Scan::kProgressive;
    video.scan = Scan::kProgressive;
    if (is_labelled) return;
    notify("the input is not labelled as interlaced; assuming top field first (see --field-order)");
  }

 private:
  bool keeps_both_fields_;
};

class Deinterlacer final : public AnyDeinterlacer<PlaneFilter, Deinterlacer> {
 public:
  using AnyDeinterlacer::AnyDeinterlacer;

  int reach() const override { return 1; }

  void apply(Stream& stream, const PlaneInput& from, const AnyPlane& to) const override {
    deinterlace(stream,
                {from.planes[0], from.planes[1], from.planes[2], from.first_parity ^ from.phase,
                 from.phase == 1},
                to);
  }
};

class CompensatingDeinterlacer final : public AnyDeinterlacer<Filter, CompensatingDeinterlacer> {
 public:
  using AnyDeinterlacer::AnyDeinterlacer;

  int reach() const override { return Compensator::kReach; }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    return FilterWork([work = std::make_shared<Compensator>(setting.stream), count = cycle().out](
                          const FilterInput& from, const NextOutput& next) {
      return work->deinterlace_fields(from, count, next);
    });
  }
};

template <class Made>
Result<FilterPointer> make_for_mode(std::string_view name, std::optional<std::string_view> mode) {
  if (mode && mode != "frame" && mode != "field")
    return bad_usage("{} takes frame or field, not \"{}\"", name, *mode);
  return std::make_shared<Made>(mode == "field");
}

}  // namespace

void deinterlace_frame(Stream& stream, const FilterInput& from, int field, const PictureView& to) {
  const int frame = field >> 1;
  for (int c = 0; c < kComponents; ++c) {
    deinterlace(stream,
                {from.plane(frame - 1, c), from.plane(frame, c), from.plane(frame + 1, c),
                 from.first_parity() ^ (field & 1), (field & 1) == 1},
                plane_of(to, c));
  }
}

Result<FilterPointer> make_deinterlacer(std::string_view name,
                                        std::optional<std::string_view> argument) {
  return make_for_mode<Deinterlacer>(name, argument);
}

Result<FilterPointer> make_compensating_deinterlacer(std::string_view name,
                                                     std::optional<std::string_view> argument) {
  return make_for_mode<CompensatingDeinterlacer>(name, argument);
}

// Until the video is known, it is the filter that suits every scan.
Result<FilterPointer> make_progressive(std::string_view name,
                                       std::optional<std::string_view> argument) {
  if (argument) return takes_no_setting(name, *argument);
  return with_field_matching(std::make_shared<CompensatingDeinterlacer>(true));
}

}  // namespace wavebrook
