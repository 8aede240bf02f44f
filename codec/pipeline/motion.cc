#include "codec/pipeline/motion.h"

#include <fmt/format.h>

#include "codec/media/picture_output.h"
#include "codec/media/raw_output.h"
#include "codec/pipeline/drawing.h"
#include "codec/pipeline/format_choice.h"

namespace wavebrook {
namespace {

struct MotionJob {
  const TranscodeRequest& request;
  const SearchSettings& settings;
  const Observer& observer;
  LoadRules rules;
  std::unique_ptr<media::PictureOutput> video;  // There is either this or the table.
  media::RawOutput table;
  FrameCache frames, reference_frames;
};

// From a shot to its matches in host memory, on one backend.
class Matcher {
 public:
  Matcher(Stream& stream, const MotionJob& job, FrameCache& cache)
      : stream_(stream), loader_(stream, job.rules, cache), search_(stream, job.settings) {}

  // The first frame is matched with itself.
  Status match(const Shot& shot) {
    const ShotLoader::Neighbours pictures = WB_TRY(loader_.load_neighbours(shot));
    picture_ = pictures.frame;
    const PlaneFormat format = search_.match_format(picture_.format.size);
    WB_TRY(on_device_.reshape(stream_, format));
    WB_TRY(on_host_.reshape(stream_, format, Memory::kHost));
    WB_TRY(
        search_.search(plane_of(picture_, 0), plane_of(pictures.previous, 0), on_device_.view()));
    copy_plane(stream_, on_device_.view(), on_host_.view());
    return stream_.wait();
  }

  const AnyPlane& matches() const { return on_host_.view(); }
  const PictureView& picture() const { return picture_; }

 private:
  Stream& stream_;
  ShotLoader loader_;
  BlockSearch search_;
  PictureView picture_;
  Plane on_device_, on_host_;
};

class MotionWorker final : public FrameWorker {
 public:
  MotionWorker(Stream& stream, MotionJob& job)
      : stream_(stream),
        job_(job),
        matcher_(stream, job, job.frames),
        reference_(reference_stream(), job, job.reference_frames) {}

  Status process(const Shot& shot) override {
    WB_TRY(matcher_.match(shot));
    const AnyPlane& matches = matcher_.matches();
    if (job_.observer.on_result) {
      job_.observer.on_result(shot.number,
                              {matches.data, static_cast<size_t>(matches.row_bytes())});
    }
    if (job_.request.verifies) {
      WB_TRY(reference_.match(shot));
      WB_TRY(check_against_reference(stream_, first_difference(matches, reference_.matches())));
    }
    if (job_.video) return draw();
    if (shot.previous) tabulate(shot.number);
    return {};
  }

  Status deliver(const Shot& shot, std::vector<media::Packet> other_packets) override {
    if (!job_.video) return job_.table.write(rows_);
    WB_TRY(job_.video->write_others(std::move(other_packets)));
    return job_.video->write(canvas_.view(), shot.timestamp);
  }

 private:
  Status draw() {
    WB_TRY(canvas_.assign(stream_, matcher_.picture(), Memory::kHost));
    WB_TRY(stream_.wait());
    draw_arrows(canvas_.view(), matcher_.matches().as<BlockMatch>(), job_.settings.block);
    return {};
  }

  void tabulate(int64_t frame) {
    const int block = job_.settings.block;
    const Size size = matcher_.picture().format.size;
    const PlaneView<BlockMatch> matches = matcher_.matches().as<BlockMatch>();
    rows_.clear();
    for_each_position(matches.size, [&](int column, int row) {
      const BlockMatch match = matches.row(row)[column];
      const int x = column * block;
      const int y = row * block;
      fmt::format_to(std::back_inserter(rows_), "{},{},{},{},{},{},{},{}\n", frame, x, y,
                     std::min(block, size.width - x), std::min(block, size.height - y), match.dx,
                     match.dy, match.cost);
    });
  }

  Stream& stream_;
  MotionJob& job_;
  Matcher matcher_;
  Matcher reference_;
  Picture canvas_;
  std::string rows_;
};

Result<media::Track> prepare(MotionJob& job, Transcode& transcode) {
  media::Track track = transcode.output_track();
  media::SampleTraits samples = transcode.source().samples();
  if (std::exchange(samples.bit_depth, 8) > 8)
    transcode.notifier()("samples are reduced to 8 bits");
  track.labels.video.picture = WB_TRY(choose_format(samples, {}, transcode.notifier()));
  job.rules = {track.labels.video};
  return track;
}

Status start_output(MotionJob& job, const media::Track& track) {
  if (job.video) return job.video->start(track);
  job.table = WB_TRY(media::RawOutput::create(job.request.output));
  return job.table.write("frame,x,y,width,height,dx,dy,cost\n");
}

Result<int64_t> finish_output(MotionJob& job, Transcode& transcode) {
  if (!job.video) return job.table.finish();
  WB_TRY(job.video->write_others(transcode.last_other_packets()));
  return job.video->finish();
}

}  // namespace

Result<TranscodeReport> find_motion(const TranscodeRequest& request, const SearchSettings& settings,
                                    const PendingDevice& device, const Observer& observer) {
  WB_TRY(settings.check());
  const std::string& path = request.output.path;
  MotionJob job{request, settings, observer};
  if (path != "-" && !media::has_extension(path, "csv")) {
    job.video = WB_TRY(about(path + " is no .csv, so it is to be a video",
                             media::PictureOutput::create(request.output, observer.notify)));
  }
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, device, observer));
  WB_TRY(start_output(job, WB_TRY(prepare(job, *transcode))).about(path));
  WB_TRY(transcode->run(job.rules, false, [&](Stream& stream) {
    return std::make_unique<MotionWorker>(stream, job);
  }));
  TranscodeReport report = transcode->report(WB_TRY(about(path, finish_output(job, *transcode))));
  report.speed = WB_TRY(transcode->time_shots([&](Stream& stream, FrameCache& cache) {
    return [matcher = std::make_shared<Matcher>(stream, job, cache)](const Shot& shot) {
      return matcher->match(shot);
    };
  }));
  return report;
}

}  // namespace wavebrook
