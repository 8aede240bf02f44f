#include "codec/jobs/coding_choice.h"

#include "codec/media/reversible.h"

namespace wavebrook {
namespace {

// `decode --pix-fmt source` gives this layout.
SourceLayout layout_to_record(const Source& source, const CodingChoice& choice) {
  const Filters& filters = choice.plan.filters;
  if (!filters.is_empty() || choice.fidelity == Fidelity::kConverted)
    return {media::traits_of(choice.labels.video.picture, choice.plan.is_rgb).name};
  // Chroma was repeated by frames or by fields, as the scan then was.
  if (filters.field_order) return source.layout();
  return source.recorded_layout().value_or(source.layout());
}

}  // namespace

Result<CodingChoice> choose_coding(const EncodeRequest& request, const Source& source,
                                   bool holds_rotation, const Notify& notify,
                                   const Notify& advise) {
  const SampleTraits& samples = source.samples();
  const FormatNeeds needs =
      format_needs(request.settings, request.is_lossless, request.pixel_format);
  NoteList changes;
  LoadPlan plan = WB_TRY(LoadPlan::create(source, needs, changes.notifier(), request.filters));
  VideoFormat& video = plan.labels.video;
  const PictureFormat format = video.picture;
  const bool is_reversible =
      request.is_lossless && samples.is_rgb == plan.is_rgb && media::holds_all_of(format, samples);
  const Notify& tell_change = is_reversible ? advise : notify;
  for (const std::string& line : changes.lines()) tell_change(line);
  plan.keep_depth_of_hdr(samples);

  const bool reshapes = request.filters.reshapes();
  bool is_turned = false;
  if (reshapes || !holds_rotation) is_turned = plan.stand_upright();
  if (is_turned && reshapes) advise(kUprightToReshape);
  if (is_turned && !reshapes)
    notify("the picture is turned upright, as this container cannot keep its rotation; .mov can");
  if (video.picture.chroma != format.chroma)
    notify("turned 4:2:2 cannot be coded, so chroma is widened to 4:4:4");

  media::Labels labels = WB_TRY(plan.output_labels(notify));
  // Grey is converted in any case, so even an exact coding of it need not keep its range.
  const bool keeps_samples =
      request.is_lossless || (is_exact(request.settings) && !samples.is_grey);
  const VideoFormat coded =
      video_for_coding(labels.video, format.bit_depth, keeps_samples, {notify, notify, advise});
  if (!request.is_lossless) WB_TRY(plan.labels.check_conversion(coded));
  if (coded != labels.video) plan.filters.list.push_back(make_recolourer(coded));
  labels.relabel(coded);
  plan.keeps_hdr = coded.light().is_hdr() || !video.light().is_hdr();
  CodingChoice choice{plan, labels, request.settings};
  if (is_reversible) {
    choice.plan.widens_from = source.layout();
    choice.plan.proves_layout = request.proves;
    choice.fidelity = plan.filters.is_empty() ? Fidelity::kSource : Fidelity::kFiltered;
  }
  if (request.is_lossless) auxiliary_of(choice.settings).source = layout_to_record(source, choice);
  return choice;
}

}  // namespace wavebrook
