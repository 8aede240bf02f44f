// Implements the filters `scale` and `crop`.
#include <cmath>

#include "codec/core/numbers.h"
#include "codec/filters/filter.h"
#include "kernels/scale/scale.h"

namespace wavebrook {
namespace {

// Returns the smallest piece of a picture that has whole chroma samples in each field.
Size min_piece(const VideoFormat& video) {
  const Size chroma = PictureFormat{{2, 2}, video.picture.chroma}.plane_size(1);
  return {2 / chroma.width, 2 / chroma.height * (video.scan == Scan::kProgressive ? 1 : 2)};
}

std::string kind_of(const VideoFormat& video) {
  return fmt::format("{}{}", video.scan == Scan::kProgressive ? "" : "interlaced ",
                     name_of(video.picture.chroma));
}

int nearest_multiple(double value, int step) {
  return step * static_cast<int>(std::lround(std::min(value / step, 1e8)));
}

// A side of 0 takes the length that gives this ratio of width to height.
Size with_both_sides(Size size, double ratio, Size piece) {
  if (size.width == 0)
    size.width = std::max(nearest_multiple(size.height * ratio, piece.width), piece.width);
  if (size.height == 0)
    size.height = std::max(nearest_multiple(size.width / ratio, piece.height), piece.height);
  return size;
}

class ScaleFilter final : public Filter {
 public:
  explicit ScaleFilter(Size asked) : asked_(asked) {}

  bool reshapes() const override { return true; }
  bool interpolates() const override { return true; }

  Status check(const VideoFormat& video) const override {
    const auto [width, height] = size_for(video);
    WB_TRY(check_picture_size(width, height).about("scale"));
    const Size piece = min_piece(video);
    const Size nearest{round_up(width, piece.width),
                       std::max(nearest_multiple(height, piece.height), piece.height)};
    if (nearest == Size{width, height}) return {};
    return bad_usage("{} cannot be scaled to {}x{}; the nearest that works is scale={}x{}",
                     kind_of(video), width, height, nearest.width, nearest.height);
  }

  void change_format(VideoFormat& video, const Notify& /*notify*/) const override {
    const Size from = video.picture.size;
    const Size to = size_for(video);
    video.picture.size = to;
    video.pixel_aspect =
        reduced_ratio(uint64_t{video.pixel_aspect.numerator} * from.width * to.height,
                      uint64_t{video.pixel_aspect.denominator} * from.height * to.width);
  }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    const VideoFormat& video = setting.video;
    const auto scaler = std::make_shared<PictureScaler>(
        WB_TRY(PictureScaler::create(setting.stream, video.picture, size_for(video), setting.siting,
                                     video.scan != Scan::kProgressive)));
    return FilterWork([scaler](const FilterInput& from, const NextOutput& next) -> Status {
      return scaler->scale(from.at(0), WB_TRY(next()));
    });
  }

 private:
  // With a side of 0, the pixels come out as near to square as they can.
  Size size_for(const VideoFormat& video) const {
    const Size from = video.picture.size;
    return with_both_sides(asked_, video.pixel_aspect.value() * from.width / from.height,
                           min_piece(video));
  }

  Size asked_;
};

// An extent is a range of columns or of rows.
struct Extent {
  // Returns the nearest extent that lies within `whole` and cuts only between pieces.
  Extent nearest(int whole, int piece) const {
    const int fitting =
        std::clamp(nearest_multiple(std::min(length, whole), piece), std::min(piece, whole), whole);
    const bool ends_at_edge = first % piece == 0 && length == whole - first;
    return ends_at_edge ? *this : Extent{std::min(first, whole - fitting) / piece * piece, fitting};
  }
  bool operator==(const Extent&) const = default;

  int first, length;
};

class CropFilter final : public Filter {
 public:
  CropFilter(Size size, std::optional<Size> corner) : size_(size), corner_(corner) {}

