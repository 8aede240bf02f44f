#include "codec/vc2/encode/plan.h"

#include <cmath>

#include "codec/syntax/checksums.h"
#include "codec/syntax/parse_unit.h"
#include "codec/vc2/encode/transform_survey.h"
#include "codec/vc2/ffmpeg_rules.h"
#include "kernels/runtime/check_range.h"

namespace wavebrook::vc2 {
namespace {

// A picture's header is this long with the longest numbers that we can write in it.
constexpr int kMaxPictureHeaderBytes = ParseInfo::kSize + 28;
// A slice needs an index, three lengths and three blocks of one byte; or for Low Delay, a size that
// is no power of two and leaves room for a few codes.
constexpr int kMinSliceBytes = 7;
constexpr double kMaxFrameBytes = 0x7FFF'0000;

Wavelet wavelet_of(const Settings& settings) {
  return settings.wavelet.value_or(settings.effort > 1 ? Wavelet::kDeslauriersDubuc137
                                                       : Wavelet::kDeslauriersDubuc97);
}

// Any frame may be the last, which the end mark and the end of the sequence join.
int64_t header_bytes_of(const Plan& plan) {
  const int checksums = checksum_list_bytes(plan.pictures_per_frame()) + checksum_list_bytes(0);
  return ParseInfo::kSize + std::ssize(plan.preamble) + (plan.has_checksums ? checksums : 0) +
         int64_t{plan.pictures_per_frame()} * kMaxPictureHeaderBytes;
}

// Returns the depth at which FFmpeg reads any Low Delay picture exactly. Most are safe one deeper.
int safe_depth(const PictureFormat& format, const Settings& settings) {
  if (settings.profile != Profile::kLowDelay) return kMaxEncoderDepth;
  return std::max(ffmpeg::deepest_low_delay_transform(format, wavelet_of(settings)), 1);
}

std::optional<int> fixed_index_of(const Rate& rate) {
  const auto* fixed = std::get_if<FixedIndex>(&rate);
  return fixed != nullptr ? std::optional(fixed->index) : std::nullopt;
}

int choose_depth(const PictureFormat& format, const Settings& settings,
                 std::vector<std::string>& notices) {
  const int wanted =
      settings.depth.value_or(std::min(safe_depth(format, settings) + 1, kMaxEncoderDepth));
  const bool overflows =
      format.bit_depth == 8 && fixed_index_of(settings.rate) >= ffmpeg::kMinOverflowingIndex;
  const int for_width = std::clamp(ffmpeg::deepest_transform(format), 1, wanted);
  const int depth = overflows ? std::min(for_width, kMaxEncoderDepth - 1) : for_width;
  if (settings.depth && depth < wanted) {
    notices.push_back(fmt::format("using depth {}: FFmpeg misreads so {} a picture at depth {}",
                                  depth, depth == for_width ? "narrow" : "coarse", wanted));
  } else if (!settings.depth && wanted < kMaxEncoderDepth - 1 && depth == wanted) {
    // One level less hardly shows, and goes unsaid.
    notices.push_back(
        fmt::format("using depth {} at most: FFmpeg misreads {}-bit Low Delay at any greater",
                    depth, format.bit_depth));
  }
  return depth;
}

std::vector<Transform> choose_transforms(const PictureFormat& format, const Settings& settings,
                                         std::vector<std::string>& notices) {
  // The filters without a shift add no bit at each level. The third is for smooth, deep pictures.
  constexpr std::pair<Wavelet, int> kForLossless[] = {
      {Wavelet::kHaar, 4}, {Wavelet::kFidelity, 4}, {Wavelet::kDeslauriersDubuc97, 4}};
  const int depth = choose_depth(format, settings, notices);
  // A receiver can fill a lost slice from the picture before only if both have the same transform.
  if (!settings.surveys_transforms || settings.slice_cap || (settings.wavelet && settings.depth))
    return {{wavelet_of(settings), wavelet_of(settings), depth}};
  return candidates_among(kForLossless, settings.wavelet, settings.depth, [&](Wavelet wavelet) {
    return ffmpeg::deepest_transform(format, wavelet);
  });
}

// Returns the cap on a frame's bytes, or nothing if frames may have any size.
std::optional<int64_t> frame_cap(const VideoFormat& video, const Rate& rate) {
  if (const auto* bitrate = std::get_if<Bitrate>(&rate)) {
    const __uint128_t bytes = __uint128_t{bitrate->bits_per_second} * video.frame_rate.denominator /
                              (uint64_t{8} * video.frame_rate.numerator);
    return static_cast<int64_t>(std::min(static_cast<double>(bytes), kMaxFrameBytes));
  }
  if (const auto* cap = std::get_if<FrameBytes>(&rate)) return cap->bytes;
  if (const auto* ratio = std::get_if<Ratio>(&rate)) {
    const auto bits = static_cast<double>(video.picture.samples() * video.picture.bit_depth);
    return static_cast<int64_t>(std::min(bits / 8 / ratio->value, kMaxFrameBytes));
  }
  return std::nullopt;
}

// Counts the slices across and down if each has about this size, in luma samples.
Size slices_for(SliceGeometry geometry, Size slice, Profile profile) {
  const Size padded =
      geometry.transform.band_size(geometry.format.size, geometry.transform.depth + 1);
  geometry.slices = {divide_up(padded.width, slice.width), divide_up(padded.height, slice.height)};
  if (profile == Profile::kHighQuality)
    geometry.slices.width = ffmpeg::safe_slices_across(geometry);
  return geometry.slices;
}

// Small High Quality slices end their blocks early where the picture is smooth, but each costs
// bytes, so they grow as the rate falls. Wide Low Delay slices share their equal bytes out better.
Size choose_slices(const SliceGeometry& geometry, Profile profile, int64_t slice_bytes) {
  using Sizes = std::vector<Size>;
  const Sizes sizes =
      profile == Profile::kLowDelay
          ? Sizes{{2048, 16}, {2048, 32}, {2048, 64}, {2048, 128}}
          : Sizes{{32, 16}, {32, 32}, {64, 32}, {64, 64}, {128, 64}, {128, 128}, {256, 128}};
  constexpr int kWantedSliceBytes = 48;
  Size slices;
  for (const Size size : sizes) {
    slices = slices_for(geometry, size, profile);
    if (slice_bytes >= kWantedSliceBytes * slices.area()) break;
  }
  return slices;
}

// Halves the slices until they leave room under their cap: a lossless one for noise, and any other
// for three times the mean. So the cap seldom acts, and packets are well filled.
Size fit_slices(SliceGeometry geometry, uint32_t slice_cap, int64_t wanted_bytes) {
  const Size padded =
      geometry.transform.band_size(geometry.format.size, geometry.transform.depth + 1);
  Size slice{divide_up(padded.width, geometry.slices.width),
             divide_up(padded.height, geometry.slices.height)};
  constexpr int kMinArea = 16;
  while (wanted_bytes > slice_cap * geometry.slices.area() && slice.area() > kMinArea &&
         3 * geometry.slices.area() <= kMaxSlices) {
    int& longer_side = slice.width > slice.height ? slice.width : slice.height;
    longer_side = divide_up(longer_side, 2);
    geometry.slices = slices_for(geometry, slice, Profile::kHighQuality);
  }
  return geometry.slices;
}

// Counts the bytes for all of a picture's slices. A code has two bits for each bit, and a sign.
int64_t bytes_to_allow_for(const PictureFormat& format, const Rate& rate, int64_t room) {
  const int64_t of_noise = format.samples() * (2 * format.bit_depth + 2) / 8;
  if (!fixed_index_of(rate)) return std::min(3 * room, of_noise);
  return fixed_index_of(rate) == 0 ? of_noise : format.samples() * format.bit_depth / 8;
}

// The slices stay as they are, so that every picture has the same room.
void add_alternatives(const Settings& settings, Plan& plan) {
  const SliceGeometry& usual = plan.geometries[0];
  const Transform& transform = usual.transform;
  const bool may_switch = !settings.wavelet && !settings.slice_cap;
  if (may_switch && settings.effort > 1 && !fixed_index_of(settings.rate)) {
    plan.for_graphics = usual;
    plan.for_graphics->transform = {Wavelet::kHaar, Wavelet::kHaar, transform.depth};
  }
  if (const int safe = safe_depth(usual.format, settings);
      !settings.depth && safe < transform.depth) {
    plan.shallower = usual;
    plan.shallower->transform.depth = safe;
  }
}

}  // namespace

Status check_settings(const Settings& settings) {
  WB_TRY(check_range("the depth", settings.depth, 1, kMaxEncoderDepth));
  WB_TRY(check_range("the effort", settings.effort, 1, kMaxEffort));
  WB_TRY(check_range("the slice cap", settings.slice_cap, kMinSliceCap, kMaxSliceCap));
  if (settings.slice_cap && settings.profile == Profile::kLowDelay)
    return bad_usage("only High Quality slices can be capped");
  const std::optional<int> fixed_index = fixed_index_of(settings.rate);
  if (fixed_index && settings.profile == Profile::kLowDelay)
    return bad_usage("Low Delay has a constant size, so it takes a bit rate or a ratio");
  WB_TRY(check_range("the quantiser index", fixed_index, 0, kMaxQuantIndex));
  if (const auto* ratio = std::get_if<Ratio>(&settings.rate); ratio && !(ratio->value > 0)) {
    return bad_usage("the ratio must be above 0, not {}", ratio->value);
  }
  return {};
}

Status set_frame_bytes(Plan& plan, int64_t bytes) {
  const int slices = plan.geometries[0].slice_count();
  const int64_t needed =
      header_bytes_of(plan) + int64_t{plan.pictures_per_frame()} * kMinSliceBytes * slices;
  if (bytes < needed) {
    return bad_usage(
        "the rate allows {} bytes a frame, but the headers alone need {} (a bit rate of {})", bytes,
        needed,
        std::ceil(8 * static_cast<double>(needed) * plan.sequence.video.frame_rate.value()));
  }
  plan.slice_bytes =
      static_cast<uint32_t>((std::min<int64_t>(bytes, kMaxFrameBytes) - header_bytes_of(plan)) /
                            plan.pictures_per_frame());
  if (plan.profile != Profile::kLowDelay) return {};
  plan.slice_bytes = ffmpeg::safe_low_delay_bytes(plan.slice_bytes, slices);
  const size_t max_bytes = plan.sequence.max_unit_size() - kMaxPictureHeaderBytes;
  if (plan.slice_bytes > max_bytes) {
    return bad_usage(
        "the rate would fill each picture to {} bytes, beyond the limit of {} for this size",
        plan.slice_bytes, max_bytes);
  }
  return {};
}

Result<Plan> make_plan(const VideoFormat& video, const Settings& settings) {
  WB_TRY(check_settings(settings));
  if (const int bits = video.picture.bit_depth;
      bits != 8 && bits != 10 && bits != 12 && bits != 16) {
    return bad_usage("samples must have 8, 10, 12 or 16 bits, not {}", bits);
  }
  const SequenceHeader header =
      ffmpeg::sequence_header(video, settings.profile, settings.is_field_coded);
  const Sequence sequence = WB_TRY(interpret(header));
  Plan plan{settings.profile, write_preamble(header, video, sequence.video, settings.auxiliary),
            sequence};
  plan.has_checksums = settings.auxiliary.has_checksums;

  const PictureFormat format = plan.sequence.picture_format();
  const std::optional<int64_t> cap = frame_cap(video, settings.rate);
  const int64_t room = cap ? (*cap - header_bytes_of(plan)) / plan.pictures_per_frame() : kUncapped;
  for (const Transform& candidate : choose_transforms(format, settings, plan.notices)) {
    SliceGeometry& geometry = plan.geometries.emplace_back(SliceGeometry{format, candidate});
    geometry.slices = choose_slices(geometry, settings.profile, room);
    if (settings.slice_cap)
      geometry.slices = fit_slices(geometry, *settings.slice_cap,
                                   bytes_to_allow_for(format, settings.rate, room));
  }
  add_alternatives(settings, plan);
  if (auto objection = ffmpeg::objection(plan.sequence, settings.profile, plan.safest_transform()))
    plan.notices.push_back(*objection + ffmpeg::kConformantAnyway);

  plan.slice_bytes = kUncapped;
  if (cap && plan.has_checksums &&
      room < int64_t{kMinSliceBytes} * plan.geometries[0].slice_count()) {
    plan.has_checksums = false;
    plan.notices.emplace_back("the rate leaves no room for checksums, so the stream has none");
  }
  if (cap) WB_TRY(set_frame_bytes(plan, *cap));
  const bool is_lossless = fixed_index_of(settings.rate) == 0;
  if (cap && settings.effort > 1) plan.trimming = Trimming::kOn;
  if (!is_lossless) plan.bias = Bias::kCancelled;

  if (settings.profile == Profile::kLowDelay) {
    for (int index = 0; index <= kMaxQuantIndex; ++index) plan.rules.qps.add(index);
  } else {
    plan.rules = ffmpeg::hq_slice_rules(fixed_index_of(settings.rate),
                                        is_lossless ? std::nullopt : settings.slice_cap);
  }
  return plan;
}

}  // namespace wavebrook::vc2
