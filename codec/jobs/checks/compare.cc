#include "codec/jobs/checks/compare.h"

#include "codec/core/format_choice.h"
#include "codec/jobs/frames/frame_reader.h"

namespace wavebrook {
namespace {

// One of the two videos.
struct Side {
  static Result<Side> open(const TranscodeRequest& request, Device device, Observer observer) {
    observer.notify = [notify = observer.notify, name = request.input](const std::string& line) {
      notify(fmt::format("{}: {}", name, line));
    };
    return Side{request.input, WB_TRY(FrameReader::open(request, device, std::move(observer)))};
  }

  Status deliver_as(const PixelLayout& layout) {
    is_rgb = layout.is_rgb;
    WB_TRY(reader->deliver_as(layout).about(name));
    return picture.reshape(reader->stream(), {size(), layout.chroma, layout.bit_depth},
                           Memory::kDevice);
  }
  Size size() const { return reader->video().picture.size; }
  Result<bool> read(int64_t number) const {
    return about(name, reader->read(number, Image::of(picture.view(), is_rgb)));
  }

  std::string name;
  std::unique_ptr<FrameReader> reader;
  Picture picture;
  bool is_rgb = false;
};

// It has the finer chroma and the more bits of the two, so that no difference is rounded away.
Result<PixelLayout> common_layout(const SampleTraits& a, const SampleTraits& b,
                                  const Notify& notify) {
  const PictureFormat first = WB_TRY(choose_format(a, {}, ignore_notice));
  const PictureFormat second = WB_TRY(choose_format(b, {}, ignore_notice));
  const auto has = [&](Chroma chroma) { return first.chroma == chroma || second.chroma == chroma; };
  const Chroma chroma = has(Chroma::k444)   ? Chroma::k444
                        : has(Chroma::k422) ? Chroma::k422
                                            : Chroma::k420;
  const PixelLayout layout = PixelLayout::planar(
      chroma, std::max(first.bit_depth, second.bit_depth), a.is_rgb && b.is_rgb);
  if (first.chroma != second.chroma || first.bit_depth != second.bit_depth || a.is_rgb != b.is_rgb)
    notify(fmt::format("{} and {} are compared as {}", a.name, b.name,
                       media::traits_of({{}, chroma, layout.bit_depth}, layout.is_rgb).name));
  return layout;
}

Status check_match(const Side& a, const Side& b, const Notify& notify) {
  if (a.size() != b.size())
    return failure("the sizes differ: {} is {}x{}, but {} is {}x{}", a.name, a.size().width,
                   a.size().height, b.name, b.size().width, b.size().height);
  const VideoFormat &first = a.reader->video(), &second = b.reader->video();
  if (std::abs(first.frame_rate.value() / second.frame_rate.value() - 1) > 0.005)
    notify("the frame rates differ; frames are paired by their numbers");
  if (first.encoding().is_full_range != second.encoding().is_full_range)
    notify("only one of the two has full range; their samples are compared as they are");
  return {};
}

Status different_lengths(const Side& shorter, const Side& longer, int64_t frames) {
  Result<int64_t> count = longer.reader->frame_count();
  return failure(
      "the lengths differ: {0} has {1} frames, but {2} has {3}; --frames {1} compares those that "
      "both have",
      shorter.name, frames, longer.name,
      count.ok() && count.value() > frames ? std::to_string(count.value()) : "more");
}

}  // namespace

Result<CompareReport> compare(const CompareRequest& request, Device device,
                              const Observer& observer) {
  const Stopwatch stopwatch;
  Side a = WB_TRY(Side::open(request.original, device, observer));
  Side b = WB_TRY(Side::open(request.other, device, observer));
  const PixelLayout layout =
      WB_TRY(common_layout(a.reader->samples(), b.reader->samples(), observer.notify));
  for (Side* side : {&a, &b}) WB_TRY(side->deliver_as(layout));
  WB_TRY(check_match(a, b, observer.notify));

  CompareReport report{a.reader->video(), layout.is_rgb};
  report.video.picture = a.picture.view().format;
  QualityMeter meter(a.reader->stream());
  XpsnrMeter xpsnr_meter(a.reader->stream(), report.video.frame_rate.value());
  for (int64_t& number = report.frames; number != request.frame_limit; ++number) {
    const bool is_in_a = WB_TRY(a.read(number)), is_in_b = WB_TRY(b.read(number));
    if (is_in_a != is_in_b) return different_lengths(is_in_a ? b : a, is_in_a ? a : b, number);
    if (!is_in_a) break;
    WB_TRY(b.reader->stream().wait());
    const Quality quality = WB_TRY(meter.measure(a.picture.view(), b.picture.view()));
    const Xpsnr xpsnr = WB_TRY(xpsnr_meter.measure(a.picture.view(), b.picture.view()));
    report.quality += quality;
    report.xpsnr += xpsnr;
    request.on_frame(number, quality, xpsnr, layout.is_rgb);
    if (observer.on_progress) observer.on_progress({number + 1, std::nullopt, stopwatch.seconds()});
  }
  return report;
}

}  // namespace wavebrook
