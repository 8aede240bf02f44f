// Decodes chosen frames of H.264 or HEVC, with a decoder that it borrows for the time. It starts at
// key frames, and leaves out the packets that no chosen frame depends on.
//
// It never conceals. At any sign of trouble it fails, and a plain decoder must find the frame.
#pragma once

#include <atomic>
#include <set>

#include "codec/media/decode/entry_points.h"
#include "codec/media/decode/kept_decoders.h"
#include "codec/media/decode/video_decoder.h"
#include "codec/media/input/frame_index.h"

namespace wavebrook::media {

// The pickers of one device share a pool, from any threads.
struct DecoderPool {
  KeptDecoders software, card;
  FramePool card_frames;
  std::atomic<int> busy_on_card = 0;
  std::atomic<int> max_on_card = INT_MAX;  // It is known once the card has been asked.
  std::atomic<int64_t> packets_in_software = 0, packets_on_card = 0;
};

class FramePicker : Immovable {
 public:
  static bool may_suit(const InputInfo& input);
  // Reads the start of the input, which must outlast it. Gives null if the video does not suit.
  static Result<std::unique_ptr<FramePicker>> open(Input& input, const Decoding& decoding);
  FramePicker(Input& input, Decoding decoding);

  // Gives the labels of the first frame, without its samples.
  VideoFrame first_frame() const;
  // Names the frames that pick() will be asked for, in rising order, and gives the decoder back.
  // The index must last until the next call.
  void want(const FrameIndex& index, std::span<const int64_t> frames, int cores);
  Result<VideoFrame> pick(int64_t frame);

 private:
  Result<bool> learn_from_start();
  Result<bool> take_card_decoder();
  Status take_decoder();
  const SeekPoint& point_for(int64_t frame) const;
  bool needs_seek() const;
  Status start_run();
  NumberedPacket next_packet();
  NumberedPacket hand_over(std::shared_ptr<const AVPacket> packet);
  std::optional<int64_t> frame_in(const AVPacket& packet) const;
  Status decode();

  Input& input_;
  Decoding decoding_;
  DecoderPool& pool_;
  EntryFinder finder_;
  Owned<AVCodecParameters> video_;  // These have what the first frame has shown.
  AvFrame first_;
  SeekPoint start_{};

  const FrameIndex* index_ = nullptr;
  int cores_ = 1;
  std::shared_ptr<void> place_on_card_;  // While it lasts, the pool counts the decoder as busy.
  std::optional<OpenDecoder> open_;
  bool has_failed_ = false;
  std::set<int64_t> wanted_, unsent_;  // The decoder has yet to get the packets of the unsent.

  std::shared_ptr<const AVPacket> entry_;  // A run starts with this packet.
  int64_t entry_pts_ = 0;
  bool pushes_out_ = false;      // If so, later packets bring out its last frames, and not an end.
  bool expects_damage_ = false;  // The frames before an open GOP's first seem damaged.
  std::optional<int64_t> latest_key_;   // The run has got as far as the key frame with this time.
  std::map<int64_t, int64_t> awaited_;  // These frames have yet to come out, by their packets.
  std::deque<std::pair<int64_t, VideoFrame>> decoded_;
};

}  // namespace wavebrook::media
