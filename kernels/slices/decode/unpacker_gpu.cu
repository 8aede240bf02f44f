// A warp reads a slice, a byte to a lane. Where codes begin depends on all earlier bits, but a
// byte only maps four entry states to four exit states, and such maps compose: one scan gives
// every lane its state and another its position. Each lane then reads the codes that begin in
// its byte, and stores the few that are not zero.
#include <array>

#include "kernels/quantiser/dc_prediction.h"
#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/slices/decode/code_states.h"
#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook::gpu {
namespace {

constexpr int kWarpsPerBlock = 8;
constexpr int kThreads = kWarpsPerBlock * kWarp;

// For each entry state: a nibble with the exit state, and a byte with a bit where a code begins.
struct alignas(8) ByteMap {
  uint32_t exits;
  uint32_t beginnings;
};

struct Tables {
  std::array<ByteMap, 256> bytes;
  std::array<Dequantiser, 256> dequantisers;
};

Tables make_tables() {
  Tables tables{.bytes = {}, .dequantisers = kDequantisers};
  for (int byte = 0; byte < 256; ++byte) {
    for (int entry = 0; entry < kCodeStates; ++entry) {
      auto state = static_cast<CodeState>(entry);
      for (uint32_t mask = 0x80; mask > 0; mask >>= 1) {
        if (state == kAtCodeStart) tables.bytes[byte].beginnings |= mask << 8 * entry;
        state = next_state(state, (byte & mask) != 0);
      }
      tables.bytes[byte].exits |= state << 4 * entry;
    }
  }
  return tables;
}

struct Job {
  const uint8_t* bytes;
  const SliceSpan* slices;
  int slice_count;
  SliceSyntax syntax;
  const Tables* tables;
  LayoutTables layout;
  int32_t* values;
};

// The exits of `first` followed by `second`. A byte permutation does the four look-ups at once.
__device__ uint32_t compose(uint32_t first, uint32_t second) {
  const uint32_t second_as_bytes = permute_bytes(second, second >> 4, 0x5140) & 0x03030303;
  const uint32_t exits = permute_bytes(second_as_bytes, 0, first);
  return permute_bytes(exits | exits >> 4, 0, 0x4420);
}

// Returns this lane's entry state, and moves `state` past the whole warp.
__device__ uint32_t scan_states(uint32_t exits, uint32_t& state) {
#pragma unroll
  for (int by = 1; by < kWarp; by *= 2) {
    const uint32_t earlier = shuffle_up(exits, by);
    if (lane_index() >= by) exits = compose(earlier, exits);
  }
  const uint32_t after = exits >> 4 * state & 3;
  const uint32_t before = shuffle_up(after, 1);
  const uint32_t entry = lane_index() == 0 ? state : before;
  state = shuffle(after, kWarp - 1);
  return entry;
}

__device__ int32_t signed_value(uint32_t successor, uint32_t sign_bit) {
  return static_cast<int32_t>(sign_bit != 0 ? 1 - successor : successor - 1);
}

// The inverse of spread_bits.
__device__ uint32_t gather_bits(uint32_t bits) {
  bits &= 0x55555555;
  bits = (bits | bits >> 1) & 0x33333333;
  bits = (bits | bits >> 2) & 0x0F0F0F0F;
  return permute_bytes(bits | bits >> 4, 0, 0x4420);
}

__device__ WB_ONE_COPY int32_t read_long_code(BitSpan block, uint32_t position) {
  const auto next_bit = [&] {
    const uint32_t bit = position++;
    return block.byte(bit / 8) >> (7 - bit % 8) & 1;
  };
  uint32_t successor = 1;
  while (next_bit() == 0) successor = successor << 1 | next_bit();
  return signed_value(successor, next_bit());
}

// `window` holds the four bytes from `byte` on. The code is not zero, and begins `skip` bits in.
__device__ int32_t read_code(BitSpan block, uint32_t byte, uint32_t window, int skip) {
  const uint32_t bits = window << skip;
  const int digit_bits = __clz(bits & 0xAAAAAAAA);
  if (skip + digit_bits + 2 > 32) return read_long_code(block, 8 * byte + skip);
  const uint32_t successor = gather_bits(bits >> (32 - digit_bits)) | 1U << digit_bits / 2;
  return signed_value(successor, bits >> (30 - digit_bits) & 1);
}

// This lane's byte and the three after it, given its bytes of this step and the next.
__device__ uint32_t four_bytes_from(uint32_t byte, uint32_t next_byte) {
  uint32_t window = byte;
#pragma unroll
  for (int ahead = 1; ahead < 4; ++ahead)
    window = window << 8 |
             shuffle(lane_index() < ahead ? next_byte : byte, (lane_index() + ahead) % kWarp);
  return window;
}

// Codes alternate between two blocks if `second_start` differs from the start of `block`.
__device__ void read_block(const Job& job, BitSpan span, int index, Block block,
                           uint32_t second_start) {
  const int alternate = second_start != block.start ? 1 : 0;
  const uint32_t count = block.count << alternate;
  uint32_t state = kAtCodeStart;
  uint32_t done = 0;
  uint32_t next_byte = span.byte(lane_index());
  for (uint32_t step = 0; step < span.bytes() && done < count; step += kWarp) {
    const uint32_t i = step + lane_index();
    const uint32_t byte = next_byte;
    next_byte = span.byte(i + kWarp);
    const uint32_t window = four_bytes_from(byte, next_byte);
    const ByteMap map = job.tables->bytes[byte];
    const uint32_t beginnings = map.beginnings >> 8 * scan_states(map.exits, state) & 0xFF;
    const Scan scan = warp_scan(__popc(beginnings));
    // The code for zero is a single 1.
    for (uint32_t nonzero = beginnings & ~byte; nonzero != 0; nonzero &= nonzero - 1) {
      const int bit = __ffs(nonzero) - 1;
      const uint32_t n = done + scan.before + __popc(beginnings >> bit) - 1;
      if (n >= count) continue;
      const int32_t value = read_code(span, i, window, 7 - bit);
      const int band = job.layout.bands[block.shape + (n >> alternate)];
      const Dequantiser dequantise =
          job.tables->dequantisers[band_index(index, job.syntax.matrix, band)];
      job.values[((n & alternate) != 0 ? second_start : block.start) + (n >> alternate)] =
          dequantise(value);
    }
    done += scan.total;
  }
}

__global__ void __launch_bounds__(kThreads) unpack_slices(WB_GRID_CONSTANT const Job job) {
  follow_previous_kernel();
  const int slice = grid_warp_index();
  if (slice >= job.slice_count) return;
  const Block* blocks = job.layout.blocks + slice * kComponents;
  for (int c = 0; c < kComponents; ++c) {
    const Block block = blocks[c];
    for (uint32_t i = 4 * lane_index(); i < block.count; i += 4 * kWarp) {
      store_pack<4>(job.values + block.start + i, {});
    }
  }
  sync_warp();
  const SliceFields fields = read_slice_fields(job.bytes, job.slices[slice], job.syntax);
  const bool is_low_delay = job.syntax.is_low_delay;
  read_block(job, fields.blocks[0], fields.index, blocks[0], blocks[0].start);
  read_block(job, fields.blocks[1], fields.index, blocks[1], blocks[is_low_delay ? 2 : 1].start);
  if (!is_low_delay) read_block(job, fields.blocks[2], fields.index, blocks[2], blocks[2].start);
}

struct DcBands {
  LevelMap maps[kComponents];
  int32_t* values;
};

// A thread block for each component sweeps the anti-diagonals, whose values are independent.
__global__ void __launch_bounds__(kThreads) undo_dc_prediction(const DcBands bands) {
  follow_previous_kernel();
  const LevelMap map = bands.maps[blockIdx.x];
  const auto at = [&](int x, int y) -> int32_t& {
    return bands.values[map.index(0, std::max(x, 0), std::max(y, 0))];
  };
  for (int diagonal = 1; diagonal < map.size.width + map.size.height - 1; ++diagonal) {
    const int first = std::max(diagonal - map.size.width + 1, 0);
    const int last = std::min(diagonal, map.size.height - 1);
    for (int y = first + thread_index(); y <= last; y += kThreads) {
      const int x = diagonal - y;
      at(x, y) =
          add_prediction(at(x, y), predict_dc(x, y, at(x - 1, y), at(x, y - 1), at(x - 1, y - 1)));
    }
    __syncthreads();
  }
}

class GpuUnpacker final : public SliceUnpacker {
 public:
  using SliceUnpacker::SliceUnpacker;

  void unpack(const uint8_t* bytes, const SliceSpan* slices, const SliceSyntax& syntax) override {
    GpuStream& stream = GpuStream::of(coefficients().stream());
    stream.chain(unpack_slices, divide_up(slice_count(), kWarpsPerBlock), kThreads,
                 Job{bytes, slices, slice_count(), syntax, tables_.data<Tables>(),
                     coefficients().tables(), coefficients().values()});
    if (!syntax.is_low_delay) return;
    DcBands bands{.values = coefficients().values()};
    for (int c = 0; c < kComponents; ++c) bands.maps[c] = coefficients().level_map(c, 0);
    stream.chain(undo_dc_prediction, kComponents, kThreads, bands);
  }

 private:
  Status prepare() override {
    const Tables tables = make_tables();
    tables_ = WB_TRY(coefficients().stream().upload(std::span(&tables, 1)));
    return {};
  }

  Buffer tables_;
};

}  // namespace
}  // namespace wavebrook::gpu

std::unique_ptr<wavebrook::SliceUnpacker> wavebrook::gpu_slice_unpacker(
    Stream& /*stream*/, Coefficients& coefficients) {
  return std::make_unique<gpu::GpuUnpacker>(coefficients);
}
