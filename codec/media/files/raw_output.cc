#include "codec/media/files/raw_output.h"

#include <sys/stat.h>

#include <cstring>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

Status unless_failed(bool has_worked) {
  return has_worked ? Status() : failure("cannot write it: {}", std::strerror(errno));
}

}  // namespace

Result<RawOutput> RawOutput::create(const Destination& destination) {
  RawOutput output;
  output.staged_ = WB_TRY(StagedFile::create(destination));
  if (destination.path == "-") {
    output.file_ = {stdout, std::fflush};
  } else {
    const int descriptor = WB_TRY(output.staged_->open_for_writing());
    output.file_ = {fdopen(descriptor, "wb"), std::fclose};
  }
  WB_TRY(unless_failed(output.file_ != nullptr));
  // A shell that redirects standard output makes a file that all may read.
  struct stat file {};
  const int written = fileno(output.file_.get());
  if (destination.is_private && fstat(written, &file) == 0 && S_ISREG(file.st_mode))
    WB_TRY(unless_failed(fchmod(written, S_IRUSR | S_IWUSR) == 0));
  return output;
}

Status RawOutput::write(std::string_view bytes) {
  bytes_ += std::ssize(bytes);
  return unless_failed(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

Status RawOutput::replace_start(std::string_view bytes) {
  WB_TRY(unless_failed(std::fseek(file_.get(), 0, SEEK_SET) == 0));
  bytes_ -= std::ssize(bytes);
  return write(bytes);
}

Result<int64_t> RawOutput::finish() {
  WB_TRY(unless_failed(file_.get_deleter()(file_.release()) == 0));
  WB_TRY(staged_->commit());
  return bytes_;
}

bool has_extension(const std::string& path, const char* extension) {
  return av_match_ext(path.c_str(), extension) != 0;
}

}  // namespace wavebrook::media
