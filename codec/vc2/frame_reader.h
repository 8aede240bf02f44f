// Gathers the units of a VC-2 stream into frames: fragments into pictures, and fields into pairs.
#pragma once

#include <deque>
#include <functional>

#include "codec/vc2/unit_reader.h"

namespace wavebrook::vc2 {

struct CodedPicture {
  uint32_t number = 0;
  uint64_t offset = 0;  // Of its first unit, in the stream.
  PictureCoding coding;
  std::vector<uint8_t> bytes;
  std::vector<SliceSpan> slices;  // One for each, within `bytes`.
};

struct CodedFrame {
  Sequence sequence;
  // One, or two fields. A field whose partner is lost stands in for it.
  std::vector<CodedPicture> pictures;
};

class FrameReader {
 public:
  // Hears of each hurt or lost picture and of any other damage, a line at a time.
  using DamageListener = std::function<void(const std::string&)>;

  FrameReader(ByteSource source, DamageListener on_damage)
      : units_(std::move(source)), on_damage_(std::move(on_damage)) {}

  // Nothing at the end of the stream. Hurt pictures are kept, with their lost slices empty.
  // Fails only for a stream that is beyond our limits before its first picture.
  Result<std::optional<CodedFrame>> next();
  // At the end of the stream: whether its last sequence was closed.
  bool is_closed() const { return is_closed_; }

 private:
  void report(const Unit& unit);
  void take_sequence_header(const Unit& unit);
  void open_picture(const Unit& unit);
  void add_slices(const Unit& unit);
  void close_picture();
  void close_frame();

  UnitReader units_;
  DamageListener on_damage_;
  std::vector<uint8_t> header_bytes_;    // Of the sequence that is open.
  std::optional<uint32_t> next_number_;  // Within it.
  std::optional<CodedPicture> picture_;
  Sequence picture_sequence_;
  int missing_slices_ = 0;
  CodedFrame frame_;
  std::deque<CodedFrame> ready_;
  bool has_seen_picture_ = false;
  bool is_closed_ = true;
};

}  // namespace wavebrook::vc2
