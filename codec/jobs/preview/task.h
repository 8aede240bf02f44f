// Work that takes a while, on a thread of its own: an export, a check, or saving a file.
#pragma once

#include "codec/jobs/preview/engine.h"

namespace wavebrook::preview {

class Task : Immovable {
 public:
  struct State {
    std::optional<Progress> progress;
    std::optional<Result<std::string>> outcome;  // A line for the user.
    // These three are what is new since the last look.
    std::shared_ptr<const Frame> frame;
    std::vector<FramePoint> points;
    std::vector<std::string> notices;
  };
  using Work = std::function<Result<std::string>(Task&)>;

  Task(std::function<void()> wake, Work work);
  ~Task() { cancel(); }

  void cancel() { is_cancelled_ = true; }
  bool is_cancelled() const { return is_cancelled_; }
  State take_state();

  // For the work: the very job of the command line, with its progress and frames passed on.
  Result<EncodeReport> encode(EncodeRequest request, const PendingDevice& device);

 private:
  void report(const std::function<void(State&)>& change);
  Status pass_on(Stream& stream, const DecodedFrame& coded, int64_t start);

  std::function<void()> wake_;
  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  State state_;
  std::optional<Stopwatch> since_frame_;
  std::jthread thread_;
};

// Each is given the viewer's present query. The last two code a few frames from the one on show.
Task::Work export_work(const Query& query);
Task::Work verify_work(const Query& query);
Task::Work speedup_work(const Query& query);

}  // namespace wavebrook::preview
