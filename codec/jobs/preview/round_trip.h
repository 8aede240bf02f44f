// Takes a clip's frames through the loader, filters and encoder of a job, and reads them back.
#pragma once

#include "codec/core/read_back.h"
#include "codec/jobs/encode.h"
#include "codec/jobs/preview/clip.h"
#include "codec/jobs/preview/frame.h"

namespace wavebrook::preview {

using Frames = std::vector<std::shared_ptr<const Frame>>;

struct Listener {
  // Hears how far a GOP has got, from 0 to 1, and may fail it.
  std::function<Status(double)> on_progress;
  std::function<void(const Frame&)> on_draft;
};

// After a failure it is of no more use.
class RoundTrip {
 public:
  // Both must outlast it.
  RoundTrip(Stream& stream, Clip& clip) : stream_(stream), clip_(clip), read_back_(stream, true) {}

  // With `inspects`, the clip is VC-2 or Dirac and is shown as it is.
  Status configure(const EncodeRequest& request, bool inspects, const Notify& notify);
  // How many frames are coded together, on a grid from frame 0.
  int gop() const { return encoder_ ? encoder_->plan().gop : 1; }
  // Those from `first` on, or fewer at the end of the clip.
  Result<Frames> run(int64_t first, const Listener& listener);

 private:
  Status load(int64_t first, std::vector<Frame>& frames);
  Status take_filtered(const wavebrook::Frame& filtered, Frame& frame);
  Status read_back(std::span<Frame> frames);

  Stream& stream_;
  Clip& clip_;
  Listener listener_;
  LoadRules rules_;
  std::optional<Loader> loader_;
  std::optional<FilterChain> chain_;
  std::optional<FilterChain> source_chain_;  // It lays the source over what is filtered.
  Orientation orientation_;
  // These two outlast a change of VC-2's settings, as making them takes as long as coding a frame.
  std::unique_ptr<Encoder> encoder_;
  ReadBack read_back_;
};

}  // namespace wavebrook::preview
