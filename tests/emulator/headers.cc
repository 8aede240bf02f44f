// So that clang-tidy sees them.
#include "tests/emulator/hip/hip_runtime.h"
