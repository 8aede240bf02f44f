#include "codec/media/input/packet_spool.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

Status spool_failure() {
  return checked(AVERROR(errno), "cannot keep sound in a temporary file").status();
}

// A packet is spooled as these fields, its bytes, and then the fields and bytes of its side data.
struct SpooledFields {
  int64_t pts, dts, duration;
  int stream_index, flags, size, side_data_elems;
};

struct SideDataFields {
  int type, size;
};

}  // namespace

Result<AvPacket> PacketSpool::create(const AVPacket& first) {
  const auto spool = std::make_shared<PacketSpool>();
  spool->file_.reset(std::tmpfile());
  if (!spool->file_) return spool_failure();
  AvPacket packet = make_packet();
  packet->stream_index = first.stream_index;
  packet->pts = first.pts;
  packet->dts = first.dts;
  packet->opaque = spool.get();
  packet->opaque_ref = buffer_over({}, spool);
  return packet;
}

PacketSpool* PacketSpool::of(const AVPacket& packet) {
  return static_cast<PacketSpool*>(packet.opaque);
}

Status PacketSpool::add(const AVPacket& packet) {
  const auto write = [&](const void* bytes, size_t size) {
    if (size > 0) std::fwrite(bytes, 1, size, file_.get());
  };
  const SpooledFields fields{packet.pts,   packet.dts,  packet.duration,       packet.stream_index,
                             packet.flags, packet.size, packet.side_data_elems};
  write(&fields, sizeof fields);
  write(packet.data, packet.size);
  for (const AVPacketSideData& side : std::span(packet.side_data, packet.side_data_elems)) {
    const SideDataFields side_fields{side.type, static_cast<int>(side.size)};
    write(&side_fields, sizeof side_fields);
    write(side.data, side.size);
  }
  ++added_;
  return std::ferror(file_.get()) == 0 ? Status() : spool_failure();
}

Result<std::optional<AvPacket>> PacketSpool::take() {
  if (taken_ == added_) return std::nullopt;
  if (taken_ == 0 && std::fseek(file_.get(), 0, SEEK_SET) != 0) return spool_failure();
  ++taken_;
  const auto read = [&](void* bytes, size_t size) {
    return bytes != nullptr && std::fread(bytes, 1, size, file_.get()) == size;
  };
  SpooledFields fields{};
  AvPacket packet = make_packet();
  if (!read(&fields, sizeof fields)) return spool_failure();
  if (av_new_packet(packet.get(), fields.size) < 0) return spool_failure();
  if (!read(packet->data, fields.size)) return spool_failure();
  packet->pts = fields.pts;
  packet->dts = fields.dts;
  packet->duration = fields.duration;
  packet->stream_index = fields.stream_index;
  packet->flags = fields.flags;
  for (int i = 0; i < fields.side_data_elems; ++i) {
    SideDataFields side{};
    if (!read(&side, sizeof side)) return spool_failure();
    const auto type = static_cast<AVPacketSideDataType>(side.type);
    uint8_t* bytes = av_packet_new_side_data(packet.get(), type, side.size);
    if (!read(bytes, side.size)) return spool_failure();
  }
  return packet;
}

Status hold_or_spool(AvPacket packet, std::vector<AvPacket>& packets, int64_t& held_bytes) {
  constexpr int64_t kMaxHeldBytes = 8 << 20;
  constexpr int kBookkeeping = 256;
  if (held_bytes < kMaxHeldBytes) {
    held_bytes += packet->size + kBookkeeping;
    packets.push_back(std::move(packet));
    return {};
  }
  if (PacketSpool::of(*packets.back()) == nullptr)
    packets.push_back(WB_TRY(PacketSpool::create(*packet)));
  return PacketSpool::of(*packets.back())->add(*packet);
}

Status for_each_packet(std::vector<AvPacket> packets, const std::function<Status(AvPacket)>& take) {
  for (AvPacket& packet : packets) {
    if (PacketSpool* spool = PacketSpool::of(*packet)) {
      while (std::optional<AvPacket> spooled = WB_TRY(spool->take()))
        WB_TRY(take(std::move(*spooled)));
    } else {
      WB_TRY(take(std::move(packet)));
    }
  }
  return {};
}

}  // namespace wavebrook::media
