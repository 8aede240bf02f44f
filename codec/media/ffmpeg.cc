#include "codec/media/ffmpeg.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "codec/media/pixel_format.h"

namespace wavebrook::media {
namespace {

thread_local std::string complaint;

// These decoders give the frame all the same, without a flag. All but the first are JPEG's.
bool tells_of_concealment(std::string_view format) {
  constexpr std::string_view kStarts[] = {"concealing ", "overread ", "error y="};
  return std::ranges::any_of(kStarts,
                             [&](std::string_view start) { return format.starts_with(start); });
}

void keep_complaint(void* source, int level, const char* format, va_list arguments) {
  const bool is_from_codec =
      source != nullptr && *static_cast<const AVClass**>(source) == avcodec_get_class();
  if (is_from_codec && tells_of_concealment(format)) {
    const auto& decoder = *static_cast<const AVCodecContext*>(source);
    if (decoder.opaque != nullptr) static_cast<ConcealmentListener*>(decoder.opaque)->hear(decoder);
  }
  if (level > AV_LOG_ERROR || !complaint.empty()) return;
  char text[256];
  std::vsnprintf(text, sizeof text, format, arguments);
  complaint.assign(text, std::strcspn(text, "\r\n"));
}

}  // namespace

void Release::operator()(AVAudioFifo* samples) const { av_audio_fifo_free(samples); }
void Release::operator()(AVCodecContext* context) const { avcodec_free_context(&context); }
void Release::operator()(AVCodecParameters* parameters) const {
  avcodec_parameters_free(&parameters);
}
void Release::operator()(AVFrame* frame) const { av_frame_free(&frame); }
void Release::operator()(AVIOContext* io) const {
  av_free(io->buffer);
  avio_context_free(&io);
}
void Release::operator()(AVPacket* packet) const { av_packet_free(&packet); }
void Release::operator()(SwrContext* context) const { swr_free(&context); }
void Release::operator()(SwsContext* context) const { sws_freeContext(context); }

AvPacket make_packet() { return allocated(av_packet_alloc()); }
AvFrame make_frame() { return allocated(av_frame_alloc()); }
Owned<AVCodecParameters> make_parameters() { return allocated(avcodec_parameters_alloc()); }
Owned<AVCodecContext> make_codec_context(const AVCodec* codec) {
  return allocated(avcodec_alloc_context3(codec));
}

AvFrame labels_alone(const AVFrame& frame) {
  AvFrame labels = frame_without_samples(frame.format, {frame.width, frame.height});
  if (av_frame_copy_props(labels.get(), &frame) < 0) throw std::bad_alloc();
  return labels;
}

AVBufferRef* buffer_over(std::span<uint8_t> bytes, std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  auto* kept = new Owner(std::move(owner));
  const auto release = [](void* opaque, uint8_t* /*bytes*/) { delete static_cast<Owner*>(opaque); };
  if (AVBufferRef* buffer = av_buffer_create(bytes.data(), bytes.size(), release, kept, 0))
    return buffer;
  delete kept;
  throw std::bad_alloc();
}

AvPacket packet_of(std::span<const uint8_t> bytes) {
  AvPacket packet = make_packet();
  if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) throw std::bad_alloc();
  std::ranges::copy(bytes, packet->data);
  return packet;
}

AvPacket packet_over(std::span<uint8_t> bytes, std::shared_ptr<const void> owner) {
  AvPacket packet = make_packet();
  packet->buf = buffer_over(bytes, std::move(owner));
  packet->data = bytes.data();
  packet->size = static_cast<int>(bytes.size());
  return packet;
}

Owned<AVIOContext> make_io(int buffer_bytes, void* self, int (*read)(void*, uint8_t*, int),
                           int (*write)(void*, WrittenByte*, int),
                           int64_t (*seek)(void*, int64_t, int)) {
  auto* buffer = static_cast<uint8_t*>(av_malloc(buffer_bytes));
  if (buffer == nullptr) return nullptr;
  AVIOContext* io =
      avio_alloc_context(buffer, buffer_bytes, write != nullptr, self, read, write, seek);
  if (io == nullptr) av_free(buffer);
  return Owned<AVIOContext>(io);
}

std::vector<const AVDictionaryEntry*> entries_of(const AVDictionary* dictionary) {
  std::vector<const AVDictionaryEntry*> entries(av_dict_count(dictionary));
  const AVDictionaryEntry* previous = nullptr;
  for (const AVDictionaryEntry*& entry : entries) {
    entry = av_dict_get(dictionary, "", previous, AV_DICT_IGNORE_SUFFIX);
    previous = entry;
  }
  return entries;
}

void capture_ffmpeg_log() { av_log_set_callback(keep_complaint); }

std::string take_complaint() { return std::exchange(complaint, {}); }

Result<int> checked(int result, std::string_view action) {
  const std::string detail = take_complaint();
  if (result >= 0) return result;
  char cause[AV_ERROR_MAX_STRING_SIZE];
  av_strerror(result, cause, sizeof cause);
  if (detail.empty()) return failure("{}: {}", action, cause);
  return failure("{}: {} ({})", action, cause, detail);
}

}  // namespace wavebrook::media
