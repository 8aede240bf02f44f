// Every filter implements this interface. table.cc lists those that users can name.
#pragma once

#include <span>

#include "codec/core/notes.h"
#include "codec/filters/analysis/findings.h"
#include "codec/filters/cycle.h"
#include "kernels/orient/orient.h"

namespace wavebrook {

// Holds a cycle of frames and those in the filter's reach on either side, all in device memory.
struct FilterInput {
  // Offsets count from the cycle's first frame. Beyond an end of the clip, its end frame repeats.
  const PictureView& at(int offset) const { return frames[reach + offset]; }
  AnyPlane plane(int offset, int component) const { return plane_of(at(offset), component); }
  bool has(int offset) const {
    return offset == 0 ||
           at(offset).planes[0] != at(offset > 0 ? offset - 1 : offset + 1).planes[0];
  }
  // Returns the first row of the earlier field: 0 or 1.
  int first_parity() const { return scan == Scan::kBottomFieldFirst ? 1 : 0; }

  std::span<const PictureView> frames;
  int reach = 0;
  Scan scan = Scan::kProgressive;  // The scan is that of the cycle's first frame.
  int64_t number = 0;              // So is the number.
  // The alpha of frames comes right after them, and must be treated as they were.
  bool is_alpha = false;
};

struct FilterSetting {
  Stream& stream;
  VideoFormat video;  // The filter's input has this format.
  Siting siting;
  Notify notify;
};

using NextOutput = std::function<Result<PictureView>()>;
// Queues the work on a cycle. It keeps only scratch space, so any range of frames can be filtered
// alone. The last cycle of a clip may give fewer frames.
using FilterWork = std::function<Status(const FilterInput&, const NextOutput&)>;

class Filter;
using FilterPointer = std::shared_ptr<const Filter>;

class Filter {
 public:
  virtual ~Filter() = default;

  // Gives the filter that takes this one's place once the video is known, if that is another.
  virtual FilterPointer settled(const VideoFormat& /*video*/, const Findings& /*found*/) const {
    return nullptr;
  }
  // The filter needs this many frames on either side of a cycle.
  virtual int reach() const { return 0; }
  virtual Cycle cycle() const { return {}; }
  virtual Rational output_rate(Rational rate) const { return cycle().applied_to(rate); }
  virtual bool deinterlaces() const { return false; }
  // Says whether the filter moves the samples, so that they no longer lie over the source's.
  virtual bool reshapes() const { return false; }
  // Says whether the filter makes samples between the source's, where hidden colours would show.
  virtual bool interpolates() const { return deinterlaces(); }
  // Says whether the filter changes what the samples mean.
  virtual bool recolours() const { return false; }
  virtual Status check(const VideoFormat& /*video*/) const { return {}; }
  // Changes the format from what goes in to what comes out. The chain sees to the frame rate.
  virtual void change_format(VideoFormat& video, const Notify& /*notify*/) const {
    if (deinterlaces()) video.scan = Scan::kProgressive;
  }
  // The filter and the stream must outlast the result.
  virtual Result<FilterWork> start(const FilterSetting& setting) const = 0;

  bool may_give_extras() const { return cycle().extras != nullptr; }
  // Returns the frames that these outputs are made from.
  FrameRange input_for(FrameRange outputs) const {
    const FrameRange inputs = cycle().inputs_for(outputs);
    return {std::max<int64_t>(inputs.first - reach(), 0), inputs.end + reach()};
  }
};

struct PlaneInput {
  std::span<const AnyPlane> planes;  // The planes are in the order of FilterInput::frames.
  int first_parity = 0;
  int phase = 0;     // The phase counts the cycle's outputs from 0.
  int channels = 1;  // Only window filters take rows whose samples belong to several channels.
};

// A plane filter treats each plane alone, and needs no scratch space.
class PlaneFilter : public Filter {
 public:
  Result<FilterWork> start(const FilterSetting& setting) const final;
  // Queues the work. `to` is none of the inputs.
  virtual void apply(Stream& stream, const PlaneInput& from, const AnyPlane& to) const = 0;
};

// Takes a filter's name, and what followed the "=".
using MakeFilter = Result<FilterPointer>(std::string_view name,
                                         std::optional<std::string_view> argument);

inline Status takes_no_setting(std::string_view name, std::string_view argument) {
  return bad_usage("{} takes no setting, not \"{}\"", name, argument);
}

// The viewer gives each number of a filter's argument a slider.
struct FilterNumber {
  double max_for(Size picture) const { return side != nullptr ? max * picture.*side : max; }
  double usual_for(Size picture) const { return side != nullptr ? usual * picture.*side : usual; }

  std::string_view name;
  double min, max, step, usual;
  char follower = ' ';  // This stands between it and the next.
  int Size::*side =
      nullptr;  // If set, `max` and `usual` are multiples of this side of the picture.
};

struct FilterType {
  std::string_view name;
  std::string_view argument;            // The help shows it, such as "=N".
  std::string_view description;         // `wavebrook kernel` shows it.
  MakeFilter* make;                     // It is null if the name stands for several filters.
  std::string_view usual_argument;      // The filter does the same with it as without any.
  std::vector<std::string_view> words;  // The argument is one of these, or else the numbers.
  std::vector<FilterNumber> numbers;

  // `wavebrook kernel` gives such a filter the side of --window.
  bool takes_window() const { return argument == "=N"; }
  // Returns the filter as a user would write it, to try it on a picture of this size.
  std::string example(Size picture, int window = 3) const;
};

std::span<const FilterType> filter_types();
// A program with filters of its own adds them before it does anything else.
void add_filter_type(const FilterType& type);

MakeFilter make_deinterlacer, make_compensating_deinterlacer, make_denoiser, make_despotter,
    make_ivtc, make_progressive, make_rate_changer, make_scaler, make_cropper, make_tone_mapper;
// Converts to the colour, range and bit depth of `video`. Users cannot name this filter.
FilterPointer make_recolourer(const VideoFormat& video);
// Stands a picture upright where its container cannot say how. Users cannot name this filter.
FilterPointer make_orienter(Orientation orientation);

// Queues what `deinterlace` makes of one field. Fields count in time from the cycle's first.
void deinterlace_frame(Stream& stream, const FilterInput& from, int field, const PictureView& to);

}  // namespace wavebrook
