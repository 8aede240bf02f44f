#include "codec/jobs/render.h"

#include "codec/core/decoder.h"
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

// Has the output take the source's own layout where that is asked for. RGB stays RGB unasked, if
// the output can hold it.
Status choose_restoring(const TranscodeRequest& request, Job& job, media::PictureOutput& output) {
  const Source& source = job.source();
  const std::optional<SourceLayout>& recorded = source.recorded_layout();
  if (request.pictures.restores_source) {
    if (!recorded) {
      job.notifier()("it does not record its source's layout, so it is written as coded");
      return {};
    }
    WB_TRY(check_label(*recorded, source).about(request.input));
    return output.restore(*recorded, true).about(request.output.path);
  }
  if (!recorded || !source.samples().is_rgb || request.pixel_format || request.pictures.format)
    return {};
  const bool is_whole = output.kind().is_images() && request.filters.is_empty() &&
                        check_label(*recorded, source).ok();
  static_cast<void>(output.restore(is_whole ? *recorded : source.layout()));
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

FormatNeeds needs_of(const TranscodeRequest& request, const media::PictureOutput& output) {
  const std::optional<media::PixelFormat>& written = request.pictures.format;
  FormatNeeds needs{.asked = request.pixel_format};
  if (written && !written->layout.is_rgb)
    needs.asked = {{}, written->layout.chroma, written->layout.bit_depth};
  needs.keeps_rgb = (output.keeps_rgb() || output.form().source) && !needs.asked;
  // `ivtc` chooses its fields by the pictures, and might choose others of their alpha.
  needs.keeps_alpha =
      output.keeps_alpha() && !request.pixel_format && request.filters.cycle().in == 1;
  return needs;
}

Status arrange_geometry(const TranscodeRequest& request, const media::SinkKind& kind, Job& job,
                        LoadPlan& plan) {
  const bool reshapes = request.filters.reshapes();
  const bool stays_as_stored =
      kind.holds_rotation() || kind.is_bare_samples() || request.pictures.restores_source;
  const bool is_turned = (reshapes || !stays_as_stored) && plan.stand_upright();
  if (is_turned) job.adviser()(reshapes ? kUprightToReshape : kUprightAsShown);
  return kind.is_viewing_copy() ? crop_to_even_size(plan, job.notifier()) : Status();
}

Result<LoadPlan> prepare(const TranscodeRequest& request, Job& job, media::PictureOutput& output) {
  WB_TRY(choose_restoring(request, job, output));
  const media::SinkKind& kind = output.kind();
  const Notifiers notifiers = job.notifiers();
  LoadPlan plan = WB_TRY(LoadPlan::create(
      job.source(), needs_of(request, output),
      output.is_lossless() ? notifiers.loss : notifiers.expected_loss, request.filters));
  const bool is_converted = request.pixel_format || request.pictures.format ||
                            output.form().source || !request.filters.is_empty();
  plan.keeps_own_format = (kind.is_bare_samples() || kind.is_images()) && !is_converted;
  WB_TRY(arrange_geometry(request, kind, job, plan));
  SampleTraits wanted = traits_of(plan.labels.video.picture, plan.is_rgb);
  wanted.has_alpha = plan.keeps_alpha;
  plan.keep_depth_of_hdr(job.source().samples());

  // RGB is rounded only once if it is loaded with the matrix that an unlabelled output needs.
  if (job.source().samples().is_rgb && !plan.is_rgb && !kind.has_tracks &&
      !request.pictures.keeps_samples) {
    VideoFormat video = plan.labels.video;
    const Size size = WB_TRY(plan.output_labels()).video.picture.size;
    video.colour.matrix = usual_colour(size.width, size.height).matrix;
    plan.labels.relabel(video);
  }
  const media::Track track = job.output_track(WB_TRY(plan.output_labels(notifiers.loss)));
  WB_TRY(plan.labels.check_conversion(track.labels.video).about(request.input));
  WB_TRY(output.start(track, wanted, notifiers).about(request.output.path));
  plan.keeps_hdr = output.video().light().is_hdr() || !plan.labels.video.light().is_hdr();
  return plan;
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
  if (decodes && !job->source().info().holds_dirac())
    return failure("{}: it is not VC-2 or Dirac", request.input);
  const LoadPlan plan = WB_TRY(prepare(job->request(), *job, *output));
  const std::shared_ptr<media::FrameMd5> md5s = WB_TRY(job->list_outputs());

  media::PictureForm form = output->form();
  form.how.is_from_premultiplied = plan.premultiplies;
  const auto make_stage = [&](Stream& stream, bool has_threads) {
    return make_unloaders(stream, has_threads, form, md5s);
  };
  const auto write = [&](HostImage& frame) { return output->write(frame).about(path); };
  const MakeWorkload decoding = [&](Stream& stream) {
    return decoding_workload(stream, job->source().frames().start(), form);
  };
  const Steps<HostImage> steps{make_stage, compare_images, write, decodes ? decoding : nullptr};
  TranscodeReport report = WB_TRY(job->run(plan, steps, *output));
  report.video = output->video();
  if (form.format && form.format->name != pixel_format_name(report.video.picture))
    report.layout = form.format->name;
  if (form.source) report.layout = form.source->pixel_format;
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
  settled.pictures.keeps_samples = decodes;
  settled.wants_progressive = kind.is_viewing_copy() && !request.pictures.codec;
  return with_other_tracks(settled, kind.has_tracks, run);
}

}  // namespace wavebrook
