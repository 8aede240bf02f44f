// Includes FFmpeg, with ownership and errors in our terms. Only this folder's sources may use it.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codec/media/handles.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::media {

template <class T>
Owned<T> allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Owned<T>(object);
}

AvPacket make_packet();
AvFrame make_frame();
Owned<AVCodecParameters> make_parameters();
Owned<AVCodecContext> make_codec_context(const AVCodec* codec);
// Copies all of a frame but its samples.
AvFrame labels_alone(const AVFrame& frame);
// Copies the bytes.
AvPacket packet_of(std::span<const uint8_t> bytes);
// Lends bytes to FFmpeg, which keeps their owner for as long as it needs them.
AVBufferRef* buffer_over(std::span<uint8_t> bytes, std::shared_ptr<const void> owner = nullptr);
AvPacket packet_over(std::span<uint8_t> bytes, std::shared_ptr<const void> owner = nullptr);

// Makes a context that reads or writes through the callbacks. It is null if memory has run out.
using WrittenByte = std::conditional_t<(LIBAVFORMAT_VERSION_MAJOR < 61), uint8_t, const uint8_t>;
Owned<AVIOContext> make_io(int buffer_bytes, void* self, int (*read)(void*, uint8_t*, int),
                           int (*write)(void*, WrittenByte*, int),
                           int64_t (*seek)(void*, int64_t, int));

std::vector<const AVDictionaryEntry*> entries_of(const AVDictionary* dictionary);

// From now on FFmpeg prints nothing. Each thread keeps the first error that it would have printed.
void capture_ffmpeg_log();
// Gives this thread's kept error and forgets it. The text is empty if there was none.
std::string take_complaint();

// A decoder's `opaque` is a listener, or null. Any of the decoder's threads may call it.
class ConcealmentListener {
 public:
  virtual ~ConcealmentListener() = default;

  virtual void hear(const AVCodecContext& decoder) = 0;
};

// Passes on a result that is not negative. An error has FFmpeg's own words for the cause.
Result<int> checked(int result, std::string_view action);

inline AVRational to_av(Rational value) {
  AVRational result;
  av_reduce(&result.num, &result.den, value.numerator, value.denominator, INT_MAX);
  return result;
}

inline std::optional<Rational> positive(AVRational value) {
  if (value.num <= 0 || value.den <= 0) return std::nullopt;
  av_reduce(&value.num, &value.den, value.num, value.den, INT_MAX);
  return Rational{static_cast<uint32_t>(value.num), static_cast<uint32_t>(value.den)};
}

// With a protocol in front, no file name can pass for one. "-" is the standard stream `descriptor`.
inline std::string url_of(const std::string& path, int descriptor) {
  return path == "-" ? "pipe:" + std::to_string(descriptor) : "file:" + path;
}

}  // namespace wavebrook::media
