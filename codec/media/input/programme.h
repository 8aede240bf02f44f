// The tracks that belong together. A transport stream may carry several programmes side by side.
#pragma once

#include <optional>
#include <vector>

#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

class Programme {
 public:
  // Without a number, it holds every track until settle_on().
  Programme(const AVFormatContext& container, std::optional<int> number)
      : container_(container), number_(number) {}

  // Fails if the container has none of that number.
  Status check() const;
  // Takes that of the video, and says so if that was a choice.
  std::optional<std::string> settle_on(const AVStream& video);

  // A track of no programme belongs to all.
  bool holds(const AVStream& stream) const;

 private:
  // Of those that have this track, or without one of those that have any.
  std::vector<int> numbers(const AVStream* stream) const;

  const AVFormatContext& container_;
  std::optional<int> number_;
};

}  // namespace wavebrook::media
