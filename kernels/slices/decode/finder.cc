#include "kernels/slices/decode/finder.h"

#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook {
namespace {

// Each length says where the next one is, so every load that missed the cache would cost its full
// latency. The bytes ahead are therefore fetched in order, at the speed of the memory.
class Prefetcher {
 public:
  explicit Prefetcher(size_t start) : next_(start) {}

  void run_ahead(std::span<const uint8_t> bytes, size_t position) {
    constexpr size_t kLine = 64;
    constexpr size_t kLinesPerStep = 16;
    constexpr size_t kDistance = 4096;
    while (next_ < position + kDistance && next_ + kLinesPerStep * kLine <= bytes.size()) {
      for (size_t i = 0; i < kLinesPerStep; ++i) __builtin_prefetch(&bytes[next_ + i * kLine]);
      next_ += kLinesPerStep * kLine;
    }
  }

 private:
  size_t next_;
};

// Where the slice ends. If that is past the bytes, it is only how many more to ask for.
size_t end_of_hq_slice(std::span<const uint8_t> bytes, size_t start, size_t prefix_bytes,
                       size_t scaler) {
  size_t position = start + prefix_bytes + 1;
  for (int c = 0; c < kComponents; ++c) {
    if (position >= bytes.size()) return position + 1;
    position += 1 + bytes[position] * scaler;
  }
  return position;
}

}  // namespace

std::optional<size_t> find_slices(const SliceSyntax& syntax, int first, int count, size_t position,
                                  const MoreBytes& more, std::vector<SliceSpan>& slices) {
  const auto ld_start = [&](uint64_t slice) {
    return slice * syntax.bytes_numerator / syntax.bytes_denominator;
  };
  std::span<const uint8_t> bytes = more(position);
  Prefetcher prefetcher(position);
  for (int slice = first; slice < first + count;) {
    size_t end = position;
    if (syntax.is_low_delay) {
      end += ld_start(slice + 1) - ld_start(slice);
    } else {
      prefetcher.run_ahead(bytes, position);
      end = end_of_hq_slice(bytes, position, syntax.prefix_bytes, syntax.size_scaler);
    }
    if (end - position > kMaxSliceBytes) return std::nullopt;
    if (end > bytes.size()) {
      bytes = more(end);
      if (end > bytes.size()) return std::nullopt;
      continue;
    }
    slices.push_back({static_cast<uint32_t>(position), static_cast<uint32_t>(end - position)});
    position = end;
    ++slice;
  }
  return position;
}

Status reference_locate_slices(Stream& stream, const SliceRun& run, SliceSpan* slices,
                               SliceSpan* last, Buffer& /*scratch*/) {
  std::vector<SliceSpan> found;
  found.reserve(run.count);
  find_slices(
      run.syntax, 0, run.count, run.start, [&](size_t) { return run.unit; }, found);
  found.resize(run.count);
  *last = found.back();
  stream.copy(slices, found.data(), sizeof(SliceSpan) * run.count);
  return {};
}

// Each step of the walk waits for the one before, so vectors would not help.
Status cpu_locate_slices(Stream& stream, const SliceRun& run, SliceSpan* slices, SliceSpan* last,
                         Buffer& scratch) {
  return reference_locate_slices(stream, run, slices, last, scratch);
}

Result<const SliceSpan*> SliceFinder::find(const SliceRun& run) {
  WB_TRY(stream_.reserve(on_device_, sizeof(SliceSpan) * run.count, Memory::kDevice));
  WB_TRY(stream_.reserve(last_, sizeof(SliceSpan), Memory::kHost));
  WB_TRY(
      locate_slices(stream_, run, on_device_.data<SliceSpan>(), last_.data<SliceSpan>(), scratch_));
  unit_size_ = run.unit.size();
  return on_device_.data<SliceSpan>();
}

bool SliceFinder::did_fill() const {
  const SliceSpan last = *last_.data<SliceSpan>();
  return last.size > 0 && last.offset + last.size == unit_size_;
}

}  // namespace wavebrook
