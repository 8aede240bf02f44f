// Lists the files of a numbered sequence of images.
#pragma once

#include <optional>
#include <vector>

#include "codec/core/notes.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

struct ImageList {
  // Takes a pattern or a scan's folder. Gives nothing unless there are such images.
  static Result<std::optional<ImageList>> find(const std::string& path);

  int64_t size() const { return std::ssize(files); }
  // The image at `place` has given a frame, and those from `first` up to it have given none. This
  // names them, and any gaps in their numbers. At the end, `place` is size().
  void report_faults(int64_t first, int64_t place, bool is_damaged, const Notify& on_damage) const;

  std::string pattern;
  std::vector<std::pair<int64_t, std::string>> files;  // Each file has its number.
  std::optional<std::string> sound;
};

}  // namespace wavebrook::media
