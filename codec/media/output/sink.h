// A sink takes a job's frames, with the input's other tracks. One table lists the kinds of file.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

enum class Content { kCoded, kPictures };

struct SinkKind {
  bool is_container(std::string_view name) const { return container == name; }
  bool is_bare_stream() const { return is_container("dirac"); }
  bool is_bare_samples() const { return is_container("rawvideo"); }
  bool is_y4m() const { return is_container("yuv4mpegpipe"); }
  bool is_images() const { return is_container("image2pipe"); }
  bool is_viewing_copy() const { return is_container("mp4"); }
  bool holds_rotation() const { return is_container("mov") || is_container("mp4"); }

  Content content;
  const char* extensions;  // The extensions have commas between them, and the usual one first.
  const char* container;   // This and the two lists below go by FFmpeg's names.
  bool has_tracks;  // If so, it holds timestamps, sound and subtitles, and takes any encoder.
  const char* encoders = nullptr;  // Unless the user names one, the first that works is taken.
  const char* formats = nullptr;   // Unless the user names one, pictures get the nearest of these.
};

// Goes by the path's extension. With `is_raw`, a name that says nothing stands for bare samples.
Result<SinkKind> find_sink(const std::string& path, Content content, bool is_raw = false);
std::span<const SinkKind> sink_kinds();
// Gives the usual extension of each kind, without its dot.
std::vector<std::string_view> extensions_of(Content content);
// Lists them for people, as in ".mkv, .mov or .ts".
std::string list_extensions(Content content);

class Sink {
 public:
  virtual ~Sink() = default;

  // Takes packets from Input::take_other_packets().
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the overrides keep the packets.
  virtual Status write_others(std::vector<AvPacket> /*packets*/) { return {}; }
  // Hears that no more such packets will come from before this time of the input.
  virtual Status end_others_before(double /*seconds*/) { return {}; }
  // Has end() say in the video that its source was damaged, if the codec can.
  virtual void mark_loss() {}
  // Ends the video. Its last frame may last longer than the others.
  virtual Status end(std::optional<int64_t> /*last_duration*/) { return {}; }
  // Gives a file its name, after end(). It returns the bytes written.
  virtual Result<int64_t> finish() = 0;
};

struct PacketTiming {
  int64_t pts;
  // The k-th packet has the k-th frame's PTS here. The sink takes the reorder delay off.
  int64_t dts;
  bool is_key = true;
};

class PacketSink : public Sink {
 public:
  // A GOP plays only if it is whole. This fails if a recording has no room for all its frames.
  virtual Status check_room(std::span<const int64_t> /*sizes*/) { return {}; }
  // Takes the units of one frame, and may change them. With an owner, which it keeps until the next
  // frame, it may not need a copy.
  virtual Status write(std::span<uint8_t> units, PacketTiming timing,
                       std::shared_ptr<const void> owner) = 0;
};

}  // namespace wavebrook::media
