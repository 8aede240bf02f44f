// A load plan says what a source's frames become on the device. Their labels are settled here, and
// nowhere further down.
#pragma once

#include "codec/media/output/frame_md5.h"
#include "codec/pipeline/source.h"

namespace wavebrook {

inline constexpr const char* kUprightToReshape =
    "the picture is turned upright, so that it is scaled or cropped as a player shows it";
inline constexpr const char* kUprightAsShown =
    "the pictures are turned upright, as a player shows them";

struct LoadPlan {
  // `notify` hears of what the choice of a format changes.
  static Result<LoadPlan> create(const Source& source, const FormatNeeds& needs,
                                 const Notify& notify, Filters filters = {});
  // Plans to change as little as it can.
  static Result<LoadPlan> as_it_is(const Source& source);

  // Moves the rotation from the labels into the filters, and says whether there was one. 4:2:2 on
  // its side becomes 4:4:4.
  bool stand_upright();
  // Loads HDR with all its bits, which tone mapping needs, even if the output is to have 8.
  void keep_depth_of_hdr(const SampleTraits& source);
  // Gives the labels of the filtered frames. Fails for video that a filter cannot take.
  Result<media::Labels> output_labels(const Notify& notify = ignore_notice) const;

  media::Labels labels;  // The labels describe the loaded frames, before the filters.
  Filters filters;
  bool is_rgb = false;
  bool keeps_alpha = false;  // If not, a picture with alpha is laid over black.
  bool premultiplies =
      false;              // If so, colours are multiplied by their alpha for the filters' sake.
  bool keeps_hdr = true;  // If not, nobody misses the side data that goes with HDR.
  bool keeps_own_format = false;  // If so, each VC-2 or Dirac frame keeps its own picture format.
  // If set, the samples come in this layout, and are only widened to the picture format.
  std::optional<SourceLayout> widens_from;
  // If set, the samples never reach the device. Each frame has only a format, and its owner is an
  // AVFrame of this layout.
  std::optional<SourceLayout> passes_as;
  bool proves_layout = false;  // If so, each frame is taken back to its own layout and compared.
  std::shared_ptr<media::FrameMd5> md5s;  // If set, it lists the frames as they were read.
};

}  // namespace wavebrook
