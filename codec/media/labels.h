// Translates what video means (rate, shape, scan, range, colour) between FFmpeg's terms and ours.
#pragma once

#include "codec/media/given_labels.h"
#include "codec/media/input/input_info.h"
#include "codec/media/side_data.h"
#include "codec/syntax/sequence_header.h"
#include "kernels/orient/orient.h"

namespace wavebrook::media {

// FFmpeg knows more colour spaces than a VC-2 header does. Its numbers go on to the container.
// Where one is unspecified, the container gets that of the video's colour, guessed or not.
struct ColourTags {
  int primaries;
  int matrix;
  int transfer;
  int chroma_location;
};

struct Labels {
  VideoFormat video;
  ColourTags tags;
  SideData side_data;

  // Where the source does not say, chroma lies as in MPEG-2.
  Siting siting() const;
  // Gives the rotation to the nearest right angle.
  Orientation orientation() const;
  // Says whether the picture is flipped, or turned by any angle.
  bool is_rotated() const;
  void forget_rotation();
  // Says from now on that the planes are green, blue and red.
  void keep_as_rgb();
  // Takes the format of converted samples, and drops the tags and side data that no longer hold.
  void relabel(const VideoFormat& converted);
  void take(const GivenLabels& given, Size size);
  // Says whether the source names its transfer, and so whether it is HDR.
  bool states_transfer() const;
  // Fails if the samples would come out in false colours as such a video.
  Status check_conversion(const VideoFormat& converted) const;
};

// Leaves the picture format to the caller. RGB is labelled as the Y'CbCr that it will become.
Labels labels_of(const InputInfo& input, const AVFrame& frame);
// Where a VC-2 or Dirac header cannot say something, the container may.
Labels labels_of(const InputInfo& input, const Sequence& sequence);

// Labels video of which nothing else is known.
Labels labels_of(const VideoFormat& video);

// Properties may change from frame to frame, although an output has each once. They go by their
// names for the user. The values are only for comparing. One that a frame does not state is left
// out.
using Properties = std::map<std::string, std::string>;
Properties properties_of(const InputInfo& input, const AVFrame& frame);
Properties properties_of(const InputInfo& input, const Sequence& sequence);

// Says whether a bare stream whose header says `written` still has all that matters of `labels`.
bool keeps_colour(const VideoFormat& written, const Labels& labels);

// Gives the tags with none left unspecified.
ColourTags stated_tags(const Labels& labels);
// Gives the matrix, range, primaries and transfer by the names that --input-matrix and its like
// take.
std::map<std::string, std::string> colour_names(const Labels& labels);
void apply_labels(const Labels& labels, AVCodecParameters& parameters);
Scan scan_of(const AVFrame& frame);
void set_scan(AVFrame& frame, Scan scan);

}  // namespace wavebrook::media
