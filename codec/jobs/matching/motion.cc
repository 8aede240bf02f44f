#include "codec/jobs/matching/motion.h"

#include <fmt/compile.h>

#include "codec/jobs/matching/drawing.h"
#include "codec/media/files/raw_output.h"
#include "codec/media/output/pictures/image.h"
#include "codec/pipeline/unloader.h"

namespace wavebrook {
namespace {

enum class MotionForm { kVideo, kTable, kArray };

// The result of matching a frame is all in host memory.
struct Matched {
  int64_t number;
  std::shared_ptr<Plane> matches;
  Frame drawing;     // A video gets this.
  std::string rows;  // A table or an array gets these.
};

std::string tabulate(int64_t frame, PlaneView<BlockMatch> matches, Size size, int block) {
  fmt::memory_buffer rows;
  for_each_position(matches.size, [&](int column, int row) {
    const BlockMatch match = matches.row(row)[column];
    const int x = column * block;
    const int y = row * block;
    fmt::format_to(fmt::appender(rows), FMT_COMPILE("{},{},{},{},{},{},{},{}\n"), frame, x, y,
                   std::min(block, size.width - x), std::min(block, size.height - y), match.dx,
                   match.dy, match.cost);
  });
  return fmt::to_string(rows);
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

// Writes the matches as CSV or as a NumPy array.
class MatchTable final : public media::Sink {
 public:
  MatchTable(MotionForm form, Size blocks)
      : form_(form), shape_{0, blocks.height, blocks.width, 3} {}

  Status open(const media::Destination& destination) {
    file_ = WB_TRY(media::RawOutput::create(destination));
    return file_.write(header());
  }
  Status write(const std::string& rows) {
    if (!rows.empty()) ++shape_[0];
    return file_.write(rows);
  }
  Result<int64_t> finish() override {
    if (form_ == MotionForm::kArray) WB_TRY(file_.replace_start(header()));
    return file_.finish();
  }

 private:
  std::string header() const {
    return form_ == MotionForm::kArray ? media::npy_header("'<i4'", shape_)
                                       : "frame,x,y,width,height,dx,dy,cost\n";
  }

  MotionForm form_;
  int64_t shape_[4];
  media::RawOutput file_;
};

// `video` is null unless the form is kVideo.
Result<TranscodeReport> match_into(media::PictureOutput* video, MotionForm form,
                                   const TranscodeRequest& request, const SearchSettings& settings,
                                   const PendingDevice& device, const Observer& observer) {
  const std::string& path = request.output.path;
  TranscodeRequest searching = request;
  constexpr double kCostOfAVector = 0.012;
  searching.stage_cost = kCostOfAVector * (2 * settings.range + 1) * (2 * settings.range + 1);
  const std::unique_ptr<Job> job = WB_TRY(Job::open(searching, device, observer));
  if (job->source().samples().bit_depth > 8) job->notifier()("samples are reduced to 8 bits");
  LoadPlan plan = WB_TRY(LoadPlan::create(job->source(), {}, job->notifier()));
  PictureFormat& format = plan.labels.video.picture;
  format.bit_depth = 8;
  MatchTable table(form, {divide_up(format.size.width, settings.block),
                          divide_up(format.size.height, settings.block)});
  const Status opened = video != nullptr ? video->start(job->output_track(plan.labels),
                                                        traits_of(format), job->notifiers())
                                         : table.open(request.output);
  WB_TRY(opened.about(path));

  const auto make_stage = [&](Stream& stream, bool has_threads) {
    const auto make_job = [&, last = std::optional<Frame>()](const Frame& frame) mutable {
      const Frame previous = last.value_or(frame);
      last = frame;
      return [&, frame, previous](Worker& worker) {
        return worker.state<Matcher>(settings, form).match(frame, previous);
      };
    };
    return std::make_unique<FrameStage<Matched>>(
        stream, has_threads ? workers_for_frames(stream, format) : 0, make_job);
  };
  const auto host = WB_TRY(Stream::open({Backend::kCpu}));
  Unloader unloader(*host, video != nullptr ? video->form() : media::PictureForm());
  const auto write = [&](Matched& frame) -> Status {
    if (video == nullptr) return table.write(frame.rows).about(path);
    return video->write(WB_TRY(unloader.unload(frame.drawing))).about(path);
  };
  const Steps<Matched> steps{make_stage, compare_matches, write};
  if (video != nullptr) return job->run(plan, steps, *video);
  return job->run(plan, steps, table);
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
  const std::string& path = request.output.path;
  if (path == "-" || media::has_extension(path, "csv"))
    return match_into(nullptr, MotionForm::kTable, request, settings, device, observer);
  if (media::has_extension(path, "npy"))
    return match_into(nullptr, MotionForm::kArray, request, settings, device, observer);
  const media::SinkKind kind = WB_TRY(about(path + " is no .csv or .npy, so it is to be a video",
                                            media::find_sink(path, media::Content::kPictures)));
  const auto run = [&](const TranscodeRequest& attempt) -> Result<TranscodeReport> {
    const auto video = WB_TRY(about(path, media::PictureOutput::create(request.output, {})));
    return match_into(video.get(), MotionForm::kVideo, attempt, settings, device, observer);
  };
  return with_other_tracks(request, kind.has_tracks, run);
}

}  // namespace wavebrook
