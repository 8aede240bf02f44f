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
      : input_(input), checker_([this, on_damage = std::move(on_damage)](const Damage& damage) {
          if (!input_.info().explains(damage)) return on_damage(damage.message);
          is_part_ |= damage.edge == Damage::Edge::kCut;
        }) {}

  Result<std::optional<Unit>> next();

  const std::optional<Sequence>& sequence() const { return reader_.sequence(); }
  bool have_checksums() const { return checker_.covers_all(); }
  // Says whether another program has cut the file out of a longer stream.
  bool is_part() const { return is_part_; }

 private:
  media::Input& input_;
  ChecksumChecker checker_;
  UnitReader reader_;
  bool has_read_all_ = false;
  bool is_part_ = false;
};

}  // namespace wavebrook
