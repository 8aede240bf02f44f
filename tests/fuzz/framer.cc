// Frames any bytes. Each frame must lie within them, and a parser must always get further.
#include "codec/vc2/framer.h"

#include "codec/library/framing.h"

namespace wavebrook {
namespace {

void check_frame(const CodedFrame& frame, size_t stream_size) {
  if (frame.pictures.size() != (frame.sequence.is_field_coded ? 2 : 1) && !frame.is_long_gop())
    std::abort();
  if (frame.end > stream_size) std::abort();
  for (const CodedPicture& picture : frame.pictures) {
    for (const SliceSpan& slice : picture.slices) {
      if (size_t{slice.offset} + slice.size > picture.bytes.size()) std::abort();
    }
  }
}

void frame_in_pieces(std::span<const uint8_t> stream) {
  UnitReader units;
  Framer framer([&](const CodedFrame& frame) { check_frame(frame, stream.size()); });
  for (std::span<const uint8_t> rest = stream; !rest.empty();) {
    const size_t piece = std::min<size_t>(rest.size(), 61);
    units.append(rest.first(piece), piece == rest.size());
    rest = rest.subspan(piece);
    while (std::optional<Unit> unit = units.next()) framer.take(std::move(*unit), units.sequence());
  }
  framer.finish();
}

void find_every_packet(std::span<const uint8_t> rest) {
  std::optional<Sequence> sequence;
  while (!rest.empty()) {
    library::PacketPlace place = library::find_packet(rest, false, sequence);
    if (!place.is_whole && place.skipped + place.size <= rest.size()) std::abort();
    if (!place.is_whole) place = library::find_packet(rest, true, sequence);
    const size_t taken = place.skipped + place.size;
    if (taken == 0 || taken > rest.size()) std::abort();
    sequence = place.sequence;
    rest = rest.subspan(taken);
  }
}

}  // namespace
}  // namespace wavebrook

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  wavebrook::frame_in_pieces({data, size});
  wavebrook::find_every_packet({data, size});
  return 0;
}
