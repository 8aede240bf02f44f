// Makes the picture that a viewer asks for, on a thread of its own. A newer query cancels older
// work.
#pragma once

#include <condition_variable>

#include "codec/core/notes.h"
#include "ui/engine/plotter.h"

namespace wavebrook::preview {

// An update says what has happened since the last look.
struct Update {
  struct State {
    int opening = 0;  // This is B's opening. All the rest is about that file.
    bool is_busy = false;
    bool is_indexing = false;
    std::optional<double> progress;  // The progress is that of a GOP.
    std::optional<Device> device;
  };

  std::optional<ClipFacts> clip;      // These three are B's.
  std::optional<int64_t> frames;      // The input has this many frames, once that is known.
  std::optional<int64_t> beyond_end;  // This frame was asked for, and is not there.
  std::optional<Cycle> cycle;         // B's filters have this, now that they are settled.
  std::shared_ptr<const Painted> painted;
  std::array<PlotUpdate, 2> plots;  // A role indexes the plots.
  std::optional<Status> outcome;
  std::vector<std::string> notices;  // These are all that hold now.
  State state;
};

class Engine {
 public:
  // Any thread may call `wake`, whenever there is an update.
  explicit Engine(std::function<void()> wake)
      : wake_(std::move(wake)), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  void ask(Query query);
  Update take_update();

 private:
  struct LaneNotes {
    static constexpr size_t kMaxLines = 20;
    NoteList of_clip{kMaxLines};
    NoteList of_settings{kMaxLines};
  };

  void serve(const std::stop_token& stop);
  Status fulfil(const std::stop_token& stop);
  void leave_file();
  Status start_device();
  Status find_frames(const std::stop_token& stop);
  Status open_lane(Role role, const Side& side);
  Status prepare_lane(Role role, const std::optional<Side>& side);
  static Notify notifier(Role role, NoteList& notes);
  // As the index may move the frames of the others, the latest query is answered again.
  void on_indexed();
  void tell_of_indexes();
  GopListener listener_for(Role role, int64_t number, const std::stop_token& stop);
  void show_early(const PreviewFrame& early);
  Status show();
  // Only report() wakes the viewer, whose drawing may take the cores that the work needs.
  void note(const std::function<void(Update&)>& change);
  void report(const std::function<void(Update&)>& change);

  std::function<void()> wake_;
  std::array<LaneNotes, kRoles> notices_;
  std::mutex mutex_;  // The mutex guards the next four members.
  std::condition_variable_any has_query_;
  Query latest_query_;
  bool is_asked_ = false;
  Update update_;

  std::pair<std::optional<Backend>, int> device_for_;
  std::optional<PendingDevice> device_;
  std::shared_ptr<Stream> stream_, viewers_stream_;
  GopCache gop_cache_;
  Lanes lanes_;
  std::optional<Composer> composer_;

  std::array<Plotter, 2> plotters_;

  // This query is being answered, and these are its frames so far.
  Query query_;
  Moment moment_;
  std::optional<int64_t> shown_number_;
  int64_t early_reach_ = 0;  // The next early picture may be this far from the query's frame.
  std::jthread thread_;
};

}  // namespace wavebrook::preview
