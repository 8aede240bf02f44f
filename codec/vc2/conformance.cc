#include "codec/vc2/conformance.h"

#include <algorithm>

#include "codec/vc2/header_rules.h"
#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook::vc2 {

std::string_view type_of(const Unit& unit) {
  return unit.info ? name_of(unit.info->code) : "stray-bytes";
}

void ConformanceChecker::check(const Unit& unit) {
  here_ = {here_.unit + 1, unit.offset, type_of(unit)};
  if (!unit.damage.ok()) breach("{}", unit.damage.message());
  if (!unit.info) return;
  const ParseCode code = unit.info->code;
  if (!open_) {
    open_ = OpenSequence{.first_unit = here_};
    if (code != ParseCode::kSequenceHeader) breach("a sequence must start with a sequence header");
  }
  check_offsets(unit, *unit.info);
  if (unit.sequence_header) check_sequence_header(unit, *unit.sequence_header);
  if (unit.picture_header) check_picture(unit, code, *unit.picture_header);
  if (is_core_picture(code) && open_->header && open_->header->is_vc2())
    breach("profile {} has no such pictures", open_->header->profile);
  if (open_->header && !open_->header->is_dirac() && open_->previous_code &&
      !level_allows_order(open_->header->level, *open_->previous_code, code)) {
    breach("level {} allows only a sequence header and a picture in turn", open_->header->level);
  }
  open_->previous_code = code;
  if (code == ParseCode::kEndOfSequence) close_sequence();
}

void ConformanceChecker::finish() {
  if (!open_) return;
  breach("the stream stops without an end of sequence");
  close_sequence();
}

void ConformanceChecker::check_offsets(const Unit& unit, const ParseInfo& info) {
  const uint64_t expected = info.code == ParseCode::kEndOfSequence ? 0 : unit.size;
  const bool is_unknown =
      info.next_offset == 0 && (is_any_picture(info.code) || is_fragment(info.code));
  const bool is_dirac_end = info.code == ParseCode::kEndOfSequence &&
                            info.next_offset == unit.size && open_->header &&
                            open_->header->is_dirac();
  if (info.next_offset != expected && !is_dirac_end && !is_unknown) {
    breach("the next offset is {}, not {}", info.next_offset, expected);
  }
  if (info.previous_offset != open_->previous_size) {
    breach("the previous offset is {}, not {}", info.previous_offset, open_->previous_size);
  }
  open_->previous_size = unit.size;
}

void ConformanceChecker::check_sequence_header(const Unit& unit, const SequenceHeader& header) {
  const auto body = unit.bytes.subspan(std::min<size_t>(ParseInfo::kSize, unit.bytes.size()));
  if (open_->header) {
    if (!std::ranges::equal(body, open_->header_bytes)) {
      breach("the sequence header differs from the first of its sequence");
    }
    return;
  }
  open_->header = header;
  open_->header_bytes.assign(body.begin(), body.end());
  open_->needed_version = min_major_version(header);
  if (auto sequence = interpret(header); sequence.ok()) open_->sequence = sequence.value();
  if (header.is_dirac()) return;
  for (const std::string& fault : faults_in(header, open_->sequence)) breach("{}", fault);
}

void ConformanceChecker::check_picture(const Unit& unit, ParseCode code,
                                       const PictureHeader& header) {
  const Profile profile = is_low_delay(code) ? Profile::kLowDelay : Profile::kHighQuality;
  if (open_->header && open_->header->profile != static_cast<uint32_t>(profile)) {
    breach("profile {} has no such pictures", open_->header->profile);
  }
  if (header.parameters) {
    check_picture_start(unit, header);
  } else if (open_->slices_received == open_->slices_expected) {
    breach("no picture is open for this fragment");
  } else if (header.number != open_->latest_number) {
    breach("a fragment of picture {} lies within picture {}", header.number, open_->latest_number);
  } else if (unit.coding && unit.first_slice != open_->slices_received) {
    breach("the fragment starts at slice {}, not {}", unit.first_slice, open_->slices_received);
  }
  if (header.fragment) {
    open_->needed_version = 3;
    open_->slices_received = std::min(
        unit.first_slice + static_cast<int>(header.fragment->slice_count), open_->slices_expected);
  }
  if (unit.coding) check_slices(unit, *unit.coding);
}

void ConformanceChecker::check_picture_start(const Unit& unit, const PictureHeader& header) {
  check_fragments_are_complete();
  if (open_->pictures > 0 && header.number != open_->latest_number + 1) {
    breach("picture {} follows picture {}", header.number, open_->latest_number);
  }
  const bool is_field_coded = open_->sequence && open_->sequence->is_field_coded;
  if (is_field_coded && open_->pictures == 0 && header.number % 2 != 0) {
    breach("the first field has the odd number {}", header.number);
  }
  ++open_->pictures;
  open_->latest_number = header.number;
  const bool had_both_kinds = open_->has_fragments && open_->has_whole_pictures;
  if (header.fragment) open_->has_fragments = true;
  if (!header.fragment) open_->has_whole_pictures = true;
  if (!unit.coding || !open_->header) return;

  const uint32_t level = open_->header->level;
  if (level != 0 && !had_both_kinds && open_->has_fragments && open_->has_whole_pictures) {
    breach("level {} does not allow both pictures and fragments", level);
  }
  const Transform& transform = unit.coding->geometry.transform;
  if (!transform.is_symmetric()) open_->needed_version = 3;
  if (header.fragment) open_->slices_expected = unit.coding->geometry.slice_count();
  for (const std::string& fault : faults_in(*open_->header, *header.parameters, *unit.coding)) {
    breach("{}", fault);
  }
}

void ConformanceChecker::check_slices(const Unit& unit, const PictureCoding& coding) {
  const auto size = level_slice_size(open_->header ? open_->header->level : 0);
  for (int i = 0; i < std::ssize(unit.slices); ++i) {
    const SliceSpan slice = unit.slices[i];
    if (coding.syntax.is_low_delay &&
        read_ld_fields(&unit.bytes[slice.offset], slice.size).overruns) {
      return breach("the luma length of slice {} does not fit it", unit.first_slice + i);
    }
    if (size && slice.size != *size) {
      return breach("slice {} has {} bytes, but the level prescribes {}", unit.first_slice + i,
                    slice.size, *size);
    }
  }
}

void ConformanceChecker::check_fragments_are_complete() {
  if (open_->slices_received < open_->slices_expected) {
    breach("picture {} stops after {} of its {} slices", open_->latest_number,
           open_->slices_received, open_->slices_expected);
  }
  open_->slices_received = open_->slices_expected = 0;
}

void ConformanceChecker::close_sequence() {
  check_fragments_are_complete();
  if (open_->sequence && open_->sequence->is_field_coded && open_->pictures % 2 != 0) {
    breach("the sequence has an odd number of fields");
  }
  if (open_->header && !open_->header->is_dirac()) {
    const uint32_t version = open_->header->major_version;
    if (version != open_->needed_version && !(version == 3 && open_->pictures == 0)) {
      open_->first_unit.message = fmt::format("the major version is {}, but the sequence needs {}",
                                              version, open_->needed_version);
      on_breach_(open_->first_unit);
    }
  }
  open_.reset();
}

}  // namespace wavebrook::vc2
