#include "codec/media/files/staged_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <set>
#include <thread>

#include "codec/media/files/numbered_files.h"
#include "codec/media/files/raw_output.h"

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

// A recording keeps its lock under its own name.
bool is_being_written(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  return is_locked;
}

// A plain opening of a named pipe would wait for a reader, and could not be stopped.
int open_unstaged(const std::string& path, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kBetweenTries(10);
  while (true) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0) fcntl(descriptor, F_SETFL, 0);
    const bool lacks_reader = descriptor < 0 && errno == ENXIO && fs::is_fifo(path);
    if (!lacks_reader || stop.stop_requested()) return descriptor;
    std::this_thread::sleep_for(kBetweenTries);
  }
}

using FileId = std::pair<dev_t, ino_t>;

// Takes a name, a pattern, a scan's folder, or "-" for the standard stream. A terminal may be both
// read and written.
std::set<FileId> files_named(const std::string& name, int standard_stream) {
  std::set<FileId> ids;
  struct stat file {};
  if (name == "-" && fstat(standard_stream, &file) == 0 && S_ISREG(file.st_mode))
    ids.emplace(file.st_dev, file.st_ino);
  if (name != "-" && stat(name.c_str(), &file) == 0) ids.emplace(file.st_dev, file.st_ino);
  for (const auto& [number, path] : find_numbered(name)) {
    if (stat(path.c_str(), &file) == 0) ids.emplace(file.st_dev, file.st_ino);
  }
  std::error_code error;
  for (fs::directory_iterator entry(name, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (has_extension(entry->path(), kScanExtensions) && stat(entry->path().c_str(), &file) == 0)
      ids.emplace(file.st_dev, file.st_ino);
  }
  return ids;
}

}  // namespace

Status Destination::check_beside(const std::string& input) const {
  const std::set<FileId> read = files_named(input, STDIN_FILENO);
  for (const FileId& written : files_named(path, STDOUT_FILENO)) {
    if (read.contains(written)) return bad_usage("{}: the output would replace the input", path);
  }
  const std::map<int64_t, std::string> earlier = find_numbered(path);
  if (!earlier.empty() && !may_overwrite)
    return Destination{earlier.begin()->second}.check().about(earlier.begin()->second);
  return check().about(path);
}

Status Destination::check() const {
  std::error_code ignored;
  if (path == "-") return {};
  if (fs::is_directory(path, ignored)) return failure("it is a folder");
  if (!fs::is_regular_file(path, ignored)) return {};
  if (is_being_written(path)) return failure("another run is writing it");
  return may_overwrite ? Status() : failure("it already exists; --overwrite replaces it");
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
  // Someone else may hold a leftover file open, so a private one is always new.
  if (destination.is_private && !is_being_written(staging)) unlink(staging.c_str());
  const int flags = O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
  file->descriptor_ = destination.is_private ? open(staging.c_str(), flags | O_EXCL, 0600)
                                             : open(staging.c_str(), flags, 0666);
  if (file->descriptor_ < 0) return system_failure("cannot create it");
  const bool is_locked = flock(file->descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_locked || !is_named(file->descriptor_, staging))
    return failure("another run is writing it");
  if (fs::file_size(staging, error) > 0 && ftruncate(file->descriptor_, 0) != 0)
    return system_failure("cannot create it");
  file->path_ = file->staging_ = std::move(staging);
  replace_staged_path(nullptr, file->staging_.c_str());
  return file;
}

StagedFile::~StagedFile() {
  if (is_hidden()) {
    replace_staged_path(staging_.c_str(), nullptr);
    if (is_named(descriptor_, staging_)) unlink(staging_.c_str());
  }
  if (descriptor_ < 0) return;
  // A forked process may share the lock.
  if (is_file()) flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

Result<int> StagedFile::open_for_writing() const {
  // On an SMB share, a lock keeps out every other opening of the file.
  const int held = destination_.path == "-" ? STDOUT_FILENO : descriptor_;
  const int descriptor = held >= 0 ? fcntl(held, F_DUPFD_CLOEXEC, 0)
                                   : open_unstaged(destination_.path, destination_.stop);
  return descriptor >= 0 ? Result<int>(descriptor) : system_failure("cannot write it");
}

Status StagedFile::show() {
  if (!is_hidden()) return {};
  std::error_code ignored;
  const bool waits = destination_.is_live
                         ? !destination_.check().ok()
                         : destination_.recording->waits_for_name || fs::exists(target_, ignored);
  return move_to(waits ? free_partial_name() : target_);
}

Status StagedFile::commit() {
  using enum Status::Code;
  if (!is_file()) return {};
  std::error_code ignored;
  if (destination_.records() && !is_named(descriptor_, path_)) {
    const fs::path copy = free_partial_name();
    std::error_code error;
    fs::copy_file(fmt::format("/proc/self/fd/{}", descriptor_), copy, error);
    if (error) return failure("it was removed, and cannot be saved: {}", error.message());
    if (is_hidden()) replace_staged_path(staging_.c_str(), nullptr);
    path_ = copy;
    return keep_as_partial(kFailed, "another file has taken its name, or it was removed");
  }
  if (destination_.stop.stop_requested() && !destination_.is_live && !destination_.is_one_of_many)
    return keep_as_partial(kStopped, "interrupted");
  if (path_ == target_) return {};
  const bool has_failed = destination_.recording && destination_.recording->has_failed;
  if (has_failed && fs::exists(target_, ignored))
    return keep_as_partial(kStopped, "the earlier file stays");
  const Status free = destination_.check();
  if (free.ok()) return move_to(target_);
  return destination_.records() ? keep_as_partial(kFailed, free.message()) : free;
}

// An earlier run's partial file is never replaced, as its input is gone too.
fs::path StagedFile::free_partial_name() const {
  for (int number = 1;; ++number) {
    const std::string word = number == 1 ? ".partial" : fmt::format(".partial-{}", number);
    fs::path name = fs::path(target_).replace_extension() += word + target_.extension().string();
    if (std::error_code ignored; !fs::exists(fs::symlink_status(name, ignored))) return name;
  }
}

Status StagedFile::move_to(const fs::path& name) {
  std::error_code error;
  if (const fs::file_status old = fs::status(name, error); fs::exists(old)) {
    // Before it replaces a good file, the new one must be safe on the disk.
    if (fsync(descriptor_) != 0) return system_failure("cannot write it");
    if (!destination_.is_private) fs::permissions(path_, old.permissions(), error);
  }
  fs::rename(path_, name, error);
  if (error) return failure("cannot write it: {}", error.message());
  if (is_hidden()) replace_staged_path(staging_.c_str(), nullptr);
  path_ = name;
  return {};
}

Status StagedFile::keep_as_partial(Status::Code code, std::string_view cause) {
  if (is_hidden() || path_ == target_) WB_TRY(move_to(free_partial_name()));
  return {code,
          fmt::format("{}; what was done so far is kept as {}", cause, path_.filename().string())};
}

void remove_staged_files() {
  for (const std::atomic<const char*>& slot : staged_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace wavebrook::media
