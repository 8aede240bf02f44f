// Mixes sound so that no channel is lost, and none clips.
#pragma once

#include <span>
#include <vector>

#include "codec/media/handles.h"

struct AVChannelLayout;

namespace wavebrook::media {

// Gives a row of gains for each output. With as many outputs as picks, each is one of them. With
// fewer, they are mono or stereo, and the gains of a row add up to at most 1.
std::vector<double> mixing_matrix(const AVChannelLayout& inputs, std::span<const int> picks,
                                  int outputs);

// A lossy codec overshoots, and sound in floats may be too loud as it is. So peaks are held to
// -1 dB: the gain falls at once, and comes back by 8 dB a second.
class PeakLimiter {
 public:
  // Takes planar floats.
  void limit(AVFrame& frame);

 private:
  float gain_ = 1;
};

}  // namespace wavebrook::media
