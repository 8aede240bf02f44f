// An Input whose packets come from a link's receiver, in place of a demuxer.
#include "codec/media/ffmpeg.h"
#include "codec/media/input/input.h"
#include "codec/rtp/receive/receiver.h"

namespace wavebrook::media {
namespace {

constexpr int kVideoIndex = 0, kSoundIndex = 1;

AvPacket packet_over(std::vector<uint8_t> bytes, int index, int64_t pts) {
  const auto owner = std::make_shared<std::vector<uint8_t>>(std::move(bytes));
  AvPacket packet = make_packet();
  packet->buf = buffer_over(*owner, owner);
  packet->data = owner->data();
  packet->size = static_cast<int>(owner->size());
  packet->stream_index = index;
  packet->pts = packet->dts = pts;
  packet->flags = AV_PKT_FLAG_KEY;
  return packet;
}

AVStream& add_link_stream(AVFormatContext& container, AVCodecID codec, int clock_rate) {
  AVStream* stream = avformat_new_stream(&container, nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  stream->codecpar->codec_type = avcodec_get_type(codec);
  stream->codecpar->codec_id = codec;
  stream->time_base = {1, clock_rate};
  return *stream;
}

}  // namespace

// The first frame shows whether there is sound.
Status Input::open_link(std::shared_ptr<rtp::Receiver> link) {
  link_ = std::move(link);
  container_ = avformat_alloc_context();
  if (container_ == nullptr) return failure("out of memory");
  container_->iformat = av_find_input_format("rtp");
  if (container_->iformat == nullptr) return failure("this FFmpeg does not know RTP");
  add_link_stream(*container_, AV_CODEC_ID_DIRAC, rtp::kVideoClock);
  next_video_ = WB_TRY(receive(reached_));
  if (!next_video_) {
    const rtp::ReceiveCounts counts = link_->counts();
    const int64_t packets = counts.packets + counts.invalid + counts.foreign;
    if (packets == 0) return failure("no packet has arrived");
    return failure("{} packets have arrived, but no frame of High Quality VC-2{}", packets,
                   reached_.losses.empty() ? "" : ": " + reached_.losses.front());
  }
  if (const std::optional<rtp::SoundFormat> format = link_->sound_format()) {
    AVCodecParameters& sound =
        *add_link_stream(*container_, AV_CODEC_ID_PCM_S24BE, format->rate).codecpar;
    sound.format = AV_SAMPLE_FMT_S32;
    sound.sample_rate = format->rate;
    sound.bits_per_coded_sample = sound.bits_per_raw_sample = 24;
    sound.block_align = format->bytes_per_instant();
    av_channel_layout_default(&sound.ch_layout, format->channels);
  }
  programme_.emplace(*container_, std::nullopt);
  WB_TRY(choose_video());
  list_tracks();
  return {};
}

// Of any track. Null at the end.
Result<AvPacket> Input::receive(Passage& passage) {
  std::optional<rtp::Received> received = WB_TRY(link_->take());
  for (std::string& line : link_->take_notes()) passage.losses.push_back(std::move(line));
  has_ended_ = !received;
  if (!received) return nullptr;
  if (auto* frame = std::get_if<rtp::LinkFrame>(&*received))
    return packet_over(std::move(frame->units), kVideoIndex, frame->pts);
  auto& sound = std::get<rtp::LinkSound>(*received);
  AvPacket packet = packet_over(std::move(sound.samples), kSoundIndex, sound.pts);
  packet->duration = packet->size / link_->sound_format().value().bytes_per_instant();
  return packet;
}

void Input::interrupt() const {
  if (file_) file_->interrupt();
  if (link_) link_->stop();
}

}  // namespace wavebrook::media
