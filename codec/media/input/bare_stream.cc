// A bare stream is VC-2 or Dirac without a container. Its packets are only pieces of the stream.
#include "codec/media/input/demuxer.h"
#include "codec/syntax/parse_unit.h"

namespace wavebrook::media {
namespace {

class BareStream final : public DemuxedSource {
 public:
  explicit BareStream(std::unique_ptr<Demuxer> demuxer) : DemuxedSource(std::move(demuxer)) {
    info_ = InputInfo::of_codec(AV_CODEC_ID_DIRAC);
    info_.is_bare = true;
    // FFmpeg counts a bare stream in these ticks, and stored parts of a job must agree on them.
    info_.time_base = {1, 1'200'000};
    info_.is_file = demuxer_->is_file();
  }

  Status read(VideoRead& read, bool /*may_skim*/) override {
    AvPacket packet = make_packet();
    const int result = info_.is_file ? read_whole_units(*packet) : read_what_is_there(*packet);
    if (const int64_t size = avio_size(context_.pb); size > 0)
      read.state.progress = static_cast<double>(avio_tell(context_.pb)) / static_cast<double>(size);
    if (packet->size == 0) return demuxer_->check_end(result);
    read.packet = std::move(packet);
    return {};
  }

  bool seek(int64_t position) override { return avio_seek(context_.pb, position, SEEK_SET) >= 0; }
  bool seek_near(double share) override {
    return seek(std::llround(share * static_cast<double>(avio_size(context_.pb))));
  }

 private:
  // A unit that lies within one packet is decoded where it is, so packets end where the parse infos
  // say that units do. If those are wrong, it costs only a copy.
  int read_whole_units(AVPacket& packet) const {
    constexpr size_t kMinBytes = 128 << 10, kMaxUnitBytes = 64 << 20;
    while (std::cmp_less(packet.size, kMinBytes)) {
      const int start = packet.size;
      int result = av_append_packet(context_.pb, &packet, ParseInfo::kSize);
      if (result <= 0) return result;
      const std::optional<ParseInfo> info = read_parse_info(bytes_of(packet).subspan(start));
      const bool is_credible =
          info && info->unit_size() >= ParseInfo::kSize && info->unit_size() <= kMaxUnitBytes;
      const size_t rest = is_credible ? info->unit_size() - ParseInfo::kSize : kMinBytes;
      if (rest > 0) result = av_append_packet(context_.pb, &packet, static_cast<int>(rest));
      if (result <= 0) return result;
    }
    return packet.size;
  }

  // Waiting for a pipe to fill the packet would hold a frame back.
  int read_what_is_there(AVPacket& packet) const {
    if (const int error = av_new_packet(&packet, context_.pb->buffer_size); error < 0) return error;
    const int count = avio_read_partial(context_.pb, packet.data, packet.size);
    av_shrink_packet(&packet, std::max(count, 0));
    return count;
  }
};

}  // namespace

OpenedSource open_bare_stream(std::unique_ptr<Demuxer> demuxer, const InputHints& hints) {
  WB_TRY(Programme(demuxer->context(), hints.programme).check());
  return std::make_unique<BareStream>(std::move(demuxer));
}

}  // namespace wavebrook::media
