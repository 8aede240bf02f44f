#include "codec/media/ffmpeg.h"

#include <cstdarg>
#include <cstdio>
#include <utility>

namespace wavebrook::media {
namespace {

thread_local std::string complaint;

void keep_complaint(void* /*source*/, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_ERROR || !complaint.empty()) return;
  char text[256];
  std::vsnprintf(text, sizeof text, format, arguments);
  complaint.assign(text, std::strcspn(text, "\r\n"));
}

}  // namespace

void Release::operator()(AVCodecContext* context) const { avcodec_free_context(&context); }
void Release::operator()(AVCodecParameters* parameters) const {
  avcodec_parameters_free(&parameters);
}
void Release::operator()(AVFrame* frame) const { av_frame_free(&frame); }
void Release::operator()(AVPacket* packet) const { av_packet_free(&packet); }
void Release::operator()(SwrContext* context) const { swr_free(&context); }
void Release::operator()(SwsContext* context) const { sws_freeContext(context); }

Packet make_packet() { return Packet(av_packet_alloc()); }
Frame make_frame() { return Frame(av_frame_alloc()); }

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
