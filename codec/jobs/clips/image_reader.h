// Gives a reader's frames upright, filtered and in the layout that a program asks for.
#pragma once

#include "codec/pipeline/reader.h"

namespace wavebrook {

// Grey has one plane of full range, which stands for each of red, green and blue.
constexpr PixelLayout grey_layout(int bit_depth) {
  const ComponentPlace place{0, 0, bit_depth > 8 ? 2 : 1};
  return {Chroma::k444, bit_depth, true, {place, place, place}};
}
inline bool is_grey(const PixelLayout& layout) { return layout == grey_layout(layout.bit_depth); }

// A plan holds for every reader of one file.
struct ImagePlan {
  // The filters must be settled.
  static Result<ImagePlan> create(const Source& source, Filters filters, const PixelLayout& layout,
                                  const Notify& notify);

  LoadPlan load;
  Conversion how;        // This takes the filtered frames to the images.
  media::Labels labels;  // These describe the images.
  // The labels of RGB lack the matrix that the video had, and that it may get again.
  ColourMatrix matrix = ColourMatrix::kBt709;
  int matrix_tag = 0;
};

class ImageReader : Immovable {
 public:
  explicit ImageReader(std::unique_ptr<Reader> reader) : reader_(std::move(reader)) {}

  Reader& reader() const { return *reader_; }
  // A second call does nothing, until rest() is called.
  Status start(const ImagePlan& plan, bool has_threads, const Notify& notify);
  // Queues the work on the reader's stream.
  Status convert(const Frame& frame, const Image& to);
  void rest();

 private:
  struct Work {
    Conversion how;
    Converter converter;
    Picture with_chroma;  // Grey is the luma of this picture.
  };

  std::unique_ptr<Reader> reader_;
  std::unique_ptr<Work> work_;
};

}  // namespace wavebrook
