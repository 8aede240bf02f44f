#include "codec/filters/filter.h"
#include "kernels/deinterlace/deinterlace.h"

namespace wavebrook {
namespace {

class Deinterlacer final : public Filter {
 public:
  explicit Deinterlacer(bool keeps_both_fields) : keeps_both_fields_(keeps_both_fields) {}

  int reach() const override { return 1; }
  int rate_factor() const override { return keeps_both_fields_ ? 2 : 1; }
  bool deinterlaces() const override { return true; }

  void change_format(VideoFormat& video, const Notify& notify) const override {
    if (std::exchange(video.scan, Scan::kProgressive) != Scan::kProgressive) return;
    notify("the input is not labelled as interlaced; assuming top field first (see --field-order)");
  }

  void apply(Stream& stream, const FilterInput& from, const AnyPlane& to) const override {
    const bool is_second = from.phase == 1;
    const int kept_parity = (from.scan == Scan::kBottomFieldFirst) != is_second ? 1 : 0;
    deinterlace(stream, {from.planes[0], from.planes[1], from.planes[2], kept_parity, is_second},
                to);
  }

 private:
  bool keeps_both_fields_;
};

}  // namespace

Result<FilterPointer> make_deinterlacer(std::string_view name,
                                        std::optional<std::string_view> mode) {
  if (mode && mode != "frame" && mode != "field")
    return bad_usage("{} takes frame or field, not \"{}\"", name, *mode);
  return std::make_shared<Deinterlacer>(mode == "field");
}

}  // namespace wavebrook
