#include "codec/jobs/checks/compare.h"

namespace wavebrook {
namespace {

class ComparedVideo {
 public:
  Status open(const TranscodeRequest& request, const PendingDevice& device, const Notify& notify) {
    name_ = request.input;
    notify_ = [notify, name = name_](const std::string& line) {
      notify(fmt::format("{}: {}", name, line));
    };
    reader_ = WB_TRY(Reader::open(request.source_on(device), notify_));
    LoadPlan own = WB_TRY(LoadPlan::as_it_is(reader_->source()));
    own.stand_upright();
    video_ = WB_TRY(own.output_labels()).video;
    return {};
  }

  Status start(const PictureFormat& format, bool is_rgb, FrameRange range) {
    LoadPlan plan = WB_TRY(
        LoadPlan::create(reader_->source(), {.asked = format, .keeps_rgb = is_rgb}, notify_));
    if (plan.stand_upright()) notify_(kUprightAsShown);
    video_ = WB_TRY(plan.output_labels()).video;
    WB_TRY(reader_->seek(range));
    return reader_->start(plan, {.has_threads = true, .watches_changes = true, .notify = notify_},
                          range);
  }

  // The meters need the aligned rows of a pooled frame.
  Result<std::optional<Frame>> next(Stream& stream) {
    const std::optional<ReadFrame> read = WB_TRY(reader_->next());
    if (!read) return std::nullopt;
    return WB_TRY(pool_.adopt(stream, read->frame));
  }

  const std::string& name() const { return name_; }
  const SampleTraits& samples() const { return reader_->source().samples(); }
  const VideoFormat& video() const { return video_; }
  std::string format_name() const { return traits_of(video_.picture, samples().is_rgb).name; }
  Reader& reader() const { return *reader_; }

 private:
  std::string name_;
  Notify notify_;
  std::unique_ptr<Reader> reader_;
  VideoFormat video_;
  FramePool pool_;
};

Status check_match(const ComparedVideo& a, const ComparedVideo& b, const Notify& notify) {
  const Size size = a.video().picture.size, other = b.video().picture.size;
  if (size != other)
    return failure("the sizes differ: {} is {}x{}, but {} is {}x{}", a.name(), size.width,
                   size.height, b.name(), other.width, other.height);
  if (std::abs(a.video().frame_rate.value() / b.video().frame_rate.value() - 1) > 0.005)
    notify("the frame rates differ; frames are paired by their numbers");
  if (a.video().is_full_range != b.video().is_full_range)
    notify("only one of the two has full range; their samples are compared as they are");
  return {};
}

Status different_lengths(const ComparedVideo& shorter, const ComparedVideo& longer,
                         int64_t frames) {
  Result<const media::FrameIndex*> index = longer.reader().make_index({});
  const bool is_counted = index.ok() && index.value()->frames > frames;
  return failure(
      "the lengths differ: {0} has {1} frames, but {2} has {3}; --frames {1} compares those that "
      "both have",
      shorter.name(), frames, longer.name(),
      is_counted ? std::to_string(index.value()->frames) : "more");
}

}  // namespace

Result<CompareReport> compare(const CompareRequest& request, const PendingDevice& device,
                              const Observer& observer) {
  const Stopwatch stopwatch;
  ComparedVideo a, b;
  WB_TRY(a.open(request.original, device, observer.notify));
  WB_TRY(b.open(request.other, device, observer.notify));
  // In the finer format, no difference is rounded away.
  const PictureFormat format = finer_format(a.video().picture, b.video().picture);
  const bool is_rgb = a.samples().is_rgb && b.samples().is_rgb;
  const std::string name = traits_of(format, is_rgb).name;
  if (a.format_name() != b.format_name())
    observer.notify(
        fmt::format("{} and {} are compared as {}", a.samples().name, b.samples().name, name));
  const FrameRange range{0,
                         std::min(request.frame_limit.value_or(INT64_MAX), FrameRange::kEndless)};
  WB_TRY(a.start(format, is_rgb, range));
  WB_TRY(b.start(format, is_rgb, range));
  WB_TRY(check_match(a, b, observer.notify));

  CompareReport report{a.video(), is_rgb};
  Stream& stream = a.reader().stream();
  QualityMeter meter(stream);
  XpsnrMeter xpsnr_meter(stream, report.video.frame_rate.value());
  while (true) {
    const std::optional<Frame> first = WB_TRY(a.next(stream));
    const std::optional<Frame> second = WB_TRY(b.next(stream));
    if (!first && !second) return report;
    if (!first) return different_lengths(a, b, report.frames);
    if (!second) return different_lengths(b, a, report.frames);
    const Quality quality = WB_TRY(meter.measure(first->on(stream), second->on(stream)));
    const Xpsnr xpsnr = WB_TRY(xpsnr_meter.measure(first->picture, second->picture));
    report.quality += quality;
    report.xpsnr += xpsnr;
    request.on_frame(report.frames, quality, xpsnr, is_rgb);
    ++report.frames;
    WB_TRY(observer.tell({report.frames, std::nullopt, stopwatch.seconds()}));
  }
}

}  // namespace wavebrook
