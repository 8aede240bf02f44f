#include "codec/rtp/sound_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace wavebrook::rtp {
namespace {

constexpr uint32_t kLeft = 0x1, kRight = 0x2, kCentre = 0x4, kWoofer = 0x8, kBackLeft = 0x10,
                   kBackRight = 0x20, kBack = 0x100, kSideLeft = 0x200, kSideRight = 0x400;

struct ChannelOrder {
  std::string_view name;
  std::vector<uint32_t> speakers;
};

// RFC 3190 has no name for 5.1, and GStreamer sends that under two of its names for six channels.
const std::vector<ChannelOrder>& channel_orders() {
  static const std::vector<ChannelOrder> kOrders = {
      {"DV.LRLsRs", {kLeft, kRight, kSideLeft, kSideRight}},
      {"DV.LRCS", {kLeft, kRight, kCentre, kBack}},
      {"DV.LRCWo", {kLeft, kRight, kCentre, kWoofer}},
      {"DV.LRLsRsC", {kLeft, kRight, kSideLeft, kSideRight, kCentre}},
      {"DV.LRLsRsCS", {kLeft, kRight, kSideLeft, kSideRight, kCentre, kWoofer}},
      {"DV.LmixRmixTWoQ1Q2", {kLeft, kRight, kCentre, kWoofer, kSideLeft, kSideRight}},
      {"SMPTE2110.(51)", {kLeft, kRight, kCentre, kWoofer, kSideLeft, kSideRight}},
      {"SMPTE2110.(71)",
       {kLeft, kRight, kCentre, kWoofer, kSideLeft, kSideRight, kBackLeft, kBackRight}}};
  return kOrders;
}

}  // namespace

bool SoundFormat::is_possible() const {
  return rate >= kMinRate && rate <= kMaxRate && channels >= 1 && channels <= kMaxChannels &&
         (speakers == 0 || std::popcount(speakers) == channels);
}

// FFmpeg ignores the name, so the channels always go in its order.
std::string SoundFormat::channel_order() const {
  if (channels == 1) return "SMPTE2110.(M)";
  if (channels == 2) return "SMPTE2110.(ST)";
  if (channels == 4 && (speakers & kBack) != 0) return "DV.LRCS";
  if (channels == 4) return (speakers & kWoofer) != 0 ? "DV.LRCWo" : "DV.LRLsRs";
  // The true name is SMPTE2110.(51). But GStreamer 1.22 compares names the wrong way round, and
  // swaps the centre and the woofer with the surrounds under every name except this one.
  if (channels == 6) return "DV.LRLsRsCS";
  return fmt::format("SMPTE2110.(U{:02})", channels);
}

void SoundFormat::follow_channel_order(std::string_view name) {
  const auto order = std::ranges::find(channel_orders(), name, &ChannelOrder::name);
  if (order == channel_orders().end() || std::ssize(order->speakers) != channels) return;
  for (const uint32_t speaker : order->speakers) speakers |= speaker;
  if (std::ranges::is_sorted(order->speakers)) return;
  for (const uint32_t speaker : order->speakers)
    places.push_back(std::popcount(speakers & (speaker - 1)));
}

}  // namespace wavebrook::rtp
