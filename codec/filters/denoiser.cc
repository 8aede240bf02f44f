#include <cmath>

#include "codec/core/numbers.h"
#include "codec/filters/filter.h"
#include "kernels/denoise/denoise.h"

namespace wavebrook {
namespace {

// Denoises whole frames, or with a parity the same field of each.
Status denoise_picture(Denoiser& denoiser, const FilterInput& from, std::optional<int> parity,
                       const PictureView& to) {
  const auto part_of = [&](const PictureView& picture, int c) {
    return parity ? field_of(plane_of(picture, c), *parity) : plane_of(picture, c);
  };
  DenoiseInput input{.chroma = to.format.chroma};
  const auto add = [&](int offset) {
    for (int c = 0; c < kComponents; ++c)
      input.planes[c].at[input.planes[c].count++] = part_of(from.at(offset), c);
  };
  add(0);
  for (int offset = -1; offset >= -kDenoiseReach && from.has(offset); --offset) add(offset);
  input.earlier = input.planes[0].count - 1;
  for (int offset = 1; offset <= kDenoiseReach && from.has(offset); ++offset) add(offset);
  const AnyPlane planes[] = {part_of(to, 0), part_of(to, 1), part_of(to, 2)};
  return denoiser.denoise(input, planes);
}

class DenoiseFilter final : public Filter {
 public:
  explicit DenoiseFilter(std::optional<Denoiser::Sigmas> sigmas) : sigmas_(sigmas) {}

  int reach() const override { return kDenoiseReach; }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    // A frame and its fields differ in size. No denoiser takes memory until it is used.
    struct Denoisers {
      Denoiser frame, top, bottom;
    };
    Stream& stream = setting.stream;
    const std::shared_ptr<Denoisers> denoisers(
        new Denoisers{{stream, sigmas_}, {stream, sigmas_}, {stream, sigmas_}});
    return FilterWork([denoisers](const FilterInput& from, const NextOutput& next) -> Status {
      const PictureView to = WB_TRY(next());
      if (from.scan == Scan::kProgressive)
        return denoise_picture(denoisers->frame, from, std::nullopt, to);
      WB_TRY(denoise_picture(denoisers->top, from, 0, to));
      return denoise_picture(denoisers->bottom, from, 1, to);
    });
  }

 private:
  std::optional<Denoiser::Sigmas> sigmas_;
};

}  // namespace

Result<FilterPointer> make_denoiser(std::string_view name,
                                    std::optional<std::string_view> argument) {
  constexpr int kUnit = 1 << (kAlignedBits - 8);
  constexpr int kMax = NoiseLevel::kMaxSigma / kUnit;
  if (!argument) return std::make_shared<DenoiseFilter>(std::nullopt);
  const auto parse = [](std::string_view text) -> std::optional<int> {
    const double sigma = parse_number<double>(text).value_or(-1);
    if (sigma >= 0 && sigma <= kMax) return static_cast<int>(std::lround(sigma * kUnit));
    return std::nullopt;
  };
  const size_t colon = argument->find(':');
  const std::optional<int> luma = parse(argument->substr(0, colon));
  const std::optional<int> chroma =
      colon == std::string_view::npos ? luma : parse(argument->substr(colon + 1));
  if (luma && chroma) return std::make_shared<DenoiseFilter>(Denoiser::Sigmas{*luma, *chroma});
  return bad_usage(
      "{} takes the noise's standard deviation in 8-bit steps, 0 to {}, and after a colon that of "
      "chroma, not \"{}\"",
      name, kMax, *argument);
}

}  // namespace wavebrook
