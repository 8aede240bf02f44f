#include "codec/pipeline/change_watch.h"

#include "codec/media/decode/ffmpeg_decoder.h"

namespace wavebrook {

Status ChangeWatch::inspect(const SourceFrame& frame) {
  if (const auto& decoded = frame.decoded) {
    const media::InputInfo& input = source_.info();
    for (const std::string& line :
         media::unkept_side_data(*decoded->frame, plan_.keeps_hdr, input.images.has_value()))
      notify_(line);
    const auto captions = media::captions_of(*decoded->frame);
    if (captions && !captions->empty() && !input.captions)
      notify_("the closed captions inside the pictures are left out");
    inspect_period(media::stated_period(*decoded->frame));
  }
  inspect_scan(frame);
  if (plan_.keeps_own_format) return {};
  WB_TRY(inspect_format(frame));
  inspect_properties(frame);
  return {};
}

void ChangeWatch::inspect_period(std::optional<int64_t> period) {
  if (!period) return;
  const bool has_changed = period_ && period_ != period;
  period_ = period;
  if (has_changed)
    notify_(
        fmt::format("the frame rate changes, but the frames have no times; all get {:g} a second",
                    plan_.labels.video.frame_rate.value()));
}

void ChangeWatch::inspect_scan(const SourceFrame& frame) {
  if (plan_.filters.deinterlaces() || plan_.filters.field_order || has_changed_scan_) return;
  if (!scan_) scan_ = frame.scan();
  if (scan_ == frame.scan()) return;
  has_changed_scan_ = true;
  notify_(fmt::format("the field order changes to {} after {} frames; all are labelled {}",
                      name_of(frame.scan()), frame.number, name_of(plan_.labels.video.scan)));
}

Status ChangeWatch::inspect_format(const SourceFrame& frame) {
  const SampleTraits now = frame.samples();
  const SampleTraits& first = source_.samples();
  if (now.size == first.size && now.name == first.name) {
    if (now.has_alpha && !first.has_alpha) notify_(kAlphaIsDropped);
    return {};
  }
  if (has_changed_format_) return {};
  has_changed_format_ = true;
  const std::string change = fmt::format("the format changes to {}x{} {} after {} frames",
                                         now.size.width, now.size.height, now.name, frame.number);
  if (is_lossless_) return failure("{}, so the result cannot be lossless", change);
  notify_(fmt::format("{}; later frames are scaled to {}", change,
                      describe(plan_.labels.video.picture)));
  return {};
}

void ChangeWatch::inspect_properties(const SourceFrame& frame) {
  const media::Properties& first = source_.first_properties();
  for (const auto& [name, value] : frame.properties(source_.info())) {
    const auto found = first.find(name);
    const bool is_same = found != first.end() && found->second == value;
    if (is_same || changed_.contains(name)) continue;
    changed_.insert(name);
    notify_(fmt::format("the {} changes after {} frames; all are labelled as the first", name,
                        frame.number));
  }
}

}  // namespace wavebrook
