#include "codec/rtp/secure/source_numbers.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <random>

#include "codec/core/state_folder.h"

namespace wavebrook::rtp {
namespace {

// A copy of a machine has its files, but not its name, and so counts from another place.
std::string counter_name() {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  return fmt::format("sources-{}", host);
}

// The count is on the disk before any of its numbers is used, so not even a crash repeats one.
std::optional<uint32_t> advance_counter(int descriptor) {
  uint32_t first = 0;
  if (flock(descriptor, LOCK_EX) != 0) return std::nullopt;
  if (pread(descriptor, &first, sizeof first, 0) != sizeof first) first = std::random_device()();
  const uint32_t next = first + kSourcesPerSender;
  if (pwrite(descriptor, &next, sizeof next, 0) != sizeof next || fsync(descriptor) != 0)
    return std::nullopt;
  return first;
}

}  // namespace

Result<uint32_t> reserve_source_numbers() {
  const std::filesystem::path path = state_folder() / counter_name();
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const std::optional<uint32_t> first =
      descriptor >= 0 ? advance_counter(descriptor) : std::nullopt;
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (first) return *first;
  return failure(
      "cannot write {}, which keeps a key safe across restarts: {}; XDG_STATE_HOME names another "
      "folder",
      path.string(), std::generic_category().message(error));
}

}  // namespace wavebrook::rtp
