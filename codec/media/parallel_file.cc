#include "codec/media/parallel_file.h"

#include <fcntl.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <vector>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

Result<std::unique_ptr<ParallelFile>> ParallelFile::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return checked(AVERROR(errno), "cannot open it").status();
  auto file = std::make_unique<ParallelFile>(descriptor);
  if (file->io_ == nullptr) return failure("out of memory");
  return file;
}

ParallelFile::ParallelFile(int descriptor) : descriptor_(descriptor) {
  constexpr int kBufferBytes = 32 << 10;  // Larger reads go past it.
  if (auto* buffer = static_cast<uint8_t*>(av_malloc(kBufferBytes)))
    io_ = avio_alloc_context(buffer, kBufferBytes, 0, this, read, nullptr, seek);
}

ParallelFile::~ParallelFile() {
  if (io_ != nullptr) av_free(io_->buffer);
  avio_context_free(&io_);
  close(descriptor_);
}

int ParallelFile::read(void* self, uint8_t* to, int size) try {
  constexpr int64_t kPieceBytes = 1 << 20;
  ParallelFile& file = *static_cast<ParallelFile*>(self);
  std::vector<int> results(divide_up<int64_t>(size, kPieceBytes));
  // Others wait for this read, so its thread must not take up their work meanwhile.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, results.size(), [&](int64_t piece) {
      const int64_t start = piece * kPieceBytes;
      const ssize_t count = pread(file.descriptor_, to + start, std::min(kPieceBytes, size - start),
                                  file.position_ + start);
      results[piece] = count < 0    ? AVERROR(errno)
                       : count == 0 ? AVERROR_EOF
                                    : static_cast<int>(count);
    });
  });
  // Whatever stopped a later piece shows in the next call.
  int total = 0;
  for (const int count : results) {
    total += std::max(count, 0);
    if (count < kPieceBytes) break;
  }
  file.position_ += total;
  return total > 0 || results.empty() ? total : results[0];
} catch (const std::bad_alloc&) {
  return AVERROR(ENOMEM);
}

int64_t ParallelFile::seek(void* self, int64_t offset, int whence) {
  ParallelFile& file = *static_cast<ParallelFile*>(self);
  const bool wants_size = whence == AVSEEK_SIZE;
  if (!wants_size && whence != SEEK_SET) return AVERROR(EINVAL);
  const off_t result =
      lseek(file.descriptor_, wants_size ? 0 : offset, wants_size ? SEEK_END : SEEK_SET);
  if (result < 0) return AVERROR(errno);
  if (!wants_size) file.position_ = result;
  return result;
}

}  // namespace wavebrook::media
