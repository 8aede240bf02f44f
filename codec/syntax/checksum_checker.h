// Follows a stream's units, and says where they differ from what its checksums list.
#pragma once

#include "codec/syntax/checksums.h"
#include "codec/syntax/damage.h"
#include "codec/syntax/sequence_header.h"

namespace wavebrook {

std::string time_text(double seconds);

// A sequence without any list passes.
class ChecksumChecker {
 public:
  explicit ChecksumChecker(DamageListener on_damage) : on_damage_(std::move(on_damage)) {}

  // Sets when the container shows the next picture. Otherwise times follow from the frame rate.
  void set_time(double seconds) { seconds_ = seconds; }
  // `unit` is empty for an end of sequence, and where the reader could not make it out.
  void take(const ParseInfo& info, std::span<const uint8_t> unit,
            const std::optional<Sequence>& sequence);
  // Checks that the stream has ended where its checksums say.
  void finish() { end_sequence(Damage::Edge::kCut); }

  // Says whether there were pictures, and lists for all of them.
  bool covers_all() const { return has_listed_ && !has_unlisted_; }

 private:
  void end_sequence(Damage::Edge if_cut);
  void follow_link(const ParseInfo& info, size_t size, bool is_end_mark);
  void take_list(ChecksumList list);
  void take_picture(uint32_t number);
  void close_list(Damage::Edge edge = Damage::Edge::kNone);

  void place_at(uint32_t number);
  std::string frame_text(uint32_t number) const;
  // Reports damage that leaves the remaining pictures whole.
  void report_discontinuity(const std::string& message, Damage::Edge edge = Damage::Edge::kNone);

  // A new sequence starts all of this anew.
  struct SequenceState {
    std::optional<ChecksumList> list;  // Only the latest list is kept.
    size_t next = 0;                   // This entry of the list is due.
    std::optional<uint32_t> end;       // The end mark gives the end.
    uint32_t crc = 0;                  // The CRC covers the units since the latest picture.
    std::optional<uint32_t> last_size = 0;
    // mkvmerge moves the end mark before the unit that it followed, and changes no offsets. This
    // holds the sizes of that unit and of the mark.
    std::optional<std::pair<uint32_t, uint32_t>> swapped;
    bool has_started = false;
    bool lacks_start = false;
    bool has_broken_link = false;
    bool is_explained = false;  // A loss that would break a link has just been reported.
    bool is_unlisted = false;   // The latest picture had no list.
  };

  DamageListener on_damage_;
  SequenceState at_;
  bool has_listed_ = false, has_unlisted_ = false;

  uint32_t pictures_per_frame_ = 1;
  double frame_seconds_ = 0;
  std::optional<double> seconds_;
  int64_t timed_frame_ = 0;  // This is the latest frame whose time is known.
  double timed_seconds_ = 0;
};

}  // namespace wavebrook
