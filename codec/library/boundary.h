// Between the C header's terms and ours. Nothing that a caller gives is trusted.
#pragma once

#include <algorithm>

#include "codec/syntax/video_format.h"
#include "kernels/runtime/check_range.h"
#include "wavebrook/wavebrook.h"

namespace wavebrook::library {

// Keeps the message for wavebrook_last_error().
int error_code(const Status& status);
int error_code(int code, std::string message);

// Around each function: `step` gives a code, a Status or a Result<int>.
template <class Step>
int guarded(std::initializer_list<const void*> pointers, Step step) noexcept {
  try {
    if (std::count(pointers.begin(), pointers.end(), nullptr) > 0)
      return error_code(bad_usage("a pointer is null"));
    const auto gpu = keep_current_gpu();
    auto result = step();
    if constexpr (std::is_same_v<decltype(result), Status>) {
      return result.ok() ? WAVEBROOK_OK : error_code(result);
    } else if constexpr (std::is_same_v<decltype(result), Result<int>>) {
      return result.ok() ? result.value() : error_code(result.status());
    } else {
      return result;
    }
  } catch (const std::exception& error) {
    return error_code(WAVEBROOK_ERROR_SYSTEM, error.what());
  }
}

template <class Handle, class... Arguments>
Status open(Handle*& handle, const Arguments&... arguments) {
  auto made = std::make_unique<Handle>();
  WB_TRY(made->open(arguments...));
  handle = made.release();
  return {};
}

Status check_reserved(std::span<const uint64_t> reserved);

Result<std::unique_ptr<Stream>> open_stream(const WavebrookDevice& device);
Result<Memory> memory_for(const Stream& stream, int memory);
Result<VideoFormat> video_of(const WavebrookFormat& format);
// Fails unless the frame has this format.
Result<PictureView> view_of(const WavebrookFrame& frame, const Stream& stream,
                            const PictureFormat& format);
WavebrookFormat format_of(const VideoFormat& video);

}  // namespace wavebrook::library
