#include "codec/vc2/decode/frame_assembler.h"

#include <algorithm>

namespace wavebrook::vc2 {

void FrameAssembler::take(const Unit& unit, const std::optional<Sequence>& sequence) {
  if (!unit.damage.ok()) report(unit);
  if (!unit.info) return;
  if (is_core_picture(unit.info->code) && unit.damage.ok()) {
    on_damage_(
        Damage::at(unit.offset, failure("a picture without slices lies among those with them")));
  }
  if (unit.info->code == ParseCode::kEndOfSequence) end_sequence();
  if (unit.sequence_header && unit.damage.ok()) take_sequence_header(unit);
  if (unit.picture_header && unit.picture_header->parameters) open_picture(unit, sequence.value());
  if (unit.coding) add_slices(unit);
}

void FrameAssembler::finish() {
  end_sequence();
  close_frame();
}

void FrameAssembler::end_sequence() {
  close_picture();
  header_bytes_.clear();
  next_number_.reset();
}

void FrameAssembler::report(const Unit& unit) {
  if (!unit.picture_header) return on_damage_(Damage::at(unit.offset, unit.damage));
  const bool is_lost = !unit.coding && unit.picture_header->parameters;
  on_damage_(Damage::of_picture(unit.picture_header->number, unit.offset, is_lost ? "lost" : "hurt",
                                unit.damage));
}

void FrameAssembler::take_sequence_header(const Unit& unit) {
  const std::span<const uint8_t> body = unit.bytes.subspan(ParseInfo::kSize);
  if (std::equal(body.begin(), body.end(), header_bytes_.begin(), header_bytes_.end())) return;
  if (!header_bytes_.empty()) {
    on_damage_(
        {.message = fmt::format("at byte {}: the header changes within a sequence", unit.offset),
         .is_discontinuity = true});
  }
  close_picture();
  header_bytes_.assign(body.begin(), body.end());
}

void FrameAssembler::open_picture(const Unit& unit, const Sequence& sequence) {
  close_picture();
  const uint32_t number = unit.picture_header->number;
  if (next_number_ && number != *next_number_) {
    on_damage_(
        {.message = fmt::format("picture {} is lost or misnumbered: picture {} follows at byte {}",
                                *next_number_, number, unit.offset),
         .is_discontinuity = true});
  }
  next_number_ = number + 1;
  if (!unit.coding) return;

  missing_slices_ = unit.coding->geometry.slice_count();
  picture_ = {number, unit.offset, *unit.coding, {}, std::vector<SliceSpan>(missing_slices_)};
  picture_sequence_ = sequence;
}

void FrameAssembler::add_slices(const Unit& unit) {
  const size_t base = picture_ ? picture_->bytes.size() : 0;
  const bool is_new = picture_ && picture_->number == unit.picture_header->number &&
                      base + unit.size <= UINT32_MAX &&
                      std::all_of(&picture_->slices[unit.first_slice],
                                  &picture_->slices[unit.first_slice] + unit.slices.size(),
                                  [](SliceSpan slice) { return slice.size == 0; });
  if (!is_new) {
    return on_damage_({fmt::format("at byte {}: a fragment of picture {} is out of place",
                                   unit.offset, unit.picture_header->number)});
  }
  if (!unit.slices.empty()) {
    picture_->bytes.insert(picture_->bytes.end(), unit.bytes.begin(), unit.bytes.end());
  }
  SliceSpan* place = &picture_->slices[unit.first_slice];
  for (const SliceSpan slice : unit.slices) {
    *place++ = {static_cast<uint32_t>(base + slice.offset), slice.size};
  }
  missing_slices_ -= static_cast<int>(unit.slices.size());
  // What a whole picture lacks has been reported with its unit.
  if (!unit.picture_header->fragment) missing_slices_ = 0;
  if (missing_slices_ == 0) close_picture();
}

// FFmpeg makes a sequence of each field, so pairs may span sequences.
void FrameAssembler::close_picture() {
  if (!picture_) return;
  if (missing_slices_ > 0) {
    on_damage_({fmt::format("picture {} at byte {} is hurt: fragments with {} slices are missing",
                            picture_->number, picture_->offset, missing_slices_)});
  }
  const bool is_first_field = picture_sequence_.is_field_coded && picture_->number % 2 == 0;
  const bool completes_frame = !frame_.pictures.empty() && !is_first_field &&
                               frame_.sequence.video == picture_sequence_.video &&
                               picture_sequence_.is_field_coded &&
                               picture_->number == frame_.pictures[0].number + 1;
  if (!completes_frame) close_frame();
  frame_.sequence = picture_sequence_;
  frame_.pictures.push_back(std::move(*picture_));
  picture_.reset();
  if (!is_first_field) close_frame();
}

void FrameAssembler::close_frame() {
  if (frame_.pictures.empty()) return;
  if (frame_.sequence.is_field_coded && frame_.pictures.size() == 1) {
    on_damage_({fmt::format("picture {} at byte {} is a field whose partner is lost",
                            frame_.pictures[0].number, frame_.pictures[0].offset)});
    frame_.pictures.push_back(frame_.pictures[0]);
  }
  on_frame_(std::exchange(frame_, {}));
}

}  // namespace wavebrook::vc2
