// Finding High Quality slices is a chain of loads, each waiting for the one before. To cut it, the
// bytes are split into chunks. A first pass follows the chain through each chunk from every place
// where a slice could enter it, and a second through each group of chunks. The true chain then
// takes one step a group, and a last pass notes its slices within all chunks at once.
#include <bit>

#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/slices/decode/finder.h"
#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook::gpu {
namespace {

constexpr int kThreads = 1024;
constexpr int kNotingThreads = 128;
constexpr uint32_t kChunkBytes = 4 << 10;
constexpr uint32_t kGroupBytes = 16 * kChunkBytes;

// Where a chain leaves a chunk, and the slices that it has passed.
struct alignas(8) Passage {
  uint32_t position;
  uint32_t slices;
};

struct Job {
  const uint8_t* bytes;
  uint32_t size;
  uint32_t start;
  uint32_t count;
  uint32_t prefix_bytes;
  uint32_t size_scaler;
  uint32_t grain_shift;     // Every slice's size is a multiple of this power of two.
  uint32_t entries;         // Places where a slice can enter a chunk, a grain apart.
  Passage* passages;        // For each chunk and entry.
  Passage* group_passages;  // For each group, and entry of its first chunk.
  SliceSpan *slices, *last;

  __device__ uint32_t entry_position(uint32_t chunk_begin, uint32_t entry) const {
    return chunk_begin + (start & ((1U << grain_shift) - 1)) + (entry << grain_shift);
  }
  // Takes a chain through the chunk that it is in, or through the group that this chunk begins.
  __device__ Passage extend(Passage chain, bool through_group) const {
    const size_t row = chain.position / (through_group ? kGroupBytes : kChunkBytes);
    const Passage passage =
        (through_group ? group_passages
                       : passages)[row * entries + (chain.position % kChunkBytes >> grain_shift)];
    return {passage.position, chain.slices + passage.slices};
  }
};

// Chunks count from the start of the unit. The first is entered only at the start of the slices.
struct Chunk {
  alignas(16) uint8_t bytes[kChunkBytes];

  __device__ static uint32_t begin() { return blockIdx.x * kChunkBytes; }
  __device__ static uint32_t end(const Job& job) {
    return begin() + std::min(job.size - begin(), uint32_t{kChunkBytes});
  }

  __device__ void load(const Job& job) {
    const uint32_t size = end(job) - begin();
    for (uint32_t i = 16 * thread_index(); i + 16 <= size; i += 16 * blockDim.x) {
      store_pack(bytes + i, load_pack<16>(job.bytes + begin() + i));
    }
    if (const uint32_t i = size / 16 * 16 + thread_index(); i < size)
      bytes[i] = job.bytes[begin() + i];
    __syncthreads();
  }

