#pragma once

#include <functional>
#include <string>

namespace wavebrook {

// Takes one line that the user should see although the work goes on. Any thread may call it.
using Notify = std::function<void(const std::string&)>;

inline void ignore_notice(const std::string& /*line*/) {}

}  // namespace wavebrook
