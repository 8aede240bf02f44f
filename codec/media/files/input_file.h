// A file or pipe for FFmpeg to demux. Large reads of a file are shared among threads, because one
// copies uncompressed frames out of the page cache more slowly than a GPU or a few cores code them.
// A read of a pipe can be interrupted, which FFmpeg's own cannot.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "kernels/runtime/status.h"

struct AVIOContext;

namespace wavebrook::media {

// Whether it can be read only once.
bool is_pipe(const std::string& path);

class InputFile : Immovable {
 public:
  // "-" is standard input, which counts as a pipe whatever it is.
  static Result<std::unique_ptr<InputFile>> open(const std::string& path);

  InputFile(int descriptor, bool is_pipe);
  ~InputFile();

  AVIOContext* io() const { return io_; }
  // Any thread may call it. Reads of a pipe fail from now on, also one that is waiting.
  void interrupt() { is_interrupted_ = true; }

 private:
  // FFmpeg's callbacks.
  static int read_pipe(void* self, uint8_t* to, int size);
  static int read(void* self, uint8_t* to, int size);
  static int64_t seek(void* self, int64_t offset, int whence);

  int descriptor_;
  int64_t position_ = 0;
  std::atomic<bool> is_interrupted_ = false;
  AVIOContext* io_ = nullptr;
};

}  // namespace wavebrook::media
