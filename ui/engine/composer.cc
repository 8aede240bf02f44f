#include "ui/engine/composer.h"

namespace wavebrook::preview {
namespace {

Size upright_size(const PreviewFrame& frame) {
  return frame.orientation.of(frame.video.picture.size);
}

bool can_pair(const SharedFrame& one, const SharedFrame& other) {
  return one && other && upright_size(*one) == upright_size(*other);
}

// Gives the role that B is shown beside and differenced with. B itself stands for its source.
Role counterpart_of_b(const Lanes& lanes) {
  if (lanes[kA]) return kA;
  return lanes[kOriginal] ? kOriginal : kB;
}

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
  if (role == kB && lanes[kA] && lanes[kB]->inspects()) return kA;
  return std::nullopt;
}

Result<Painted> Composer::compose(const Query& query, const Moment& moment) {
  const View view = query.style.view;
  Painted painted{query.given};
  if (!query.given) {
    painted.frame = WB_TRY(measure(kB, moment));
    painted.of_a = WB_TRY(measure(kA, moment));
    painted.remark = remark_on(moment, lanes_);
  }
  Pane& pane = painted.panes.emplace_back();
  if (is_study(view) && !query.given) {
    Studied studied = WB_TRY(study(query, moment));
    pane = std::move(studied.pane);
    painted.kernel = studied.kernel;
  } else if (view == View::kDifference) {
    pane = WB_TRY(paint_difference(query, moment));
  } else {
    pane = WB_TRY(paint(query, kB, moment[kB], is_study(view) ? View::kDecoded : view));
  }
  if (!query.compares) return painted;
  const Role other = moment[counterpart_of_b(lanes_)] ? counterpart_of_b(lanes_) : kB;
  View other_view = view == View::kDifference ? View::kDecoded : view;
  if (other == kB || is_study(view)) other_view = View::kSource;
  Pane other_pane = WB_TRY(paint(query, other, moment[other], other_view));
  painted.panes.push_back(std::move(other_pane));
  return painted;
}

// Gives the role's frame, with its quality measured against its reference.
Result<SharedFrame> Composer::measure(Role role, const Moment& moment) {
  const std::optional<Role> reference = reference_of(role, lanes_);
  if (!moment[role] || !reference) return moment[role];
  const auto measured = std::make_shared<PreviewFrame>(*moment[role]);
  measured->quality.reset();
  const SharedFrame& other = moment[*reference];
  if (!can_pair(measured, other)) return measured;
  if (measured->reach != Reach::kCoded || other->reach != Reach::kCoded) return measured;
  const PreviewFrame paired = WB_TRY(painter_.pair(*measured, *other));
  measured->quality =
      WB_TRY(meter_.measure(paired.filtered.on(stream_), paired.decoded.on(stream_)));
  return measured;
}

// With nothing to subtract, the pane shows the picture, as grey would say that the two are equal.
Result<Pane> Composer::paint_difference(const Query& query, const Moment& moment) {
  const Role other = query.given ? kB : counterpart_of_b(lanes_);
  if (other == kB) return paint(query, kB, moment[kB], View::kDifference);
  if (!can_pair(moment[kB], moment[other])) return paint(query, kB, moment[kB], View::kDecoded);
  PreviewFrame pair = WB_TRY(painter_.pair(*moment[kB], *moment[other]));
  const auto paired = std::make_shared<PreviewFrame>(std::move(pair));
  // Motion is found in the unturned source, so it would not fit a pair that has been turned.
  if (paired->orientation != moment[kB]->orientation) return painter_.paint(paired, query.style);
  return paint(query, kB, paired, View::kDifference);
}

Result<Pane> Composer::paint(const Query& query, Role role, const SharedFrame& frame, View view) {
  Style style = query.style;
  style.view = view;
  Pane pane = WB_TRY(painter_.paint(frame, style));
  pane.role = role;
  const bool needs_search = query.wants_motion && !frame->stats.motion && takes_overlays(view);
  if (!needs_search || query.given) return pane;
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
