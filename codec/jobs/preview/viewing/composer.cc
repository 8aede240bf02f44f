#include "codec/jobs/preview/viewing/composer.h"

namespace wavebrook::preview {
namespace {

constexpr const char* kRoleNames[] = {"B", "A", "The original"};

bool have_one_size(const Frame& a, const Frame& b) {
  return a.video.picture.size == b.video.picture.size;
}

std::string remark_on(const Moment& moment, const Lanes& lanes) {
  for (const Role role : {kOriginal, kA}) {
    if (!lanes[role]) continue;
    if (!moment[role]) return fmt::format("{} has no frame at this time", kRoleNames[role]);
    const Size size = moment[role]->video.picture.size;
    if (!have_one_size(*moment[role], *moment[kB]))
      return fmt::format("{} is {}×{}, so B is not measured against it", kRoleNames[role],
                         size.width, size.height);
  }
  return "";
}

}  // namespace

std::optional<Role> Composer::reference_of(Role role) const {
  if (lanes_[kOriginal]) return kOriginal;
  return role == kB && lanes_[kA] && lanes_[kB]->inspects() ? std::optional(kA) : std::nullopt;
}

Result<Painted> Composer::compose(const Query& query, Moment moment) {
  Painted painted{.remark = query.given ? "" : remark_on(moment, lanes_)};
  const View view = query.style.view;
  const Moment as_read = moment;
  for (const Role role : {kA, kB}) {
    const std::optional<Role> reference = query.given ? std::nullopt : reference_of(role);
    if (moment[role] && reference && moment[*reference])
      moment[role] = WB_TRY(set_against(*moment[role], *moment[*reference]));
  }
  painted.frame = moment[kB];
  painted.of_a = moment[kA];

  if (view >= View::kKernel && !query.given) {
    Studied studied = WB_TRY(study(query, as_read));
    painted.panes.push_back(std::move(studied.pane));
    painted.kernel = studied.kernel;
  } else {
    // A difference is from A where there is one, although quality is measured against the original.
    const SharedFrame shown = view == View::kDifference && moment[kA]
                                  ? WB_TRY(set_against(*as_read[kB], *moment[kA]))
                              : view == View::kDifference ? moment[kB]
                                                          : as_read[kB];
    painted.panes.push_back(
        WB_TRY(paint(query, kB, shown, view >= View::kKernel ? View::kDecoded : view)));
  }
  if (!query.compares) return painted;
  const Role other = moment[kA] ? kA : moment[kOriginal] ? kOriginal : kB;
  const bool is_alike = other != kB && (view <= View::kDecoded || view == View::kSubbands);
  const View other_view = is_alike                               ? view
                          : other == kB || view >= View::kKernel ? View::kSource
                                                                 : View::kDecoded;
  painted.panes.push_back(WB_TRY(paint(query, other, as_read[other], other_view)));
  return painted;
}

// The result has the reference's picture in place of the filtered one.
Result<SharedFrame> Composer::set_against(const Frame& frame, const Frame& reference) {
  const auto measured = std::make_shared<Frame>(frame);
  measured->quality.reset();
  if (!have_one_size(frame, reference)) {
    measured->filtered = frame.decoded;
    return measured;
  }
  measured->filtered = WB_TRY(
      painter_.convert(reference, reference.decoded, frame.video.picture, frame.video.encoding()));
  if (frame.reach == Reach::kCoded && reference.reach == Reach::kCoded)
    measured->quality =
        WB_TRY(meter_.measure(measured->filtered.on(stream_), frame.decoded.on(stream_)));
  return measured;
}

Result<Pane> Composer::paint(const Query& query, Role role, const SharedFrame& frame, View view) {
  Style style = query.style;
  style.view = view;
  Pane pane = WB_TRY(painter_.paint(frame, style));
  pane.role = role;
  if (!query.wants_motion || query.given || frame->anatomy.motion || frame->number == 0 ||
      view == View::kSubbands)
    return pane;
  if (const SharedFrame previous = WB_TRY(lanes_[role]->source(frame->number - 1)))
    pane.matches = WB_TRY(painter_.find_motion(*frame, *previous));
  return pane;
}

Result<Studied> Composer::study(const Query& query, const Moment& moment) {
  if (query.style.view == View::kStereo) {
    const SharedFrame left = lanes_[kA] && lanes_[kA]->inspects() ? moment[kA] : nullptr;
    return study_stereo(query.study.stereo, left, moment[kB], painter_, device_);
  }
  const int count = query.study.kernel().pictures;
  Frames frames;
  for (int i = 0; i < count; ++i) {
    const SharedFrame frame =
        WB_TRY(lanes_[kB]->source(std::max<int64_t>(moment[kB]->number - count / 2 + i, 0)));
    frames.push_back(frame ? frame : frames.empty() ? moment[kB] : frames.back());
  }
  return study_kernel(query.study, frames, moment[kB], painter_, device_);
}

}  // namespace wavebrook::preview
