#include "codec/pipeline/checked_units.h"

namespace wavebrook {

Result<std::optional<Unit>> CheckedUnits::next() {
  std::optional<Unit> unit = reader_.next();
  WB_TRY(input_.status());
  if (!unit) {
    checker_.finish();
    input_.report_wrong_crcs();
  }
  if (unit && unit->info) checker_.take(*unit->info, unit->bytes, reader_.sequence());
  return unit;
}

std::span<const uint8_t> CheckedUnits::read() {
  do packet_ = input_.read_video();
  while (packet_ && media::bytes_of(*packet_).empty());
  if (!packet_) return {};
  if (const std::optional<double> seconds = input_.seconds_of(*packet_))
    checker_.set_time(*seconds);
  return media::bytes_of(*packet_);
}

}  // namespace wavebrook
