// Gives the units of an input's VC-2 or Dirac, with their checksums checked and nothing decoded.
#pragma once

#include "codec/media/input/input.h"
#include "codec/syntax/checksum_checker.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook {

class CheckedUnits : Immovable {
 public:
  // `on_damage` hears of what the checksums show. What the reader finds is with each unit.
  CheckedUnits(media::Input& input, Notify on_damage)
      : input_(input), checker_([on_damage = std::move(on_damage)](const Damage& damage) {
          on_damage(damage.message);
        }) {}

  Result<std::optional<Unit>> next();

  const std::optional<Sequence>& sequence() const { return reader_.sequence(); }
  bool have_checksums() const { return checker_.covers_all(); }

 private:
  media::Input& input_;
  ChecksumChecker checker_;
  UnitReader reader_;
  bool has_read_all_ = false;
};

}  // namespace wavebrook
