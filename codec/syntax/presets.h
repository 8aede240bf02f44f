// Lists the base video formats and presets of SMPTE ST 2042-1, indexed as a header does it.
#pragma once

#include "codec/syntax/video_format.h"

namespace wavebrook {

struct SignalRange {
  uint32_t luma_offset;
  uint32_t luma_excursion;
  uint32_t chroma_offset;
  uint32_t chroma_excursion;

  bool operator==(const SignalRange&) const = default;
};

struct CleanArea {
  uint32_t width;
  uint32_t height;
  uint32_t left;
  uint32_t top;
};

// In the first three tables, index 0 means that explicit numbers follow.
inline constexpr Rational kFrameRates[] = {
    {0, 0},        {24000, 1001}, {24, 1},  {25, 1},        {30000, 1001}, {30, 1},
    {50, 1},       {60000, 1001}, {60, 1},  {15000, 1001},  {25, 2},       {48, 1},
    {48000, 1001}, {96, 1},       {100, 1}, {120000, 1001}, {120, 1}};

inline constexpr Rational kPixelAspects[] = {{0, 0},   {1, 1},   {10, 11}, {12, 11},
                                             {40, 33}, {16, 11}, {4, 3}};

inline constexpr SignalRange kSignalRanges[] = {{},
                                                {0, 255, 128, 255},
                                                {16, 219, 128, 224},
                                                {64, 876, 512, 896},
                                                {256, 3504, 2048, 3584},
                                                {0, 1023, 512, 1023},
                                                {0, 4095, 2048, 4095},
                                                {4096, 56064, 32768, 57344},
                                                {0, 65535, 32768, 65535}};

inline constexpr Colour kColours[] = {
    {},
    {Primaries::kBt601With525Lines, ColourMatrix::kBt601},
    {Primaries::kBt601With625Lines, ColourMatrix::kBt601},
    {},
    {Primaries::kXyz, ColourMatrix::kIdentity, Transfer::kDCinema},
    {Primaries::kBt2020, ColourMatrix::kBt2020},
    {Primaries::kBt2020, ColourMatrix::kBt2020, Transfer::kPq},
    {Primaries::kBt2020, ColourMatrix::kBt2020, Transfer::kHlg}};

struct BaseFormat {
  uint32_t width, height;
  Chroma chroma;
  bool is_interlaced, is_top_field_first;
  uint32_t frame_rate, pixel_aspect, signal_range, colour;  // These are indices of presets.
  uint32_t clean_margin = 0;                                // Left and right have this margin.
};

inline constexpr BaseFormat kBaseFormats[] = {
    {640, 480, Chroma::k420, false, false, 1, 1, 1, 0},    // Custom
    {176, 120, Chroma::k420, false, false, 9, 2, 1, 1},    // QSIF525
    {176, 144, Chroma::k420, false, true, 10, 3, 1, 2},    // QCIF
    {352, 240, Chroma::k420, false, false, 9, 2, 1, 1},    // SIF525
    {352, 288, Chroma::k420, false, true, 10, 3, 1, 2},    // CIF
    {704, 480, Chroma::k420, false, false, 9, 2, 1, 1},    // 4SIF525
    {704, 576, Chroma::k420, false, true, 10, 3, 1, 2},    // 4CIF
    {720, 480, Chroma::k422, true, false, 4, 2, 3, 1, 8},  // 480i59.94
    {720, 576, Chroma::k422, true, true, 3, 3, 3, 2, 8},   // 576i50
    {1280, 720, Chroma::k422, false, true, 7, 1, 3, 3},    // 720p59.94
    {1280, 720, Chroma::k422, false, true, 6, 1, 3, 3},    // 720p50
    {1920, 1080, Chroma::k422, true, true, 4, 1, 3, 3},    // 1080i59.94
    {1920, 1080, Chroma::k422, true, true, 3, 1, 3, 3},    // 1080i50
    {1920, 1080, Chroma::k422, false, true, 7, 1, 3, 3},   // 1080p59.94
    {1920, 1080, Chroma::k422, false, true, 6, 1, 3, 3},   // 1080p50
    {2048, 1080, Chroma::k444, false, true, 2, 1, 4, 4},   // Cinema 2K
    {4096, 2160, Chroma::k444, false, true, 2, 1, 4, 4},   // Cinema 4K
    {3840, 2160, Chroma::k422, false, true, 7, 1, 3, 5},   // 2160p59.94
    {3840, 2160, Chroma::k422, false, true, 6, 1, 3, 5},   // 2160p50
    {7680, 4320, Chroma::k422, false, true, 7, 1, 3, 5},   // 4320p59.94
    {7680, 4320, Chroma::k422, false, true, 6, 1, 3, 5},   // 4320p50
    {1920, 1080, Chroma::k422, false, true, 1, 1, 3, 3},   // 1080p23.98
    {720, 486, Chroma::k422, true, false, 4, 2, 3, 3}};    // 486i59.94

}  // namespace wavebrook
