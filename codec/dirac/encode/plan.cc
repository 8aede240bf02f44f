#include "codec/dirac/encode/plan.h"

#include "codec/dirac/encode/tuning.h"
#include "codec/dirac/ffmpeg_rules.h"
#include "codec/vc2/encode/transform_survey.h"
#include "codec/vc2/ffmpeg_rules.h"
#include "kernels/runtime/check_range.h"

namespace wavebrook::dirac {
namespace {

// Few levels do, because intra DC values are predicted and the coder adapts to large ones.
constexpr std::pair<Wavelet, int> kForLossless[] = {{Wavelet::kHaar, 3},
                                                    {Wavelet::kHaar, 1},
                                                    {Wavelet::kFidelity, 1},
                                                    {Wavelet::kDeslauriersDubuc97, 1}};

Transform choose_transform(Plan& plan, int usual_depth) {
  const Settings& settings = plan.settings;
  const Wavelet wavelet = settings.wavelet.value_or(
      settings.is_lossless() ? Wavelet::kLeGall53 : Wavelet::kDeslauriersDubuc137);
  const int wanted = settings.depth.value_or(settings.is_lossless() ? 3 : usual_depth);
  const int depth = std::clamp(
      ffmpeg::deepest_transform(plan.format(), wavelet, settings.is_lossless()), 1, wanted);
  if (settings.depth && depth < wanted && plan.notices.empty()) {
    plan.notices.push_back(
        fmt::format("using depth {}: FFmpeg misreads this picture at depth {}", depth, wanted));
  }
  return {wavelet, wavelet, depth};
}

// A short GOP is chosen for its low delay, and a rate that may not vary has nothing to share out.
int count_gops_ahead(const Settings& settings, const PictureFormat& format) {
  constexpr int64_t kMaxBytesHeld = 700'000'000;
  if (!settings.bitrate || settings.gop < Settings().gop || settings.max_rate == settings.bitrate)
    return 0;
  return static_cast<int>(
      std::min<int64_t>(kMaxBytesHeld / (format.bytes() * settings.gop), kMaxGopsAhead));
}

}  // namespace

Status check_settings(const Settings& settings) {
  WB_TRY(
      check_range("Dirac's quantiser index", static_cast<int64_t>(settings.index), 0, kMaxIndex));
  WB_TRY(check_range("the GOP length", settings.gop, 1, kMaxGop));
  WB_TRY(check_range("the effort", settings.effort, 1, kMaxEffort));
  WB_TRY(check_range("Dirac's depth", settings.depth, 1, kMaxDepth));
  if (settings.buffer && !settings.max_rate)
    return bad_usage("a buffer's size needs a maximum rate");
  if (settings.max_rate && settings.is_lossless())
    return bad_usage("a lossless stream cannot keep a maximum rate");
  if (settings.max_rate && settings.bitrate > settings.max_rate)
    return bad_usage("the average of {} bits a second is above the maximum of {}",
                     settings.bitrate.value_or(0), *settings.max_rate);
  if (settings.wavelet != Wavelet::kDaubechies97) return {};
  return bad_usage("no two Dirac decoders agree on the Daubechies wavelet, so it is for VC-2 only");
}

Result<Plan> make_plan(const VideoFormat& video, const Settings& settings) {
  WB_TRY(check_settings(settings));
  if (video.picture.bit_depth > settings.max_bit_depth()) {
    return bad_usage("Dirac takes 8 bits, or 10 with --gop 1, not {}", video.picture.bit_depth);
  }
  SequenceHeader header = vc2::ffmpeg::sequence_header(video, Profile::kLongGop, false);
  header.minor_version = 2;
  const Sequence sequence = WB_TRY(interpret(header));
  Plan plan{settings, write_preamble(header, video, sequence.video, settings.auxiliary), sequence};
  plan.gops_ahead = count_gops_ahead(settings, video.picture);
  plan.intra_transform =
      choose_transform(plan, video.picture.size.area() >= Tuning::kLargeArea ? 4 : 3);
  plan.inter_transform = choose_transform(plan, 4);
  if (settings.surveys_transforms) {
    plan.candidates = candidates_among(
        kForLossless, settings.wavelet, settings.depth,
        [&](Wavelet wavelet) { return ffmpeg::deepest_transform(plan.format(), wavelet, true); });
  }
  if (auto objection = vc2::ffmpeg::objection(sequence, Profile::kLongGop, plan.intra_transform))
    plan.notices.push_back(*objection + vc2::ffmpeg::kConformantAnyway);
  return plan;
}

}  // namespace wavebrook::dirac
