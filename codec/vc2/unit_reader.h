// Splits a VC-2 or Dirac stream into its units and finds any slices. It gets past any damage.
#pragma once

#include <functional>

#include "codec/syntax/parse_unit.h"
#include "codec/vc2/picture_header.h"

namespace wavebrook {

struct Unit {
  uint64_t offset = 0;            // In the stream.
  uint64_t size = 0;              // As found, which the parse info may contradict.
  std::optional<ParseInfo> info;  // Absent for stray bytes.
  // Of a sequence header, picture, fragment, auxiliary data or padding, from its parse info on.
  // Valid until the reader's next call.
  std::span<const uint8_t> bytes;
  std::optional<SequenceHeader> sequence_header;
  std::optional<vc2::PictureHeader> picture_header;
  std::optional<vc2::PictureCoding> coding;  // Present if the slices can be read.
  int first_slice = 0;
  std::vector<SliceSpan> slices;  // Within `bytes`. Those that are cut off are left out.
  Status damage;
};

// Gives the stream's next bytes, valid until the next call, or none at its end.
using ByteSource = std::function<std::span<const uint8_t>()>;

class UnitReader {
 public:
  // With a source it fetches its own bytes.
  explicit UnitReader(ByteSource source = {}) : source_(std::move(source)) {}

  // With `ends_unit`, no unit goes on past these bytes.
  void append(std::span<const uint8_t> bytes, bool ends_unit);
  // Counts bytes that were read elsewhere, when it holds none.
  void pass_over(size_t count) { offset_ += count; }
  // Nothing until the last byte of a unit is in, and at the end of the stream.
  std::optional<Unit> next();

  // From the latest sequence header that made sense.
  const std::optional<Sequence>& sequence() const { return sequence_; }

 private:
  std::optional<Unit> try_unit();
  Status read_sequence_header(Unit& unit);
  Status read_picture(Unit& unit);
  Status measure_core_picture(Unit& unit);
  Status choose_coding(Unit& unit);
  bool measure_other(Unit& unit);
  std::optional<Unit> skip_to_next_unit();

  // All bytes from the unit's start on. If they are fewer than `count` and more may come, whatever
  // is made of them is thrown away, and the unit is read again once they are in.
  std::span<const uint8_t> peek(size_t count);
  void skip(size_t count);
  size_t max_unit_size() const;
  bool is_boundary(size_t position);
  size_t find_boundary(size_t from, size_t limit);

  ByteSource source_;
  std::vector<uint8_t> buffer_;
  size_t start_ = 0;     // Of the unit, in the buffer.
  uint64_t offset_ = 0;  // And in the stream.
  bool is_complete_ = false;
  size_t wanted_ = 0;    // By the peeks at this unit.
  size_t unseen_ = 0;    // The furthest byte that was taken on trust as the start of the next unit.
  size_t searched_ = 0;  // Up to where no other unit starts.
  std::optional<Unit> stray_;  // Its bytes are dropped as they come, for there may be any number.
  std::optional<Sequence> sequence_;
  std::optional<vc2::PictureCoding> fragment_coding_;
};

}  // namespace wavebrook
