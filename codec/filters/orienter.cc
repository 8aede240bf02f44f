#include "codec/filters/filter.h"

namespace wavebrook {
namespace {

class Orienter final : public PlaneFilter {
 public:
  explicit Orienter(Orientation how) : how_(how) {}

  bool reshapes() const override { return true; }

  void change_format(VideoFormat& video, const Notify& /*notify*/) const override {
    video.picture.size = how_.of(video.picture.size);
    const bool swaps_fields = how_.flips_down && video.picture.size.height % 2 == 0;
    if (how_.transposes) {
      video.pixel_aspect = video.pixel_aspect.inverse();
      video.scan = Scan::kProgressive;
    } else if (swaps_fields && video.scan != Scan::kProgressive) {
      video.scan =
          video.scan == Scan::kTopFieldFirst ? Scan::kBottomFieldFirst : Scan::kTopFieldFirst;
    }
  }

  void apply(Stream& stream, const PlaneInput& from, const AnyPlane& to) const override {
    orient(stream, from.planes[0], to, how_);
  }

 private:
  Orientation how_;
};

}  // namespace

FilterPointer make_orienter(Orientation orientation) {
  return std::make_shared<Orienter>(orientation);
}

}  // namespace wavebrook
