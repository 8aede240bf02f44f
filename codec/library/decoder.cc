#include "codec/vc2/decoder.h"

#include "codec/dirac/frame_reader.h"
#include "codec/library/boundary.h"

namespace wavebrook::library {

class PacketDecoder {
 public:
  Status open(const WavebrookDevice& device, int memory) {
    stream_ = WB_TRY(open_stream(device));
    memory_ = WB_TRY(memory_for(*stream_, memory));
    vc2_ = std::make_unique<vc2::Decoder>(*stream_);
    dirac_ = std::make_unique<dirac::FrameReader>(
        *stream_, bytes_from({}),
        dirac::FrameReader::Options{damage_listener(),
                                    [this](uint64_t /*offset*/) { return timestamp_; }});
    return {};
  }

  Result<int> send(const WavebrookPacket& packet) {
    WB_TRY(check_reserved(packet.reserved));
    if (packet.data == nullptr || packet.size == 0) return bad_usage("the packet is empty");
    if (is_finished_) return bad_usage("the stream is finished");
    if (!ready_.empty()) return WAVEBROOK_AGAIN;
    timestamp_ = packet.timestamp;
    const std::span bytes(packet.data, packet.size);
    const Outline outline = outline_of(bytes);
    is_long_gop_ = outline.is_long_gop.value_or(is_long_gop_);
    if (is_long_gop_) {
      WB_TRY(read_dirac(bytes));
    } else if (!outline.is_one_picture || !decode_in_place(bytes)) {
      WB_TRY(read_vc2(bytes, outline.header.empty()));
    }
    if (!outline.header.empty()) header_.assign(outline.header.begin(), outline.header.end());
    return verdict();
  }

  Result<int> finish() {
    if (!std::exchange(is_finished_, true)) WB_TRY(read_dirac({}));
    return verdict();
  }

  Result<int> receive(WavebrookFrame& frame) {
    if (ready_.empty()) return is_finished_ ? WAVEBROOK_END : WAVEBROOK_AGAIN;
    given_ = std::move(ready_.front());
    ready_.pop_front();
    if (given_.coded) given_.picture = WB_TRY(vc2_->decode(*given_.coded));
    const PictureView picture = WB_TRY(moved_.stage(*stream_, given_.picture, memory_));
    WB_TRY(stream_->wait());
    frame = {.format = format_of(given_.video),
             .memory = memory_ == Memory::kHost ? WAVEBROOK_MEMORY_HOST : WAVEBROOK_MEMORY_GPU,
             .timestamp = given_.timestamp};
    std::copy_n(picture.planes, kComponents, frame.planes);
    std::copy_n(picture.strides, kComponents, frame.strides);
    return WAVEBROOK_OK;
  }

 private:
  // What the parse infos alone say of a packet.
  struct Outline {
    std::span<const uint8_t> header;
    std::optional<bool> is_long_gop;
    bool is_one_picture = false;  // Of VC-2, behind its header, and nothing else.
  };
  struct Ready {
    VideoFormat video;
    int64_t timestamp = 0;
    PictureView picture;
    std::optional<vc2::CodedFrame> coded;  // If there is no picture yet.
    std::shared_ptr<const dirac::Samples> samples;
  };

  static Outline outline_of(std::span<const uint8_t> bytes) {
    Outline outline;
    for (int units = 0; const std::optional<ParseInfo> info = read_parse_info(bytes); ++units) {
      if (is_core_picture(info->code) || is_picture(info->code) || is_fragment(info->code))
        outline.is_long_gop = is_core_picture(info->code);
      if (info->next_offset < ParseInfo::kSize || info->next_offset > bytes.size()) break;
      if (info->code == ParseCode::kSequenceHeader) outline.header = bytes.first(info->next_offset);
      bytes = bytes.subspan(info->next_offset);
      outline.is_one_picture =
          units == 1 && !outline.header.empty() && is_picture(info->code) && bytes.empty();
    }
    return outline;
  }

  // The quick way, on which the device finds the slices. Says whether that has worked.
  bool decode_in_place(std::span<const uint8_t> bytes) {
    Result<PictureView> picture = vc2_->decode(bytes);
    if (!picture.ok()) return false;
    const Sequence sequence =
        interpret(read_sequence_header(bytes.subspan(ParseInfo::kSize)).value().header).value();
    ready_.push_back({sequence.video, timestamp_, picture.value()});
    return true;
  }

  Status read_vc2(std::span<const uint8_t> bytes, bool needs_header) {
    std::span<const uint8_t> pieces[] = {needs_header ? header_ : std::span<const uint8_t>(),
                                         bytes};
    vc2::FrameReader reader([&] { return std::exchange(pieces[pieces[0].empty() ? 1 : 0], {}); },
                            damage_listener());
    while (std::optional<vc2::CodedFrame> frame = WB_TRY(reader.next()))
      ready_.push_back({frame->sequence.video, timestamp_, {}, std::move(frame)});
    return {};
  }

  Status read_dirac(std::span<const uint8_t> bytes) {
    // The header may have come alone, before any picture said what the stream is.
    if (!bytes.empty() && !std::exchange(has_fed_dirac_, true) && !header_.empty())
      WB_TRY(read_dirac(header_));
    dirac_->feed(bytes);
    while (const std::optional<dirac::Frame> frame = WB_TRY(dirac_->next())) {
      ready_.push_back({frame->sequence.video, frame->timestamp.value_or(0),
                        frame->samples->decoded.view(), std::nullopt, frame->samples});
    }
    return {};
  }

  std::function<void(const std::string&)> damage_listener() {
    return [this](const std::string& line) {
      if (damage_.empty()) damage_ = line;
    };
  }
  int verdict() {
    return damage_.empty() ? WAVEBROOK_OK
                           : error_code(WAVEBROOK_ERROR_DATA, std::exchange(damage_, {}));
  }

  std::unique_ptr<Stream> stream_;
  Memory memory_ = Memory::kHost;
  std::unique_ptr<vc2::Decoder> vc2_;
  std::unique_ptr<dirac::FrameReader> dirac_;
  std::vector<uint8_t> header_;  // The latest, as a whole unit.
  bool is_long_gop_ = false;
  bool has_fed_dirac_ = false;
  int64_t timestamp_ = 0;
  std::string damage_;
  std::deque<Ready> ready_;
  Ready given_;
  Picture moved_;
  bool is_finished_ = false;
};

}  // namespace wavebrook::library

struct WavebrookDecoder : wavebrook::library::PacketDecoder {};

using wavebrook::library::guarded;

int wavebrook_decoder_open(WavebrookDecoder** decoder, const WavebrookDevice* device, int memory) {
  if (decoder != nullptr) *decoder = nullptr;
  return guarded({decoder}, [&] {
    auto made = std::make_unique<WavebrookDecoder>();
    wavebrook::Status status = made->open(device != nullptr ? *device : WavebrookDevice{}, memory);
    if (status.ok()) *decoder = made.release();
    return status;
  });
}

int wavebrook_decoder_send(WavebrookDecoder* decoder, const WavebrookPacket* packet) {
  return guarded({decoder, packet}, [&] { return decoder->send(*packet); });
}

int wavebrook_decoder_finish(WavebrookDecoder* decoder) {
  return guarded({decoder}, [&] { return decoder->finish(); });
}

int wavebrook_decoder_receive(WavebrookDecoder* decoder, WavebrookFrame* frame) {
  return guarded({decoder, frame}, [&] { return decoder->receive(*frame); });
}

void wavebrook_decoder_close(WavebrookDecoder* decoder) { delete decoder; }
