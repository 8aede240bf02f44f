#include "codec/pipeline/load_plan.h"

namespace wavebrook {

Result<LoadPlan> LoadPlan::create(const Source& source, const FormatNeeds& needs,
                                  const Notify& notify, Filters filters) {
  LoadPlan plan{source.track().labels, std::move(filters),
                source.samples().is_rgb && needs.keeps_rgb};
  plan.keeps_alpha = source.samples().has_alpha && needs.keeps_alpha;
  plan.premultiplies = plan.keeps_alpha && plan.filters.interpolates();
  if (plan.is_rgb) plan.labels.keep_as_rgb();
  plan.labels.video.picture = WB_TRY(choose_format(source.samples(), needs, notify));
  return plan;
}

Result<LoadPlan> LoadPlan::as_it_is(const Source& source) {
  LoadPlan plan = WB_TRY(create(source, {.keeps_rgb = true}, ignore_notice));
  plan.keeps_own_format = true;
  return plan;
}

bool LoadPlan::stand_upright() {
  const Orientation orientation = labels.orientation();
  if (orientation == Orientation()) return false;
  filters.list.insert(std::ranges::find_if(filters.list, &Filter::reshapes),
                      make_orienter(orientation));
  keeps_own_format = false;
  labels.forget_rotation();
  Chroma& chroma = labels.video.picture.chroma;
  if (orientation.transposes && chroma == Chroma::k422) chroma = Chroma::k444;
  return true;
}

void LoadPlan::keep_depth_of_hdr(const SampleTraits& source) {
  int& bit_depth = labels.video.picture.bit_depth;
  if (labels.video.light().is_hdr() && bit_depth == 8)
    bit_depth = std::min(round_up(source.bit_depth, 2), 16);
}

Result<media::Labels> LoadPlan::output_labels(const Notify& notify) const {
  WB_TRY(filters.check(labels.video));
  media::Labels output = labels;
  output.relabel(filters.output_format(labels.video, notify));
  return output;
}

}  // namespace wavebrook
