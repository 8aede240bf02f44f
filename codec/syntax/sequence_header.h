// Reads, writes and interprets the sequence header, which VC-2 and Dirac share.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "codec/syntax/presets.h"
#include "kernels/runtime/status.h"

namespace wavebrook {

// Profiles are numbered as in the header. 1 and 2 are Dirac with intra pictures alone.
enum class Profile : uint32_t { kLowDelay = 0, kHighQuality = 3, kLongGop = 8 };

template <class T>
struct Preset {
  uint32_t index = 0;
  T numbers{};  // The numbers are written only if the index is 0.
};

struct ColourNumbers {
  std::optional<uint32_t> primaries, matrix, transfer;
};

// Holds the header field for field. Whatever is absent comes from the base format.
struct SequenceHeader {
  uint32_t major_version = 0;
  uint32_t minor_version = 0;
  uint32_t profile = 0;
  uint32_t level = 0;
  uint32_t base_format = 0;
  std::optional<std::array<uint32_t, 2>> frame_size;
  std::optional<uint32_t> chroma;
  std::optional<uint32_t> scan;
  std::optional<Preset<Rational>> frame_rate;
  std::optional<Preset<Rational>> pixel_aspect;
  std::optional<CleanArea> clean_area;
  std::optional<Preset<SignalRange>> signal_range;
  std::optional<Preset<ColourNumbers>> colour;
  uint32_t coding_mode = 0;

  bool is_dirac() const {
    return profile == 1 || profile == 2 || profile == static_cast<uint32_t>(Profile::kLongGop);
  }
  bool is_vc2() const {
    return profile == static_cast<uint32_t>(Profile::kLowDelay) ||
           profile == static_cast<uint32_t>(Profile::kHighQuality);
  }
};

template <class Header>
struct Parsed {
  Header header;
  size_t size;  // The header took this many bytes.
};

std::vector<uint8_t> write_sequence_header(SequenceHeader header);
// Writes a sequence header behind its parse info.
std::vector<uint8_t> sequence_header_unit(const SequenceHeader& header);
Result<Parsed<SequenceHeader>> read_sequence_header(std::span<const uint8_t> bytes);

inline constexpr int kMaxBitDepth = 16;

struct Sequence {
  // The video's bit depth is the lowest of 8, 10, 12, 14 and 16 that holds both coded depths.
  VideoFormat video;
  int luma_depth = 8;
  int chroma_depth = 8;
  CleanArea clean_area{};
  bool is_field_coded = false;
  // The field that comes first is the top one, whatever the scan.
  bool is_top_field_first = false;
  uint32_t major_version = 0;
  std::optional<SourceLayout> source;  // A label gives the source's layout.

  int pictures_per_frame() const { return is_field_coded ? 2 : 1; }
  // Returns the format of one coded picture, which is a frame or a field.
  PictureFormat picture_format() const;
  // The limit is far more than any picture needs. It keeps a damaged length from filling memory.
  size_t max_unit_size() const;
  // Says whether we have coded green, blue and red. Other encoders' streams are taken as planes.
  bool is_rgb() const {
    return source && !source->pixel_format.starts_with("yuv") &&
           video.colour.matrix == ColourMatrix::kIdentity && video.picture.chroma == Chroma::k444;
  }
  // Returns the rows of `frame` that its first (0) or second (1) picture codes.
  PictureView picture_in(const PictureView& frame, int picture) const {
    return is_field_coded ? frame.field(is_top_field_first ? picture : 1 - picture) : frame;
  }
};

// Fails if the pictures cannot be decoded, or are beyond our limits. Fields that only describe
// the video fall back to the base format's if they make no sense.
Result<Sequence> interpret(const SequenceHeader& header);

}  // namespace wavebrook
