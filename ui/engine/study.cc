#include "ui/engine/study.h"

#include "codec/jobs/matching/drawing.h"
#include "codec/jobs/study/kernel_result.h"

namespace wavebrook::preview {
namespace {

// Runs the kernel, and paints its result as a pane that stands for the frame.
Result<Studied> run_study(const Kernel& kernel, const KernelSettings& settings,
                          std::vector<Plane> inputs, const DeviceChoice& device,
                          const SharedFrame& frame, View view, Encoding encoding = {}) {
  // The user may go on to compare speeds, which takes the most memory.
  WB_TRY(check_run({.compares_speed = true}, kernel, settings));
  const KernelRun run{operation_of(kernel, settings), views_of(inputs), settings.size};
  const KernelReport report = WB_TRY(run_kernel(run, device));
  const KernelResult result{kernel, settings, run.inputs, report.outputs, encoding};
  const auto image = std::make_shared<Plane>(WB_TRY(result.picture()));
  const Shape shape{image->view().size, frame->video.pixel_aspect.value(), frame->orientation};
  KernelCase made{kernel.name, run, std::move(inputs), report.ms};
  return Studied{{frame, {view}, kB, shape, image}, std::make_shared<KernelCase>(std::move(made))};
}

// Gives some columns of the frame's source, as the stereo kernels take them.
Result<Plane> stereo_columns(const PreviewFrame& frame, int left, int width, Painter& painter) {
  const Frame source = WB_TRY(painter.download(frame.source));
  const Size size = source.picture.format.size;
  const Plane whole = WB_TRY(stereo_pixels(source.picture, frame.video.encoding()));
  Plane part = WB_TRY(Plane::create(reference_stream(), {{width, size.height}, 32}, Memory::kHost));
  const PlaneView<uint32_t> from = whole.view().as<uint32_t>(), to = part.view().as<uint32_t>();
  for_each_position(to.size, [&](int x, int y) { to.row(y)[x] = from.row(y)[left + x]; });
  return part;
}

}  // namespace

Result<Studied> study_kernel(const Study& study, const Frames& frames, const SharedFrame& shown,
                             Painter& painter, const DeviceChoice& device) {
  const Kernel& kernel = study.kernel();
  KernelSettings settings = study.settings;
  settings.size = shown->video.picture.size;
  VideoFormat video = video_in(PixelLayout(), shown->video);
  video.picture = kernel.picture_format(settings);
  std::vector<Picture> pictures(frames.size());
  for (size_t i = 0; i < frames.size(); ++i) {
    if (frames[i]->video.picture.size != settings.size)
      return failure("{} needs frames of one size", kernel.name);
    const Frame converted = WB_TRY(painter.convert(*frames[i], frames[i]->source, video));
    const Frame here = WB_TRY(painter.download(converted));
    WB_TRY(pictures[i].assign(reference_stream(), here.picture, Memory::kHost));
  }
  std::vector<Plane> inputs = WB_TRY(inputs_from(pictures, kernel, settings));
  return run_study(kernel, settings, std::move(inputs), device, shown, View::kKernel,
                   video.encoding());
}

Result<Studied> study_stereo(const StereoSettings& settings, const SharedFrame& left,
                             const SharedFrame& right, Painter& painter,
                             const DeviceChoice& device) {
  Size size = right->video.picture.size;
  if (left && left->video.picture.size != size)
    return failure("the two pictures of a stereo pair must have one size");
  if (!left) size.width /= 2;
  WB_TRY(check_picture_size(size.width, size.height));
  std::vector<Plane> pair(2);
  pair[0] = WB_TRY(stereo_columns(left ? *left : *right, 0, size.width, painter));
  pair[1] = WB_TRY(stereo_columns(*right, left ? 0 : size.width, size.width, painter));
  return run_study(kernel_named("stereo"), {.size = size, .stereo = settings}, std::move(pair),
                   device, right, View::kStereo);
}

}  // namespace wavebrook::preview
