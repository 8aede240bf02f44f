#include "ui/engine/study.h"

#include "codec/jobs/matching/drawing.h"
#include "codec/jobs/study/kernel_result.h"

namespace wavebrook::preview {
namespace {

Result<KernelReport> run_case(KernelCase& kernel, const DeviceChoice& device) {
  kernel.run.inputs = views_of(kernel.inputs);
  KernelReport report = WB_TRY(run_kernel(kernel.run, device));
  kernel.ms = report.ms;
  return report;
}

Pane pane_of(const SharedFrame& frame, View view, Plane image) {
  const Shape shape{image.view().size, frame->video.pixel_aspect.value(), frame->orientation};
  return {frame, {view}, kB, shape, std::make_shared<Plane>(std::move(image))};
}

// Columns of the frame's source, as the stereo kernels take them.
Result<Plane> stereo_pixels(const PreviewFrame& frame, int left, int width, Painter& painter) {
  const Frame source = WB_TRY(painter.download(frame.source));
  const Size size = source.picture.format.size;
  const Plane whole = WB_TRY(Plane::create(reference_stream(), {size, 32}, Memory::kHost));
  WB_TRY(paint_on_host(source.picture, frame.video.encoding(), whole.view()));
  Plane part = WB_TRY(Plane::create(reference_stream(), {{width, size.height}, 32}, Memory::kHost));
  for_each_position(part.view().size,
                    [from = whole.view().as<uint32_t>(), to = part.view().as<uint32_t>(), left](
                        int x, int y) { to.row(y)[x] = from.row(y)[left + x] & 0xFFFFFF; });
  return part;
}

}  // namespace

Result<Studied> study_kernel(const Study& study, const Frames& frames, const SharedFrame& shown,
                             Painter& painter, const DeviceChoice& device) {
  const bench::Kernel& kernel = study.kernel();
  bench::KernelSettings settings = study.settings;
  settings.size = shown->video.picture.size;
  const Encoding encoding = shown->video.encoding() == kRgb ? Encoding() : shown->video.encoding();
  std::vector<Picture> pictures(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    if (frames[i]->video.picture.size != settings.size)
      return failure("{} needs frames of one size", kernel.name);
    const Frame here = WB_TRY(painter.download(
        WB_TRY(painter.convert(*frames[i], frames[i]->source,
                               {settings.size, kernel.chroma(), settings.bit_depth}, encoding))));
    WB_TRY(pictures[i].assign(reference_stream(), here.picture, Memory::kHost));
  }
  const auto made = std::make_shared<KernelCase>(
      KernelCase{kernel.name,
                 {.make = WB_TRY(kernel.prepare(kernel, settings)), .size = settings.size},
                 WB_TRY(bench::inputs_from(pictures, kernel, settings))});
  WB_TRY(check_room({.compares_speed = true}, kernel, settings));
  const KernelReport report = WB_TRY(run_case(*made, device));
  const KernelResult result{kernel, settings, made->run.inputs, report.outputs, encoding};
  return Studied{pane_of(shown, View::kKernel, WB_TRY(result.picture())), made};
}

Result<Studied> study_stereo(const StereoSettings& settings, const SharedFrame& left,
                             const SharedFrame& right, Painter& painter,
                             const DeviceChoice& device) {
  WB_TRY(settings.check());
  Size size = right->video.picture.size;
  if (left && left->video.picture.size != size)
    return failure("the two pictures of a stereo pair must have one size");
  if (!left) size.width /= 2;
  WB_TRY(check_picture_size(size.width, size.height));
  if (settings.is_semi_global)
    WB_TRY(
        check_room({.compares_speed = true}, "semi-global matching", settings.sums_format(size)));
  const auto made = std::make_shared<KernelCase>(
      KernelCase{"stereo", {.make = bench::stereo_operation(settings, false), .size = size}});
  made->inputs.push_back(WB_TRY(stereo_pixels(left ? *left : *right, 0, size.width, painter)));
  made->inputs.push_back(WB_TRY(stereo_pixels(*right, left ? 0 : size.width, size.width, painter)));
  const KernelReport report = WB_TRY(run_case(*made, device));
  Plane colours = WB_TRY(Plane::create(reference_stream(), {size, 32}, Memory::kHost));
  colour_disparities(report.outputs[0], settings, colours.view());
  return Studied{pane_of(right, View::kStereo, std::move(colours)), made};
}

}  // namespace wavebrook::preview
