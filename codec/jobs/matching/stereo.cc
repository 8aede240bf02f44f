#include "codec/jobs/matching/stereo.h"

#include "codec/jobs/matching/drawing.h"
#include "codec/jobs/study/kernel_result.h"
#include "codec/media/files/numbered_files.h"
#include "codec/media/output/pictures/image.h"
#include "codec/pipeline/reader.h"

namespace wavebrook {
namespace {

Result<std::unique_ptr<Reader>> open_view(const std::string& path, const Notify& notify) {
  std::unique_ptr<Reader> reader = WB_TRY(Reader::open({path}, notify));
  const LoadPlan plan =
      WB_TRY(LoadPlan::create(reader->source(), {.keeps_rgb = true}, ignore_notice));
  WB_TRY(reader->start(plan, {}, {0, FrameRange::kEndless}));
  return reader;
}

Result<std::optional<Plane>> next_pixels(Reader& reader) {
  const std::optional<ReadFrame> read = WB_TRY(reader.next());
  if (!read) return std::nullopt;
  return WB_TRY(stereo_pixels(read->frame.picture, reader.plan().labels.video.encoding()));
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

// The request's names are those of this one pair's files.
Result<StereoReport> match_pair(const StereoRequest& request, const Plane& left, const Plane& right,
                                const PendingDevice& device) {
  const std::string& path = request.output.path;
  const std::string volume_path = request.volume_path.value_or("");
  media::RawOutput map_file = WB_TRY(open_output(request, path, "png"));
  media::RawOutput volume_file;
  if (request.volume_path) volume_file = WB_TRY(open_output(request, volume_path, "npy"));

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

Result<StereoRequest> request_for_pair(StereoRequest request, int64_t number) {
  request.output.path =
      media::numbered_name(request.output.path, number).value_or(request.output.path);
  if (number > 1) request.compares_speed = false;
  if (!request.volume_path) return request;
  const std::optional<std::string> name = media::numbered_name(*request.volume_path, number);
  if (!name && number > 1) return bad_usage("the volume's name needs a number, as the map's has");
  if (name) request.volume_path = name;
  return request;
}

}  // namespace

Result<StereoReport> find_disparity(const StereoRequest& request, const PendingDevice& device,
                                    const Observer& observer) {
  WB_TRY(request.settings.check());
  if (request.volume_path == request.output.path)
    return bad_usage("the map and the volume need different names");
  const std::unique_ptr<Reader> lefts = WB_TRY(open_view(request.left, observer.notify));
  const std::unique_ptr<Reader> rights = WB_TRY(open_view(request.right, observer.notify));
  const bool is_numbered = media::numbered_name(request.output.path, 1).has_value();
  // A core takes about a nanosecond for each disparity of a pixel.
  const int64_t costs = lefts->source().samples().size.area() * request.settings.disparities;
  const bool wants_gpu = is_numbered || request.checker || request.compares_speed;
  device.expect(wants_gpu ? kEndlessWork : static_cast<double>(costs) / 1e9);
  StereoReport all;
  while (true) {
    const std::optional<Plane> left = WB_TRY(next_pixels(*lefts));
    const std::optional<Plane> right = WB_TRY(next_pixels(*rights));
    if (!left && !right) return all;
    if (all.frames > 0 && !is_numbered) {
      observer.notify(
          "only the first frame is matched; a name such as map-%04d.png takes them all");
      return all;
    }
    if (!left || !right)
      return failure("{} ends after {} frames, before the other view",
                     left ? request.right : request.left, all.frames);
    const StereoReport one = WB_TRY(
        match_pair(WB_TRY(request_for_pair(request, all.frames + 1)), *left, *right, device));
    if (all.frames == 0) all = one;
    if (all.frames == 0 && observer.on_start) observer.on_start(one.choice);
    ++all.frames;
    all.matched_share += (one.matched_share - all.matched_share) / static_cast<double>(all.frames);
  }
}

}  // namespace wavebrook
