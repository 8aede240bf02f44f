// Splits a VC-2 or Dirac stream into its units and finds their slices. It gets past any damage.
#pragma once

#include "codec/syntax/parse_unit.h"
#include "codec/vc2/picture_header.h"

namespace wavebrook {

struct Unit {
  uint64_t offset = 0;            // It counts from the start of the stream.
  uint64_t size = 0;              // The parse info may contradict it.
  std::optional<ParseInfo> info;  // Stray bytes have none.
  // These run from the parse info on. They are empty for an end of sequence, and for a unit whose
  // end could not be made out.
  SharedBytes bytes;
  std::optional<SequenceHeader> sequence_header;
  std::optional<vc2::PictureHeader> picture_header;
  std::optional<vc2::PictureCoding> coding;  // It is there if the slices can be read.
  int first_slice = 0;
  std::vector<SliceSpan> slices;  // They lie within `bytes`. Any that are cut off are left out.
  Status damage;
};

// Units point into the bytes that they came in. Only a unit that came in several pieces is copied.
class UnitReader {
 public:
  // A reader that starts midway needs the sequence of the latest header.
  explicit UnitReader(std::optional<Sequence> sequence = std::nullopt)
      : sequence_(std::move(sequence)) {}
  // Reads a whole stream, which must outlast the units.
  explicit UnitReader(std::span<const uint8_t> stream) {
    append(SharedBytes::lasting(stream), true);
  }

  // With `ends_unit`, no unit goes on past these bytes. Borrowed bytes are copied.
  void append(SharedBytes bytes, bool ends_unit);
  // Counts bytes that were read elsewhere. The reader must hold none.
  void pass_over(size_t count) { offset_ += count; }
  // Gives nothing until the last byte of a unit is in.
  std::optional<Unit> next();

  // Gives what the latest sequence header that made sense has said.
  const std::optional<Sequence>& sequence() const { return sequence_; }
  // Every byte before this offset has been given in a unit, or belongs to none.
  uint64_t offset() const { return offset_; }
  // After next() has given nothing, the stream must reach this far before it can give more.
  uint64_t offset_wanted() const { return offset_ + std::max<size_t>(wanted_, ParseInfo::kSize); }

 private:
  std::optional<Unit> try_unit();
  Status read_sequence_header(Unit& unit);
  Status read_picture(Unit& unit);
  Status measure_core_picture(Unit& unit);
  Status choose_coding(Unit& unit);
  void measure_other(Unit& unit);
  std::optional<Unit> skip_to_next_unit();

  // Asks for `count` bytes from the unit's start. If fewer are in and more may come, whatever is
  // made of them is thrown away, and the unit is read again once they are in.
  void require(size_t count);
  void skip(size_t count);
  size_t max_unit_size() const;
  bool is_credible_size(size_t size, size_t min_size);
  bool has_successor();
  bool is_boundary(size_t position);
  size_t find_boundary(size_t from, size_t limit);

  SharedBytes rest_;                              // It starts with the unit that is being read.
  std::shared_ptr<std::vector<uint8_t>> joined_;  // It holds `rest_` while no unit points into it.
  uint64_t offset_ = 0;
  bool is_complete_ = false;

  // These four count from the start of the unit.
  size_t wanted_ = 0;    // The unit is read again once this many bytes are in.
  size_t unseen_ = 0;    // Bytes up to here were taken on trust as the start of the next unit.
  size_t searched_ = 0;  // No other unit starts before this.
  size_t scanned_ = 0;   // No parse info before this points back to the unit.

  std::optional<Unit> stray_;  // Its bytes are dropped as they come, for there may be any number.
  std::optional<Sequence> sequence_;
  std::optional<vc2::PictureCoding> fragment_coding_;
};

}  // namespace wavebrook
