#include "kernels/runtime/stream.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "kernels/runtime/arithmetic.h"

namespace wavebrook {
namespace {

class HostStream final : public Stream {
 public:
  explicit HostStream(Device device) : Stream(device) {}

  Result<Buffer> allocate(size_t bytes, Memory /*memory*/) override {
    constexpr size_t kCacheLine = 64;
    constexpr size_t kHugePage = 2 << 20;
    const size_t alignment = bytes < 2 * kHugePage ? kCacheLine : kHugePage;
    void* data = std::aligned_alloc(alignment, round_up(std::max<size_t>(bytes, 1), alignment));
    if (data == nullptr) return failure("out of memory: cannot allocate {} bytes", bytes);
    // Only a hint. It spares a large buffer thousands of page faults.
    if (alignment == kHugePage) madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
    std::memset(data, 0, bytes);
    return Buffer(data, bytes, std::free);
  }

  void copy(const RowCopy& rows) override { rows.run_on_host(); }

  Status wait() override { return {}; }
};

}  // namespace

void RowCopy::run_on_host() const {
  for (size_t y = 0; y < rows && row_bytes > 0; ++y) {
    std::memcpy(static_cast<uint8_t*>(to) + y * to_stride,
                static_cast<const uint8_t*>(from) + y * from_stride, row_bytes);
  }
}

Result<std::unique_ptr<Stream>> Stream::open(Device device, [[maybe_unused]] void* borrowed) {
  if (device.backend != Backend::kGpu) return std::make_unique<HostStream>(device);
#if WAVEBROOK_HAS_GPU
  return open_gpu_stream(device.gpu_index, borrowed);
#else
  return list_gpus().status();
#endif
}

Stream& reference_stream() {
  static HostStream stream({Backend::kReference});
  return stream;
}

Status Stream::reserve(Buffer& buffer, size_t bytes, Memory memory) {
  if (buffer.data() != nullptr && buffer.size() >= bytes) return {};
  buffer = {};
  // With room to spare, sizes that creep up from frame to frame seldom allocate.
  buffer = WB_TRY(allocate(bytes + bytes / 4, memory));
  return {};
}

}  // namespace wavebrook
