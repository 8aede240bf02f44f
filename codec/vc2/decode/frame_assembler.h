// Gathers the units of a VC-2 stream into frames: fragments into pictures, and fields into pairs.
#pragma once

#include <functional>

#include "codec/syntax/damage.h"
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

class FrameAssembler {
 public:
  // Hurt pictures are kept, with their lost slices empty.
  FrameAssembler(std::function<void(CodedFrame)> on_frame, DamageListener on_damage)
      : on_frame_(std::move(on_frame)), on_damage_(std::move(on_damage)) {}

  // For every unit, with the sequence that its reader then knows.
  void take(const Unit& unit, const std::optional<Sequence>& sequence);
  // Gives up on what is still missing. The next picture may be any.
  void finish();

 private:
  void report(const Unit& unit);
  void take_sequence_header(const Unit& unit);
  void open_picture(const Unit& unit, const Sequence& sequence);
  void add_slices(const Unit& unit);
  void close_picture();
  void end_sequence();
  void close_frame();

  std::function<void(CodedFrame)> on_frame_;
  DamageListener on_damage_;
  std::vector<uint8_t> header_bytes_;    // Of the sequence that is open.
  std::optional<uint32_t> next_number_;  // Within it.
  std::optional<CodedPicture> picture_;
  Sequence picture_sequence_;
  int missing_slices_ = 0;
  CodedFrame frame_;
};

}  // namespace wavebrook::vc2
