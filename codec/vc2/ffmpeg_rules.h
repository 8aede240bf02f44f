// FFmpeg's decoder (5.1 to 9) misreads some conformant streams, mostly without a word. Every rule
// that keeps ours exact there, with its SIMD on, is in this file and nowhere else.
#pragma once

#include <optional>
#include <string>

#include "codec/syntax/sequence_header.h"
#include "kernels/slices/encode/packer.h"

namespace wavebrook::vc2::ffmpeg {

// Returns the nearest header that FFmpeg accepts. It refuses version 3 and explicit signal ranges,
// so a header cannot say full range above 8 bits, PQ or HLG, and can only inherit BT.2020.
SequenceHeader sequence_header(const VideoFormat& video, Profile profile, bool is_field_coded);

// FFmpeg needs a DC band at least 4 wide. The result is 0 if no depth gives one.
int deepest_transform(const PictureFormat& format);
// At 8 bits, the Fidelity wavelet also outgrows FFmpeg's 16-bit coefficients.
int deepest_transform(const PictureFormat& format, Wavelet wavelet);

// At 8 bits, FFmpeg's SIMD adds two coefficients in 16 bits. From this index on, a quantiser can
// round those of depth 4 up beyond that.
inline constexpr int kMinOverflowingIndex = 48;

// FFmpeg's Low Delay DC prediction divides a larger sum by 3 inexactly.
inline constexpr int kMaxDcSum = 32766;
// Returns the depth up to which no picture exceeds kMaxDcSum. The result is 0 if there is none, and
// the greatest depth for a stream that FFmpeg cannot decode anyway.
int deepest_low_delay_transform(const PictureFormat& format, Wavelet wavelet);

// Above 8 bits FFmpeg dequantises High Quality slices four values at a time, and so can overwrite
// the start of a band's next row. Returns the nearest count across with which it does not.
int safe_slices_across(const SliceGeometry& wanted);

// FFmpeg reads past a High Quality block that leaves out its trailing zeros, and some values of the
// next byte then give it a coefficient. These rules avoid them as lengths and as slice indices.
// With a slice cap, a fixed index is only the finest.
SliceRules hq_slice_rules(std::optional<int> fixed_index, std::optional<uint32_t> slice_cap = {});

// FFmpeg misjudges the length field of a Low Delay slice whose size is a power of two. Returns the
// most bytes, up to `bytes`, that `slices` can share without such a size.
uint32_t safe_low_delay_bytes(uint32_t bytes, int slices);

// Says why FFmpeg cannot decode such a stream exactly, if it cannot.
std::optional<std::string> objection(const Sequence& sequence, Profile profile,
                                     const Transform& transform);
inline constexpr char kConformantAnyway[] =
    "; the stream is conformant, and `wavebrook decode` reads it";

}  // namespace wavebrook::vc2::ffmpeg
