// Turns what a link's receiver gives into tracks and packets.
#pragma once

#include "codec/media/input/input_info.h"
#include "codec/rtp/receive/sound_track.h"

namespace wavebrook::media {

// An output states its tracks at its start, so its first frame settles them.
InputInfo describe_link(const rtp::LinkFrame& first);
// Gives null if the link that `info` describes has no track for this sound.
AvPacket sound_packet(rtp::LinkSound sound, const InputInfo& info);

}  // namespace wavebrook::media
