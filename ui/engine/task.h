// Work that takes a while, on a thread of its own: an export, a check, or saving a file.
#pragma once

#include <atomic>
#include <thread>

#include "ui/engine/query.h"

namespace wavebrook::preview {

class Task : Immovable {
 public:
  struct State {
    std::optional<Progress> progress;
    std::optional<Result<std::string>> outcome;  // A line for the user.
    // The rest is what is new since the last look.
    std::optional<SpeedComparison> speed;
    SharedFrame frame;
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
  // Passes it on, and gives its line.
  std::string tell(const SpeedComparison& speed, std::string_view what);

 private:
  void report(const std::function<void(State&)>& change);
  Status pass_on(Stream& stream, const DecodedFrame& coded, int64_t start);

  std::function<void()> wake_;
  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  State state_;
  std::optional<Stopwatch> since_frame_;
  FramePool pool_;
  std::jthread thread_;
};

Task::Work export_work(const EncodeRequest& request, std::optional<Backend> backend, int gpu_index);
// These run the kernel if there is one, and otherwise code a few frames of B from the query's.
Task::Work verify_work(const Query& query, const std::shared_ptr<const KernelCase>& kernel);
Task::Work speedup_work(const Query& query, const std::shared_ptr<const KernelCase>& kernel);

}  // namespace wavebrook::preview
