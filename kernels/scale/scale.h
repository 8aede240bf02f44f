// Scales a picture with a Lanczos filter of three lobes, whose edges are mirrored.
//
// Each plane is filtered down its columns, rounded and clipped to 16 bits, and then filtered along
// its rows. The weights are integers, and are worked out once on the host.
#pragma once

#include <vector>

#include "kernels/convert/convert.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Output n is the sum over t of weights[n * stride() + t] * input[first[n] + t * step].
struct ScaleAxis {
  static constexpr int kWeightBits = 14;
  static constexpr int kTapsAtOnce = 8;

  // Weights beyond the taps are zero.
  constexpr int stride() const { return round_up(taps, kTapsAtOnce); }

  const int32_t* first;
  const int16_t* weights;
  int taps;
  int step;  // 2 keeps to a field.
};

struct PlaneScaling {
  constexpr int first_shift() const { return ScaleAxis::kWeightBits + bit_depth - 16; }
  constexpr int second_shift() const { return ScaleAxis::kWeightBits + 16 - bit_depth; }

  AnyPlane from, to;
  int bit_depth;
  ScaleAxis down, across;
  // Except on a GPU, the samples of a row may belong to several channels in turn.
  int channels = 1;
};

// The first plane is the largest, and the others may be empty.
struct PictureScaling {
  PlaneScaling planes[kComponents];
};

class PictureScaler {
 public:
  // With `has_fields`, no row mixes with those of the other field.
  static Result<PictureScaler> create(Stream& stream, const PictureFormat& from, Size to,
                                      Siting siting, bool has_fields);

  PlaneScaling scaling_of(int component, const AnyPlane& from, const AnyPlane& to,
                          int channels = 1) const;
  // Queues the work.
  Status scale(const PictureView& from, const PictureView& to);

 private:
  explicit PictureScaler(Stream& stream) : stream_(&stream) {}

  Stream* stream_;
  ScaleAxis down_[2]{}, across_[2]{};  // For luma and for chroma.
  std::vector<Buffer> tables_;
  Buffer scratch_;
};

WB_OPERATION(scale_planes, Status(Stream&, const PictureScaling&, Buffer& scratch));

}  // namespace wavebrook
