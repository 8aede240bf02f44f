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
    constexpr double kCostOfBoth = 16;
    SourceRequest source = request.source_on(device);
    source.pixel_cost = kCostOfBoth;
    reader_ = WB_TRY(Reader::open(source, notify_));
    LoadPlan own = WB_TRY(LoadPlan::as_it_is(reader_->source()));
    own.stand_upright();
    const media::Labels labels = WB_TRY(own.output_labels());
    video_ = labels.video;
    states_transfer_ = labels.states_transfer();
    return {};
  }

  // Bare samples say nothing of their colour, and a deep file without labels may well be HDR.
  bool may_have_colour_of(const ComparedVideo& other) const {
    const bool may_be_hdr =
        !states_transfer_ && video_.picture.bit_depth > 8 && other.video_.light().is_hdr();
    return reader_->source().request().hints.size || may_be_hdr;
  }

  // `wanted` gives the format, the range and the colour in which the video is measured.
  Status start(const VideoFormat& wanted, const Source& other, FrameRange range) {
    const Source& source = reader_->source();
    LoadPlan plan = WB_TRY(
        LoadPlan::create(source, {.asked = wanted.picture, .keeps_rgb = wanted.is_rgb()}, notify_));
    if (plan.stand_upright()) notify_(kUprightAsShown);
    const Conversion how = conversion_between(video_, wanted);
    if (how.light) {
      plan.filters.list.push_back(make_recolourer(wanted));
    } else {
      plan.labels.video.set_encoding(wanted.encoding());
    }
    // Beside a lossless master, a source is widened in the way that the master's own was.
    const bool is_held = how.keeps_colours() && media::holds_all_of(wanted.picture, samples());
    if (other.recorded_layout() && is_held) {
      plan.widens_from = source.layout();
      const Scan scan = other.track().labels.video.scan;
      if (scan != Scan::kProgressive) plan.filters.field_order = scan;
    }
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
  bool states_transfer_ = false;
  FramePool pool_;
};

Status check_match(const ComparedVideo& a, const ComparedVideo& b, const Notify& notify) {
  const Size size = a.video().picture.size, other = b.video().picture.size;
  if (size != other)
    return failure("the sizes differ: {} is {}x{}, but {} is {}x{}", a.name(), size.width,
                   size.height, b.name(), other.width, other.height);
  if (std::abs(a.video().frame_rate.value() / b.video().frame_rate.value() - 1) > 0.005)
    notify("the frame rates differ; frames are paired by their numbers");
  return {};
}

// Gives what each of the two is measured as. Both take the second's encoding, as an encoder saw it.
std::pair<VideoFormat, VideoFormat> common_ground(const ComparedVideo& a, const ComparedVideo& b) {
  VideoFormat first = a.video(), second = b.video();
  // In the finer format, no difference is rounded away.
  first.picture = second.picture = finer_format(first.picture, second.picture);
  const bool keeps_colours = a.may_have_colour_of(b) || b.may_have_colour_of(a);
  const auto looks_of = [](const VideoFormat& video) {
    return video.light().exceeds_bt709() ? Light{video.colour.primaries, video.colour.transfer}
                                         : Light();
  };
  if (!keeps_colours && looks_of(first) != looks_of(second)) {
    first = tone_mapped(first);
    second = tone_mapped(second);
  }
  if (second.is_rgb()) second.set_encoding(first.encoding());
  if (!keeps_colours || first.is_rgb()) first.set_encoding(second.encoding());
  return {first, second};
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
  const auto [first_wanted, second_wanted] = common_ground(a, b);
  const bool is_rgb = a.samples().is_rgb && b.samples().is_rgb;
  const std::string name = traits_of(first_wanted.picture, is_rgb).name;
  for (const auto& [one, wanted] : {std::pair{&a, first_wanted}, {&b, second_wanted}}) {
    if (!one->samples().is_rgb && !conversion_between(one->video(), wanted).keeps_colours())
      observer.notify(fmt::format("{}: {}", one->name(), describe_change(one->video(), wanted)));
  }
  if (a.format_name() != b.format_name())
    observer.notify(
        fmt::format("{} and {} are compared as {}", a.samples().name, b.samples().name, name));
  const FrameRange range{0,
                         std::min(request.frame_limit.value_or(INT64_MAX), FrameRange::kEndless)};
  WB_TRY(a.start(first_wanted, b.reader().source(), range));
  WB_TRY(b.start(second_wanted, a.reader().source(), range));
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
