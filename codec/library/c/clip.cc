#include "codec/library/c/boundary.h"
#include "codec/library/filtered_clip.h"

struct WavebrookClip : wavebrook::library::FilteredClip {
  using FilteredClip::FilteredClip;
};

namespace wavebrook::library {
namespace {

FilteredClip::ImageAt images_from(WavebrookFetch fetch, void* context, const FilteredClip& clip) {
  return [=, &clip](int64_t number) -> Result<Image> {
    WavebrookFrame frame{.format = format_of(clip.input_format())};
    if (fetch(context, number, &frame) != WAVEBROOK_OK)
      return failure("frame {} of the source cannot be had", number);
    return image_of(frame, clip.stream(), clip.input_format());
  };
}

Result<std::unique_ptr<WavebrookClip>> open_clip(const WavebrookDevice& device,
                                                 const WavebrookFormat& format, int64_t frames,
                                                 const char* chain, WavebrookFetch fetch,
                                                 void* context) {
  const VideoFormat video = WB_TRY(video_to_filter(format));
  if (frames < 1 || frames >= FrameRange::kEndless)
    return bad_usage("a clip cannot have {} frames", frames);
  const Filters filters = WB_TRY(Filters::parse(chain));
  auto clip = std::make_unique<WavebrookClip>(WB_TRY(open_stream(device)), video, frames);
  WB_TRY(clip->settle(filters, images_from(fetch, context, *clip)));
  return clip;
}

}  // namespace
}  // namespace wavebrook::library

using namespace wavebrook::library;

int wavebrook_clip_open(WavebrookClip** clip, const WavebrookDevice* device,
                        const WavebrookFormat* format, int64_t frames, const char* chain,
                        WavebrookFetch fetch, void* context) {
  return open_handle(clip, {format, chain, reinterpret_cast<const void*>(fetch)}, [&] {
    return open_clip(device_or_default(device), *format, frames, chain, fetch, context);
  });
}

const char* wavebrook_clip_note(const WavebrookClip* clip, int index) {
  return clip != nullptr ? clip->notes().at(index) : nullptr;
}

int wavebrook_clip_describe(const WavebrookClip* clip, WavebrookFormat* format, int64_t* frames) {
  return guarded({clip, format, frames}, [&] {
    *format = format_of(clip->output_format());
    *frames = clip->frames();
  });
}

int wavebrook_clip_sources(const WavebrookClip* clip, int64_t number, WavebrookSources* sources) {
  return guarded({clip, sources}, [&]() -> wavebrook::Status {
    WB_TRY(clip->check_number(number));
    const auto [first, end] = clip->inputs_for(number);
    *sources = {first, end, clip->input_during(number)};
    return {};
  });
}

int wavebrook_clip_collect(WavebrookClip* clip, int64_t number, const WavebrookFrame* frame,
                           WavebrookFetch fetch, void* context) {
  return guarded({clip, frame, reinterpret_cast<const void*>(fetch)}, [&]() -> wavebrook::Status {
    const wavebrook::Image image = WB_TRY(image_of(*frame, clip->stream(), clip->output_format()));
    return clip->fill(number, image, images_from(fetch, context, *clip));
  });
}

void wavebrook_clip_close(WavebrookClip* clip) { close_handle(clip); }
