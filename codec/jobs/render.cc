#include "codec/jobs/render.h"

#include "codec/core/decoder.h"
#include "codec/media/reversible.h"
#include "codec/pipeline/unloader.h"

namespace wavebrook {
namespace {

std::optional<Difference> compare_images(const HostImage& actual, const HostImage& expected) {
  const std::optional<std::string> place =
      actual.restored ? media::first_difference(*actual.restored, *expected.restored)
                      : first_difference(actual.image, expected.image);
  return place ? std::optional(Difference{actual.number, *place}) : std::nullopt;
}

// A label is only text, so it may be anything.
Status check_label(const SourceLayout& layout, const Source& source) {
  const Sequence& sequence = source.upcoming()->coded->sequence;
  const auto traits = media::traits_of(layout.pixel_format, sequence.video.picture.size);
  const bool is_held = traits && traits->is_rgb == sequence.is_rgb() &&
                       media::holds_all_of(sequence.video.picture, *traits);
  if (is_held) return {};
  return failure("it says that its source was {}, which it cannot hold", layout.pixel_format);
}

bool is_turned(const TranscodeRequest& request, const media::SinkKind& kind, const Source& source) {
  const bool stays_as_stored =
      kind.holds_rotation() || kind.is_bare_samples() || request.pictures.restores_source;
  return (request.filters.reshapes() || !stays_as_stored) &&
         source.track().labels.orientation() != Orientation();
}

// Has the output take the source's own layout where that is asked for. A master gets it unasked,
// and so do decoded RGB and grey, if the output can hold it.
Status choose_restoring(const TranscodeRequest& request, Job& job, media::PictureOutput& output) {
  const Source& source = job.source();
  const std::optional<SourceLayout>& recorded = source.recorded_layout();
  const SourceLayout layout = recorded.value_or(source.layout());
  const bool is_coded = source.info().holds_dirac();
  const Status label = is_coded ? check_label(layout, source) : Status();
  if (request.pictures.restores_source) {
    if (is_coded && !recorded) {
      job.notifier()("it does not record its source's layout, so it is written as coded");
      return {};
    }
    WB_TRY(label.about(request.input));
    return output.restore(layout, !is_coded, true).about(request.output.path);
  }
  if (request.pixel_format || request.pictures.format) return {};
  const media::SinkKind& kind = output.kind();
  const bool is_rgb = source.samples().is_rgb;
  const bool is_decoded = request.pictures.is_decoded;
  const bool is_grey_image = source.samples().is_grey && source.track().labels.video.is_full_range;
  const bool suits_images = (is_rgb || is_grey_image) && (is_coded || is_decoded);
  const bool wants_own = request.is_lossless || (is_decoded && !is_coded && kind.has_tracks) ||
                         (suits_images && kind.is_images());
  const bool is_untouched =
      request.filters.is_empty() && (is_coded || !is_turned(request, kind, source));
  const bool can_give = is_coded ? recorded && label.ok()
                                 : media::can_repack(layout.pixel_format, layout.pixel_format);
  if (wants_own && is_untouched && can_give && output.restore(layout, !is_coded, false).ok())
    return {};
  if (is_coded && recorded && is_rgb)
    static_cast<void>(output.restore(source.layout(), false, false));
  return {};
}

// The 4:2:0 that phones play has no odd sizes.
Status crop_to_even_size(LoadPlan& plan, const Notify& notify) {
  const Size size = WB_TRY(plan.output_labels()).video.picture.size;
  const Size even{size.width / 2 * 2, size.height / 2 * 2};
  if (even == size) return {};
  if (even.area() == 0)
    return failure("this output cannot hold a picture of {}x{}", size.width, size.height);
  notify(fmt::format("this output needs an even size, so {}x{} is cropped to {}x{}", size.width,
                     size.height, even.width, even.height));
  plan.filters.list.push_back(
      WB_TRY(make_cropper("crop", fmt::format("{}x{}+0+0", even.width, even.height))));
  return {};
}

Status scale_to_square_pixels(LoadPlan& plan, const Notify& notify) {
  const VideoFormat video = WB_TRY(plan.output_labels()).video;
  const Size size = video.picture.size;
  if (std::abs(video.pixel_aspect.value() - 1) * size.width < 2) return {};
  notify(
      "this output has only square pixels, so the picture is scaled to its shape; .mov keeps them");
  // The picture is enlarged, so that no detail is lost.
  const std::string sides = video.pixel_aspect.value() > 1 ? fmt::format("0x{}", size.height)
                                                           : fmt::format("{}x0", size.width);
  plan.filters.list.push_back(WB_TRY(make_scaler("scale", sides)));
  return {};
}

FormatNeeds needs_of(const TranscodeRequest& request, const media::PictureOutput& output) {
  const std::optional<media::PixelFormat>& written = request.pictures.format;
  FormatNeeds needs{.asked = request.pixel_format, .is_lossless = request.is_lossless && !written};
  if (written && !written->layout.is_rgb)
    needs.asked = {{}, written->layout.chroma, written->layout.bit_depth};
  needs.keeps_rgb = (output.keeps_rgb() || output.form().source) && !needs.asked;
  needs.keeps_alpha = output.keeps_alpha() && !request.pixel_format;
  return needs;
}

Status arrange_geometry(const TranscodeRequest& request, const media::PictureOutput& output,
                        Job& job, LoadPlan& plan) {
  const media::SinkKind& kind = output.kind();
  const bool reshapes = request.filters.reshapes();
  if (is_turned(request, kind, job.source())) {
    plan.stand_upright();
    const Notify notify = request.is_lossless && !reshapes ? job.notifier() : job.adviser();
    notify(reshapes ? kUprightToReshape : kUprightAsShown);
  }
  if (!output.keeps_pixel_aspect()) WB_TRY(scale_to_square_pixels(plan, job.adviser()));
  return kind.is_viewing_copy() ? crop_to_even_size(plan, job.notifier()) : Status();
}

Result<LoadPlan> prepare(const TranscodeRequest& request, Job& job, media::PictureOutput& output) {
  WB_TRY(choose_restoring(request, job, output));
  const media::SinkKind& kind = output.kind();
  const Notifiers notifiers = job.notifiers();
  const media::PictureForm& form = output.form();
  Notify on_change = output.is_lossless() ? notifiers.loss : notifiers.expected_loss;
  if (form.is_passed) on_change = ignore_notice;
  LoadPlan plan =
      WB_TRY(LoadPlan::create(job.source(), needs_of(request, output), on_change, request.filters));
  if (form.is_passed) plan.passes_as = form.source;
  plan.proves_layout = request.pictures.proves;
  if (form.is_passed && request.compares_speed)
    return bad_usage("-p times kernels, and this job has none");
  if (form.is_passed && request.checker)
    notifiers.advice("-e compares kernels, and this job has none");
  const bool is_converted =
      request.pixel_format || request.pictures.format || form.source || !request.filters.is_empty();
  plan.keeps_own_format = (kind.is_bare_samples() || kind.is_images()) && !is_converted;
  WB_TRY(arrange_geometry(request, output, job, plan));
  SampleTraits wanted = traits_of(plan.labels.video.picture, plan.is_rgb);
  wanted.has_alpha = plan.keeps_alpha;
  plan.keep_depth_of_hdr(job.source().samples());

  // RGB is rounded only once if it is loaded with the matrix that an unlabelled output needs.
  if (job.source().samples().is_rgb && !plan.is_rgb && !kind.has_tracks &&
      !request.pictures.is_decoded) {
    VideoFormat video = plan.labels.video;
    const Size size = WB_TRY(plan.output_labels()).video.picture.size;
    video.colour.matrix = usual_colour(size.width, size.height).matrix;
    plan.labels.relabel(video);
  }
  const media::Track track = job.output_track(WB_TRY(plan.output_labels(notifiers.loss)));
  if (!form.source) WB_TRY(plan.labels.check_conversion(track.labels.video).about(request.input));
  WB_TRY(output.start(track, wanted, notifiers).about(request.output.path));
  plan.keeps_hdr = output.video().light().is_hdr() || !plan.labels.video.light().is_hdr();
  return plan;
}

Fidelity fidelity_of(const SampleTraits& source, const LoadPlan& plan,
                     const media::PictureForm& form) {
  const std::string written =
      form.source ? form.source->pixel_format : form.format_for(plan.labels.video.picture).name;
  const bool loads_all = plan.labels.video.picture.bit_depth == source.bit_depth &&
                         plan.keeps_alpha == source.has_alpha;
  if (!form.source && (!loads_all || !media::can_repack(source.name, written)))
    return Fidelity::kConverted;
  return plan.filters.is_empty() ? Fidelity::kSource : Fidelity::kFiltered;
}

// Decodes the start of a stream to host memory, round and round.
Workload decoding_workload(Stream& stream, std::span<const uint8_t> bytes,
                           const media::PictureForm& form) {
  const auto decoder = std::make_shared<Decoder>(stream);
  const auto unloader = std::make_shared<Unloader>(stream, form);
  return [=, at = size_t{0}](int frames) mutable -> Status {
    constexpr size_t kPieceBytes = 256 << 10;
    while (frames > 0) {
      while (decoder->wants_more()) {
        const size_t size = std::min(bytes.size() - at, kPieceBytes);
        decoder->submit({SharedBytes::lasting(bytes.subspan(at, size))});
        at = (at + size) % bytes.size();
        if (at == 0) decoder->flush();
      }
      const std::optional<Decoded> decoded = WB_TRY(decoder->collect());
      if (!decoded) continue;
      WB_TRY(unloader->unload(decoded->frame));
      --frames;
    }
    return {};
  };
}

Result<TranscodeReport> render_once(const TranscodeRequest& request, const PendingDevice& device,
                                    const Observer& observer, bool decodes) {
  const std::string& path = request.output.path;
  const auto output =
      WB_TRY(about(path, media::PictureOutput::create(request.output, request.pictures)));
  const std::unique_ptr<Job> job = WB_TRY(Job::open(request, device, observer));
  const media::InputInfo& input = job->source().info();
  if (decodes && !input.holds_dirac() && !input.holds_ffv1())
    return failure("{}: it is not VC-2, Dirac or FFV1", request.input);
  LoadPlan plan = WB_TRY(prepare(job->request(), *job, *output));
  // A master lists the frames that it is made from.
  if (request.is_lossless) plan.md5s = WB_TRY(job->list_inputs());
  const std::shared_ptr<media::FrameMd5> md5s =
      request.is_lossless ? nullptr : WB_TRY(job->list_outputs());

  media::PictureForm form = output->form();
  form.how.is_from_premultiplied = plan.premultiplies;
  const auto make_stage = [&](Stream& stream, bool has_threads) {
    return make_unloaders(stream, has_threads, form, md5s);
  };
  const auto write = [&](HostImage& frame) { return output->write(frame).about(path); };
  const MakeWorkload decoding = [&](Stream& stream) {
    return decoding_workload(stream, job->source().frames().start(), form);
  };
  const Steps<HostImage> steps{make_stage, compare_images, write,
                               decodes && input.holds_dirac() ? decoding : nullptr};
  TranscodeReport report = WB_TRY(job->run(plan, steps, *output));
  report.video = output->video();
  if (form.format && form.format->name != pixel_format_name(report.video.picture))
    report.layout = form.format->name;
  if (form.source) report.layout = form.source->pixel_format;
  report.fidelity = fidelity_of(job->source().samples(), plan, form);
  report.is_master_damaged |= decodes && report.is_input_damaged && !input.is_link;
  return report;
}

}  // namespace

Result<TranscodeReport> render(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer, bool decodes) {
  if (request.pictures.restores_source && !decodes)
    return bad_usage("--pix-fmt source goes with `decode`");
  const std::string& path = request.output.path;
  const media::SinkKind kind = WB_TRY(
      about(path, media::find_sink(path, media::Content::kPictures, request.pictures.is_raw)));
  const auto run = [&](const TranscodeRequest& attempt) {
    return render_once(attempt, device, observer, decodes);
  };
  TranscodeRequest settled = request;
  settled.record_if_unrepeatable();
  settled.pictures.is_decoded = decodes;
  settled.wants_progressive = kind.is_viewing_copy() && !request.pictures.codec;
  return with_other_tracks(settled, kind.has_tracks, run);
}

}  // namespace wavebrook
