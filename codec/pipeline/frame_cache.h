// Device pictures of recent frames. Lanes that need a frame's neighbours share them here, so each
// is decoded, converted and uploaded once.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "kernels/runtime/picture.h"

namespace wavebrook {

class FrameCache {
 public:
  // Any thread may call it. The first to ask for a frame runs `fill`, which must wait for its work.
  // The picture stays as it is while the pointer is held.
  Result<std::shared_ptr<const Picture>> get(int64_t number,
                                             const std::function<Status(Picture&)>& fill);
  // Keeps only the storage.
  void forget();

 private:
  struct Entry {
    std::optional<int64_t> number;
    std::mutex filling;
    std::optional<Status> filled;
    Picture picture;
  };

  std::shared_ptr<Entry> entry_for(int64_t number);

  std::mutex mutex_;
  std::vector<std::shared_ptr<Entry>> entries_;
};

}  // namespace wavebrook
