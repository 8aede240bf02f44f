// A file for FFmpeg to demux, whose large reads are shared among threads. One thread copies
// uncompressed frames out of the page cache more slowly than a GPU or a few cores code them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "kernels/runtime/status.h"

struct AVIOContext;

namespace wavebrook::media {

class ParallelFile {
 public:
  // Takes a regular file.
  static Result<std::unique_ptr<ParallelFile>> open(const std::string& path);

  explicit ParallelFile(int descriptor);
  ParallelFile(const ParallelFile&) = delete;
  ParallelFile& operator=(const ParallelFile&) = delete;
  ~ParallelFile();

  AVIOContext* io() const { return io_; }

 private:
  // FFmpeg's two callbacks.
  static int read(void* self, uint8_t* to, int size);
  static int64_t seek(void* self, int64_t offset, int whence);

  int descriptor_;
  int64_t position_ = 0;
  AVIOContext* io_ = nullptr;
};

}  // namespace wavebrook::media
