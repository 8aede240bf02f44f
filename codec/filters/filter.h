// What every filter declares. table.cc lists those that users can name.
#pragma once

#include <span>

#include "codec/core/notes.h"
#include "codec/syntax/video_format.h"
#include "kernels/orient/orient.h"

namespace wavebrook {

// So many frames become so many, on a grid from frame 0.
struct Cycle {
  // The number of the first frame that comes out at or after the time of one that goes in.
  int64_t output_at(int64_t input) const { return divide_up(input * out, in); }

  int in = 1, out = 1;
};

// A cycle of frames with those in the filter's reach on either side, all in device memory.
struct FilterInput {
  // Counted from the cycle's first. Beyond either end of the clip, the frame at that end stands in.
  const PictureView& at(int offset) const { return frames[reach + offset]; }
  AnyPlane plane(int offset, int component) const { return plane_of(at(offset), component); }
  bool has(int offset) const {
    return offset == 0 ||
           at(offset).planes[0] != at(offset > 0 ? offset - 1 : offset + 1).planes[0];
  }
  // The rows of the earlier field: 0 or 1.
  int first_parity() const { return scan == Scan::kBottomFieldFirst ? 1 : 0; }

  std::span<const PictureView> frames;
  int reach = 0;
  Scan scan = Scan::kProgressive;  // Of the cycle's first.
};

struct FilterSetting {
  Stream& stream;
  VideoFormat video;  // What goes in.
  Siting siting;
  Notify notify;
};

// Gives the picture for the next frame of output.
using NextOutput = std::function<Result<PictureView>()>;
// Queues the work on a cycle. It keeps only scratch space, so any range of frames can be filtered
// alone. The last cycle of a clip may give fewer frames.
using FilterWork = std::function<Status(const FilterInput&, const NextOutput&)>;

class Filter {
 public:
  virtual ~Filter() = default;

  // How many frames it needs on either side of a cycle.
  virtual int reach() const { return 0; }
  virtual Cycle cycle() const { return {}; }
  virtual bool deinterlaces() const { return false; }
  // Whether it moves the samples, so that they no longer lie over the source's.
  virtual bool reshapes() const { return false; }
  // Fails for video that it cannot take.
  virtual Status check(const VideoFormat& /*video*/) const { return {}; }
  // Changes the format from what goes in to what comes out. The chain sees to the frame rate.
  virtual void change_format(VideoFormat& /*video*/, const Notify& /*notify*/) const {}
  // The filter and the stream must outlast the result.
  virtual Result<FilterWork> start(const FilterSetting& setting) const = 0;
};
using FilterPointer = std::shared_ptr<const Filter>;

// What one plane of the output is made from.
struct PlaneInput {
  std::span<const AnyPlane> planes;  // As the frames of FilterInput.
  int first_parity = 0;
  int phase = 0;  // Which of the cycle's outputs is meant, from 0.
};

// One that treats each plane alone, and needs no scratch space.
class PlaneFilter : public Filter {
 public:
  Result<FilterWork> start(const FilterSetting& setting) const final;
  // Queues the work. `to` is none of the inputs.
  virtual void apply(Stream& stream, const PlaneInput& from, const AnyPlane& to) const = 0;
};

// Takes a filter's name, and what followed the "=".
using MakeFilter = Result<FilterPointer>(std::string_view name,
                                         std::optional<std::string_view> argument);

struct FilterType {
  std::string_view name;
  std::string_view argument;     // For help, such as "=N".
  std::string_view description;  // For `wavebrook kernel`.
  MakeFilter* make;
  std::string_view usual_argument;  // The filter does the same with it as without any.

  // If so, `wavebrook kernel` gives it the side of --window.
  bool takes_window() const { return argument == "=N"; }
  // As a user would write it to try it on such a picture.
  std::string example(Size picture, int window = 3) const;
};

std::span<const FilterType> filter_types();
// For a program with filters of its own, before it does anything else.
void add_filter_type(const FilterType& type);

MakeFilter make_deinterlacer, make_compensating_deinterlacer, make_denoiser, make_ivtc, make_scaler,
    make_cropper;
// Not for users: it stands a picture upright where its container cannot say how.
FilterPointer make_orienter(Orientation orientation);

}  // namespace wavebrook
