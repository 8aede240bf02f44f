// Splits a VC-2 or Dirac stream into its units and finds any slices. It gets past any damage.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/syntax/byte_window.h"
#include "codec/vc2/picture_header.h"

namespace wavebrook::vc2 {

struct Unit {
  uint64_t offset = 0;            // In the stream.
  uint64_t size = 0;              // As found, which the parse info may contradict.
  std::optional<ParseInfo> info;  // Absent for stray bytes.
  // Of a sequence header, picture, fragment or auxiliary data, from its parse info on. Valid until
  // the next unit.
  std::span<const uint8_t> bytes;

  std::optional<SequenceHeader> sequence_header;
  std::optional<PictureHeader> picture_header;
  std::optional<PictureCoding> coding;  // Present if the slices can be read.
  int first_slice = 0;
  std::vector<SliceSpan> slices;  // Within `bytes`. Those that are cut off are left out.

  Status damage;
};

class UnitReader {
 public:
  explicit UnitReader(ByteSource source) : window_(std::move(source)) {}

  // Nothing at the end of the stream.
  std::optional<Unit> next();
  // Goes on with more bytes, after the end.
  void resume(ByteSource source) { window_ = ByteWindow(std::move(source)); }
  // From the latest sequence header that made sense.
  const std::optional<Sequence>& sequence() const { return sequence_; }

 private:
  Status read_sequence_header(Unit& unit);
  Status read_picture(Unit& unit);
  Status measure_core_picture(Unit& unit);
  Status choose_coding(Unit& unit);
  Status skip_body(Unit& unit);
  void skip_to_next_unit(Unit& unit);

  size_t max_unit_size() const;
  bool is_boundary(size_t position);
  size_t find_boundary(size_t from, size_t limit);

  ByteWindow window_;
  std::optional<Sequence> sequence_;
  std::optional<PictureCoding> fragment_coding_;
};

}  // namespace wavebrook::vc2
