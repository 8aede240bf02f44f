// What a job has to say, each line once. Lines are held back until the work starts, so that a
// refusal is the only one.
#pragma once

#include <mutex>

#include "codec/core/notes.h"
#include "kernels/runtime/status.h"

namespace wavebrook {

// Any thread may call it.
class Notices {
 public:
  Notices(Notify notify, bool is_strict) : notify_(std::move(notify)), is_strict_(is_strict) {}

  // For something that is lost, changed or guessed.
  Notify of_loss() {
    return [this](const std::string& line) { add(line, true); };
  }
  // For how other programs may take the output.
  Notify of_advice() {
    return [this](const std::string& line) { add(line, false); };
  }

  void release();
  // If it is strict, fails once anything has been lost.
  Status check() const;

 private:
  void add(const std::string& line, bool is_loss);

  Notify notify_;
  bool is_strict_;
  mutable std::mutex mutex_;
  bool is_released_ = false;
  NoteList notes_;
  Status refusal_;
};

}  // namespace wavebrook
