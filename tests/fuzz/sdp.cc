// Any text, through the SDP reader. What it accepts must come back from our own writer.
#include "codec/rtp/sdp.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook;
  Result<rtp::Description> read = rtp::read_sdp({data, data + size}, ignore_notice);
  if (!read.ok()) return 0;
  const rtp::Description& link = read.value();
  const rtp::Description again = rtp::read_sdp(rtp::write_sdp(link, {}, 1), ignore_notice).value();
  if (again.video != link.video || again.sound != link.sound ||
      again.sound_format != link.sound_format || again.has_fec != link.has_fec)
    std::abort();
  return 0;
}
