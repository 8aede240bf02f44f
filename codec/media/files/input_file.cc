#include "codec/media/files/input_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "codec/media/ffmpeg.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::media {

constexpr int kReadBufferBytes = 32 << 10;  // Larger reads go past it.

bool is_pipe(const std::string& path) {
  std::error_code ignored;
  return path == "-" || (std::filesystem::is_other(path, ignored) &&
                         !std::filesystem::is_block_file(path, ignored));
}

std::optional<std::string> identity_of(const std::string& path) {
  struct stat file {};
  if (path == "-" || stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

Status check_identity(const std::string& path, const std::optional<std::string>& identity) {
  if (!identity || identity_of(path) == identity) return {};
  return failure("it has been changed, replaced or removed since it was opened");
}

Result<std::unique_ptr<InputFile>> InputFile::open(const std::string& path, std::stop_token stop) {
  // A named pipe would block the opening until it has a writer, and so could not be stopped.
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                  : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | (is_pipe(path) ? O_NONBLOCK : 0));
  if (descriptor < 0) return checked(AVERROR(errno), "cannot open it").status();
  auto file = std::make_unique<InputFile>(descriptor, is_pipe(path));
  if (file->io_ == nullptr) return failure("out of memory");
  file->stop_ = std::move(stop);
  return file;
}

InputFile::InputFile(int descriptor, bool is_pipe) : descriptor_(descriptor), is_pipe_(is_pipe) {
  io_ = is_pipe ? make_io(kReadBufferBytes, this, read_pipe, nullptr, nullptr)
                : make_io(kReadBufferBytes, this, read, nullptr, seek);
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::forget_before(int64_t position) {
  keeps_bytes_ = position != INT64_MAX;
  kept_.erase(kept_.begin(),
              kept_.end() - std::clamp<int64_t>(position_ - position, 0, std::ssize(kept_)));
  if (!keeps_bytes_) kept_.shrink_to_fit();
}

int64_t InputFile::size() const {
  if (is_pipe_) return position_;
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  return end >= 0 ? end : AVERROR(errno);
}

bool InputFile::is_readable() const {
  pollfd pipe{descriptor_, POLLIN};
  return io_->buf_ptr < io_->buf_end || poll(&pipe, 1, 0) > 0;
}

std::string_view InputFile::peek(size_t count) {
  while (peeked_.size() < count) {
    uint8_t byte = 0;
    if (await_pipe(&byte, 1) <= 0) break;
    peeked_ += static_cast<char>(byte);
  }
  return peeked_;
}

int InputFile::read_pipe(void* self, uint8_t* to, int size) try {
  InputFile& file = *static_cast<InputFile*>(self);
  auto count = static_cast<int>(file.peeked_.copy(reinterpret_cast<char*>(to), size));
  file.peeked_.erase(0, count);
  if (count == 0) count = file.await_pipe(to, size);
  if (count < 0) return count;
  file.position_ += count;
  if (file.keeps_bytes_) file.kept_.insert(file.kept_.end(), to, to + count);
  return count;
} catch (const std::bad_alloc&) {
  return AVERROR(ENOMEM);
}

int InputFile::await_pipe(uint8_t* to, int size) {
  constexpr int kPollMs = 100, kMaxInAPipe = 1 << 20;
  pollfd pipe{descriptor_, POLLIN};
  while (!is_interrupted_) {
    if (stop_.stop_requested() && !bytes_until_stop_) {
      int waiting = 0;
      ioctl(descriptor_, FIONREAD, &waiting);
      bytes_until_stop_ = std::clamp(waiting, 0, kMaxInAPipe);
    }
    if (bytes_until_stop_ == 0) return AVERROR_EOF;
    if (poll(&pipe, 1, kPollMs) <= 0) continue;
    const auto count =
        static_cast<int>(::read(descriptor_, to, std::min(size, bytes_until_stop_.value_or(size))));
    if (count > 0 && bytes_until_stop_) *bytes_until_stop_ -= count;
    if (count >= 0) return count > 0 ? count : AVERROR_EOF;
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

int InputFile::read(void* self, uint8_t* to, int size) {
  InputFile& file = *static_cast<InputFile*>(self);
  const bool passes_buffer = size > kReadBufferBytes || (file.io_ && file.io_->direct != 0);
  const bool may_skip = passes_buffer && file.skips && file.position_ + size <= file.size();
  const bool skips = may_skip && file.skips(file.position_);
  const int count = skips ? size : file.read_at(file.position_, to, size);
  file.position_ += std::max(count, 0);
  return count;
}

int InputFile::read_at(int64_t position, uint8_t* to, int size) const try {
  if (is_pipe_) {
    const int64_t available = position_ - position;
    if (available <= 0 || available > std::ssize(kept_)) return AVERROR_EOF;
    const auto count = static_cast<int>(std::min<int64_t>(size, available));
    std::copy_n(kept_.end() - available, count, to);
    return count;
  }
  // Even a packet of VC-2 takes one thread longer to read than a card to decode.
  const int64_t piece_bytes = std::clamp(size / 4, 128 << 10, 1 << 20);
  std::vector<int> results(divide_up<int64_t>(size, piece_bytes));
  parallel_for(static_cast<int>(results.size()), [&](int64_t piece) {
    const int64_t start = piece * piece_bytes;
    const ssize_t count =
        pread(descriptor_, to + start, std::min(piece_bytes, size - start), position + start);
    const int error = count < 0 ? AVERROR(errno) : AVERROR_EOF;
    results[piece] = count > 0 ? static_cast<int>(count) : error;
  });
  // Whatever stopped a later piece shows in the next call.
  int total = 0;
  for (const int count : results) {
    total += std::max(count, 0);
    if (count < piece_bytes) break;
  }

  return total > 0 || results.empty() ? total : results[0];
} catch (const std::bad_alloc&) {
  return AVERROR(ENOMEM);
}

int64_t InputFile::seek(void* self, int64_t offset, int whence) {
  InputFile& file = *static_cast<InputFile*>(self);
  if (whence == AVSEEK_SIZE) return file.size();
  if (whence != SEEK_SET) return AVERROR(EINVAL);
  if (lseek(file.descriptor_, offset, SEEK_SET) < 0) return AVERROR(errno);
  file.position_ = offset;
  return offset;
}

Status FileRange::read(uint8_t* to) const {
  int done = 0;
  while (done < size) {
    const int count = file->read_at(position + done, to + done, size - done);
    done += WB_TRY(checked(count, "cannot read the input"));
  }
  return {};
}

}  // namespace wavebrook::media
