// Reads a file or a pipe for FFmpeg to demux. Large reads of a file are shared among threads,
// because one copies uncompressed frames out of the page cache more slowly than a GPU or a few
// cores code them. A read of a pipe can be interrupted, which FFmpeg's own cannot.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

// Says whether the file can be read only once.
bool is_pipe(const std::string& path);

// Gives a text that changes when a file is replaced or written to, or nothing if it is no file.
std::optional<std::string> identity_of(const std::string& path);
// Fails if an identity is given, and the file no longer has it.
Status check_identity(const std::string& path, const std::optional<std::string>& identity);

class InputFile : Immovable {
 public:
  // "-" is standard input, which counts as a pipe whatever it is. Once `stop` is requested, a pipe
  // ends after the bytes that are in it.
  static Result<std::unique_ptr<InputFile>> open(const std::string& path,
                                                 std::stop_token stop = {});

  InputFile(int descriptor, bool is_pipe);
  ~InputFile();

  AVIOContext* io() const { return io_.get(); }
  // Gives a pipe's first bytes, or fewer if it ends. Nothing may have been read yet.
  std::string_view peek(size_t count);
  // Says whether a read would not have to wait.
  bool is_readable() const;
  // Gives a file's size, or FFmpeg's error. A pipe gives what has been read so far.
  int64_t size() const;
  // Fails all reads of a pipe, also one that is waiting. Any thread may call it.
  void interrupt() { is_interrupted_ = true; }
  // Gives the count of bytes, or FFmpeg's error. Any thread may call it.
  int read_at(int64_t position, uint8_t* to, int size) const;

  // A pipe keeps what FFmpeg has read, for read_at() on the same thread, until it is told this.
  void forget_before(int64_t position);

  // If set, this is asked before each read of a file that goes past the buffer, and may have the
  // read only pretended.
  std::function<bool(int64_t position)> skips;

 private:
  // FFmpeg calls these three.
  static int read_pipe(void* self, uint8_t* to, int size);
  static int read(void* self, uint8_t* to, int size);
  static int64_t seek(void* self, int64_t offset, int whence);
  int await_pipe(uint8_t* to, int size);

  int descriptor_;
  bool is_pipe_;
  std::vector<uint8_t> kept_;  // These bytes end at `position_`.
  bool keeps_bytes_ = true;
  std::stop_token stop_;
  std::string peeked_;
  std::optional<int> bytes_until_stop_;
  int64_t position_ = 0;
  std::atomic<bool> is_interrupted_ = false;
  Owned<AVIOContext> io_;
};

struct FileRange {
  // Any thread may read a range.
  Status read(uint8_t* to) const;

  std::shared_ptr<const InputFile> file;
  int64_t position = 0;
  int size = 0;
};

}  // namespace wavebrook::media
