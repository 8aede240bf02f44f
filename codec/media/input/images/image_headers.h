// The headers of a scan's frames say what its samples do not. A master keeps them all in one
// attachment, whose layout is in docs/formats.md.
#pragma once

#include "codec/media/input/input_info.h"

namespace wavebrook::media {

inline constexpr const char* kImageHeadersName = "image-headers.bin";

struct ImageHeader {
  // Takes all that is not samples from a DPX, EXR, PNG or TIFF file. Of any other it takes nothing.
  static ImageHeader read(const std::string& path);

  std::string bytes;
  std::optional<Rational> frame_rate;
  std::optional<uint32_t> timecode;  // Its digits go from the hours down to the frames.
};

// Fails if they are too large for an attachment.
Result<std::string> pack_headers(const ImageList& images);
bool holds_image_headers(const OtherTrack& track);

class HeaderUnpacker {
 public:
  // Gives nothing if the input has no such attachment. It must outlast the result.
  static std::optional<HeaderUnpacker> of(const InputInfo& input);

  // Goes on to the header of this frame. Frames beyond the last count on from it, and have none.
  void advance_to(int64_t frame);
  int64_t number() const { return number_; }
  const std::string& header() const { return header_; }

 private:
  std::optional<uint32_t> take_word();
  bool take_record();

  std::span<const uint8_t> rest_;
  int64_t frame_ = -1, number_ = 0;
  std::string header_;
};

// Gives FFmpeg's DPX file with the original header, or nothing if that describes other samples.
std::optional<std::vector<uint8_t>> with_dpx_header(std::span<const uint8_t> file,
                                                    const std::string& header);

}  // namespace wavebrook::media
