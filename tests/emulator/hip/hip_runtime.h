// Stands in for HIP, so that the GPU source compiles as plain C++ and runs on the CPU.
#pragma once

#include "tests/emulator/device_code.h"
#include "tests/emulator/runtime.h"
