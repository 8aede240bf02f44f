#include "ui/engine/composer.h"

namespace wavebrook::preview {
namespace {

Size upright_size(const PreviewFrame& frame) {
  return frame.orientation.of(frame.video.picture.size);
}

bool can_pair(const SharedFrame& one, const SharedFrame& other) {
  return one && other && upright_size(*one) == upright_size(*other);
}

// What B is shown beside, and its difference is from. B itself stands for its source.
Role rival_of_b(const Lanes& lanes) { return lanes[kA] ? kA : lanes[kOriginal] ? kOriginal : kB; }

std::string remark_on(const Moment& moment, const Lanes& lanes) {
  constexpr const char* kNames[] = {"B", "A", "The original"};
  for (const Role role : {kOriginal, kA}) {
    if (lanes[role] && !moment[role])
      return fmt::format("{} has no frame at this time", kNames[role]);
  }
  for (const auto& [one, other] :
       {std::pair(kOriginal, kB), std::pair(kOriginal, kA), std::pair(kA, kB)}) {
    if (!moment[one] || !moment[other] || can_pair(moment[one], moment[other])) continue;
    const Size first = upright_size(*moment[one]), second = upright_size(*moment[other]);
    return fmt::format(
        "{} is {}×{} and {} is {}×{}, so the two are not measured against each other", kNames[one],
        first.width, first.height, kNames[other], second.width, second.height);
  }
  return "";
}

}  // namespace

std::optional<Role> reference_of(Role role, const Lanes& lanes) {
  if (lanes[kOriginal]) return kOriginal;
  return role == kB && lanes[kA] && lanes[kB]->inspects() ? std::optional(kA) : std::nullopt;
}

Result<Painted> Composer::compose(const Query& query, const Moment& moment) {
  const View view = query.style.view;
  Painted painted{query.given};
  if (!query.given) {
    painted = {WB_TRY(measure(kB, moment)), WB_TRY(measure(kA, moment))};
    painted.remark = remark_on(moment, lanes_);
  }
  if (is_study(view) && !query.given) {
    Studied studied = WB_TRY(study(query, moment));
    painted.panes.push_back(std::move(studied.pane));
    painted.kernel = studied.kernel;
  } else {
    painted.panes.push_back(
        WB_TRY(view == View::kDifference
                   ? paint_difference(query, moment)
                   : paint(query, kB, moment[kB], is_study(view) ? View::kDecoded : view)));
  }
  if (!query.compares) return painted;
  const Role rival = moment[rival_of_b(lanes_)] ? rival_of_b(lanes_) : kB;
  const View its_view = rival == kB || is_study(view) ? View::kSource
                        : view == View::kDifference   ? View::kDecoded
                                                      : view;
  painted.panes.push_back(WB_TRY(paint(query, rival, moment[rival], its_view)));
  return painted;
}

// The role's frame, with its quality against its reference.
Result<SharedFrame> Composer::measure(Role role, const Moment& moment) {
  const std::optional<Role> reference = reference_of(role, lanes_);
  if (!moment[role] || !reference) return moment[role];
  const auto measured = std::make_shared<PreviewFrame>(*moment[role]);
  measured->quality.reset();
  const SharedFrame& other = moment[*reference];
  if (!can_pair(measured, other) || measured->reach != Reach::kCoded ||
      other->reach != Reach::kCoded)
    return measured;
  const PreviewFrame paired = WB_TRY(painter_.pair(*measured, *other));
  measured->quality =
      WB_TRY(meter_.measure(paired.filtered.on(stream_), paired.decoded.on(stream_)));
  return measured;
}

// Where there is nothing to subtract it gives the picture, as grey would say that the two are
// equal.
Result<Pane> Composer::paint_difference(const Query& query, const Moment& moment) {
  const Role rival = query.given ? kB : rival_of_b(lanes_);
  if (rival == kB) return paint(query, kB, moment[kB], View::kDifference);
  if (!can_pair(moment[kB], moment[rival])) return paint(query, kB, moment[kB], View::kDecoded);
  const auto paired =
      std::make_shared<PreviewFrame>(WB_TRY(painter_.pair(*moment[kB], *moment[rival])));
  return paired->orientation == moment[kB]->orientation
             ? paint(query, kB, paired, View::kDifference)
             : painter_.paint(paired, query.style);
}

Result<Pane> Composer::paint(const Query& query, Role role, const SharedFrame& frame, View view) {
  Style style = query.style;
  style.view = view;
  Pane pane = WB_TRY(painter_.paint(frame, style));
  pane.role = role;
  if (!query.wants_motion || query.given || frame->stats.motion || !takes_overlays(view))
    return pane;
  const SharedFrame previous = WB_TRY(lanes_[role]->source(frame->number, -1));
  const SharedFrame present = WB_TRY(lanes_[role]->source(frame->number, 0));
  if (previous && present) pane.matches = WB_TRY(painter_.find_motion(*present, *previous));
  return pane;
}

Result<Studied> Composer::study(const Query& query, const Moment& moment) {
  if (query.style.view == View::kStereo) {
    const bool has_left_file = lanes_[kA] && lanes_[kA]->inspects();
    if (has_left_file && !moment[kA]) return failure("A has no frame at this time");
    return study_stereo(query.study.stereo, has_left_file ? moment[kA] : nullptr, moment[kB],
                        painter_, device_);
  }
  // Beyond either end of the clip, the present frame stands in.
  const int count = query.study.kernel().pictures;
  Frames frames;
  for (int i = 0; i < count; ++i) {
    const SharedFrame frame = WB_TRY(lanes_[kB]->source(moment[kB]->number, i - count / 2));
    frames.push_back(frame ? frame : moment[kB]);
  }
  return study_kernel(query.study, frames, moment[kB], painter_, device_);
}

}  // namespace wavebrook::preview
