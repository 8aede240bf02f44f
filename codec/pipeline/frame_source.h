// Where frames come from: FFmpeg's decoders, our own, or a program that gives them.
#pragma once

#include "codec/core/decoded.h"
#include "codec/core/format_choice.h"
#include "codec/media/decode/video_decoder.h"
#include "codec/media/labels.h"
#include "codec/pipeline/device_choice.h"

namespace wavebrook {

// We decode VC-2 and Dirac ourselves, and for a checker do so twice. For a card, VC-2 has only its
// slices.
struct CodedVideoFrame : Decoded {
  Frame by_checker;
};

// Copies share the samples.
struct SourceFrame {
  static SourceFrame of(media::VideoFrame decoded);

  SampleTraits samples() const;
  // Gives the scan that this very frame is labelled with.
  Scan scan() const;
  media::Labels labels(const media::InputInfo& input) const;
  media::Properties properties(const media::InputInfo& input) const;

  // Exactly one of these two is set.
  std::shared_ptr<const media::VideoFrame> decoded;
  std::shared_ptr<const CodedVideoFrame> coded;
  std::optional<int64_t> stated_pts;
  bool is_from_gpu = false;
  std::shared_ptr<const media::Labels> given_labels;  // A feed may have them from its model.

  // Source fills in the rest.
  int64_t number = 0;
  int64_t pts = 0;
  Siting siting;
  Encoding encoding;  // A frame whose encoding differs from the first's is converted.
};

class FrameFeed;

namespace media {
class FramePicker;
}

struct SourceRequest {
  // Says whether the frames can be read only once.
  bool is_pipe() const { return hints.link || feed || media::is_pipe(path); }

  std::string path;
  media::InputHints hints;
  std::optional<PendingDevice> device;  // Without one, a single decoder works on the CPU.
  media::Decoding decoding;             // Its device and its copies follow from the rest.
  std::optional<Backend> checker;
  bool keeps_start = false;         // If so, FrameSource::start() has the first bytes.
  std::shared_ptr<FrameFeed> feed;  // If it is given, the path only names it.
  // A core takes about so many nanoseconds for a pixel of the job. Without them, it wants a GPU.
  std::optional<double> pixel_cost;
};

class FrameSource : Immovable {
 public:
  // `on_input_damage` hears of the container's damage, and `on_damage` of the frames'.
  static Result<std::unique_ptr<FrameSource>> open(const SourceRequest& request,
                                                   Notify on_input_damage, Notify on_damage);
  explicit FrameSource(std::unique_ptr<media::Input> input = nullptr) : input_(std::move(input)) {}
  virtual ~FrameSource() = default;

  // A feed has no input, unless it takes other tracks from its model.
  media::Input* input() const { return input_.get(); }
  virtual const media::InputInfo& info() const { return input_->info(); }

  virtual media::InputState state() const { return input_->state(); }
  // A source with a picker gives only its first frame through next(), and that without samples.
  virtual media::FramePicker* picker() const { return nullptr; }

  // Gives the frames in display order. The caller means to read at most `wanted` more.
  virtual Result<std::optional<SourceFrame>> next(int64_t wanted) = 0;
  // If it fails, the position is anywhere.
  virtual bool seek(const media::SeekPoint& /*point*/) { return false; }
  // Reads past the sound that follows the latest frame, if next() has not.
  virtual void look_ahead() {}
  // Ends a wait that might last for ever. Any thread may call it.
  virtual void interrupt() { input_->interrupt(); }

  // Says why the hardware has not decoded all frames, if that is known.
  virtual std::string why_software() const { return {}; }
  // Gives the first megabytes of VC-2 or Dirac, with at least one whole frame.
  virtual std::span<const uint8_t> start() const { return {}; }

 private:
  std::unique_ptr<media::Input> input_;
};

Result<std::unique_ptr<FrameSource>> open_coded_video(std::unique_ptr<media::Input> input,
                                                      const SourceRequest& request,
                                                      Notify on_damage);
Result<std::unique_ptr<FrameSource>> open_feed(const SourceRequest& request, Notify on_damage);

}  // namespace wavebrook
