#include "codec/media/files/output_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "codec/media/ffmpeg.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook::media {
namespace {

constexpr size_t kBlockBytes = 1 << 20;
constexpr int64_t kMinBlocksBehind = 4, kMaxBlocksBehind = 192;
constexpr std::string_view kCannotWrite = "cannot write it";

}  // namespace

Result<std::unique_ptr<OutputFile>> OutputFile::create(const Destination& destination,
                                                       int64_t backlog) {
  std::unique_ptr<StagedFile> staged = WB_TRY(StagedFile::create(destination));
  const int descriptor = WB_TRY(staged->open_for_writing());
  auto file = std::make_unique<OutputFile>(std::move(staged), descriptor, backlog);
  if (file->io_ == nullptr) return failure("out of memory");
  return file;
}

OutputFile::OutputFile(std::unique_ptr<StagedFile> staged, int descriptor, int64_t backlog)
    : staged_(std::move(staged)),
      descriptor_(descriptor),
      is_seekable_(!staged_->is_standard_output() && lseek(descriptor, 0, SEEK_CUR) >= 0) {
  constexpr int kBufferBytes = 4096;  // Only single fields are buffered. All else goes past.
  const int64_t blocks =
      std::clamp(backlog / int64_t{kBlockBytes}, kMinBlocksBehind, kMaxBlocksBehind);
  if (staged_->is_file() && !records() && cpu_threads() > 1)
    writer_.emplace(reference_stream(), 1, static_cast<int>(blocks));
  // A pipe that is full must not outlast a request to stop. Other programs share the descriptor's
  // flags, so it is opened anew.
  const std::string name = fmt::format("/proc/self/fd/{}", descriptor);
  std::error_code ignored;
  if (staged_->destination().stop.stop_possible() && std::filesystem::is_fifo(name, ignored)) {
    const int own = open(name.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (own >= 0) close(std::exchange(descriptor_, own));
  }
  const auto write = [](void* self, WrittenByte* bytes, int size) noexcept {
    return static_cast<OutputFile*>(self)->write({bytes, static_cast<size_t>(size)});
  };
  const auto seek = [](void* self, int64_t position, int whence) noexcept {
    return static_cast<OutputFile*>(self)->seek(position, whence);
  };
  io_ = make_io(kBufferBytes, this, nullptr, write, is_seekable_ ? +seek : nullptr);
  if (io_) io_->direct = 1;
}

OutputFile::~OutputFile() {
  writer_.reset();
  if (descriptor_ >= 0) close(descriptor_);
}

int OutputFile::write(Bytes bytes) try {
  constexpr size_t kWorthACall = 64 << 10;
  const auto size = static_cast<int>(bytes.size());
  size_ = std::max(size_, position_ + size);
  if (!writer_ && bytes.size() >= kWorthACall) {
    int result = send_block();
    if (result >= 0) result = write_at(position_, bytes);
    position_ += size;
    return result < 0 ? result : size;
  }
  while (!bytes.empty()) {
    const Bytes piece = bytes.first(std::min(bytes.size(), kBlockBytes - block_->size()));
    block_->insert(block_->end(), piece.begin(), piece.end());
    position_ += std::ssize(piece);
    bytes = bytes.subspan(piece.size());
    if (block_->size() < kBlockBytes) continue;
    if (const int result = send_block(); result < 0) return result;
  }
  return size;
} catch (const std::exception&) {
  return AVERROR(ENOMEM);
}

// Writes or queues the block. An error may be that of an earlier block.
int OutputFile::send_block() {
  if (block_->empty()) return 0;
  const auto block = std::exchange(block_, blocks_.take());
  block_->clear();
  const auto write = [this, block, at = position_ - std::ssize(*block)] {
    return write_at(at, *block);
  };
  if (!writer_) return write();
  const timeline::Span waiting = timeline::Span::idle();
  while (true) {
    const Wait wait = writer_->is_full() ? Wait::kYes : Wait::kNo;
    const std::optional<int> result = writer_->collect(wait).value();
    if (!result) break;
    if (*result < 0) return *result;
  }
  const Status queued = writer_->submit([write](Worker& /*worker*/) { return write(); });
  return queued.ok() ? 0 : AVERROR(ENOMEM);
}

int64_t OutputFile::seek(int64_t position, int whence) try {
  if (whence == AVSEEK_SIZE) return size_;
  if (whence != SEEK_SET) return AVERROR(EINVAL);
  const int result = position != position_ ? send_block() : 0;
  if (result < 0) return remember_error(result);
  position_ = position;
  return position;
} catch (const std::exception&) {
  return remember_error(AVERROR(ENOMEM));
}

// Keeps the error of a seek or a read, so that end_packet() and finish() report it.
int OutputFile::remember_error(int error) {
  io_->error = error;
  return error;
}

int OutputFile::write_at(int64_t position, Bytes bytes) const {
  const timeline::Span span(Activity::kWriting);
  while (!bytes.empty()) {
    const ssize_t count = is_seekable_ ? pwrite(descriptor_, bytes.data(), bytes.size(), position)
                                       : ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
      constexpr int kPatienceMs = 1000;
      const bool is_stopping = staged_->destination().stop.stop_requested();
      pollfd pipe{descriptor_, POLLOUT};
      if (poll(&pipe, 1, kPatienceMs) == 0 && is_stopping) return AVERROR(EINTR);
      continue;
    }
    if (count < 0) return AVERROR(errno);
    bytes = bytes.subspan(count);
    position += count;
  }
  return 0;
}

