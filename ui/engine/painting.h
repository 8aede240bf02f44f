// The views of a frame, as pixels for a screen or a file.
#pragma once

#include "codec/jobs/preview/frame.h"
#include "codec/jobs/study/band_mosaic.h"
#include "kernels/motion/block_search.h"

namespace wavebrook::preview {

enum class View { kSource, kFiltered, kDecoded, kDifference, kSubbands, kKernel, kStereo };

// The frame itself, at some stage. The others show something that is worked out from it.
constexpr bool is_picture(View view) { return view <= View::kDecoded; }
constexpr bool is_study(View view) { return view == View::kKernel || view == View::kStereo; }
constexpr bool needs_coding(View view) { return view >= View::kDecoded && !is_study(view); }
// Whether each pixel lies where its sample does in the frame.
constexpr bool takes_overlays(View view) { return is_picture(view) || view == View::kDifference; }

struct Style {
  View view = View::kDecoded;
  std::optional<int> plane;  // Shown alone, in grey.
  int gain = 1;              // For a difference and for subbands, in which grey is zero.
  bool wants_areas = false;  // Of Dirac, which take a while. Slices always come.

  bool operator==(const Style&) const = default;
};

// B is what the viewer is about. A is compared with it, and both are measured against the original.
enum Role { kB, kA, kOriginal, kRoles };

// How a picture is to be shown.
struct Shape {
  Size size;
  double pixel_aspect = 1;
  Orientation orientation;
};

struct Pane {
  static constexpr SearchSettings kSearch{16, 64, true};

  SharedFrame frame;
  Style style;
  Role role = kB;
  Shape shape;
  // Red, green, blue and an unused byte, not yet turned or stretched to the shape.
  std::shared_ptr<const Plane> image;
  Memory memory = Memory::kHost;

  AreaMap areas;
  std::shared_ptr<const BandMosaic> bands;
  std::shared_ptr<const Plane> matches;  // In host memory, for video without motion of its own.
};

// Each call waits for its result.
class Painter {
 public:
  explicit Painter(Stream& stream)
      : stream_(stream), converter_(stream), search_(stream, Pane::kSearch) {}

  // Takes the views up to the subbands. A picture in colour stays on the device.
  Result<Pane> paint(const SharedFrame& frame, const Style& style);
  // The source's blocks in the frame before, as for Pane::matches.
  Result<std::shared_ptr<const Plane>> find_motion(const PreviewFrame& frame,
                                                   const PreviewFrame& previous);

  // A picture of `frame`, in another format of the same size.
  Result<Frame> convert(const PreviewFrame& frame, const Frame& picture,
                        const PictureFormat& format, Encoding encoding);
  // The decoded pictures of two frames that stand equally high and wide, as `compare` would measure
  // them. In the result, that of `reference` takes the place of the filtered one.
  Result<PreviewFrame> pair(const PreviewFrame& frame, const PreviewFrame& reference);
  Result<Frame> download(const Frame& picture);

 private:
  Status paint_analysis(Pane& pane, const Frame& picture, const AnyPlane& to);
  Result<Frame> turn(const Frame& picture, Orientation orientation);
  Status paint_difference(const Pane& pane, const AnyPlane& to);
  Result<BandMosaic> find_bands(const PreviewFrame& frame, int plane);

  Stream& stream_;
  Converter converter_;
  BlockSearch search_;
  Plane matches_;
  Pool<Plane> on_device_, on_host_;
  FramePool converted_, downloaded_;
};

// Turned upright, at one pixel for each sample.
Status save_png(const AnyPlane& pixels, Orientation orientation,
                const media::Destination& destination);

}  // namespace wavebrook::preview
