// Says what pictures must become so that whoever reads an output takes them for what they are.
#pragma once

#include "codec/media/output/pictures/picture_encoder.h"

namespace wavebrook::media {

// Gives the labels of an output that gets such pictures in this format.
Labels labels_in_output(Labels pictures, const PixelFormat& format, const SinkKind& kind,
                        const PictureEncoder& encoder, const PictureRequest& request);

// Tells of what has changed from the pictures to the output, and of what the output cannot state.
void tell_of_changes(const VideoFormat& pictures, const VideoFormat& output, const SinkKind& kind,
                     const PictureEncoder& encoder, const Notifiers& notifiers);

}  // namespace wavebrook::media
