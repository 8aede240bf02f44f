#include "codec/jobs/checks/source_match.h"

#include "codec/jobs/coding_choice.h"
#include "codec/media/input/sound_digest.h"
#include "codec/media/reversible.h"
#include "codec/pipeline/unloader.h"

namespace wavebrook {
namespace {

// Gives a request that would have brought the source to the master's format.
EncodeRequest request_for(const TranscodeRequest& given, const Source& master) {
  EncodeRequest request{given};
  request.output.may_overwrite = request.is_lossless = true;
  request.is_strict = false;
  if (!master.info().holds_dirac()) return request;
  const VideoFormat& video = master.upcoming()->coded->sequence.video;
  if (!master.samples().is_rgb) request.pixel_format = video.picture;
  if (video.scan != Scan::kProgressive) request.filters.field_order = video.scan;
  return request;
}

// These plans bring the frames of a master and of its source to one form.
struct Plans {
  LoadPlan master, source;
  media::PictureForm form;
  bool is_converted;
};

Result<Plans> plans_for_coded(const EncodeRequest& request, const Source& master,
                              const Source& source) {
  const bool has_rotation = master.track().labels.orientation() != Orientation();
  const CodingChoice choice =
      WB_TRY(choose_coding(request, source, has_rotation, ignore_notice, ignore_notice));
  return Plans{
      WB_TRY(LoadPlan::as_it_is(master)), choice.plan, {}, choice.fidelity == Fidelity::kConverted};
}

Result<Plans> plans_for_ffv1(const Source& master, const Source& source) {
  const SampleTraits& samples = master.samples();
  const SourceLayout layout{samples.name};
  Plans plans{WB_TRY(LoadPlan::as_it_is(master))};
  plans.master.keeps_own_format = false;
  const FormatNeeds needs{.asked = plans.master.labels.video.picture, .keeps_rgb = samples.is_rgb};
  plans.source = WB_TRY(LoadPlan::create(source, needs, ignore_notice));
  const bool is_turned = plans.source.stand_upright();
  const bool is_coded = source.info().holds_dirac();
  const std::string own = is_coded ? source.recorded_layout().value_or(source.layout()).pixel_format
                                   : source.samples().name;
  plans.is_converted = !media::can_repack(own, samples.name);
  if (plans.is_converted || is_turned) return plans;
  plans.master.passes_as = plans.form.source = layout;
  plans.form.is_passed = !is_coded;
  if (is_coded) plans.source = WB_TRY(LoadPlan::as_it_is(source));
  if (!is_coded) plans.source.passes_as = layout;
  return plans;
}

Result<std::vector<media::SoundDigest>> sound_of(const std::string& path,
                                                 const media::InputHints& hints) {
  const auto digest =
      [&](const TranscodeRequest& request) -> Result<std::vector<media::SoundDigest>> {
    return media::digest_sound(*WB_TRY(media::Input::open(path, ignore_notice, request.hints)));
  };
  return about(path, with_other_tracks(TranscodeRequest{.hints = hints}, true, digest));
}

Status compare_sound(const TranscodeRequest& request) {
  const std::vector<media::SoundDigest> expected = WB_TRY(sound_of(request.input, request.hints));
  const std::vector<media::SoundDigest> actual = WB_TRY(sound_of(request.output.path, {}));
  for (size_t i = 0; i < expected.size(); ++i) {
    if (i == actual.size())
      return mismatch("it lacks the sound of the source's {}", expected[i].name);
    if (!actual[i].matches(expected[i]))
      return mismatch("its sound differs from the source's {}", expected[i].name);
  }
  return {};
}

// Takes the source's frames as a sink would, and fails with a mismatch at the first that differs.
class MasterReader final : public media::Sink {
 public:
  explicit MasterReader(Reader& master)
      : master_(master),
        unloader_(master.stream(), {.source = master.plan().passes_as,
                                    .is_passed = master.plan().passes_as.has_value()}) {}

  Status compare(const HostImage& expected) {
    const std::optional<LoadedFrame> loaded = WB_TRY(master_.load(frames_));
    if (!loaded) return mismatch("it ends after {} frames, before its source", expected.number);
    ++frames_;
    const Image& theirs = expected.image;
    const HostImage ours = WB_TRY(unloader_.unload(loaded->frame));
    if (ours.restored ? ours.image.size != theirs.size : ours.image.format() != theirs.format())
      return mismatch("it is {}, but its source gives {}", describe(ours.image.format()),
                      describe(theirs.format()));
    const std::optional<std::string> place =
        ours.restored ? media::first_difference(*ours.restored, *expected.restored)
                      : first_difference(ours.image, theirs);
    if (!place) return {};
    const Source& source = master_.source();
    const int64_t pts = loaded->source.pts;
    double seconds = static_cast<double>(pts) * source.track().time_base.value();
    if (source.info().has_timestamps) seconds = source.info().seconds_at(pts);
    return mismatch("frame {} at {} differs from the source at {}", loaded->source.number,
                    time_text(seconds), *place);
  }

  Result<int64_t> finish() override {
    goes_on_ = WB_TRY(master_.load(frames_)).has_value();
    return 0;
  }

  Status check_length() const {
    if (!goes_on_) return {};
    return mismatch("it goes on after the {} frames of its source", frames_);
  }

 private:
  Reader& master_;
  Unloader unloader_;
  int64_t frames_ = 0;
  bool goes_on_ = false;
};

}  // namespace

Result<SourceMatch> match_source(const TranscodeRequest& request, const PendingDevice& device,
                                 const Observer& observer) {
  const std::string& path = request.output.path;
  constexpr double kCostOfBoth = 20;
  const std::unique_ptr<Reader> coded = WB_TRY(
      Reader::open({.path = path, .device = device, .pixel_cost = kCostOfBoth}, ignore_notice));
  const Source& master = coded->source();
  const bool is_ffv1 = master.info().holds_ffv1();
  if (!is_ffv1 && !master.info().holds_dirac())
    return failure("{}: it is not VC-2, Dirac or FFV1", path);
  const EncodeRequest coding = request_for(request, master);
  const Observer silent{.on_start = observer.on_start, .on_progress = observer.on_progress};
  const std::unique_ptr<Job> job = WB_TRY(Job::open(coding, device, silent));
  if (master.samples().is_rgb && !job->source().samples().is_rgb)
    return SourceMatch{"it is RGB, but its source is not"};
  const Source& source = job->source();
  const Plans plans =
      WB_TRY(about(request.input, is_ffv1 ? plans_for_ffv1(master, source)
                                          : plans_for_coded(coding, master, source)));
  WB_TRY(coded->start(plans.master, {.has_threads = true}, {0, FrameRange::kEndless}));
  MasterReader reader(*coded);
  const auto make_stage = [&](Stream& on, bool has_threads) {
    return make_unloaders(on, has_threads, plans.form, nullptr);
  };
  const auto compare = [&](HostImage& expected) { return reader.compare(expected); };
  Status status =
      job->run(plans.source, Steps<HostImage>{make_stage, {}, compare}, reader).status();
  if (status.ok()) status = reader.check_length();
  const bool compares_sound =
      request.start == 0 && !request.frame_limit && !media::is_pipe(request.input);
  if (status.ok() && compares_sound) status = compare_sound(request);
  if (source.is_damaged()) observer.notify(request.input + " is damaged");
  if (status.code() == Status::Code::kMismatch) return SourceMatch{status.message()};
  WB_TRY(status);
  return SourceMatch{std::nullopt, plans.is_converted, compares_sound};
}

}  // namespace wavebrook
