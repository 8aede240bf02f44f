// Tells what a job has to say, each line once. Lines are held back until the work starts, so that a
// refusal is the only one.
#pragma once

#include <mutex>

#include "codec/core/notes.h"
#include "kernels/runtime/status.h"

namespace wavebrook {

// Any thread may use the notices.
class Notices {
 public:
  Notices(Notify notify, bool is_strict) : notify_(std::move(notify)), is_strict_(is_strict) {}

  Notifiers notifiers();

  void release();
  // For a strict job, fails once anything has been lost.
  Status check() const;

 private:
  void tell(const std::string& line);
  void refuse(const std::string& line);

  Notify notify_;
  bool is_strict_;
  mutable std::mutex mutex_;
  bool is_released_ = false;
  NoteList notes_;
  Status refusal_;
};

}  // namespace wavebrook
