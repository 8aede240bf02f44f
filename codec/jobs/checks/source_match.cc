#include "codec/jobs/checks/source_match.h"

#include "codec/jobs/coding_choice.h"
#include "codec/pipeline/unloader.h"

namespace wavebrook {
namespace {

// Gives a request that would have brought the source to the master's format.
EncodeRequest request_for(const TranscodeRequest& given, const Source& master) {
  EncodeRequest request{given};
  const VideoFormat& video = master.upcoming()->coded->sequence.video;
  request.output.may_overwrite = request.is_lossless = true;
  request.is_strict = false;
  if (!master.samples().is_rgb) request.pixel_format = video.picture;
  if (video.scan != Scan::kProgressive) request.filters.field_order = video.scan;
  return request;
}

// Takes the source's frames as a sink would, and fails with a mismatch at the first that differs.
class MasterReader final : public media::Sink {
 public:
  explicit MasterReader(Reader& master) : master_(master), unloader_(master.stream(), {}) {}

  Status compare(const HostImage& expected) {
    const std::optional<LoadedFrame> loaded = WB_TRY(master_.load(frames_));
    if (!loaded) return mismatch("it ends after {} frames, before its source", expected.number);
    ++frames_;
    const Image& theirs = expected.image;
    const HostImage ours = WB_TRY(unloader_.unload(loaded->frame));
    if (ours.image.format() != theirs.format())
      return mismatch("it is {}, but its source gives {}", describe(ours.image.format()),
                      describe(theirs.format()));
    const std::optional<std::string> place = first_difference(ours.image, theirs);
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
  const std::unique_ptr<Reader> coded = WB_TRY(Reader::open({path, {}, device}, ignore_notice));
  const Source& master = coded->source();
  if (!master.info().holds_dirac()) return failure("{}: it is not VC-2 or Dirac", path);
  const EncodeRequest coding = request_for(request, master);
  const Observer silent{.on_start = observer.on_start, .on_progress = observer.on_progress};
  const std::unique_ptr<Job> job = WB_TRY(Job::open(coding, device, silent));
  if (master.samples().is_rgb && !job->source().samples().is_rgb)
    return SourceMatch{"it is RGB, but its source is not"};
  const bool has_rotation = master.track().labels.orientation() != Orientation();
  const CodingChoice choice =
      WB_TRY(about(request.input, choose_coding(coding, job->source(), has_rotation, ignore_notice,
                                                ignore_notice)));

  const LoadPlan as_it_is = WB_TRY(LoadPlan::as_it_is(master));
  WB_TRY(coded->start(as_it_is, {.has_threads = true}, {0, FrameRange::kEndless}));
  MasterReader reader(*coded);
  const auto make_stage = [](Stream& on, bool has_threads) {
    return make_unloaders(on, has_threads, {}, nullptr);
  };
  const auto compare = [&](HostImage& expected) { return reader.compare(expected); };
  Status status = job->run(choice.plan, Steps<HostImage>{make_stage, {}, compare}, reader).status();
  if (status.ok()) status = reader.check_length();
  if (job->source().is_damaged()) observer.notify(request.input + " is damaged");
  if (status.code() == Status::Code::kMismatch) return SourceMatch{status.message()};
  WB_TRY(status);
  return SourceMatch{std::nullopt, choice.fidelity == Fidelity::kConverted};
}

}  // namespace wavebrook
