// Takes a muxer's bytes. A file is written by a thread of its own, so that a slow moment of the
// disk holds nothing up. A pipe, a device or a recording gets the bytes at once.
#pragma once

#include "codec/core/workers.h"
#include "codec/media/files/staged_file.h"
#include "codec/media/handles.h"

namespace wavebrook::media {

class OutputFile : Immovable {
 public:
  // About `backlog` bytes may wait to be written.
  static Result<std::unique_ptr<OutputFile>> create(const Destination& destination,
                                                    int64_t backlog);

  OutputFile(std::unique_ptr<StagedFile> staged, int descriptor, int64_t backlog);
  ~OutputFile();

  AVIOContext* io() const { return io_.get(); }
  bool records() const { return staged_->destination().records(); }
  // Makes sure that a recording has room for so many more bytes, and for being finished.
  Status check_room(int64_t bytes);
  // Counts those bytes as used, as a muxer may write them much later.
  Status reserve(int64_t bytes);
  // Flushes a pipe or a recording, so that its reader has all that was written.
  Status end_packet();
  // A muxer that moves what it has written reads it back. open_reader() gives FFmpeg's errors.
  bool can_be_read() const { return staged_->is_file(); }
  int open_reader(AVIOContext** reader);
  // Gives the file its name, and returns its size.
  Result<int64_t> finish();

 private:
  using Bytes = std::span<const uint8_t>;

  // These methods give FFmpeg's errors.
  int write(Bytes bytes);
  int send_block();
  int catch_up();
  int remember_error(int error);
  int64_t seek(int64_t position, int whence);
  int write_at(int64_t position, Bytes bytes) const;

  std::unique_ptr<StagedFile> staged_;
  int descriptor_;
  bool is_seekable_;
  Owned<AVIOContext> io_;
  Pool<std::vector<uint8_t>> blocks_;
  std::shared_ptr<std::vector<uint8_t>> block_ = blocks_.take();  // The block ends at position_.
  int64_t position_ = 0, size_ = 0;
  int64_t promised_ = 0, reserved_ = 0;
  int64_t read_position_ = 0;
  std::optional<Workers<int>> writer_;
};

}  // namespace wavebrook::media
