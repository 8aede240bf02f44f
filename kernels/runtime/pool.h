// A pool keeps items that take long to allocate.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace wavebrook {

// Any thread may take an item, which comes back as it is when its last user lets go.
template <class Item>
class Pool {
 public:
  std::shared_ptr<Item> take() {
    const std::lock_guard lock(spares_->mutex);
    if (spares_->items.empty()) spares_->items.push_back(std::make_unique<Item>());
    Item* item = spares_->items.back().release();
    spares_->items.pop_back();
    return {item, [spares = spares_](Item* returned) {
              const std::lock_guard returning(spares->mutex);
              spares->items.emplace_back(returned);
            }};
  }

 private:
  struct Spares {
    std::mutex mutex;
    std::vector<std::unique_ptr<Item>> items;
  };
  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace wavebrook
