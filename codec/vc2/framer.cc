#include "codec/vc2/framer.h"

#include <algorithm>

namespace wavebrook {

void Framer::take(Unit unit, const std::optional<Sequence>& sequence) {
  const ParseCode code = unit.info ? unit.info->code : ParseCode::kPadding;
  if (unit.sequence_header && unit.damage.ok()) take_sequence_header(unit);
  if (is_any_picture(code) || is_fragment(code)) choose_codec(is_core_picture(code));
  if (is_long_gop_) {
    take_long_gop(unit, sequence);
  } else {
    take_sliced(unit, sequence);
  }
  if (code != ParseCode::kEndOfSequence) return;
  end_sequence();
  // FFmpeg makes a sequence of each VC-2 field, so those pairs may span sequences.
  if (is_long_gop_) close_frame();
  on_break_();
}

void Framer::pass_over_frame() {
  finish();
  may_change_codec_ = false;
}

void Framer::finish() {
  end_sequence();
  close_frame();
}

void Framer::end_sequence() {
  close_picture();
  is_in_sequence_ = false;
  next_number_.reset();
}

void Framer::take_sequence_header(const Unit& unit) {
  const std::span<const uint8_t> header = unit.bytes.subspan(ParseInfo::kSize);
  const bool has_changed = !std::ranges::equal(header, header_);
  if (has_changed && is_in_sequence_ && !is_long_gop_) {
    on_damage_(
        {.message = fmt::format("at byte {}: the header changes within a sequence", unit.offset),
         .is_discontinuity = true});
  }
  if (has_changed) {
    close_picture();
    header_.assign(header.begin(), header.end());
    may_change_codec_ = true;
  }
  is_in_sequence_ = true;
  header_offset_ = unit.offset;
}

// The two codecs share a codec tag, and old encoders wrote any profile. So the first picture after
// a new header decides, and one of the other kind that follows it counts as damage.
void Framer::choose_codec(bool is_long_gop) {
  const bool changes = may_change_codec_ && is_long_gop != is_long_gop_;
  may_change_codec_ = false;
  if (!changes) return;
  finish();
  is_long_gop_ = is_long_gop;
  on_break_();
}

void Framer::take_long_gop(const Unit& unit, const std::optional<Sequence>& sequence) {
  Status damage = unit.damage;
  if (unit.coding) damage = failure("a picture with slices lies among those without");
  std::optional<Parsed<dirac::PictureHeader>> core;
  if (!unit.bytes.empty() && is_core_picture(code_of(unit.bytes))) {
    auto parsed = dirac::read_header(code_of(unit.bytes), unit.bytes.subspan(ParseInfo::kSize));
    if (damage.ok()) damage = parsed.status();
    if (parsed.ok()) core = parsed.value();
  }
  if (!damage.ok()) on_damage_(Damage::at(unit.offset, damage));
  if (!core) return;
  picture_end_ = unit.offset + unit.size;
  add_to_frame({core->header.number, unit.offset, unit.bytes, {}, {}, core}, sequence.value());
}

void Framer::take_sliced(Unit& unit, const std::optional<Sequence>& sequence) {
  if (!unit.damage.ok()) {
    report(unit);
  } else if (unit.info && is_core_picture(unit.info->code)) {
    on_damage_(
        Damage::at(unit.offset, failure("a picture without slices lies among those with them")));
  }
  if (!unit.picture_header) return;
  if (unit.picture_header->parameters) open_picture(unit, sequence.value());
  if (unit.picture_header->fragment && unit.coding) add_fragment(unit);
}

void Framer::report(const Unit& unit) {
  if (!unit.picture_header) return on_damage_(Damage::at(unit.offset, unit.damage));
  const bool is_lost = !unit.coding && unit.picture_header->parameters;
  on_damage_(Damage::of_picture(unit.picture_header->number, unit.offset, is_lost ? "lost" : "hurt",
                                unit.damage));
}

void Framer::open_picture(Unit& unit, const Sequence& sequence) {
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

  const int slice_count = unit.coding->geometry.slice_count();
  CodedPicture picture{number, unit.offset, unit.bytes, *unit.coding, std::move(unit.slices)};
  picture.slices.resize(slice_count);
  picture_end_ = unit.offset + unit.size;
  // What a whole picture lacks has been reported with its unit.
  if (!unit.picture_header->fragment) return add_to_frame(std::move(picture), sequence);
  unit.slices = {};
  picture_ = {std::move(picture), sequence, slice_count, std::make_shared<std::vector<uint8_t>>()};
}

// The kernels take a picture as one run of bytes, so fragments are copied together.
void Framer::add_fragment(const Unit& unit) {
  const auto fits = [&](const OpenPicture& picture) {
    if (picture.coded.number != unit.picture_header->number) return false;
    if (picture.fragments->size() + unit.size > UINT32_MAX) return false;
    const auto places =
        std::span(picture.coded.slices).subspan(unit.first_slice, unit.slices.size());
    return std::ranges::all_of(places, [](SliceSpan slice) { return slice.size == 0; });
  };
  if (!picture_ || !fits(*picture_)) {
    return on_damage_({fmt::format("at byte {}: a fragment of picture {} is out of place",
                                   unit.offset, unit.picture_header->number)});
  }
  std::vector<uint8_t>& bytes = *picture_->fragments;
  const auto base = static_cast<uint32_t>(bytes.size());
  if (!unit.slices.empty()) bytes.insert(bytes.end(), unit.bytes.begin(), unit.bytes.end());
  for (size_t i = 0; i < unit.slices.size(); ++i)
    picture_->coded.slices[unit.first_slice + i] = {base + unit.slices[i].offset,
                                                    unit.slices[i].size};
  picture_end_ = unit.offset + unit.size;
  picture_->missing_slices -= static_cast<int>(unit.slices.size());
  if (picture_->missing_slices == 0) close_picture();
}

void Framer::close_picture() {
  if (!picture_) return;
  OpenPicture picture = std::exchange(picture_, std::nullopt).value();
  if (picture.missing_slices > 0) {
    on_damage_({fmt::format("picture {} at byte {} is hurt: fragments with {} slices are missing",
                            picture.coded.number, picture.coded.offset, picture.missing_slices)});
  }
  picture.coded.bytes = {*picture.fragments, picture.fragments};
  add_to_frame(std::move(picture.coded), picture.sequence);
}

void Framer::add_to_frame(CodedPicture picture, const Sequence& sequence) {
  const bool is_first_field = sequence.is_field_coded && picture.number % 2 == 0;
  const bool is_second_field = sequence.is_field_coded && !is_first_field;
  const bool completes_frame = is_second_field && !frame_.pictures.empty() &&
                               frame_.sequence.video == sequence.video &&
                               picture.number == frame_.pictures[0].number + 1;
  if (!completes_frame) {
    close_frame();
    frame_.header_offset = header_offset_;
  }
  // The header of the next frame may be what has closed this picture.
  if (frame_.header_offset > picture.offset) frame_.header_offset.reset();
  if (header_offset_ < picture.offset) header_offset_.reset();
  frame_.sequence = sequence;
  frame_.end = picture_end_;
  frame_.pictures.push_back(std::move(picture));
  if (!is_first_field) close_frame();
}

// Dirac's fields need not follow each other, so a missing one shows only in display order.
void Framer::close_frame() {
  if (frame_.pictures.empty()) return;
  if (frame_.sequence.is_field_coded && frame_.pictures.size() == 1 && !frame_.is_long_gop()) {
    on_damage_({fmt::format("picture {} at byte {} is a field whose partner is lost",
                            frame_.pictures[0].number, frame_.pictures[0].offset)});
    frame_.pictures.push_back(frame_.pictures[0]);
  }
  on_frame_(std::exchange(frame_, {}));
}

}  // namespace wavebrook
