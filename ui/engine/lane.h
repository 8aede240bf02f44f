// A lane is one video in the viewer: a file as it is, or as some settings would code it.
#pragma once

#include "ui/engine/gop_ahead.h"

namespace wavebrook::preview {

enum class Treatment { kCode, kInspectIfCoded, kInspect };

struct Side {
  std::string key() const {
    return fmt::format("{} {} {} {}", opening, static_cast<int>(treatment), offset, request.recipe);
  }

  EncodeRequest request;  // The request's recipe must change whenever its settings do.
  std::string filtering;  // This text must change whenever the filters do.
  int opening = 0;        // This number changes whenever the input is to be opened anew.
  Treatment treatment = Treatment::kCode;
  int64_t offset = 0;  // This frame is shown beside the first of B.
};

// Keeps the latest GOP of each of the latest few settings, as coding one again takes long.
class GopCache {
 public:
  // Gives no frames unless it holds the GOP that starts there.
  Frames find(const std::string& key, int64_t first) const;
  void put(const std::string& key, Frames gop);

 private:
  std::deque<std::pair<std::string, Frames>> gops_;
};

class Lane {
 public:
  // The cache must outlast the lane. Another thread indexes the file, and calls
  // `on_indexed` when that is over. `notify` hears if it fails.
  Lane(std::unique_ptr<Reader> reader, int opening, std::unique_ptr<Stream> stream,
       GopCache& gop_cache, const Notify& notify, const std::function<void()>& on_indexed);

  const Reader& reader() const { return *reader_; }
  bool is_indexing() const { return is_indexing_; }
  bool has_clip_of(const Side& side) const { return side.opening == opening_; }
  bool has_settings_of(const Side& side) const { return side.key() == side_key_; }
  Status configure(const Side& side, const Notify& notify);
  // Has the lane configured again, which clears up whatever a failure has left.
  void forget_settings() { side_key_.clear(); }

  // The key is the same for two lanes that give the same frames.
  const std::string& key() const { return key_; }
  bool inspects() const { return inspects_; }
  int gop() const { return trip_.gop(); }
  Cycle cycle() const { return trip_.filters().cycle(); }
  double seconds_at(int64_t number) const;
  int64_t number_at(double seconds) const;

  // The frame may have come further than `reach`. It is null beyond the end.
  Result<SharedFrame> frame(int64_t number, Reach reach, const GopListener& listener);
  Result<SharedFrame> source(int64_t number, int offset) {
    return idle_trip().source(number, offset);
  }
  // Starts on the GOP after the latest. Asking for any other that is not at hand cancels this.
  void code_ahead();
  // Gives the frames that were coded or read last.
  const Frames& latest() const { return latest_; }

  FramePoint point_of(const PreviewFrame& frame) const;
  // Gives the points of all frames of a file that is shown as it is, once it is indexed.
  std::vector<FramePoint> stored_points() const;

 private:
  RoundTrip& idle_trip();
  Result<Frames> code(int64_t first, const GopListener& listener);
  std::optional<FramePoint> stored_point(int64_t number) const;

  std::unique_ptr<Stream> stream_;  // The lane has its own, as it codes while others paint.
  std::unique_ptr<Reader> reader_;
  int opening_;
  RoundTrip trip_;
  GopCache& gop_cache_;
  std::string side_key_, key_;
  bool inspects_ = false;
  int64_t offset_ = 0;
  Frames latest_;
  std::optional<GopAhead> ahead_;
  std::atomic<bool> is_indexing_ = true;
  std::jthread indexer_;
};

}  // namespace wavebrook::preview
