// Converts subtitles and closed captions to the kinds of text that Matroska and MOV hold.
#include <bit>

#include "codec/media/ffmpeg.h"
#include "codec/media/output/tracks/track_converter.h"

namespace wavebrook::media {
namespace {

// A subtitle's text is a line of ASS.
struct Subtitle : AVSubtitle, Immovable {
  Subtitle() : AVSubtitle{} {}
  ~Subtitle() { avsubtitle_free(this); }
};

class SubtitleConverter : public TrackConverter {
 public:
  Result<std::vector<AvPacket>> convert(const AVPacket& packet) override {
    Subtitle subtitle;
    if (!decode(packet, subtitle)) return std::vector<AvPacket>();
    return encode(subtitle, packet.pts, packet.duration);
  }

 protected:
  bool start(const OtherTrack& /*from*/, const ConverterRequest& request) override {
    const std::string_view container = request.container;
    if (container == "mpegts" || container == "mxf" || decoder_->subtitle_header == nullptr)
      return false;
    const bool is_mov = container == "mov" || container == "mp4";
    const AVCodecID codec = is_mov ? AV_CODEC_ID_MOV_TEXT : AV_CODEC_ID_SUBRIP;
    encoder_ = make_codec_context(avcodec_find_encoder(codec));
    encoder_->time_base = decoder_->pkt_timebase;
    // The captions' font would become a tag around each text.
    const char* header = reinterpret_cast<const char*>(decoder_->subtitle_header);
    char* plain = av_strireplace(header, ",Monospace,", ",Arial,");
    if (plain == nullptr) throw std::bad_alloc();
    encoder_->subtitle_header = reinterpret_cast<uint8_t*>(plain);
    encoder_->subtitle_header_size = static_cast<int>(std::strlen(plain));
    return (avcodec_descriptor_get(decoder_->codec_id)->props & AV_CODEC_PROP_TEXT_SUB) != 0;
  }

  // Says whether there is any text.
  bool decode(const AVPacket& packet, Subtitle& subtitle) {
    int is_there = 0;
    if (avcodec_decode_subtitle2(decoder_.get(), &subtitle, &is_there,
                                 const_cast<AVPacket*>(&packet)) < 0)
      on_loss_("some subtitles are damaged, and are left out");
    return is_there != 0 && subtitle.num_rects > 0;
  }

  Result<std::vector<AvPacket>> encode(const AVSubtitle& subtitle, int64_t pts, int64_t duration) {
    std::vector<uint8_t> bytes(1 << 16);
    const int size = avcodec_encode_subtitle(encoder_.get(), bytes.data(),
                                             static_cast<int>(bytes.size()), &subtitle);
    bytes.resize(WB_TRY(checked(size, "cannot convert a subtitle")));
    std::vector<AvPacket> packets;
    AVPacket& coded = *packets.emplace_back(packet_of(bytes));
    coded.pts = coded.dts = pts;
    coded.duration = duration;
    return packets;
  }
};

// Closed captions only say when the screen changes, so each waits for the change that ends it.
class CaptionConverter final : public SubtitleConverter {
 public:
  Result<std::vector<AvPacket>> convert(const AVPacket& packet) override {
    if (has_wrong_parity(bytes_of(packet)))
      on_loss_("some closed captions are damaged, and are shown wrongly or not at all");
    Subtitle screen;
    if (packet.pts == AV_NOPTS_VALUE || !decode(packet, screen)) return std::vector<AvPacket>();
    return show(text_of(screen.rects[screen.num_rects - 1]->ass), packet.pts);
  }

  Result<std::vector<AvPacket>> finish(double seconds) override {
    return show("", std::llround(seconds / av_q2d(encoder_->time_base)));
  }

 private:
  bool start(const OtherTrack& from, const ConverterRequest& request) override {
    // Without these, the decoder misses where captions go off, and may take CEA-708 for them.
    av_opt_set_int(decoder_->priv_data, "real_time", 1, 0);
    av_opt_set_int(decoder_->priv_data, "real_time_latency_msec", 0, 0);
    av_opt_set(decoder_->priv_data, "data_field", "first", 0);
    return SubtitleConverter::start(from, request);
  }

  static bool has_wrong_parity(std::span<const uint8_t> bytes) {
    constexpr uint8_t kFirstField = 0xFC;
    for (size_t at = 0; at + 3 <= bytes.size(); at += 3) {
      const bool is_used = bytes[at] == kFirstField && (bytes[at + 1] | bytes[at + 2]) != 0;
      if (is_used && (std::popcount(bytes[at + 1]) & std::popcount(bytes[at + 2]) & 1) == 0)
        return true;
    }
    return false;
  }

  // Takes the fields before the text off a line of ASS, and the places on the screen, of which the
  // encoders would keep only that they count from the top left.
  static std::string text_of(std::string_view line) {
    constexpr int kFields = 8;
    for (int field = 0; field < kFields; ++field) line.remove_prefix(line.find(',') + 1);
    std::string text;
    while (!line.empty()) {
      size_t length = 1;
      if (line.starts_with("{\\an") || line.starts_with("{\\pos")) {
        length = std::min(line.find('}'), line.size() - 1) + 1;
      } else if (line.starts_with("\\h")) {
        length = 2;
      } else {
        text += line.front();
      }
      line.remove_prefix(length);
    }
    return text;
  }

  Result<std::vector<AvPacket>> show(std::string text, int64_t pts) {
    if (text == shown_) return std::vector<AvPacket>();
    const std::string ended = std::exchange(shown_, std::move(text));
    const int64_t since = std::exchange(shown_since_, pts);
    if (ended.empty() || pts <= since) return std::vector<AvPacket>();
    std::string line = "0,0,Default,,0,0,0,," + ended;
    AVSubtitleRect rectangle{.type = SUBTITLE_ASS, .ass = line.data()};
    AVSubtitleRect* rectangles = &rectangle;
    return encode({.format = 1, .num_rects = 1, .rects = &rectangles}, since, pts - since);
  }

  std::string shown_;
  int64_t shown_since_ = 0;
};

}  // namespace

std::unique_ptr<TrackConverter> make_subtitle_converter() {
  return std::make_unique<SubtitleConverter>();
}

std::unique_ptr<TrackConverter> make_caption_converter() {
  return std::make_unique<CaptionConverter>();
}

}  // namespace wavebrook::media
