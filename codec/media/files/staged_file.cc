#include "codec/media/files/staged_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <set>

#include "codec/media/files/numbered_files.h"

namespace wavebrook::media {
namespace {

namespace fs = std::filesystem;

// The paths are kept in atomic slots, so that a signal handler may read them.
constexpr int kMaxStagedFiles = 256;
std::atomic<const char*> staged_paths[kMaxStagedFiles];

void replace_staged_path(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : staged_paths) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

Status system_failure(std::string_view action) {
  return failure("{}: {}", action, std::generic_category().message(errno));
}

// Says whether the name still leads to this open file.
bool is_named(int descriptor, const std::string& path) {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

using FileId = std::pair<dev_t, ino_t>;

// Takes a name, a pattern, or "-" for the standard stream. A terminal may be both read and written.
std::set<FileId> files_named(const std::string& name, int standard_stream) {
  std::set<FileId> ids;
  struct stat file {};
  if (name == "-" && fstat(standard_stream, &file) == 0 && S_ISREG(file.st_mode))
    ids.emplace(file.st_dev, file.st_ino);
  if (name != "-" && stat(name.c_str(), &file) == 0) ids.emplace(file.st_dev, file.st_ino);
  for (const auto& [number, path] : find_numbered(name)) {
    if (stat(path.c_str(), &file) == 0) ids.emplace(file.st_dev, file.st_ino);
  }
  return ids;
}

}  // namespace

Status Destination::check_beside(const std::string& input) const {
  const std::set<FileId> read = files_named(input, STDIN_FILENO);
  for (const FileId& written : files_named(path, STDOUT_FILENO)) {
    if (read.contains(written)) return bad_usage("{}: the output would replace the input", path);
  }
  return check().about(path);
}

Status Destination::check() const {
  std::error_code ignored;
  if (path == "-") return {};
  if (fs::is_directory(path, ignored)) return failure("it is a folder");
  if (may_overwrite || !fs::is_regular_file(path, ignored)) return {};
  return failure("it already exists; --overwrite replaces it");
}

Result<std::unique_ptr<StagedFile>> StagedFile::create(const Destination& destination) {
  WB_TRY(destination.check());
  auto file = std::make_unique<StagedFile>(destination);
  std::error_code error;
  if (destination.path == "-" || fs::is_other(destination.path, error)) return file;
  // A link stays a link, and what it points to is replaced.
  file->target_ = fs::weakly_canonical(destination.path, error);
  if (error) return failure("cannot create it: {}", error.message());
  // A run that was killed has left its file under the same name, but not its lock.
  std::string staging =
      file->target_.parent_path() /
      fmt::format(".wavebrook-{:016x}.part", std::hash<std::string>()(file->target_.filename()));
  file->descriptor_ = open(staging.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (file->descriptor_ < 0) return system_failure("cannot create it");
  const bool is_locked = flock(file->descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_locked || !is_named(file->descriptor_, staging))
    return failure("another run is writing it");
  if (fs::file_size(staging, error) > 0 && ftruncate(file->descriptor_, 0) != 0)
    return system_failure("cannot create it");
  file->staging_ = std::move(staging);
  replace_staged_path(nullptr, file->staging_.c_str());
  return file;
}

StagedFile::~StagedFile() {
  if (is_staged()) {
    replace_staged_path(staging_.c_str(), nullptr);
    if (is_named(descriptor_, staging_)) unlink(staging_.c_str());
  }
  if (descriptor_ >= 0) close(descriptor_);
}

Result<int> StagedFile::open_for_writing() const {
  // On an SMB share, a lock keeps out every other opening of the file.
  const int held = destination_.path == "-" ? STDOUT_FILENO : descriptor_;
  const int descriptor = held >= 0 ? fcntl(held, F_DUPFD_CLOEXEC, 0)
                                   : open(destination_.path.c_str(), O_WRONLY | O_CLOEXEC);
  return descriptor >= 0 ? Result<int>(descriptor) : system_failure("cannot write it");
}

Status StagedFile::commit() {
  if (!is_staged()) return {};
  if (destination_.stop.stop_requested() && !destination_.is_live && !destination_.is_one_of_many)
    return keep_as_partial();
  WB_TRY(destination_.check());
  std::error_code error;
  if (const fs::file_status old = fs::status(target_, error); fs::exists(old)) {
    // Before it replaces a good file, the new one must be safe on the disk.
    if (fsync(descriptor_) != 0) return system_failure("cannot write it");
    fs::permissions(staging_, old.permissions(), error);
  }
  fs::rename(staging_, target_, error);
  if (error) return failure("cannot write it: {}", error.message());
  replace_staged_path(staging_.c_str(), nullptr);
  is_committed_ = true;
  return {};
}

// An earlier run's partial file is never replaced, as its input is gone too.
Status StagedFile::keep_as_partial() {
  const auto name = [&](int number) {
    const std::string word = number == 1 ? ".partial" : fmt::format(".partial-{}", number);
    return fs::path(target_).replace_extension() += word + target_.extension().string();
  };
  std::error_code error;
  int number = 1;
  while (fs::exists(fs::symlink_status(name(number), error))) ++number;
  fs::rename(staging_, name(number), error);
  if (error) return failure("cannot write it: {}", error.message());
  return {Status::Code::kStopped, fmt::format("interrupted; what was done so far is kept as {}",
                                              name(number).filename().string())};
}

void remove_staged_files() {
  for (const std::atomic<const char*>& slot : staged_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace wavebrook::media
