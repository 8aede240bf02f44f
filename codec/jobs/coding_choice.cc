#include "codec/jobs/coding_choice.h"

#include "codec/pipeline/upright.h"

namespace wavebrook {
namespace {

// What `decode --pix-fmt source` is to give.
SourceLayout layout_to_record(const Source& source, const CodingChoice& choice) {
  const Filters& filters = choice.rules.filters;
  if (!filters.is_empty() || choice.fidelity == Fidelity::kConverted)
    return {media::traits_of(choice.labels.video.picture, choice.is_rgb).name};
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
  std::vector<std::string> changes;
  const PictureFormat format = WB_TRY(
      choose_format(samples, needs, [&](const std::string& line) { changes.push_back(line); }));

  CodingChoice choice{.labels = source.track().labels,
                      .settings = request.settings,
                      .is_rgb = samples.is_rgb && needs.keeps_rgb};
  const bool is_reversible = request.is_lossless && samples.is_rgb == choice.is_rgb &&
                             media::holds_all_of(format, samples);
  for (const std::string& line : changes) (is_reversible ? advise : notify)(line);
  if (choice.is_rgb) choice.labels.keep_as_rgb();
  if (samples.is_grey && format.bit_depth > 8 && !request.is_lossless &&
      std::exchange(choice.labels.video.is_full_range, false))
    advise("grey is scaled to video range, as FFmpeg plays no other above 8 bits");

  LoadRules& rules = choice.rules;
  rules = {.video = choice.labels.video, .filters = request.filters};
  rules.video.picture = format;
  if ((!holds_rotation || request.filters.reshapes()) && stand_upright(rules, choice.labels)) {
    request.filters.reshapes() ? advise(kUprightToReshape)
                               : notify(
                                     "the picture is turned upright, as this container cannot keep "
                                     "its rotation; .mov can");
    if (rules.video.picture != format)
      notify("turned 4:2:2 cannot be coded, so chroma is widened to 4:4:4");
  }
  WB_TRY(rules.filters.check(rules.video));
  choice.labels.video = rules.filters.output_format(rules.video, notify);
  if (is_reversible) {
    rules.widens_from = source.layout();
    rules.proves_widening = request.proves;
    choice.fidelity = rules.filters.is_empty() ? Fidelity::kSource : Fidelity::kFiltered;
  }
  if (request.is_lossless) {
    AuxiliaryData& auxiliary = auxiliary_of(choice.settings);
    auxiliary.labels_colour = true;
    auxiliary.source = layout_to_record(source, choice);
  }
  return choice;
}

}  // namespace wavebrook
