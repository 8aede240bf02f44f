// A file that is written beside its target, and takes the target's name only when whole.
#pragma once

#include <filesystem>
#include <memory>

#include "kernels/runtime/status.h"

namespace wavebrook::media {

struct Destination {
  std::string path;  // "-" is standard output.
  bool may_overwrite = false;

  // Fails if the file exists and may not be replaced.
  Status check() const;
  // The same, with the path in the message, and it also fails if it would replace `input`. Both may
  // be patterns.
  Status check_beside(const std::string& input) const;
};

class StagedFile : Immovable {
 public:
  static Result<std::unique_ptr<StagedFile>> create(const Destination& destination);

  explicit StagedFile(Destination destination) : destination_(std::move(destination)) {}
  // Removes what was written, unless it was committed.
  ~StagedFile();

  // A descriptor for the caller to close. For a pipe or a device, it is the target itself.
  Result<int> open_for_writing() const;
  bool is_standard_output() const { return destination_.path == "-"; }
  bool is_staged() const { return !staging_.empty(); }
  Status commit();

 private:
  Destination destination_;
  std::filesystem::path target_;
  std::string staging_;
  int descriptor_ = -1;  // It holds the lock.
};

// Removes every staged file. Safe in a signal handler.
void remove_staged_files();

}  // namespace wavebrook::media
