#include "codec/terminal/console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace wavebrook {
namespace {

// A file name may hold anything, but a message stays one line and cannot steer the terminal.
void print_line(std::string_view prefix, std::string_view text, std::FILE* file = stderr) {
  std::string line(prefix);
  for (const char c : text) {
    const bool is_control = std::iscntrl(static_cast<unsigned char>(c)) != 0;
    line += is_control ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  std::fputs((line + "\n").c_str(), file);
}

}  // namespace

void print_error(std::string_view message) { print_line("wavebrook: error: ", message); }

Console::Console(bool is_quiet) : is_quiet_(is_quiet), is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::say(std::string_view line) {
  const std::lock_guard lock(mutex_);
  clear_progress();
  if (!is_quiet_) print_line("", line);
}

void Console::result(std::string_view line) {
  const std::lock_guard lock(mutex_);
  clear_progress();
  print_line("", line, stdout);
  std::fflush(stdout);
}

void Console::error(std::string_view line) {
  const std::lock_guard lock(mutex_);
  clear_progress();
  print_error(line);
}

void Console::notice(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (!notices_.add(line)) return;
  clear_progress();
  print_line("wavebrook: note: ", line);
}

void Console::show_progress(const Progress& progress) {
  constexpr int kWidth = 30;
  // A log gets a line now and then, where a terminal gets a bar.
  const double interval = is_terminal_ ? 0.1 : 30;
  const std::lock_guard lock(mutex_);
  if (is_quiet_ || progress.seconds < std::max(next_progress_seconds_, interval)) return;
  next_progress_seconds_ = progress.seconds + interval;
  std::string line = fmt::format("frame {}, {:.0f} frames/s", progress.frames,
                                 static_cast<double>(progress.frames) / progress.seconds);
  if (const double share = std::min(progress.share.value_or(0), 1.0); share > 0) {
    line = fmt::format("[{:<{}}] {:3.0f}% {}, {:.0f} s left",
                       std::string(static_cast<size_t>(share * kWidth), '#'), kWidth, 100 * share,
                       line, progress.seconds * (1 - share) / share);
  }
  if (!progress.detail.empty()) line += "; " + progress.detail;
  std::fputs((is_terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
  has_progress_line_ = is_terminal_;
}

void Console::announce(const DeviceChoice& choice) {
  if (!choice.reason.empty())
    say(fmt::format("Using {}; {}", describe(choice.device), choice.reason));
}

Observer Console::observer() {
  return {.notify = [this](const std::string& line) { notice(line); },
          .on_start = [this](const DeviceChoice& choice) { announce(choice); },
          .on_progress = [this](const Progress& progress) { show_progress(progress); }};
}

void Console::clear_progress() {
  if (has_progress_line_) std::fputs("\r\033[K", stderr);
  has_progress_line_ = false;
}

}  // namespace wavebrook
