#include "codec/jobs/matching/motion.h"

#include "codec/core/format_choice.h"
#include "codec/jobs/matching/drawing.h"
#include "codec/media/files/raw_output.h"
#include "codec/media/output/image.h"
#include "codec/pipeline/unloader.h"

namespace wavebrook {
namespace {

enum class MotionForm { kVideo, kTable, kArray };

// In host memory.
struct Matched {
  int64_t number;
  std::shared_ptr<Plane> matches;
  Frame drawing;     // There is either this,
  std::string rows;  // or these of the table or the array.
};

std::string tabulate(int64_t frame, PlaneView<BlockMatch> matches, Size size, int block) {
  std::string rows;
  for_each_position(matches.size, [&](int column, int row) {
    const BlockMatch match = matches.row(row)[column];
    const int x = column * block;
    const int y = row * block;
    fmt::format_to(std::back_inserter(rows), "{},{},{},{},{},{},{},{}\n", frame, x, y,
                   std::min(block, size.width - x), std::min(block, size.height - y), match.dx,
                   match.dy, match.cost);
  });
  return rows;
}

class Matcher {
 public:
  Matcher(Stream& stream, const SearchSettings& settings, MotionForm form)
      : stream_(stream), block_(settings.block), form_(form), search_(stream, settings) {}

  // The first frame is matched with itself, and has no rows.
  Result<Matched> match(const Frame& frame, const Frame& previous) {
    const Size size = frame.picture.format.size;
    Matched result{frame.number, on_host_.take()};
    WB_TRY(on_device_.reshape(stream_, search_.match_format(size)));
    WB_TRY(result.matches->reshape(stream_, on_device_.view(), Memory::kHost));
    WB_TRY(search_.search(plane_of(frame.on(stream_), 0), plane_of(previous.on(stream_), 0),
                          on_device_.view()));
    copy_plane(stream_, on_device_.view(), result.matches->view());
    const bool draws = form_ == MotionForm::kVideo;
    if (draws) result.drawing = WB_TRY(drawings_.copy(stream_, frame, Memory::kHost));
    WB_TRY(stream_.wait());
    const PlaneView<BlockMatch> matches = result.matches->view().as<BlockMatch>();
    if (draws) draw_arrows(result.drawing.picture, matches, block_);
    if (draws || previous.number == frame.number) return result;
    result.rows = form_ == MotionForm::kTable ? tabulate(frame.number, matches, size, block_)
                                              : matches_as_integers(matches);
    return result;
  }

 private:
  Stream& stream_;
  int block_;
  MotionForm form_;
  BlockSearch search_;
  Plane on_device_;
  Pool<Plane> on_host_;
  FramePool drawings_;
};

std::optional<Difference> compare_matches(const Matched& actual, const Matched& expected) {
  const auto place = first_difference(actual.matches->view(), expected.matches->view());
  return place ? std::optional(Difference{actual.number, *place}) : std::nullopt;
}

Result<TranscodeReport> match_once(const TranscodeRequest& request, const SearchSettings& settings,
                                   const PendingDevice& device, const Observer& observer) {
  const std::string& path = request.output.path;
  std::unique_ptr<media::PictureOutput> video;  // There is either this or the table.
  media::RawOutput table;
  const MotionForm form = path == "-" || media::has_extension(path, "csv") ? MotionForm::kTable
                          : media::has_extension(path, "npy")              ? MotionForm::kArray
                                                                           : MotionForm::kVideo;
  if (form == MotionForm::kVideo) {
    video = WB_TRY(about(path + " is no .csv or .npy, so it is to be a video",
                         media::PictureOutput::create(request.output, {})));
  }
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, device, observer));
  media::Track track = transcode->output_track();
  SampleTraits samples = transcode->source().samples();
  if (std::exchange(samples.bit_depth, 8) > 8)
    transcode->notifier()("samples are reduced to 8 bits");
  track.labels.video.picture = WB_TRY(choose_format(samples, {}, transcode->notifier()));
  if (!video) table = WB_TRY(about(path, media::RawOutput::create(request.output)));
  const Size size = track.labels.video.picture.size;
  int64_t shape[] = {0, divide_up(size.height, settings.block),
                     divide_up(size.width, settings.block), 3};
  const auto header = [&] {
    return form == MotionForm::kArray ? media::npy_header("'<i4'", shape)
                                      : "frame,x,y,width,height,dx,dy,cost\n";
  };
  WB_TRY((video ? video->start(track, transcode->notifier(), transcode->adviser())
                : table.write(header()))
             .about(path));

  const auto make_stage = [&](Stream& stream, bool has_threads) {
    return std::make_unique<FrameStage<Matched>>(
        stream, has_threads ? workers_for_frames(stream, track.labels.video.picture) : 0,
        [&, last = std::optional<Frame>()](const Frame& frame) mutable {
          return [&, frame, previous = std::exchange(last, frame).value_or(frame)](Worker& worker) {
            return worker.state<Matcher>(settings, form).match(frame, previous);
          };
        });
  };
  const auto host = WB_TRY(Stream::open({Backend::kCpu}));
  Unloader unloader(*host, video ? video->form() : media::PictureForm());
  const auto write = [&](Matched& frame) -> Status {
    std::vector<media::AvPacket> others = transcode->deliver(1);
    shape[0] += frame.rows.empty() ? 0 : 1;
    if (!video) return table.write(frame.rows).about(path);
    WB_TRY(video->write_others(std::move(others)).about(path));
    return video->write(WB_TRY(unloader.unload(frame.drawing))).about(path);
  };
  const Job<Matched> job{make_stage, compare_matches, write};
  WB_TRY(transcode->run({track.labels.video}, job));
  if (video) WB_TRY(video->end(transcode->last_duration()).about(path));
  if (video) WB_TRY(video->write_others(transcode->deliver(0)).about(path));
  WB_TRY(transcode->check());
  if (form == MotionForm::kArray) WB_TRY(table.replace_start(header()).about(path));
  TranscodeReport report =
      transcode->report(WB_TRY(about(path, video ? video->finish() : table.finish())));
  report.speed = WB_TRY(transcode->time(job));
  return report;
}

}  // namespace

std::string matches_as_integers(PlaneView<BlockMatch> matches) {
  std::string bytes;
  for_each_position(matches.size, [&](int column, int row) {
    const BlockMatch match = matches.row(row)[column];
    const int32_t values[] = {match.dx, match.dy, static_cast<int32_t>(match.cost)};
    bytes.append(reinterpret_cast<const char*>(values), sizeof values);
  });
  return bytes;
}

Result<TranscodeReport> find_motion(const TranscodeRequest& request, const SearchSettings& settings,
                                    const PendingDevice& device, const Observer& observer) {
  WB_TRY(settings.check());
  const auto run = [&](const TranscodeRequest& attempt) {
    return match_once(attempt, settings, device, observer);
  };
  return with_other_tracks(request, run);
}

}  // namespace wavebrook
