#include "codec/media/input/programme.h"

#include <fmt/ranges.h>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

Status Programme::check() const {
  const std::vector<int> all = numbers(nullptr);
  if (!number_ || std::ranges::count(all, *number_) > 0) return {};
  if (all.empty()) return bad_usage("it has no programmes, so --program does not apply");
  return bad_usage("it has no programme {}, only {}", *number_, fmt::join(all, ", "));
}

std::optional<std::string> Programme::settle_on(const AVStream& video) {
  const std::vector<int> all = numbers(nullptr), own = numbers(&video);
  if (number_ || all.size() < 2 || own.empty()) return std::nullopt;
  number_ = own[0];
  return fmt::format("of the programmes {}, only {} is kept (see --program)", fmt::join(all, ", "),
                     own[0]);
}

bool Programme::holds(const AVStream& stream) const {
  if (!number_) return true;
  const std::vector<int> own = numbers(&stream);
  return own.empty() || std::ranges::count(own, *number_) > 0;
}

std::vector<int> Programme::numbers(const AVStream* stream) const {
  std::vector<int> found;
  for (const AVProgram* programme : std::span(container_.programs, container_.nb_programs)) {
    const std::span indices(programme->stream_index, programme->nb_stream_indexes);
    const auto is_wanted = [&](int index) { return stream == nullptr || stream->index == index; };
    if (std::ranges::any_of(indices, is_wanted)) found.push_back(programme->id);
  }
  return found;
}

}  // namespace wavebrook::media
