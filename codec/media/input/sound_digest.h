// Sums up decoded sound, so that two files can be compared whatever holds it.
#pragma once

#include "codec/media/input/input.h"

namespace wavebrook::media {

// Silent samples do not count, since a container without timestamps has them in place of gaps.
struct SoundDigest {
  // A container may or may not trim what primes a decoder, so a digest is taken each way.
  bool matches(const SoundDigest& other) const {
    return std::ranges::find_first_of(crcs, other.crcs) != crcs.end();
  }

  std::string name;
  std::array<uint64_t, 2> crcs{};
};

// Reads an input to its end, and gives a digest of each track of sound. It must copy its tracks.
Result<std::vector<SoundDigest>> digest_sound(Input& input);

}  // namespace wavebrook::media
