#include "codec/pipeline/checked_units.h"

namespace wavebrook {

Result<std::optional<Unit>> CheckedUnits::next() {
  std::optional<Unit> unit = reader_.next();
  while (!unit && !has_read_all_) {
    std::optional<media::AvPacket> packet = WB_TRY(input_.next());
    has_read_all_ = !packet;
    SharedBytes bytes;
    if (packet) {
      if (const auto seconds = input_.info().seconds_of(**packet)) checker_.set_time(*seconds);
      bytes = media::shared_bytes_of(std::move(*packet));
    }
    reader_.append(std::move(bytes), has_read_all_);
    unit = reader_.next();
  }
  if (!unit) {
    checker_.finish();
    input_.report_wrong_crcs();
  }
  if (unit && unit->info) checker_.take(*unit->info, unit->bytes, reader_.sequence());
  return unit;
}

}  // namespace wavebrook
