// Makes the picture that a viewer asks for, on a thread of its own. A newer query cancels older
// work.
#pragma once

#include <condition_variable>

#include "codec/jobs/preview/painting.h"
#include "codec/jobs/preview/round_trip.h"

namespace wavebrook::preview {

struct Query {
  EncodeRequest request;  // Its recipe must change whenever its settings do.
  int opening = 0;        // It changes whenever the input is to be opened anew.
  std::optional<Backend> backend;
  int gpu_index = 0;
  bool inspects = false;  // Shows an input of VC-2 or Dirac as it is.
  int64_t frame = 0;
  bool wants_draft = false;
  std::shared_ptr<const Frame> given;  // If set, only this is painted.
  std::vector<View> views;
  int gain = 1;
};

struct ClipFacts {
  VideoFormat video;
  std::string pixel_format;
  bool is_coded = false;
};

std::string describe(const ClipFacts& clip);

struct Painted {
  std::shared_ptr<const Frame> frame;
  std::vector<View> views;
  std::vector<Plane> images;  // One for each view.
  double paint_ms = 0;
  Stopwatch since_query;
};

struct FramePoint {
  int64_t number;
  size_t bytes;
  std::string_view type;
  std::optional<double> psnr, ssim;
};

// What has happened since the last look, but for the last three, which last.
struct Update {
  std::optional<ClipFacts> clip;
  std::optional<int64_t> frames;      // Of the input, once that is known.
  std::optional<int64_t> beyond_end;  // A frame that was asked for, and is not there.
  std::shared_ptr<const Painted> painted;
  bool has_new_settings = false;  // If so, earlier points and notices no longer hold.
  std::vector<FramePoint> points;
  std::vector<std::string> notices;
  std::optional<Status> outcome;

  bool is_busy = false;
  std::optional<double> progress;  // Of a GOP.
  std::string device;
};

class Engine {
 public:
  // Any thread may call `wake`, whenever there is an update.
  explicit Engine(std::function<void()> wake)
      : wake_(std::move(wake)), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  void ask(Query query);
  Update take_update();

 private:
  void serve(const std::stop_token& stop);
  Status fulfil(const Query& query, const std::stop_token& stop);
  Status open_clip(const Query& query);
  Status prepare(const Query& query);
  Status code(const Query& query, const std::stop_token& stop);
  Status show(const Query& query, std::shared_ptr<const Frame> frame);
  // Only the second wakes the viewer, whose drawing may take the cores that the work needs.
  void note(const std::function<void(Update&)>& change);
  void report(const std::function<void(Update&)>& change);

  std::function<void()> wake_;
  std::mutex mutex_;  // For the next four.
  std::condition_variable_any has_query_;
  std::optional<Query> next_query_;
  Stopwatch next_since_;
  Update update_;

  Stopwatch since_query_;
  Query served_;  // What the following were made for.
  std::optional<PendingDevice> device_;
  bool has_failed_device_ = false;
  std::unique_ptr<Clip> clip_;
  std::unique_ptr<Stream> stream_;

  std::unique_ptr<RoundTrip> trip_;
  Frames frames_;
  // The latest GOP of Dirac that other settings have replaced, as coding it again takes long.
  Frames set_aside_;
  Query set_aside_for_;
  std::optional<int64_t> shown_number_;
  std::jthread thread_;
};

}  // namespace wavebrook::preview
