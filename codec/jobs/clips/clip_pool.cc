#include "codec/jobs/clips/clip_pool.h"

#include <future>

#include "codec/jobs/for_each_file.h"
#include "codec/media/decode/frame_picker.h"
#include "kernels/runtime/spare_memory.h"

namespace wavebrook {
namespace {

struct Spot {
  size_t clip, position;
};

// Each frame of a video is read once, however many clips have it.
struct Demand {
  std::shared_ptr<Video> video;
  std::map<int64_t, std::vector<Spot>> frames;
};

// One reader takes a portion.
struct Portion {
  const Demand* demand;
  std::vector<int64_t> frames;
  int64_t cost = 0;  // About so many frames must be decoded.
};

std::vector<Demand> demands_of(std::span<const Clip> clips) {
  std::vector<Demand> demands;
  std::map<const Video*, size_t> places;
  for (size_t clip = 0; clip < clips.size(); ++clip) {
    const auto [place, is_new] = places.try_emplace(clips[clip].video.get(), demands.size());
    if (is_new) demands.push_back({clips[clip].video});
    for (size_t position = 0; position < clips[clip].frames.size(); ++position)
      demands[place->second].frames[clips[clip].frames[position]].push_back({clip, position});
  }
  return demands;
}

// Cuts only where the later frames start from a key frame that the earlier ones do not reach.
void add_portions(const Demand& demand, std::vector<Portion>& portions) {
  constexpr int64_t kCostWorthAReader = 16;
  const Video& video = *demand.video;
  const media::FrameIndex* index = video.picks() ? video.index() : nullptr;
  int64_t reached = 0;
  for (const auto& [number, spots] : demand.frames) {
    const FrameRange inputs = video.facts().plan.load.filters.input_for({number, number + 1});
    const media::SeekPoint* key = index != nullptr ? index->point_before(inputs.first) : nullptr;
    const int64_t start = key != nullptr ? key->frame : 0;
    const bool is_first = number == demand.frames.begin()->first;
    if (is_first || (start >= reached && portions.back().cost >= kCostWorthAReader))
      portions.push_back({&demand});
    portions.back().frames.push_back(number);
    portions.back().cost += inputs.end - std::max(start, reached);
    reached = inputs.end;
  }
}

// Runs tasks until one fails. A task gets the count of cores that fall to it.
using Task = std::function<Status(size_t number, int cores, const Observer&)>;
Status run_side_by_side(size_t count, const Task& task, const Observer& observer) {
  constexpr std::chrono::milliseconds kBetweenChecks(50);
  if (count == 0) return {};
  if (count == 1) return task(0, cpu_threads(), observer);
  const int threads = static_cast<int>(std::min<size_t>(cpu_threads(), count));
  const auto on_shared_cores = share_cores(threads, false);
  std::stop_source stop;
  Status failed;
  const auto run = [&](size_t number, int /*thread*/, const ProgressListener& /*count*/) {
    on_shared_cores([&] {
      const Status status = without_exceptions(
          [&] { return task(number, cpu_threads() / threads, {.stop = stop.get_token()}); });
      if (!status.ok() && stop.request_stop()) failed = status;
    });
  };
  std::future<void> all = std::async(std::launch::async, [&] {
    for_each_file(std::vector<int64_t>(count), threads,
                  {run, [](size_t) {}, [](const Progress&) {}, stop.get_token()});
  });
  while (all.wait_for(kBetweenChecks) != std::future_status::ready) {
    if (!observer.tell({}).ok() && stop.request_stop()) failed = cancelled();
  }
  all.get();
  return failed;
}

}  // namespace

Result<std::unique_ptr<ClipPool>> ClipPool::open(Device device) {
  const PendingDevice pending(device.backend, device.gpu_index);
  WB_TRY(pending.get());
  auto pool = std::make_unique<ClipPool>(pending);
  // Each clip has buffers of its own, and allocating them would hold up the whole card.
  if (device.backend == Backend::kGpu) pool->kept_memory_ = keep_freed_memory();
  return pool;
}

ClipPool::ClipPool(PendingDevice device)
    : device_(std::move(device)), decoders_(std::make_shared<media::DecoderPool>()) {}

void ClipPool::keep_open(const std::shared_ptr<Video>& video) {
  // A reader that picks holds little more than its file. Any other holds a decoder and frames.
  constexpr int kRoom = 64, kRoomOfADecoder = 16;
  std::vector<std::shared_ptr<Video>> videos = {video};
  std::unique_lock lock(mutex_);
  for (const std::weak_ptr<Video>& other : open_) {
    std::shared_ptr<Video> alive = other.lock();
    if (alive && alive != video) videos.push_back(std::move(alive));
  }
  open_.clear();
  int room = kRoom;
  for (const std::shared_ptr<Video>& one : videos) {
    room -= one->picks() ? 1 : kRoomOfADecoder;
    if (room >= 0) open_.push_back(one);
  }
  const size_t kept = open_.size();
  lock.unlock();
  for (const std::shared_ptr<Video>& one : std::span(videos).subspan(kept)) one->drop_spare();
}

Result<std::optional<size_t>> ClipPool::prepare(std::span<Clip> clips, const Observer& observer) {
  const std::vector<Demand> demands = demands_of(clips);
  const auto open = [&](size_t number, int cores, const Observer& own) -> Status {
    const auto& [video, frames] = demands[number];
    if (video->request().is_pipe())
      return bad_usage("{}: clips cannot be taken from a pipe", video->request().path);
    WB_TRY(video->open(cores, own));
    const bool is_near = frames.empty() || (video->is_near_start(frames.begin()->first) &&
                                            video->is_near_start(frames.rbegin()->first));
    if (!is_near) WB_TRY(video->make_index(cores, own));
    keep_open(video);
    return {};
  };
  WB_TRY(run_side_by_side(demands.size(), open, observer));
  for (size_t clip = 0; clip < clips.size(); ++clip) {
    const std::vector<double>* times = clips[clip].video->times();
    if (times == nullptr) continue;
    for (int64_t& number : clips[clip].frames) {
      if (number < 0) number += std::ssize(*times);
      if (number < 0 || number >= std::ssize(*times)) return clip;
    }
  }
  return std::nullopt;
}

Result<std::optional<size_t>> ClipPool::read(std::span<const Clip> clips, const Place& place,
                                             bool is_strict, const Observer& observer) {
  const std::vector<Demand> demands = demands_of(clips);
  std::vector<Portion> portions;
  for (const Demand& demand : demands) add_portions(demand, portions);
  // The last portions leave threads idle, so they are the shortest.
  std::ranges::stable_sort(portions, std::greater(), &Portion::cost);
  std::atomic<const Portion*> unfinished = nullptr;
  const auto read_portion = [&](size_t number, int cores, const Observer& own) -> Status {
    const Portion& portion = portions[number];
    const Demand& demand = *portion.demand;
    const auto take = [&](ImageReader& reader, const Frame& frame) -> Status {
      for (const Spot& spot : demand.frames.at(frame.number))
        WB_TRY(reader.convert(frame, place(spot.clip, spot.position)));
      return {};
    };
    // A decoder's threads work on different frames, so a key frame alone has no use for them.
    const bool is_one_frame = portion.cost == 1 && demand.video->picks();
    if (!WB_TRY(demand.video->pick(portion.frames, is_one_frame ? 1 : cores, is_strict, take, own)))
      unfinished = &portion;
    keep_open(demand.video);
    return {};
  };
  WB_TRY(run_side_by_side(portions.size(), read_portion, observer));
  const Portion* portion = unfinished;
  if (portion == nullptr) return std::nullopt;
  return portion->demand->frames.at(portion->frames.back()).front().clip;
}

}  // namespace wavebrook
