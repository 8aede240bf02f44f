#include "app/program.h"

#include <malloc.h>

#include <csignal>

#include "app/output/console.h"

namespace wavebrook::app {
namespace {

int exit_status(Status::Code code) {
  switch (code) {
    case Status::Code::kOk:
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

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, leave_no_debris) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // These then show as errors of the write that caused them.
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

int run_program(const std::function<Status()>& program) {
  handle_signals();
  keep_freed_memory();
  Status status = without_exceptions(program);
  if (status.ok() && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0))
    status = failure("cannot write to standard output");
  if (!status.ok()) print_error(status.message());
  return exit_status(status.code());
}

}  // namespace wavebrook::app
