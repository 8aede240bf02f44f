#include "ui/engine/query.h"

namespace wavebrook::preview {

bool Query::has_sides_of(const Query& other) const {
  const auto key_of = [](const std::optional<Side>& side) { return side ? side->key() : ""; };
  return backend == other.backend && gpu_index == other.gpu_index &&
         std::ranges::equal(sides, other.sides, {}, key_of, key_of);
}

bool Query::operator==(const Query& other) const {
  return has_sides_of(other) && frame == other.frame && reach == other.reach &&
         given == other.given && style == other.style && wants_motion == other.wants_motion &&
         compares == other.compares && study == other.study;
}

std::string describe(const ClipFacts& clip) {
  const VideoFormat& video = clip.video;
  return fmt::format("{}×{} · {} · {:.4g} frames/s{}", video.picture.size.width,
                     video.picture.size.height, clip.pixel_format, video.frame_rate.value(),
                     video.scan == Scan::kProgressive ? "" : " · interlaced");
}

}  // namespace wavebrook::preview
