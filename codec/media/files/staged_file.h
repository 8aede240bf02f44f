// A staged file is written beside its target, and takes the target's name only when whole.
#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "kernels/runtime/status.h"

namespace wavebrook::media {

struct Destination {
  std::string path;  // "-" is standard output.
  bool may_overwrite = false;
  // A live file takes its name with its first frame, and plays whenever it is cut off.
  bool is_live = false;
  bool is_one_of_many = false;  // An image, for one, is whole even if its job is stopped.
  std::stop_token stop;         // A request to stop means that the job's input was ended early.

  // Fails if the file exists and may not be replaced.
  Status check() const;
  // Fails as check() does, and if the file would replace `input`. Both may be patterns. The message
  // names the path.
  Status check_beside(const std::string& input) const;
};

class StagedFile : Immovable {
 public:
  static Result<std::unique_ptr<StagedFile>> create(const Destination& destination);

  explicit StagedFile(Destination destination) : destination_(std::move(destination)) {}
  // Removes what was written, unless it was committed.
  ~StagedFile();

  // Gives a descriptor for the caller to close. For a pipe or a device, it is the target itself.
  Result<int> open_for_writing() const;
  bool is_standard_output() const { return destination_.path == "-"; }
  bool is_staged() const { return !staging_.empty() && !is_committed_; }
  bool is_live() const { return destination_.is_live; }
  // If the job is being stopped and this is not live, the file becomes NAME.partial.EXT. That is
  // then the error.
  Status commit();

 private:
  Status keep_as_partial();

  Destination destination_;
  std::filesystem::path target_;
  std::string staging_;
  int descriptor_ = -1;  // The descriptor holds the lock.
  bool is_committed_ = false;
};

// Removes every staged file. A signal handler may call it.
void remove_staged_files();

}  // namespace wavebrook::media
