// Decodes one video with several decoders, which take runs of whole GOPs in turn.
//
// A run goes from the frame of one entry point up to that of the next. Its decoder reads on until
// it gives that frame too, so it takes care of the frames that are coded after a cut and shown
// before it. The two decoders' frames at the cut must be the same.
//
// Runs never conceal. At any sign of trouble they stop, and say where a plain decoder must go on.
#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "codec/media/decode/dense_frames.h"
#include "codec/media/decode/packet_window.h"
#include "codec/media/decode/run_budget.h"
#include "kernels/quality/quality.h"

namespace wavebrook::media {

class KeptDecoders;

struct RunSetup {
  const Stream* card = nullptr;  // Without a card, the decoders are software.
  bool copies_to_host = false;
  FrameStore* host_frames = nullptr;
  int decoders = 1;  // Long GOPs, little memory and other jobs may make the decoders fewer.
  int cores_each = 1;
  int reorder_delay = 0;  // The delay is what the plain decoder has seen so far.
  KeptDecoders* kept = nullptr;
};

class RunDecoder : Immovable {
 public:
  struct Fallback {
    Status cause;
    bool is_refusal = false;  // The decoders are at fault, and not the stream.
    int64_t packet = 0;       // The cause lies near this packet.
  };
  // To give the next frame, a plain decoder must start at `entry` and drop this many frames.
  struct Place {
    EntryPoint entry;
    int64_t frames = 0;
  };

  // Says whether the card has the memory for one more job's first decoder.
  static Result<bool> has_room(const Stream& card, const AVCodecParameters& video);
  // The window must keep its packets from the entry point on. The runs drop those that are done.
  static Result<std::unique_ptr<RunDecoder>> start(const Input& input, PacketWindow& window,
                                                   const RunSetup& setup, const EntryPoint& entry);
  RunDecoder(PacketWindow& window, const RunSetup& setup);
  ~RunDecoder();

  // Hands out packets without waiting, so that the decoders can work ahead.
  void top_up();
  // Says whether the runs start with this frame, which comes from a decoder that saw all before.
  Result<bool> starts_with(VideoFrame& frame);
  // Gives nothing at the end, or once fallback() says why a plain decoder must take over.
  Result<std::optional<VideoFrame>> next();

  const std::optional<Fallback>& fallback() const { return fallback_; }
  const Place& place() const { return place_; }

 private:
  struct Run {
    EntryPoint entry;
    std::optional<int64_t> next_entry;
    std::deque<VideoFrame> frames;
    size_t cleared = 0;  // So many frames are predicted from nothing that is still unchecked.
    std::optional<VideoFrame> overlap;
    std::optional<Fallback> fallback;
    bool is_taken = false, is_starved = false, is_over = false;
  };
  class RunEngine;
  static constexpr int kMinRoom = 3;  // An awaited run has room for this many frames.

  // These methods run on the caller's thread.
  bool wants_packet() const;
  void hand_out_packet(std::unique_lock<std::mutex>& lock);
  void open_run(const EntryPoint& entry);
  void add_decoder();
  void await(Run& run, std::unique_lock<std::mutex>& lock);
  Result<std::optional<VideoFrame>> give_frame(Run& run, std::unique_lock<std::mutex>& lock);
  Result<bool> begins_with(Run& run, VideoFrame& frame, std::unique_lock<std::mutex>& lock);
  Result<bool> have_same_samples(VideoFrame& first, VideoFrame& second);

  // These methods run on the decoders' threads.
  void serve();
  Run* take_run();
  std::optional<NumberedPacket> packet_for(Run& run, int64_t number);
  bool has_room_for(const Run& run, int64_t packet) const;

  int64_t memory_share() const { return memory_ / std::max<int>(jobs_, 1); }

  PacketWindow& window_;
  RunSetup setup_;
  std::atomic<int>& jobs_;  // This many jobs decode in runs on the same device.
  Owned<AVCodecParameters> video_;
  Rational time_base_;
  int64_t memory_ = 0;
  std::unique_ptr<Stream> stream_;
  std::optional<QualityMeter> meter_;
  FramePool pool_;
  DenseFrames dense_;
  Place place_;
  std::optional<Fallback> fallback_;

  std::mutex mutex_;
  std::condition_variable has_news_, has_work_;  // News wakes the caller, and work the decoders.
  std::deque<Run> runs_;
  std::deque<NumberedPacket> packets_;  // The packets start at the first run's entry point.
  int64_t next_packet_ = 0;
  RunBudget budget_;
  std::atomic<int> decoders_ = 0;  // The budget's count is copied for reading without the lock.
  bool has_all_packets_ = false;
  bool is_cancelled_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace wavebrook::media
