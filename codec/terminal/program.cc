#include "codec/terminal/program.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "codec/terminal/console.h"

namespace wavebrook {
namespace {

std::atomic<OnSignal> signal_action = OnSignal::kDie;
std::atomic<int> first_signal = 0;
std::atomic<int64_t> first_signal_ms = 0;
std::stop_source signal_stop;

int exit_status(Status::Code code) {
  switch (code) {
    case Status::Code::kOk:
    case Status::Code::kStopped:
      return 0;
    case Status::Code::kBadUsage:
      return 2;
    case Status::Code::kMismatch:
      return 3;
    default:
      return 1;
  }
}

void leave_no_debris(int signal) {
  media::remove_staged_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void stop_or_die(int signal) {
  // `timeout` and `sudo` pass one signal on twice, which is no sign of impatience.
  constexpr int64_t kEchoMs = 500;
  if (signal_action == OnSignal::kDie) return leave_no_debris(signal);
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  int64_t none = 0;
  if (first_signal_ms.compare_exchange_strong(none, ms)) {
    first_signal = signal;
    signal_stop.request_stop();
  }
  if (ms - first_signal_ms >= kEchoMs) leave_no_debris(signal);
}

// This ends the program where nobody can catch an exception, as in a library's thread that cannot
// start another.
[[noreturn]] void give_up() {
  media::remove_staged_files();
  if (!std::current_exception()) std::abort();
  const Status cause =
      without_exceptions([]() -> Status { std::rethrow_exception(std::current_exception()); });
  print_error(cause.message());
  std::_Exit(exit_status(cause.code()));
}

// A file would take a closed stream's number, and get what is meant for that. Input and output
// still fail, as they are opened the wrong way round.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

void handle_signals() {
  std::set_terminate(give_up);
  const auto handle = [](int signal, void (*handler)(int)) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle(signal, stop_or_die);
  for (const int signal : {SIGQUIT, SIGXCPU, SIGABRT}) handle(signal, leave_no_debris);
  // Once ignored, these signals show as errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

// Pictures are freed and taken all the time, and fresh pages would cost more than coding them.
void keep_freed_memory() {
  mallopt(M_ARENA_MAX, 1);  // Or each thread would keep pictures of its own.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

}  // namespace

void end_quietly_if_unread() { std::signal(SIGPIPE, leave_no_debris); }

std::stop_token stop_on_signal(OnSignal action) {
  signal_action = action;
  // A shell starts a job in the background with Ctrl+C ignored, but a script may well send that
  // signal to end a recording.
  if (action == OnSignal::kFinish) std::signal(SIGINT, stop_or_die);
  return signal_stop.get_token();
}

int run_program(const std::function<Status()>& program) {
  fill_closed_streams();
  handle_signals();
  keep_freed_memory();
  Status status = without_exceptions(program);
  if (status.ok() && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0))
    status = failure("cannot write to standard output");
  if (status.code() == Status::Code::kStopped) Console(false).notice(status.message());
  if (!status.ok() && status.code() != Status::Code::kStopped) print_error(status.message());
  if (first_signal != 0 && signal_action == OnSignal::kFinishThenDie) leave_no_debris(first_signal);
  return exit_status(status.code());
}

}  // namespace wavebrook
