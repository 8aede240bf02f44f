// Makes real pictures in any format from any footage.
#pragma once

#include <vector>

#include "kernels/runtime/picture.h"

namespace wavebrook {

// Says how many frames fill a GPU's cache more than twice.
int frames_beyond_cache(int64_t bytes_per_frame);

Result<Size> size_of_footage(const std::string& path);

Result<int> frames_in_footage(const std::string& path, int max_frames);

// Nothing is scaled, because that would smooth the pictures. A window pans over each frame of the
// footage, which is mirrored where the window is larger, and repeated if it is short.
Result<std::vector<Picture>> load_footage(Stream& stream, const std::string& path,
                                          const PictureFormat& format, int count, Memory memory);

}  // namespace wavebrook
