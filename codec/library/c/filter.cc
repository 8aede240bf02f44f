#include "codec/library/c/boundary.h"
#include "codec/library/frame_filter.h"

struct WavebrookFilter {
  WavebrookFilter(const wavebrook::library::Outlet& to, std::unique_ptr<wavebrook::Stream> stream,
                  const wavebrook::VideoFormat& video, const wavebrook::Filters& filters)
      : outlet(to), source(std::move(stream), video, filters) {}

  wavebrook::library::Outlet outlet;
  wavebrook::library::FrameFilter source;
};

namespace wavebrook::library {
namespace {

Result<std::unique_ptr<WavebrookFilter>> open_filter(const WavebrookDevice& device,
                                                     const WavebrookFormat& format,
                                                     const char* chain, int memory) {
  const VideoFormat video = WB_TRY(video_to_filter(format));
  const Filters filters = WB_TRY(Filters::parse(chain));
  WB_TRY(filters.check(video));
  auto stream = WB_TRY(open_stream(device));
  const Outlet outlet{WB_TRY(memory_for(*stream, memory)), device.stream != nullptr};
  return std::make_unique<WavebrookFilter>(outlet, std::move(stream), video, filters);
}

Result<int> add_to_filter(FrameFilter& filter, const WavebrookFrame& frame, bool waits) {
  const Image image = WB_TRY(image_of(frame, filter.stream(), filter.input_format()));
  return taken_or_again(filter.add(image, frame.timestamp, waits ? Wait::kYes : Wait::kNo));
}

}  // namespace
}  // namespace wavebrook::library

using namespace wavebrook::library;

int wavebrook_filter_open(WavebrookFilter** filter, const WavebrookDevice* device,
                          const WavebrookFormat* format, const char* chain, int memory) {
  return open_handle(filter, {format, chain}, [&] {
    return open_filter(device_or_default(device), *format, chain, memory);
  });
}

const char* wavebrook_filter_note(const WavebrookFilter* filter, int index) {
  return filter != nullptr ? filter->source.notes().at(index) : nullptr;
}

int wavebrook_filter_send(WavebrookFilter* filter, const WavebrookFrame* frame) {
  return guarded({filter, frame}, [&] { return add_to_filter(filter->source, *frame, true); });
}

int wavebrook_filter_submit(WavebrookFilter* filter, const WavebrookFrame* frame) {
  return guarded({filter, frame}, [&] {
    return add_to_filter(filter->source, *frame, !filter->outlet.has_callers_stream);
  });
}

int wavebrook_filter_flush(WavebrookFilter* filter) {
  return guarded({filter}, [&] { return filter->source.flush(); });
}

int wavebrook_filter_finish(WavebrookFilter* filter) {
  return guarded({filter}, [&] { return filter->source.finish(); });
}

int wavebrook_filter_reset(WavebrookFilter* filter) {
  return guarded({filter}, [&] { filter->source.reset(); });
}

int wavebrook_filter_receive(WavebrookFilter* filter, WavebrookFrame* frame) {
  return guarded({filter, frame}, [&] { return filter->outlet.receive(filter->source, *frame); });
}

int wavebrook_filter_peek(WavebrookFilter* filter, WavebrookFrame* frame) {
  return guarded({filter, frame}, [&] { return Outlet::peek(filter->source, *frame); });
}

int wavebrook_filter_collect(WavebrookFilter* filter, WavebrookFrame* frame) {
  return guarded({filter, frame}, [&] { return filter->outlet.collect(filter->source, *frame); });
}

void wavebrook_filter_close(WavebrookFilter* filter) { close_handle(filter); }
