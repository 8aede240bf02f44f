#include "codec/library/framing.h"

#include "codec/vc2/framer.h"

namespace wavebrook::library {

PacketPlace find_packet(std::span<const uint8_t> bytes, bool is_end,
                        std::optional<Sequence> sequence) {
  PacketPlace place{.sequence = sequence};
  const auto end_at = [&](uint64_t end) {
    place.size = end - place.skipped;
    place.is_whole = place.size > 0;
  };
  Framer framer([&](const CodedFrame& frame) {
    if (place.is_whole) return;
    place.is_key = frame.is_key();
    place.is_long_gop = frame.is_long_gop();
    place.frame_number = frame.number();
    place.sequence = frame.sequence;
    end_at(frame.end);
  });
  UnitReader reader(std::move(sequence));
  reader.append(SharedBytes::lasting(bytes), is_end);

  bool has_begun = false;
  while (std::optional<Unit> unit = reader.next()) {
    has_begun = has_begun || (unit->info && reader.sequence());
    if (!has_begun) {
      place.skipped = reader.offset();
      continue;
    }
    const bool ends_sequence = unit->info && unit->info->code == ParseCode::kEndOfSequence;
    const bool is_damaged_picture =
        unit->info && is_any_picture(unit->info->code) && !unit->damage.ok();
    framer.take(std::move(*unit), reader.sequence());
    if (place.is_whole) return place;
    // A lost picture is a packet too, or a stream of them would pile up.
    const bool is_lost_picture = is_damaged_picture && !framer.has_unfinished_frame();
    if (!ends_sequence && !is_lost_picture) continue;
    framer.finish();
    end_at(reader.offset());
    return place;
  }
  if (!has_begun) place.skipped = reader.offset();
  if (is_end) {
    framer.finish();
    end_at(bytes.size());
  } else {
    place.size = reader.offset_wanted() - place.skipped;
  }
  return place;
}

}  // namespace wavebrook::library