// A file system that cannot reserve room fails the write instead.
Status OutputFile::check_room(int64_t bytes) {
  constexpr int64_t kRoomToFinish = 32 << 10;
  const int64_t wanted = std::max(promised_, size_) + bytes + kRoomToFinish;
  if (!records() || !is_seekable_ || wanted <= reserved_) return {};
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  int error = 0;
  if (static_cast<rlim_t>(wanted) > limit.rlim_cur) {
    error = EFBIG;
  } else if (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, reserved_, wanted - reserved_) != 0) {
    error = errno;
  }
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
    return failure("{}{}", std::generic_category().message(error),
                   staged_->is_hidden() ? "" : "; the file ends here, and holds all frames so far");
  }
  reserved_ = wanted;
  return {};
}

Status OutputFile::reserve(int64_t bytes) {
  WB_TRY(check_room(bytes));
  promised_ = std::max(promised_, size_) + bytes;
  return {};
}

Status OutputFile::end_packet() {
  if (staged_->is_file() && !records()) return {};
  avio_flush(io());
  WB_TRY(checked(io_->error, kCannotWrite));
  WB_TRY(checked(send_block(), kCannotWrite));
  return staged_->show();
}

// Writes all that waits and ends the writer's thread, so later bytes are written at once.
int OutputFile::catch_up() {
  avio_flush(io());
  int result = io_->error;
  if (writer_) {
    writer_->flush();
    while (const std::optional<int> written = writer_->collect(Wait::kYes).value())
      result = std::min(result, *written);
    writer_.reset();
  }
  return result < 0 ? result : send_block();
}

int OutputFile::open_reader(AVIOContext** reader) try {
  constexpr int kBufferBytes = 64 << 10;
  if (const int result = catch_up(); result < 0) return result;
  const auto read = [](void* self, uint8_t* bytes, int size) noexcept {
    OutputFile& file = *static_cast<OutputFile*>(self);
    const ssize_t count = pread(file.descriptor_, bytes, size, file.read_position_);
    if (count <= 0) return count == 0 ? AVERROR_EOF : file.remember_error(AVERROR(errno));
    file.read_position_ += count;
    return static_cast<int>(count);
  };
  const auto seek = [](void* self, int64_t position, int whence) noexcept -> int64_t {
    if (whence != SEEK_SET) return AVERROR(EINVAL);
    static_cast<OutputFile*>(self)->read_position_ = position;
    return position;
  };
  *reader = make_io(kBufferBytes, this, read, nullptr, seek).release();
  return *reader == nullptr ? AVERROR(ENOMEM) : 0;
} catch (const std::exception&) {
  return AVERROR(ENOMEM);
}

Result<int64_t> OutputFile::finish() {
  WB_TRY(checked(catch_up(), kCannotWrite));
  // Truncating gives back the room that was not needed.
  if (reserved_ > 0) static_cast<void>(ftruncate(descriptor_, size_) == 0);
  const int descriptor = std::exchange(descriptor_, -1);
  if (close(descriptor) != 0) return checked(AVERROR(errno), kCannotWrite).status();
  WB_TRY(staged_->commit());
  return size_;
}

}  // namespace wavebrook::media
