#include "codec/jobs/matching/stereo.h"

#include "codec/jobs/study/kernel_result.h"
#include "codec/media/output/image.h"
#include "codec/pipeline/reader.h"

namespace wavebrook {
namespace {

Result<Plane> read_rgb(const std::string& path, const Notify& notify) {
  const auto reader = WB_TRY(Reader::open({path}, notify));
  const Source& source = reader->source();
  const VideoFormat& video = source.track().labels.video;
  Plane pixels =
      WB_TRY(Plane::create(reference_stream(), {source.samples().size, 32}, Memory::kHost));
  if (const auto& frame = source.upcoming().value().decoded) {
    WB_TRY(media::convert_to_rgb(*frame->frame, video, pixels.view()));
    return pixels;
  }
  const LoadPlan plan = WB_TRY(LoadPlan::as_it_is(source));
  WB_TRY(reader->start(plan, {}));
  const Frame first = WB_TRY(reader->load(0)).value().frame;
  const ColourMatrix matrix = source.samples().is_rgb ? kRgb.matrix : video.colour.matrix;
  WB_TRY(media::convert_to_rgb(*media::frame_over(first.picture, matrix), video, pixels.view()));
  return pixels;
}

Result<media::RawOutput> open_output(const StereoRequest& request, const std::string& path,
                                     const char* extension) {
  if (path != "-" && !media::has_extension(path, extension)) {
    return bad_usage("{}: the name must end in .{}", path, extension);
  }
  const media::Destination destination{path, request.output.may_overwrite};
  WB_TRY(destination.check_beside(request.left));
  WB_TRY(destination.check_beside(request.right));
  return about(path, media::RawOutput::create(destination));
}

double matched_share(PlaneView<uint16_t> disparity) {
  int64_t matched = 0;
  for_each_position(disparity.size, [&](int x, int y) { matched += disparity.row(y)[x] != 0; });
  return static_cast<double>(matched) / static_cast<double>(disparity.size.area());
}

}  // namespace

Result<StereoReport> find_disparity(const StereoRequest& request, const PendingDevice& device,
                                    const Observer& observer) {
  WB_TRY(request.settings.check());
  const std::string& path = request.output.path;
  const std::string volume_path = request.volume_path.value_or("");
  if (volume_path == path) return bad_usage("the map and the volume need different names");
  media::RawOutput map_file = WB_TRY(open_output(request, path, "png"));
  media::RawOutput volume_file;
  if (request.volume_path) volume_file = WB_TRY(open_output(request, volume_path, "npy"));

  const Plane left = WB_TRY(read_rgb(request.left, observer.notify));
  const Plane right = WB_TRY(read_rgb(request.right, observer.notify));
  const Size size = left.view().size;
  if (const Size other = right.view().size; other != size) {
    return failure("the pictures differ in size: the left is {}x{}, and the right {}x{}",
                   size.width, size.height, other.width, other.height);
  }
  const Kernel& kernel = kernel_named("stereo");
  const KernelSettings settings{
      .size = size, .keeps_volume = request.volume_path.has_value(), .stereo = request.settings};
  const KernelRun run{.make = operation_of(kernel, settings),
                      .inputs = {left.view(), right.view()},
                      .size = size,
                      .checker = request.checker,
                      .compares_speed = request.compares_speed};
  WB_TRY(check_run(run, kernel, settings));
  const DeviceChoice choice = WB_TRY(device.get());
  const KernelReport report = WB_TRY(run_kernel(run, choice));
  if (observer.on_start) observer.on_start(choice);

  const KernelResult result{kernel, settings, run.inputs, report.outputs};
  const AnyPlane& map = report.outputs[0];
  const Status written =
      request.is_coloured ? result.write_png(map_file) : media::write_png(map_file, map);
  WB_TRY(written.about(path));
  if (request.volume_path) {
    WB_TRY(result.write_npy(volume_file).about(volume_path));
    WB_TRY(about(volume_path, volume_file.finish()));
  }
  WB_TRY(about(path, map_file.finish()));
  return StereoReport{choice, size, matched_share(map.as<uint16_t>()), report.speed};
}

}  // namespace wavebrook
