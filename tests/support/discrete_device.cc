#include "tests/support/discrete_device.h"

#include <atomic>
#include <map>
#include <mutex>

namespace wavebrook::test {
namespace {

// It frees nothing before its end, so that an address never changes sides.
struct Card {
  std::optional<Memory> memory_at(const void* address) const {
    auto after = allocations.upper_bound(static_cast<const uint8_t*>(address));
    if (after == allocations.begin()) return std::nullopt;
    const auto& [start, allocation] = *--after;
    return address < start + allocation.first.size() ? std::optional(allocation.second)
                                                     : std::nullopt;
  }

  Bus bus;
  std::atomic<int64_t> free_bytes;
  std::mutex mutex;
  std::map<const uint8_t*, std::pair<Buffer, Memory>> allocations;
};

class DiscreteStream final : public Stream {
 public:
  explicit DiscreteStream(std::shared_ptr<Card> card)
      : Stream({Backend::kCpu}), card_(std::move(card)) {}

  Result<std::unique_ptr<Stream>> open_sibling() const override {
    return std::make_unique<DiscreteStream>(card_);
  }
  bool has_own_memory() const override { return true; }
  int64_t free_bytes() override { return card_->free_bytes; }
  Status wait() override { return {}; }

  Result<Buffer> allocate(size_t bytes, Memory memory) override {
    if (memory == Memory::kDevice) card_->free_bytes -= static_cast<int64_t>(bytes);
    if (card_->free_bytes < 0) return failure("the card is full");
    Buffer buffer = WB_TRY(reference_stream().allocate(bytes, memory));
    uint8_t* data = buffer.data();
    const std::lock_guard lock(card_->mutex);
    card_->allocations[data] = {std::move(buffer), memory};
    return Buffer(data, bytes, [](void*) {});
  }

  // The cpu backend keeps some of its results in vectors. Those count as the device's if they go to
  // pinned memory.
  void copy(const RowCopy& rows) override {
    rows.run_on_host();
    const std::lock_guard lock(card_->mutex);
    const std::optional<Memory> from = card_->memory_at(rows.from);
    const std::optional<Memory> to = card_->memory_at(rows.to);
    if (from == to || (!to && from == Memory::kHost)) return;
    for (size_t y = 0; y < rows.rows; ++y) {
      card_->bus(to == Memory::kDevice ? Crossing::kUp : Crossing::kDown,
                 {static_cast<uint8_t*>(rows.to) + y * rows.to_stride, rows.row_bytes});
    }
  }

 private:
  std::shared_ptr<Card> card_;
};

}  // namespace

std::unique_ptr<Stream> open_discrete_stream(Bus bus, int64_t bytes) {
  const auto card = std::make_shared<Card>();
  card->bus = std::move(bus);
  card->free_bytes = bytes;
  return std::make_unique<DiscreteStream>(card);
}

}  // namespace wavebrook::test
