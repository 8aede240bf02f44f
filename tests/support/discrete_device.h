// A stand-in for a card: the cpu backend's kernels, on memory that only copies can reach. Its bus
// shows a test every transfer, and lets it change the bytes as faulty hardware would.
#pragma once

#include <functional>

#include "kernels/runtime/stream.h"

namespace wavebrook::test {

enum class Crossing { kUp, kDown };
// Sees each row that has crossed, where it has arrived. It is called for one copy at a time.
using Bus = std::function<void(Crossing, std::span<uint8_t>)>;

// The card has so many bytes, and never gets any back.
std::unique_ptr<Stream> open_discrete_stream(
    Bus bus = [](Crossing, std::span<uint8_t>) {}, int64_t bytes = int64_t{1} << 40);

}  // namespace wavebrook::test
