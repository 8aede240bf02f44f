#include <cmath>

#include "codec/core/numbers.h"
#include "codec/filters/by_fields.h"
#include "kernels/denoise/denoise.h"

namespace wavebrook {
namespace {

Status denoise_picture(Denoiser& denoiser, const FilterInput& from, PicturePart part,
                       const PictureView& to) {
  DenoiseInput input{.chroma = to.format.chroma};
  const auto add = [&](int offset) {
    for (int c = 0; c < kComponents; ++c)
      input.planes[c].at[input.planes[c].count++] = part.of(from.at(offset), c);
  };
  add(0);
  for (int offset = -1; offset >= -kDenoiseReach && from.has(offset); --offset) add(offset);
  input.earlier = input.planes[0].count - 1;
  for (int offset = 1; offset <= kDenoiseReach && from.has(offset); ++offset) add(offset);
  return denoiser.denoise(input, part.of(to));
}

class DenoiseFilter final : public Filter {
 public:
  explicit DenoiseFilter(std::optional<Denoiser::Sigmas> sigmas) : sigmas_(sigmas) {}

  int reach() const override { return kDenoiseReach; }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    return by_fields(denoise_picture, setting.stream, sigmas_);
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
