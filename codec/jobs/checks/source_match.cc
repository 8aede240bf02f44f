#include "codec/jobs/checks/source_match.h"

#include "codec/jobs/coding_choice.h"
#include "codec/pipeline/unloader.h"

namespace wavebrook {
namespace {

// One that would have brought the source to the master's format.
EncodeRequest request_for(const TranscodeRequest& given, const Source& master) {
  EncodeRequest request{given};
  const VideoFormat& video = master.upcoming()->coded()->sequence.video;
  request.output.may_overwrite = request.is_lossless = true;
  request.is_strict = false;
  if (!master.samples().is_rgb) request.pixel_format = video.picture;
  if (video.scan != Scan::kProgressive) request.filters.field_order = video.scan;
  return request;
}

// Fails with a mismatch at the first frame that differs.
class MasterReader {
 public:
  MasterReader(Source& master, Stream& stream) : master_(master), unloader_(stream, {}) {}

  Status compare(const HostImage& expected) {
    const std::shared_ptr<const SourceFrame> frame = WB_TRY(master_.read());
    if (!frame) return mismatch("it ends after {} frames, before its source", expected.number);
    const Image& theirs = expected.image;
    const HostImage ours = WB_TRY(unloader_.unload(frame->coded()->frame));
    if (ours.image.format() != theirs.format())
      return mismatch("it is {}, but its source gives {}", describe(ours.image.format()),
                      describe(theirs.format()));
    const std::optional<std::string> place = first_difference(ours.image, theirs);
    if (!place) return {};
    const double seconds = static_cast<double>(frame->pts) * master_.track().time_base.value();
    return mismatch(
        "frame {} at {} differs from the source at {}", frame->number,
        time_text(master_.input().has_timestamps() ? master_.input().seconds_at(frame->pts)
                                                   : seconds),
        *place);
  }

  Status finish() {
    const std::shared_ptr<const SourceFrame> frame = WB_TRY(master_.read());
    return frame ? mismatch("it goes on after the {} frames of its source", frame->number)
                 : Status();
  }

 private:
  Source& master_;
  Unloader unloader_;
};

}  // namespace

Result<SourceMatch> match_source(const TranscodeRequest& request, const PendingDevice& device,
                                 const Observer& observer) {
  const std::string& path = request.output.path;
  const std::unique_ptr<Source> master = WB_TRY(Source::open({path, {}, {&device}}, ignore_notice));
  if (master->coded() == nullptr) return failure("{}: it is not VC-2 or Dirac", path);
  const EncodeRequest coding = request_for(request, *master);
  const Observer silent{.on_start = observer.on_start, .on_progress = observer.on_progress};
  const std::unique_ptr<Transcode> source = WB_TRY(Transcode::open(coding, device, silent));
  if (master->samples().is_rgb && !source->source().samples().is_rgb)
    return SourceMatch{"it is RGB, but its source is not"};
  const bool has_rotation = master->track().labels.orientation() != Orientation();
  const CodingChoice choice =
      WB_TRY(about(request.input, choose_coding(coding, source->source(), has_rotation,
                                                ignore_notice, ignore_notice)));

  const std::unique_ptr<Stream> stream = WB_TRY(WB_TRY(device.get()).open_stream());
  MasterReader reader(*master, *stream);
  const auto make_stage = [](Stream& on, bool has_threads) {
    return make_unloaders(on, has_threads, {}, nullptr);
  };
  const auto compare = [&](HostImage& expected) {
    source->deliver(1);
    return reader.compare(expected);
  };
  Status status = source->run(choice.rules, Job<HostImage>{make_stage, {}, compare});
  if (status.ok()) status = reader.finish();
  if (source->source().is_damaged()) observer.notify(request.input + " is damaged");
  if (status.code() == Status::Code::kMismatch) return SourceMatch{status.message()};
  WB_TRY(status);
  return SourceMatch{std::nullopt, choice.fidelity == Fidelity::kConverted};
}

}  // namespace wavebrook
