// Prints messages and progress on standard error.
#pragma once

#include <mutex>
#include <string>

#include "codec/pipeline/job.h"

namespace wavebrook {

void print_error(std::string_view message);

// Any thread may use a console.
class Console : Immovable {
 public:
  // A quiet console still gives notices: they tell of something lost or changed.
  explicit Console(bool is_quiet);
  ~Console() { clear_progress(); }

  void say(std::string_view line);
  // A result goes to standard output, even if the console is quiet.
  void result(std::string_view line);
  void error(std::string_view line);
  // Each notice is printed only once.
  void notice(const std::string& line);
  void show_progress(const Progress& progress);
  // Says which backend was chosen and why, unless it was asked for.
  void announce(const DeviceChoice& choice);

  Observer observer();

 private:
  void clear_progress();

  std::mutex mutex_;
  bool is_quiet_;
  bool is_terminal_;
  bool has_progress_line_ = false;
  double next_progress_seconds_ = 0;
  NoteList notices_;
};

}  // namespace wavebrook
