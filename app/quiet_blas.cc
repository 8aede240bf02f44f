// OpenCV loads the system's BLAS, which we never call. If that is OpenBLAS, it starts a thread for
// each core as it loads, and those spin for ever if memory is limited. So the program has only one
// core until its libraries are loaded.
#include <sched.h>

namespace wavebrook::app {
namespace {

cpu_set_t given_cores;
bool is_confined = false;

void confine_to_one_core() {
  const int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof given_cores, &given_cores) != 0) return;
  cpu_set_t one{};
  CPU_SET(core, &one);
  is_confined = sched_setaffinity(0, sizeof one, &one) == 0;
}

[[gnu::section(".preinit_array"), gnu::used]] void (*before_libraries)() = confine_to_one_core;

// The lowest priority that a program may use comes before all its own constructors.
[[gnu::constructor(101)]] void release_cores() {
  if (is_confined) sched_setaffinity(0, sizeof given_cores, &given_cores);
}

}  // namespace
}  // namespace wavebrook::app
