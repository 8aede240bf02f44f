#include "ui/engine/lane.h"

namespace wavebrook::preview {

Frames GopCache::find(const std::string& key, int64_t first) const {
  for (const auto& [its_key, gop] : gops_) {
    if (its_key == key && gop[0]->number == first) return gop;
  }
  return {};
}

void GopCache::put(const std::string& key, Frames gop) {
  constexpr size_t kMaxGops = 3;  // The cache holds A, B, and what B was before.
  std::erase_if(gops_, [&](const auto& entry) { return entry.first == key; });
  if (gop.size() > 1) gops_.emplace_back(key, std::move(gop));
  if (gops_.size() > kMaxGops) gops_.pop_front();
}

Lane::Lane(std::unique_ptr<Reader> reader, int opening, std::unique_ptr<Stream> stream,
           GopCache& gop_cache, const Notify& notify, const std::function<void()>& on_indexed)
    : stream_(std::move(stream)),
      reader_(std::move(reader)),
      opening_(opening),
      trip_(*stream_, *reader_),
      gop_cache_(gop_cache) {
  indexer_ = std::jthread([=, this](const std::stop_token& stop) {
    const Status status =
        without_exceptions([&] { return reader_->make_index({.stop = stop}); }).status();
    if (status.code() == Status::Code::kCancelled) return;
    if (!status.ok()) notify("its frames cannot be counted: " + status.message());
    is_indexing_ = false;
    on_indexed();
  });
}

Status Lane::configure(const Side& side, const Notify& notify) {
  ahead_.reset();
  inspects_ =
      side.treatment == Treatment::kInspect ||
      (side.treatment == Treatment::kInspectIfCoded && reader_->source().info().holds_dirac());
  key_ =
      fmt::format("{} {} {}", opening_, side.offset, inspects_ ? "as it is" : side.request.recipe);
  offset_ = side.offset;
  latest_.clear();
  WB_TRY(trip_.configure(side.request, side.filtering, inspects_, notify));
  side_key_ = side.key();
  return {};
}

double Lane::seconds_at(int64_t number) const {
  return reader_->seconds_at(trip_.filters().input_at(std::max<int64_t>(number - offset_, 0)));
}

int64_t Lane::number_at(double seconds) const {
  constexpr double kSlack = 0.25;  // Containers round their times, so a quarter frame is allowed.
  return offset_ +
         static_cast<int64_t>(reader_->frame_at(seconds) * cycle().out / cycle().in + kSlack);
}

Result<SharedFrame> Lane::frame(int64_t number, Reach reach, const GopListener& listener) {
  if (number < 0) return nullptr;
  const int64_t first = number / gop() * gop();
  if (latest_.empty() || latest_[0]->number != first) {
    latest_ = gop_cache_.find(key_, first);
    if (latest_.empty() && reach != Reach::kCoded && !inspects_)
      return reach == Reach::kSource ? idle_trip().source(number) : idle_trip().filtered(number);
    if (latest_.empty()) {
      gop_cache_.put(key_, {});
      latest_ = WB_TRY(code(first, listener));
    }
    gop_cache_.put(key_, latest_);
  }
  return number - first < std::ssize(latest_) ? latest_[number - first] : nullptr;
}

RoundTrip& Lane::idle_trip() {
  ahead_.reset();
  return trip_;
}

Result<Frames> Lane::code(int64_t first, const GopListener& listener) {
  if (!ahead_ || ahead_->first() != first) return idle_trip().run(first, listener);
  Result<Frames> frames = ahead_->take(listener);
  ahead_.reset();
  return frames;
}

void Lane::code_ahead() {
  if (std::ssize(latest_) < gop()) return;
  const int64_t first = latest_[0]->number + gop();
  if (!ahead_ || ahead_->first() != first) ahead_.emplace(trip_, first);
}

std::optional<FramePoint> Lane::stored_point(int64_t number) const {
  const media::FrameIndex* index = inspects_ ? reader_->index() : nullptr;
  if (index == nullptr || number >= std::ssize(index->stored)) return std::nullopt;
  const auto [bytes, type] = index->stored[number];
  constexpr std::string_view kTypes = "IPB";
  return FramePoint{number, bytes, kTypes.substr(kTypes.find(type), 1)};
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
