// The painter turns the views of a frame into pixels for a screen or a file.
#pragma once

#include "codec/jobs/preview/frame.h"
#include "codec/jobs/study/band_mosaic.h"
#include "kernels/motion/block_search.h"

namespace wavebrook::preview {

enum class View { kSource, kFiltered, kDecoded, kDifference, kSubbands, kKernel, kStereo };

// A picture view shows the frame itself at some stage. The other views are worked out from it.
constexpr bool is_picture(View view) { return view <= View::kDecoded; }
constexpr bool is_study(View view) { return view == View::kKernel || view == View::kStereo; }
constexpr bool needs_coding(View view) { return view >= View::kDecoded && !is_study(view); }
// Overlays need a view in which each pixel lies where its sample does in the frame.
constexpr bool takes_overlays(View view) { return is_picture(view) || view == View::kDifference; }

struct Style {
  View view = View::kDecoded;
  std::optional<int> plane;  // A chosen plane is shown alone, in grey.
  int gain = 1;              // The gain amplifies differences and subbands, where grey is zero.
  bool wants_areas = false;  // Dirac's areas take a while to find. VC-2's slices always come.

  bool operator==(const Style&) const = default;
};

// B is what the viewer is about. A is compared with it, and both are measured against the original.
enum Role { kB, kA, kOriginal, kRoles };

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
  // The image holds red, green, blue and an unused byte. It is not yet turned or stretched.
  std::shared_ptr<const Plane> image;
  Memory memory = Memory::kHost;

  AreaMap areas;
  std::shared_ptr<const BandMosaic> bands;
  std::shared_ptr<const Plane> matches;  // Video without vectors is searched, into host memory.
};

// Each call of a Painter waits for its result.
class Painter {
 public:
  explicit Painter(Stream& stream)
      : stream_(stream), converter_(stream), search_(stream, Pane::kSearch) {}

  // Paints any view but a study. A picture in colour stays on the device.
  Result<Pane> paint(const SharedFrame& frame, const Style& style);
  // Finds the blocks of the frame's source in that of `previous`, for Pane::matches.
  Result<std::shared_ptr<const Plane>> find_motion(const PreviewFrame& frame,
                                                   const PreviewFrame& previous);

  // Converts one of the frame's pictures to another format and colour of the same size.
  Result<Frame> convert(const PreviewFrame& frame, const Frame& picture, const VideoFormat& to);
  // Brings two decoded pictures of one upright size into the format in which `compare` measures.
  // In the result, the picture of `reference` takes the place of the filtered one.
  Result<PreviewFrame> pair(const PreviewFrame& frame, const PreviewFrame& reference);
  Result<Frame> download(const Frame& picture);

 private:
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

// Saves the pixels turned upright, but not stretched to their aspect.
Status save_png(const AnyPlane& pixels, Orientation orientation,
                const media::Destination& destination);

}  // namespace wavebrook::preview
