#include "bindings/python/native/reading.h"

#include <sys/mman.h>
#include <unistd.h>

#include "bindings/python/native/keywords.h"
#include "codec/media/decode/frame_picker.h"

namespace wavebrook::python {
namespace {

using Stacks = std::vector<Array>;
using Point = std::tuple<int64_t, int64_t, int64_t>;
using IndexFields = std::tuple<int64_t, std::vector<Point>, std::vector<int64_t>, bool>;

// Pools are never destroyed, as they may outlast the GPU's runtime. A forked process makes its own,
// because another thread may have held a lock of its parent's. Python's lock guards the list.
ClipPool& pool_for(std::optional<int> gpu) {
  static auto& pools =
      *new std::map<std::pair<pid_t, std::optional<int>>, std::unique_ptr<ClipPool>>;
  const std::pair key(getpid(), gpu);
  if (!pools.contains(key)) {
    const Device device{gpu ? Backend::kGpu : Backend::kCpu, gpu.value_or(0)};
    pools.try_emplace(key, work([&] { return ClipPool::open(device); }));
  }
  return *pools.at(key);
}

media::FrameIndex index_from(const IndexFields& fields) {
  const auto& [frames, points, times, reorders] = fields;
  media::FrameIndex index{.frames = frames, .times = times, .reorders = reorders};
  for (const auto& [frame, position, pts] : points) index.points.push_back({frame, position, pts});
  return index;
}

Size size_of(const Video& video) { return video.facts().plan.labels.video.picture.size; }

Image image_at(Stacks planes, std::initializer_list<size_t> indices, const PythonVideo& own) {
  for (Array& plane : planes) {
    for (const size_t index : indices) plane = plane.item(static_cast<int64_t>(index));
  }
  return image_over(planes, own.layout, size_of(*own.video));
}

// Asking about a video leaves no decoder behind.
template <class Step>
auto ask(PythonVideo& own, Step step) {
  return work([&] {
    auto outcome = step(*own.video, interruptible());
    if (own.video->picks()) own.pool->keep_open(own.video);
    if (!own.video->picks()) own.video->drop_spare();
    return outcome;
  });
}

py::dict open_video(PythonVideo& own) {
  ask(own, [](Video& video, const Observer& observer) { return video.open(1, observer); });
  const Video::Facts& facts = own.video->facts();
  const VideoFormat& video = facts.plan.labels.video;
  py::dict labels = py::cast(media::colour_names(facts.plan.labels));
  const auto terms = [](Rational ratio) { return std::pair(ratio.numerator, ratio.denominator); };
  labels["aspect"] = terms(video.pixel_aspect);
  labels["scan"] = name_of(video.scan);
  labels["rate"] = terms(video.frame_rate);
  labels["timecode"] = facts.timecode ? py::object(text_of(*facts.timecode)) : py::none();
  labels["sample_rate"] = facts.sample_rate;
  labels["size"] = std::pair(video.picture.size.width, video.picture.size.height);
  labels["is_pipe"] = own.video->request().is_pipe();
  return labels;
}

const std::vector<double>& times_of(PythonVideo& own) {
  if (own.video->times() == nullptr)
    ask(own, [](Video& video, const Observer& observer) { return video.make_index(1, observer); });
  return *own.video->times();
}

std::pair<py::bytearray, int> sound_of(PythonVideo& own, double start, std::optional<double> stop) {
  const media::SoundSamples sound =
      work([&] { return own.video->sound(start, stop, interruptible()); });
  return {
      {reinterpret_cast<const char*>(sound.samples.data()), sound.samples.size() * sizeof(float)},
      sound.channels};
}

// Gives a stack of these frames, or nothing if one of them is beyond the end.
std::optional<Stacks> read_in_order(PythonVideo& own, const std::vector<int64_t>& numbers) {
  Video& video = *own.video;
  return work([&]() -> Result<std::optional<Stacks>> {
    const Observer observer = interruptible();
    WB_TRY(video.open(1, observer));
    Stacks stacks;
    ImageReader* reader = nullptr;
    const auto read_all = [&]() -> Result<bool> {
      for (size_t i = 0; i < numbers.size(); ++i) {
        WB_TRY(check_signals());
        const std::optional<ReadFrame> read = WB_TRY(video.read_in_order(numbers[i], observer));
        if (!read) return false;
        reader = WB_TRY(video.reader_in_order(observer));
        if (i == 0)
          stacks = WB_TRY(frame_arrays(reader->reader().stream(), own.layout, size_of(video),
                                       own.is_on_gpu, {std::ssize(numbers)}));
        WB_TRY(reader->convert(read->frame, image_at(stacks, {i}, own)));
      }
      return true;
    };
    Result<bool> are_there = read_all();
    // Even after a failure, queued work must not outlast its memory.
    if (!stacks.empty())
      WB_TRY(complete(WB_TRY(video.reader_in_order(observer))->reader().stream(), stacks));
    return WB_TRY(are_there) ? std::optional(stacks) : std::nullopt;
  });
}

Status check_sizes(std::span<const Clip> clips) {
  const Video& first = *clips[0].video;
  for (const Clip& clip : clips) {
    const Size size = size_of(*clip.video), expected = size_of(first);
    if (size == expected) continue;
    return bad_usage(
        "the frames of {} are {}x{}, but those of {} are {}x{}; filters=\"scale={}x{}\" makes them "
        "equal",
        first.request().path, expected.width, expected.height, clip.video->request().path,
        size.width, size.height, expected.width, expected.height);
  }
  return {};
}

// Takes at least one clip. All have one length, format and device. Gives their stack, or the
// position of a clip that is beyond an end of its video.
std::variant<Stacks, size_t> read_clips(
    const std::vector<std::pair<PythonVideo*, std::vector<int64_t>>>& given, bool is_strict) {
  const PythonVideo& first = *given.at(0).first;
  return work([&]() -> Result<std::variant<Stacks, size_t>> {
    std::vector<Clip> clips;
    clips.reserve(given.size());
    for (const auto& [own, frames] : given) clips.push_back({own->video, frames});
    const Observer observer = interruptible();
    if (const auto beyond = WB_TRY(first.pool->prepare(clips, observer))) return *beyond;
    WB_TRY(check_sizes(clips));
    const std::unique_ptr<Stream> stream = WB_TRY(WB_TRY(first.pool->device().get()).open_stream());
    const Stacks stacks =
        WB_TRY(frame_arrays(*stream, first.layout, size_of(*first.video), first.is_on_gpu,
                            {std::ssize(clips), std::ssize(clips[0].frames)}));
    // New memory is cleared on this stream, and filled on others.
    WB_TRY(stream->wait());
    const auto place = [&](size_t clip, size_t position) {
      return image_at(stacks, {clip, position}, first);
    };
    if (const auto beyond = WB_TRY(first.pool->read(clips, place, is_strict, observer)))
      return *beyond;
    return stacks;
  });
}

}  // namespace

PythonVideo::PythonVideo(const std::string& path, const std::string& format, std::optional<int> gpu,
                         const py::dict& keywords, const py::object& known)
    : layout(layout_or_grey_named(format)), is_on_gpu(gpu) {
  TranscodeOptions given{.input = path};
  Options options = without(given.frames.declare(), {"pix-fmt", "start", "frames", "strict"});
  options.push_back(given.declare_decoder());
  append(options, given.filters.declare());
  assign_keywords(keywords, options);
  const TranscodeRequest request = value_or_raise(given.request());
  const bool uses_gpu = gpu || request.decoding.choice == media::DecoderChoice::kGpu;
  pool = &pool_for(uses_gpu ? std::optional(gpu.value_or(0)) : std::nullopt);
  SourceRequest source = request.source_on(pool->device());
  source.decoding.pool = pool->decoders();
  std::optional<IndexFields> fields;
  if (!known.is_none())
    std::tie(source.hints.identity, fields) =
        known.cast<std::pair<std::optional<std::string>, std::optional<IndexFields>>>();
  std::optional<media::FrameIndex> index;
  if (fields) index = index_from(*fields);
  video = std::make_shared<Video>(source, request.filters, layout, std::move(index));
}

py::tuple PythonVideo::knowledge() const {
  const std::optional<std::string>& identity = video->request().hints.identity;
  std::optional<IndexFields> fields;
  if (const media::FrameIndex* index = video->index(); index != nullptr && identity) {
    std::vector<Point> points;
    for (const media::SeekPoint& point : index->points)
      points.emplace_back(point.frame, point.position, point.pts);
    fields = {index->frames, points, index->times, index->reorders};
  }
  return py::make_tuple(identity, fields);
}

void define_reading(py::module_& module) {
  const auto stop_reading = [](PythonVideo& own) {
    const Unlocked unlocked;
    const auto gpu = keep_current_gpu();
    own.video->stop_reading();
  };
  py::class_<PythonVideo>(module, "Video")
      .def(py::init<const std::string&, const std::string&, std::optional<int>, const py::dict&,
                    const py::object&>())
      .def("take_notes", [](PythonVideo& own) { return take_notes(own.video->notes()); })
      .def("knowledge", &PythonVideo::knowledge)
      .def("open", open_video)
      .def("count", [](PythonVideo& own) { return times_of(own).size(); })
      .def("times", times_of)
      .def("sound", sound_of)
      .def("read_in_order", read_in_order)
      .def("stop_reading", stop_reading);
  // The Pythons of conda-forge have no os.memfd_create.
  module.def("open_memory_file", [] {
    const int descriptor = memfd_create("wavebrook", MFD_CLOEXEC);
    if (descriptor >= 0) return descriptor;
    PyErr_SetFromErrno(PyExc_OSError);
    throw py::error_already_set();
  });
  module.def("read_clips", read_clips);
  module.def("count_packets", [](std::optional<int> gpu) {
    const media::DecoderPool& decoders = *pool_for(gpu).decoders();
    return std::pair<int64_t, int64_t>(decoders.packets_in_software, decoders.packets_on_card);
  });
}

}  // namespace wavebrook::python
