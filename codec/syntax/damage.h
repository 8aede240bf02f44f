// Damage is something that is wrong with a stream, and that a decoder has got past.
#pragma once

#include <functional>

#include "kernels/runtime/status.h"

namespace wavebrook {

struct Damage {
  // A stream that starts or ends midway may be whole all the same, as its container can show.
  enum class Edge {
    kNone,
    kSegment,  // Its checksums have not promised any more.
    kCut,      // They have.
  };

  static Damage at(uint64_t offset, const Status& cause) {
    return {fmt::format("at byte {}: {}", offset, cause.message()), cause};
  }
  // `state` is "hurt" if the picture is shown all the same, and otherwise "lost".
  static Damage of_picture(uint32_t number, uint64_t offset, std::string_view state,
                           const Status& cause) {
    return {fmt::format("picture {} at byte {} is {}: {}", number, offset, state, cause.message()),
            cause};
  }

  std::string message;  // The message is one line for the user.
  Status cause;         // A cause, if there is one, tells a limit of ours from a fault.
  // At a discontinuity all pictures are whole, and one just does not follow on from the one before.
  bool is_discontinuity = false;
  // Such damage concerns only pictures before those decoded so far, as a seek would lose them.
  bool precedes_start = false;
  Edge edge = Edge::kNone;
};

using DamageListener = std::function<void(Damage)>;

}  // namespace wavebrook
