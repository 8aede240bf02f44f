// The memory of a RunDecoder goes to its decoders, and to the frames that wait for earlier runs.
#pragma once

#include <cstdint>

namespace wavebrook::media {

struct RunBudget {
  // For all decoders to keep busy, each but the first needs room for half a run on average. The new
  // one is worth having with room for a quarter.
  bool allows_another_decoder(int64_t share) const {
    const int64_t quarter_runs = 2 * (decoders - 1) + 1;
    return (decoders + 1) * decoder_bytes + quarter_runs * run_length / 4 * frame_bytes <= share;
  }

  bool has_room_for(int64_t frames, int64_t share) const {
    return waiting_bytes + frames * frame_bytes + decoders * decoder_bytes < share;
  }

  // Where whole runs do not fit, the frames due soonest are worth the most. So the k-th run after
  // the first pauses k steps before its end, and those steps add up to the frames that do not fit.
  int64_t pause_step(int64_t share) const {
    const int64_t others = decoders - 1;
    const int64_t frames_that_fit = (share - decoders * decoder_bytes) / frame_bytes;
    const int64_t steps = others * (others + 1) / 2;
    return steps > 0 ? (others * (run_length + 1) - frames_that_fit) / steps : 0;
  }

  int decoders = 0;
  // On the card, decoder_bytes is an upper bound until a decoder has shown its need.
  int64_t decoder_bytes = 0;
  int64_t frame_bytes = 1;
  int64_t run_length = 0;  // The latest run has this many frames.
  int64_t waiting_bytes = 0;
};

}  // namespace wavebrook::media
