// A staged file is written beside its target, and takes the target's name only when whole.
#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "kernels/runtime/status.h"

namespace wavebrook::media {

// An input that cannot be read again makes its output a recording, whose frames are never deleted.
struct Recording {
  bool waits_for_name = false;  // If so, it is NAME.partial.EXT until it ends.
  bool has_failed = false;      // If so, it must not replace another file.
};

struct Destination {
  std::string path;  // "-" is standard output.
  bool may_overwrite = false;
  bool is_live = false;  // A live file is a recording whose frames wait for nothing.
  std::shared_ptr<Recording> recording;
  bool is_one_of_many = false;  // An image, for one, is whole even if its job is stopped.
  std::stop_token stop;         // A request to stop means that the job's input was ended early.
  bool is_private = false;      // Only its owner may read a private file.

  // Says whether the file has a name from its first frame on, and plays whenever it is cut off.
  bool records() const { return is_live || recording; }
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
  // Removes what was written, unless it has a name.
  ~StagedFile();

  // Gives a descriptor for the caller to close. For a pipe or a device, it is the target itself.
  Result<int> open_for_writing() const;
  bool is_standard_output() const { return destination_.path == "-"; }
  bool is_file() const { return !path_.empty(); }
  bool is_hidden() const { return is_file() && path_ == staging_; }
  const Destination& destination() const { return destination_; }
  // Gives a recording its name, or NAME.partial.EXT while that is another file's.
  Status show();
  // If the job is being stopped and this is not live, the file becomes NAME.partial.EXT. That is
  // then the error.
  Status commit();

 private:
  std::filesystem::path free_partial_name() const;
  Status move_to(const std::filesystem::path& name);
  Status keep_as_partial(Status::Code code, std::string_view cause);

  Destination destination_;
  std::filesystem::path target_;
  std::string staging_;
  std::filesystem::path path_;  // The file lies here now.
  int descriptor_ = -1;         // The descriptor holds the lock.
};

// Removes every staged file. A signal handler may call it.
void remove_staged_files();

}  // namespace wavebrook::media
