#include <array>

#include "codec/filters/filter.h"
#include "kernels/deinterlace/compensate.h"
#include "kernels/deinterlace/deinterlace.h"

namespace wavebrook {
namespace {

template <class Base>
class AnyDeinterlacer : public Base {
 public:
  explicit AnyDeinterlacer(bool keeps_both_fields) : keeps_both_fields_(keeps_both_fields) {}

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

class Deinterlacer final : public AnyDeinterlacer<PlaneFilter> {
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

class Compensator {
 public:
  explicit Compensator(Stream& stream) : stream_(stream), aligner_(stream, 3) {}

  Status deinterlace_fields(const FilterInput& from, int count, const NextOutput& next) {
    // At an end of the clip, the one neighbour that there is counts twice.
    const auto neighbour = [&](int field, int side) {
      return from.has((field + side) >> 1) ? field + side : field - side;
    };
    for (int field = -1; field <= count; ++field) {
      if (!from.has(field >> 1)) continue;
      WB_TRY(estimates_[field + 1].reshape(stream_, from.at(0).format, Memory::kDevice));
      deinterlace_frame(stream_, from, field, estimate_of(field));
    }
    for (int field = 0; field < count; ++field) {
      const PictureView to = WB_TRY(next());
      copy_picture(stream_, estimate_of(field), to);
      WB_TRY(compensate({to, estimate_of(neighbour(field, -1)), estimate_of(neighbour(field, 1))},
                        from.first_parity() ^ field));
    }
    return {};
  }

 private:
  const PictureView& estimate_of(int field) const { return estimates_[field + 1].view(); }

  Status compensate(const std::array<PictureView, 3>& pictures, int kept_parity) {
    WB_TRY(aligner_.find_motion(planes_of(pictures, 0)));
    for (int c = 0; c < kComponents; ++c) {
      const PlaneSet planes = planes_of(pictures, c);
      if (planes.at[0].size.height == 1) continue;
      const Layers<int16_t> aligned = WB_TRY(aligner_.align(planes, c, pictures[0].format.chroma));
      compensate_missing_rows(stream_,
                              {aligned, planes.at[0], planes.at[1], planes.at[2], kept_parity});
    }
    return {};
  }

  Stream& stream_;
  Aligner aligner_;
  Picture estimates_[4];  // Fields -1 to 2 are first deinterlaced without motion.
};

class CompensatingDeinterlacer final : public AnyDeinterlacer<Filter> {
 public:
  using AnyDeinterlacer::AnyDeinterlacer;

  int reach() const override { return 2; }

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

}  // namespace wavebrook
