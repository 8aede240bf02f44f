#include "ui/engine/lane.h"

namespace wavebrook::preview {

Frames GopCache::find(const std::string& key, int64_t first) const {
  for (const auto& [its_key, gop] : gops_) {
    if (its_key == key && gop[0]->number == first) return gop;
  }
  return {};
}

void GopCache::put(const std::string& key, Frames gop) {
  constexpr size_t kMax = 3;  // A, B, and what B was before.
  std::erase_if(gops_, [&](const auto& entry) { return entry.first == key; });
  if (gop.size() > 1) gops_.emplace_back(key, std::move(gop));
  if (gops_.size() > kMax) gops_.pop_front();
}

Status Lane::configure(const Side& side, const Notify& notify) {
  inspects_ =
      side.treatment == Treatment::kInspect ||
      (side.treatment == Treatment::kInspectIfCoded && clip_->source().input().holds_dirac());
  key_ = fmt::format("{} {}", opening_, inspects_ ? "as it is" : side.request.recipe);
  latest_.clear();
  WB_TRY(trip_.configure(side.request, side.filtering, inspects_, notify));
  side_key_ = side.key();
  return {};
}

double Lane::seconds_at(int64_t number) const {
  return clip_->seconds_at(static_cast<double>(number * trip_.cycle().in) / trip_.cycle().out);
}

int64_t Lane::number_at(double seconds) const {
  constexpr double kSlack = 0.25;  // Of a frame, as containers round their times.
  return static_cast<int64_t>(clip_->frame_at(seconds) * trip_.cycle().out / trip_.cycle().in +
                              kSlack);
}

Result<SharedFrame> Lane::frame(int64_t number, Reach reach, const Listener& listener) {
  const int64_t first = number / gop() * gop();
  if (latest_.empty() || latest_[0]->number != first) {
    latest_ = gop_cache_.find(key_, first);
    if (latest_.empty() && reach != Reach::kCoded && !inspects_)
      return reach == Reach::kSource ? trip_.source(number) : trip_.filtered(number);
    if (latest_.empty()) {
      gop_cache_.put(key_, {});
      latest_ = WB_TRY(trip_.run(first, listener));
    }
    gop_cache_.put(key_, latest_);
  }
  return number - first < std::ssize(latest_) ? latest_[number - first] : nullptr;
}

std::optional<FramePoint> Lane::stored_point(int64_t number) const {
  const media::FrameIndex* index = inspects_ ? clip_->index() : nullptr;
  if (index == nullptr || number >= std::ssize(index->stored)) return std::nullopt;
  const auto [bytes, type] = index->stored[number];
  return FramePoint{number, bytes, type == 'I' ? "I" : type == 'P' ? "P" : "B"};
}

FramePoint Lane::point_of(const PreviewFrame& frame) const {
  FramePoint point =
      stored_point(frame.number).value_or(FramePoint{frame.number, frame.stats.bytes});
  if (frame.stats.bytes > 0 || point.type.empty()) point.type = frame.stats.type;
  point.quality = frame.quality;
  return point;
}

std::vector<FramePoint> Lane::stored_points() const {
  std::vector<FramePoint> points;
  while (const std::optional<FramePoint> point = stored_point(std::ssize(points)))
    points.push_back(*point);
  return points;
}

}  // namespace wavebrook::preview
