// Any bytes, through the unit reader and the conformance checker.
#include "codec/vc2/conformance.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook;
  UnitReader reader;
  vc2::ConformanceChecker checker([](const vc2::Breach&) {});
  uint64_t offset = 0;
  // The bytes come in small pieces, as a container may give them.
  for (std::span<const uint8_t> rest(data, size); !rest.empty();) {
    const size_t piece = std::min<size_t>(rest.size(), 61);
    reader.append(rest.first(piece), piece == rest.size());
    rest = rest.subspan(piece);
    while (const std::optional<Unit> unit = reader.next()) {
      if (unit->offset != offset || unit->size == 0) std::abort();
      offset += unit->size;
      checker.check(*unit);
    }
  }
  checker.finish();
  if (offset != size) std::abort();
  return 0;
}
