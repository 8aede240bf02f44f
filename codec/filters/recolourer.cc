// Implements the filter `tonemap`, and the conversion that ends a chain if the output needs one.
#include "codec/core/colour_choice.h"
#include "codec/core/numbers.h"
#include "codec/filters/filter.h"

namespace wavebrook {
namespace {

class RecolouringFilter : public Filter {
 public:
  explicit RecolouringFilter(int peak_nits = 0) : peak_nits_(peak_nits) {}

  bool recolours() const final { return true; }

  Result<FilterWork> start(const FilterSetting& setting) const final {
    VideoFormat from = setting.video, to = setting.video;
    if (peak_nits_ > 0) from.peak_nits = peak_nits_;
    change_format(to, ignore_notice);
    const auto converter = std::make_shared<Converter>(setting.stream);
    const Conversion how = conversion_between(from, to, setting.siting);
    return FilterWork([converter, how](const FilterInput& input, const NextOutput& next) -> Status {
      return converter->convert(Image::of(input.at(0)), Image::of(WB_TRY(next())), how);
    });
  }

 private:
  int peak_nits_;  // Unless it is 0, it overrides the video's.
};

struct ToneMapFilter final : RecolouringFilter {
  using RecolouringFilter::RecolouringFilter;

  void change_format(VideoFormat& video, const Notify& notify) const override {
    if (!video.light().exceeds_bt709())
      notify(
          "the input is not labelled as HDR or wide gamut, so tonemap leaves it (see "
          "--input-transfer)");
    video = tone_mapped(video);
  }
};

class OutputRecolourer final : public RecolouringFilter {
 public:
  explicit OutputRecolourer(const VideoFormat& output) : output_(output) {}

  void change_format(VideoFormat& video, const Notify& /*notify*/) const override {
    video.picture.bit_depth = output_.picture.bit_depth;
    video.is_full_range = output_.is_full_range;
    video.colour = output_.colour;
    video.peak_nits = output_.peak_nits;
  }

 private:
  VideoFormat output_;
};

}  // namespace

Result<FilterPointer> make_tone_mapper(std::string_view name,
                                       std::optional<std::string_view> argument) {
  constexpr int kMinNits = 100, kMaxNits = 10000;
  if (!argument) return std::make_shared<ToneMapFilter>();
  const int64_t nits = parse_number<int64_t>(*argument).value_or(0);
  if (nits >= kMinNits && nits <= kMaxNits) return std::make_shared<ToneMapFilter>(nits);
  return bad_usage("{0} takes the source's peak, from {1} to {2} nits as in {0}=4000, not \"{3}\"",
                   name, kMinNits, kMaxNits, *argument);
}

FilterPointer make_recolourer(const VideoFormat& video) {
  return std::make_shared<OutputRecolourer>(video);
}

}  // namespace wavebrook