  bool reshapes() const override { return true; }

  Status check(const VideoFormat& video) const override {
    const auto [width, height] = video.picture.size;
    const auto [across, down] = area_in(video);
    const Extent columns = across.nearest(width, min_piece(video).width);
    const Extent rows = down.nearest(height, min_piece(video).height);
    if (columns == across && rows == down) return {};
    const bool is_outside =
        across.length > width - across.first || down.length > height - down.first;
    const bool swaps_fields = video.scan != Scan::kProgressive && down.first % 2 == 1;
    std::string fault = fmt::format("would split the samples of {}", kind_of(video));
    if (swaps_fields) fault = "would swap the fields";
    if (is_outside) fault = fmt::format("reaches outside the picture of {}x{}", width, height);
    return bad_usage("the crop {}; the nearest that works is crop={}x{}+{}+{}", fault,
                     columns.length, rows.length, columns.first, rows.first);
  }

  void change_format(VideoFormat& video, const Notify& /*notify*/) const override {
    const auto [across, down] = area_in(video);
    video.picture.size = {across.length, down.length};
  }

  Result<FilterWork> start(const FilterSetting& setting) const override {
    const auto [across, down] = area_in(setting.video);
    const PictureFormat before{{across.first, down.first}, setting.video.picture.chroma};
    return FilterWork([before, &stream = setting.stream](const FilterInput& from,
                                                         const NextOutput& next) -> Status {
      const PictureView to = WB_TRY(next());
      for (int c = 0; c < kComponents; ++c) {
        AnyPlane area = from.plane(0, c);
        area.data += before.plane_size(c).height * area.stride +
                     before.plane_size(c).width * area.sample_bytes();
        area.size = to.format.plane_size(c);
        copy_plane(stream, area, plane_of(to, c));
      }
      return {};
    });
  }

 private:
  std::pair<Extent, Extent> area_in(const VideoFormat& video) const {
    const Size whole = video.picture.size;
    if (size_ == Size{0, 0}) return {{0, whole.width}, {0, whole.height}};
    const Size piece = min_piece(video);
    const Size size = with_both_sides(size_, 1.0 * whole.width / whole.height, piece);
    const auto centred = [](int spare, int step) { return std::max(spare, 0) / 2 / step * step; };
    const Size corner = corner_.value_or(Size{centred(whole.width - size.width, piece.width),
                                              centred(whole.height - size.height, piece.height)});
    return {{corner.width, size.width}, {corner.height, size.height}};
  }

  Size size_;
  std::optional<Size> corner_;
};

}  // namespace

Result<FilterPointer> make_scaler(std::string_view name, std::optional<std::string_view> argument) {
  const std::vector<int> sides = numbers_between(argument.value_or(""), "x");
  if (sides.size() == 2 && (sides[0] > 0 || sides[1] > 0))
    return std::make_shared<ScaleFilter>(Size{sides[0], sides[1]});
  return bad_usage("{0} takes a size, as in {0}=1280x720 or {0}=0x720, not \"{1}\"", name,
                   argument.value_or(""));
}

Result<FilterPointer> make_cropper(std::string_view name,
                                   std::optional<std::string_view> argument) {
  // Until the borders are known, it keeps the whole picture.
  if (argument == "auto") return std::make_shared<CropFilter>(Size{0, 0}, std::nullopt);
  const std::vector<int> given = numbers_between(argument.value_or(""), "x++");
  if ((given.size() == 2 || given.size() == 4) && (given[0] > 0 || given[1] > 0)) {
    return std::make_shared<CropFilter>(
        Size{given[0], given[1]},
        given.size() == 4 ? std::optional(Size{given[2], given[3]}) : std::nullopt);
  }
  return bad_usage(
      "{0} takes auto, or a size and its left top corner, as in {0}=704x480+8+0, not \"{1}\"", name,
      argument.value_or(""));
}

}  // namespace wavebrook
