// Any text, through the SDP reader. What it accepts must come back from our own writer.
#include "codec/rtp/sdp.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook;
  Result<rtp::Description> read = rtp::read_sdp({data, data + size}, ignore_notice);
  if (!read.ok()) return 0;
  const rtp::Description& link = read.value();
  const rtp::Description again = rtp::read_sdp(rtp::write_sdp(link, {}, 1), ignore_notice).value();
  const auto is_same = [](const rtp::SoundStream& a, const rtp::SoundStream& b) {
    return a.paths == b.paths && a.format.rate == b.format.rate &&
           a.format.channels == b.format.channels;
  };
  if (again.video != link.video || !std::ranges::equal(again.sound, link.sound, is_same) ||
      again.key != link.key || again.has_fec != link.has_fec)
    std::abort();
  return 0;
}
