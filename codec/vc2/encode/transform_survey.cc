#include "codec/vc2/encode/transform_survey.h"

namespace wavebrook {
namespace {

// The corner and the size must be whole chroma samples.
PictureView crop_of(PictureView picture, Size corner, Size size) {
  for (int c = 0; c < kComponents; ++c) {
    const Size skipped = PictureFormat{corner, picture.format.chroma}.plane_size(c);
    picture.planes[c] +=
        skipped.height * picture.strides[c] + skipped.width * picture.format.sample_bytes();
  }
  picture.format.size = size;
  return picture;
}

}  // namespace

Result<size_t> TransformSurvey::choose(const PictureView& picture, size_t candidates,
                                       const Measure& measure) {
  if (candidates == 1) return size_t{0};
  const PictureView sample = WB_TRY(sample_of(picture));
  std::vector<size_t> sizes(candidates);
  for (size_t i = 0; i < candidates; ++i) sizes[i] = WB_TRY(measure(sample, i));
  return static_cast<size_t>(std::ranges::min_element(sizes) - sizes.begin());
}

// The sample is tiles from the picture's diagonal, one above the other. Their seams count against
// long filters, so they are high.
Result<PictureView> TransformSurvey::sample_of(const PictureView& picture) {
  constexpr int kTiles = 4, kTileRows = 64;
  constexpr int kGrid = 32;  // Blocks of an earlier codec then lie as they do in the picture.
  const auto on_grid = [](int position) { return position / kGrid * kGrid; };
  const Size share{picture.format.size.width / kTiles, picture.format.size.height / kTiles};
  if (share.height < kTileRows || share.width < 2 * kGrid) return picture;

  const Size tile{on_grid(share.width), kTileRows};
  PictureFormat format = picture.format;
  format.size = {tile.width, kTiles * kTileRows};
  WB_TRY(sample_.reshape(stream_, format, Memory::kDevice));
  for (int i = 0; i < kTiles; ++i) {
    const Size corner{on_grid(i * share.width),
                      on_grid(i * share.height + (share.height - kTileRows) / 2)};
    copy_picture(stream_, crop_of(picture, corner, tile),
                 crop_of(sample_.view(), {0, i * kTileRows}, tile));
  }
  return sample_.view();
}

std::vector<Transform> candidates_among(std::span<const std::pair<Wavelet, int>> usual,
                                        std::optional<Wavelet> wavelet, std::optional<int> depth,
                                        const std::function<int(Wavelet)>& deepest) {
  std::vector<Transform> candidates;
  for (const auto& [usual_wavelet, usual_depth] : usual) {
    const Wavelet filter = wavelet.value_or(usual_wavelet);
    const Transform candidate{filter, filter,
                              std::clamp(deepest(filter), 1, depth.value_or(usual_depth))};
    // The first stays in any case, for a picture too narrow for the depth that was asked for.
    const bool departs = depth && candidate.depth != *depth && !candidates.empty();
    if (!departs && std::ranges::count(candidates, candidate) == 0) candidates.push_back(candidate);
  }
  return candidates;
}

}  // namespace wavebrook
