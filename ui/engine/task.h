// A task does long work on a thread of its own: an export, a check, or saving a file.
#pragma once

#include <thread>

#include "codec/jobs/checks/analyse.h"
#include "ui/engine/query.h"

namespace wavebrook::preview {

class Task : Immovable {
 public:
  struct State {
    std::optional<Progress> progress;
    std::optional<Result<std::string>> outcome;  // Success gives a line for the user.
    // The rest is what is new since the last look.
    std::optional<SpeedComparison> speed;
    std::optional<Analysis> analysis;
    SharedFrame frame;
    std::vector<FramePoint> points;
    std::vector<std::string> notices;
  };
  using Work = std::function<Result<std::string>(Task&)>;

  Task(std::function<void()> wake, Work work);
  ~Task() { cancel(); }

  void cancel() { stop_.request_stop(); }
  bool is_cancelled() const { return stop_.stop_requested(); }
  std::stop_token stop_token() const { return stop_.get_token(); }
  State take_state();

  // It passes on a job's notes and progress, and cancels it.
  Observer observer();
  void tell(const Analysis& analysis);
  // Runs the very job of the command line, and passes on its progress and frames.
  Result<EncodeReport> encode(EncodeRequest request, const PendingDevice& device);
  // Passes on the comparison, and gives its line.
  std::string tell(const SpeedComparison& speed, std::string_view what);

 private:
  void report(const std::function<void(State&)>& change);
  Status pass_on(Stream& stream, const DecodedFrame& coded, int64_t start);

  std::function<void()> wake_;
  std::stop_source stop_;
  std::mutex mutex_;
  State state_;
  std::optional<Stopwatch> since_frame_;
  Stopwatch since_progress_;
  FramePool pool_;
  std::jthread thread_;
};

// These run the kernel if there is one, and otherwise code a few frames of B from the query's.
Task::Work verify_work(const Query& query, const std::shared_ptr<const KernelCase>& kernel);
Task::Work speedup_work(const Query& query, const std::shared_ptr<const KernelCase>& kernel);

}  // namespace wavebrook::preview
