#include "codec/media/input/track_repair.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

void mend_avi_clock(AVStream& stream) {
  const AVCodecParameters& sound = *stream.codecpar;
  const bool is_g722 = sound.codec_id == AV_CODEC_ID_ADPCM_G722;
  if (!is_g722 && sound.codec_id != AV_CODEC_ID_ADPCM_G726) return;
  const int64_t bit_rate = int64_t{is_g722 ? 4 : sound.bits_per_coded_sample} * sound.sample_rate;
  if (bit_rate > 0 && bit_rate < INT_MAX)
    stream.time_base = {8 * std::max(sound.block_align, 1), static_cast<int>(bit_rate)};
}

void mend_caption_index(const char* url, AVStream& stream) {
  const int count = avformat_index_get_entries_count(&stream);
  if (stream.codecpar->codec_id != AV_CODEC_ID_EIA_608 || count + 1 != stream.nb_frames) return;
  AVDictionary* options = nullptr;
  av_dict_set(&options, "advanced_editlist", "0", 0);
  AVFormatContext* unedited = nullptr;
  const bool is_open =
      avformat_open_input(&unedited, url, av_find_input_format("mov"), &options) >= 0;
  av_dict_free(&options);
  if (is_open && std::cmp_less(stream.index, unedited->nb_streams)) {
    if (const AVIndexEntry* last = avformat_index_get_entry(unedited->streams[stream.index], count))
      av_add_index_entry(&stream, last->pos, last->timestamp, last->size, 0, AVINDEX_KEYFRAME);
  }
  avformat_close_input(&unedited);
}

}  // namespace wavebrook::media
