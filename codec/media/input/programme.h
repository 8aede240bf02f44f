// A programme's tracks belong together. A transport stream may carry several side by side.
#pragma once

#include <optional>
#include <vector>

#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

class Programme {
 public:
  // Without a number, a programme holds every track until settle_on().
  Programme(const AVFormatContext& container, std::optional<int> number)
      : container_(container), number_(number) {}

  // Fails if the container has none of that number.
  Status check() const;
  // Takes the video's programme, and says so if that was a choice.
  std::optional<std::string> settle_on(const AVStream& video);

  // A track of no programme belongs to all.
  bool holds(const AVStream& stream) const;

 private:
  // Gives the numbers of the programmes that have this track, or for null any track.
  std::vector<int> numbers(const AVStream* stream) const;

  const AVFormatContext& container_;
  std::optional<int> number_;
};

}  // namespace wavebrook::media
