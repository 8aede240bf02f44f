// Translates between the C header's terms and ours. Nothing that a caller gives is trusted.
#pragma once

#include <algorithm>

#include "codec/library/frame_outlet.h"
#include "kernels/runtime/check_range.h"
#include "wavebrook/wavebrook.h"

namespace wavebrook::library {

// Keeps the message for wavebrook_last_error().
int error_code(const Status& status);
int error_code(int code, std::string message);

inline int return_code(int code) { return code; }
inline int return_code(const Status& status) {
  return status.ok() ? WAVEBROOK_OK : error_code(status);
}
inline int return_code(Result<int> code) {
  return code.ok() ? code.value() : error_code(code.status());
}

// Runs the body of a C function. `step` gives a code, a Status, a Result<int>, or nothing.
template <class Step>
int guarded(std::initializer_list<const void*> pointers, Step step) noexcept {
  try {
    if (std::count(pointers.begin(), pointers.end(), nullptr) > 0)
      return error_code(bad_usage("a pointer is null"));
    const auto gpu = keep_current_gpu();
    if constexpr (std::is_void_v<decltype(step())>) {
      step();
      return WAVEBROOK_OK;
    } else {
      return return_code(step());
    }
  } catch (const std::exception& error) {
    return error_code(WAVEBROOK_ERROR_SYSTEM, error.what());
  }
}

// `make` gives a Result of a unique_ptr to the handle.
template <class Handle, class Make>
int open_handle(Handle** handle, std::initializer_list<const void*> pointers, Make make) {
  if (handle != nullptr) *handle = nullptr;
  return guarded(pointers, [&]() -> Status {
    if (handle == nullptr) return bad_usage("a pointer is null");
    *handle = WB_TRY(make()).release();
    return {};
  });
}

template <class Handle>
void close_handle(Handle* handle) {
  const auto gpu = keep_current_gpu();
  delete handle;
}

inline Result<int> taken_or_again(Result<bool> has_taken) {
  return WB_TRY(std::move(has_taken)) ? WAVEBROOK_OK : WAVEBROOK_AGAIN;
}

// A null device is the automatic one.
inline WavebrookDevice device_or_default(const WavebrookDevice* device) {
  return device != nullptr ? *device : WavebrookDevice{};
}

Result<std::unique_ptr<Stream>> open_stream(const WavebrookDevice& device);
Result<Memory> memory_for(const Stream& stream, int memory);
// Other encoders may code 14 bits, which ours does not.
Result<VideoFormat> video_of(const WavebrookFormat& format, bool allows_14_bits = false);
Result<VideoFormat> video_to_filter(const WavebrookFormat& format);
// Fails unless the frame has this size, and without a layout this chroma and bit depth.
Result<Image> image_of(const WavebrookFrame& frame, const Stream& stream, const VideoFormat& video);
// Gives nothing for 0, which stands for the planes of the video.
Result<std::optional<PixelLayout>> layout_numbered(int number);
WavebrookFormat format_of(const VideoFormat& video);

// An outlet hands the frames of a decoder or a filter to a C caller.
struct Outlet {
  Result<int> receive(FrameOutlet& source, WavebrookFrame& frame) const;
  static int peek(const FrameOutlet& source, WavebrookFrame& frame);
  Result<int> collect(FrameOutlet& source, WavebrookFrame& frame) const;

  Memory memory;
  bool has_callers_stream;
};

}  // namespace wavebrook::library