  // Calls visit(position, next) for each whole slice that starts in the chunk. Returns the position
  // after them, which is past the unit if a slice is cut off.
  template <class Visit>
  __device__ uint32_t follow(const Job& job, uint32_t position, Visit visit) const {
    if (position >= end(job)) return position;
    // A slice that ends inside the chunk needs only 32 bits and no branch. These caps change no
    // such slice, and leave any other still too long.
    const uint32_t size = end(job) - begin();
    const uint32_t lead = std::min(job.prefix_bytes, size) + 1;
    const uint32_t scaler = std::min(job.size_scaler, size);
    for (uint32_t here = position - begin();; position = begin() + here) {
      here += lead;
#pragma unroll
      for (int c = 0; c < kComponents; ++c) here += 1 + bytes[here % kChunkBytes] * scaler;
      if (here >= size) break;
      visit(position, begin() + here);
    }
    uint64_t next = uint64_t{position} + job.prefix_bytes + 1;
    for (int c = 0; c < kComponents; ++c) {
      next += 1 + (next < job.size ? job.bytes[next] * uint64_t{job.size_scaler} : 0);
    }
    if (next > job.size || next - position > kMaxSliceBytes) return UINT32_MAX;
    visit(position, static_cast<uint32_t>(next));
    return next;
  }
};

// A thread block for each chunk.
__global__ void __launch_bounds__(kThreads) follow_every_entry(const Job job) {
  follow_previous_kernel();
  __shared__ Chunk chunk;
  for (uint32_t i = grid_thread_index(); i < job.count; i += gridDim.x * kThreads)
    job.slices[i] = {};
  if (grid_thread_index() == 0) *job.last = {};
  chunk.load(job);
  for (uint32_t entry = thread_index(); entry < job.entries; entry += kThreads) {
    Passage passage{};
    passage.position = chunk.follow(job, job.entry_position(Chunk::begin(), entry),
                                    [&](uint32_t, uint32_t) { ++passage.slices; });
    job.passages[size_t{blockIdx.x} * job.entries + entry] = passage;
  }
}

// A thread block for each group but the last.
__global__ void __launch_bounds__(kThreads) follow_groups(const Job job) {
  follow_previous_kernel();
  const uint32_t begin = blockIdx.x * kGroupBytes;
  for (uint32_t entry = thread_index(); entry < job.entries; entry += kThreads) {
    Passage chain{job.entry_position(begin, entry), 0};
    while (chain.position < begin + kGroupBytes) chain = job.extend(chain, false);
    job.group_passages[size_t{blockIdx.x} * job.entries + entry] = chain;
  }
}

__global__ void __launch_bounds__(kNotingThreads) note_slices(const Job job) {
  follow_previous_kernel();
  __shared__ Chunk chunk;
  chunk.load(job);
  if (thread_index() != 0) return;
  Passage chain{job.start, 0};
  while (chain.position < Chunk::begin()) {
    const bool begins_earlier_group = chain.position % kGroupBytes < kChunkBytes &&
                                      chain.position / kGroupBytes < Chunk::begin() / kGroupBytes;
    chain = job.extend(chain, begins_earlier_group);
  }
  chunk.follow(job, chain.position, [&](uint32_t position, uint32_t next) {
    const SliceSpan span{position, next - position};
    if (chain.slices < job.count) job.slices[chain.slices] = span;
    if (++chain.slices == job.count) *job.last = span;
  });
}

}  // namespace
}  // namespace wavebrook::gpu

wavebrook::Status wavebrook::gpu_locate_slices(Stream& any_stream, const SliceRun& run,
                                               SliceSpan* slices, SliceSpan* last,
                                               Buffer& scratch) {
  const SliceSyntax& syntax = run.syntax;
  // These have fixed places, which the host knows without reading a byte.
  if (syntax.is_low_delay) return reference_locate_slices(any_stream, run, slices, last, scratch);
  gpu::GpuStream& stream = gpu::GpuStream::of(any_stream);
  const uint64_t fixed_bytes = uint64_t{syntax.prefix_bytes} + 1 + kComponents;
  const uint64_t longest = fixed_bytes + uint64_t{255} * kComponents * syntax.size_scaler;
  const auto grain_shift =
      static_cast<uint32_t>(std::countr_zero(fixed_bytes | syntax.size_scaler | gpu::kChunkBytes));
  const uint64_t reach =
      std::min<uint64_t>(std::max<uint64_t>(longest, run.start + 1), gpu::kChunkBytes);
  const auto entries = static_cast<uint32_t>(divide_up(reach, uint64_t{1} << grain_shift));
  const auto chunks = static_cast<uint32_t>(divide_up(run.unit.size(), gpu::kChunkBytes));
  const auto groups = static_cast<uint32_t>((run.unit.size() - 1) / gpu::kGroupBytes);
  WB_TRY(
      stream.reserve(scratch, sizeof(gpu::Passage) * entries * (chunks + groups), Memory::kDevice));
  const gpu::Job job{.bytes = run.device_unit,
                     .size = static_cast<uint32_t>(run.unit.size()),
                     .start = run.start,
                     .count = static_cast<uint32_t>(run.count),
                     .prefix_bytes = syntax.prefix_bytes,
                     .size_scaler = syntax.size_scaler,
                     .grain_shift = grain_shift,
                     .entries = entries,
                     .passages = scratch.data<gpu::Passage>(),
                     .group_passages = scratch.data<gpu::Passage>() + size_t{entries} * chunks,
                     .slices = slices,
                     .last = last};
  stream.chain(gpu::follow_every_entry, chunks, gpu::kThreads, job);
  if (groups > 0) stream.chain(gpu::follow_groups, groups, gpu::kThreads, job);
  stream.chain(gpu::note_slices, chunks, gpu::kNotingThreads, job);
  return {};
}
