// Gives VapourSynth core.wavebrook.Filter(clip, chain), over the C library's clips.
#include <VapourSynth4.h>
#include <wavebrook/wavebrook.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace {

using Frame = std::unique_ptr<const VSFrame, void (*)(const VSFrame*)>;

// Each list has VapourSynth's numbers in the order of Wavebrook's.
struct Label {
  const char* key;
  std::span<const int> numbers;
  int WavebrookFormat::*field;
};
constexpr int kScans[] = {0, 2, 1}, kRanges[] = {1, 0}, kPrimaries[] = {1, 6, 5, 10, 9, 12},
              kMatrices[] = {1, 6, 8, 0, 9, 4, 7}, kTransfers[] = {1, 12, 8, 17, 16, 18};
constexpr Label kLabels[] = {{"_FieldBased", kScans, &WavebrookFormat::scan},
                             {"_ColorRange", kRanges, &WavebrookFormat::is_full_range},
                             {"_Primaries", kPrimaries, &WavebrookFormat::primaries},
                             {"_Matrix", kMatrices, &WavebrookFormat::matrix},
                             {"_Transfer", kTransfers, &WavebrookFormat::transfer}};

void check(int code) {
  if (code < 0) throw std::runtime_error(wavebrook_last_error());
}

// It holds the latest frame that the library has asked for.
struct Fetcher {
  static int fetch(void* context, int64_t number, WavebrookFrame* given) {
    auto& self = *static_cast<Fetcher*>(context);
    self.frame.reset(self.get(static_cast<int>(number)));
    if (!self.frame) return WAVEBROOK_ERROR_DATA;
    for (int plane = 0; plane < 3; ++plane) {
      given->planes[plane] = self.api->getReadPtr(self.frame.get(), plane);
      given->strides[plane] = self.api->getStride(self.frame.get(), plane);
    }
    return WAVEBROOK_OK;
  }

  const VSAPI* api;
  std::function<const VSFrame*(int)> get;
  Frame frame{nullptr, api->freeFrame};
};

WavebrookFormat format_of(const VSVideoInfo& info, const VSMap* properties, const VSAPI* api) {
  const VSVideoFormat& samples = info.format;
  if (samples.colorFamily != cfYUV || samples.sampleType != stInteger || info.width == 0 ||
      samples.subSamplingW > 1 || samples.subSamplingH > samples.subSamplingW)
    throw std::runtime_error(
        "the clip must be integer YUV 4:4:4, 4:2:2 or 4:2:0 of a constant size");
  if (info.fpsNum == 0) throw std::runtime_error("the clip needs a frame rate: see std.AssumeFPS");
  const auto property = [&](const char* key, int otherwise) {
    int is_missing = 0;
    const int value = api->mapGetIntSaturated(properties, key, 0, &is_missing);
    return is_missing != 0 ? otherwise : value;
  };
  WavebrookFormat format{info.width,
                         info.height,
                         samples.subSamplingW + samples.subSamplingH,
                         samples.bitsPerSample,
                         static_cast<uint32_t>(info.fpsNum),
                         static_cast<uint32_t>(info.fpsDen),
                         1,
                         1};
  if (property("_SARNum", 0) > 0 && property("_SARDen", 0) > 0) {
    format.aspect_numerator = property("_SARNum", 0);
    format.aspect_denominator = property("_SARDen", 0);
  }
  for (const auto& [key, numbers, field] : kLabels) {
    const auto found = std::ranges::find(numbers, property(key, -1));
    if (found != numbers.end()) format.*field = static_cast<int>(found - numbers.begin());
  }
  return format;
}

class Filter {
 public:
  Filter(const VSMap* arguments, VSCore* core, const VSAPI* api)
      : api_(api),
        source_(api->mapGetNode(arguments, "clip", 0, nullptr), api->freeNode),
        info_(*api->getVideoInfo(source_.get())) {
    char error[256] = "";
    Fetcher fetcher{
        api, [&](int number) { return api->getFrame(number, source_.get(), error, sizeof error); }};
    const Frame first(fetcher.get(0), api->freeFrame);
    if (!first) throw std::runtime_error(error);
    input_ = format_of(info_, api->getFramePropertiesRO(first.get()), api);
    WavebrookClip* clip = nullptr;
    check(wavebrook_clip_open(&clip, nullptr, &input_, info_.numFrames,
                              api->mapGetData(arguments, "chain", 0, nullptr), Fetcher::fetch,
                              &fetcher));
    clip_.reset(clip);
    for (int i = 0; const char* note = wavebrook_clip_note(clip, i); ++i)
      api->logMessage(mtWarning, note, core);
    int64_t frames = 0;
    check(wavebrook_clip_describe(clip, &output_, &frames));
    if (frames > INT32_MAX) throw std::runtime_error("the result would have too many frames");
    info_ = {info_.format,  output_.rate_numerator, output_.rate_denominator,
             output_.width, output_.height,         static_cast<int>(frames)};
  }

  VSNode* source() const { return source_.get(); }
  const VSVideoInfo& info() const { return info_; }

  // Gives null when it has only asked for the source's frames.
  const VSFrame* frame(int number, int reason, VSFrameContext* context, VSCore* core) const {
    WavebrookSources sources{};
    check(wavebrook_clip_sources(clip_.get(), number, &sources));
    for (int64_t i = sources.first; reason == arInitial && i < sources.end; ++i)
      api_->requestFrameFilter(static_cast<int>(i), source(), context);
    if (reason != arAllFramesReady) return nullptr;

    Fetcher fetcher{api_,
                    [&](int input) { return api_->getFrameFilter(input, source(), context); }};
    const Frame model(fetcher.get(static_cast<int>(sources.shown)), api_->freeFrame);
    VSFrame* made =
        api_->newVideoFrame(&info_.format, info_.width, info_.height, model.get(), core);
    Frame owner(made, api_->freeFrame);
    WavebrookFrame target{.format = output_};
    for (int plane = 0; plane < 3; ++plane) {
      target.planes[plane] = api_->getWritePtr(made, plane);
      target.strides[plane] = api_->getStride(made, plane);
    }
    check(wavebrook_clip_collect(clip_.get(), number, &target, Fetcher::fetch, &fetcher));
    relabel(api_->getFramePropertiesRW(made));
    return owner.release();
  }

 private:
  void relabel(VSMap* properties) const {
    const auto set = [&](const char* key, int64_t value) {
      api_->mapSetInt(properties, key, value, maReplace);
    };
    for (const auto& [key, numbers, field] : kLabels) {
      if (output_.*field != input_.*field) set(key, numbers[output_.*field]);
    }
    if (output_.aspect_numerator != input_.aspect_numerator ||
        output_.aspect_denominator != input_.aspect_denominator) {
      set("_SARNum", output_.aspect_numerator);
      set("_SARDen", output_.aspect_denominator);
    }
    if (output_.rate_numerator != input_.rate_numerator ||
        output_.rate_denominator != input_.rate_denominator) {
      set("_DurationNum", output_.rate_denominator);
      set("_DurationDen", output_.rate_numerator);
    }
  }

  const VSAPI* api_;
  std::unique_ptr<VSNode, void (*)(VSNode*)> source_;
  VSVideoInfo info_;
  WavebrookFormat input_{}, output_{};
  std::unique_ptr<WavebrookClip, void (*)(WavebrookClip*)> clip_{nullptr, wavebrook_clip_close};
};

const VSFrame* VS_CC get_frame(int number, int reason, void* filter, void** /*frame_data*/,
                               VSFrameContext* context, VSCore* core, const VSAPI* api) {
  try {
    return static_cast<Filter*>(filter)->frame(number, reason, context, core);
  } catch (const std::exception& error) {
    api->setFilterError((std::string("wavebrook: ") + error.what()).c_str(), context);
    return nullptr;
  }
}

void VS_CC free_filter(void* filter, VSCore* /*core*/, const VSAPI* /*api*/) {
  delete static_cast<Filter*>(filter);
}

void VS_CC create_filter(const VSMap* arguments, VSMap* result, void* /*data*/, VSCore* core,
                         const VSAPI* api) {
  try {
    auto* filter = new Filter(arguments, core, api);
    const VSFilterDependency source{filter->source(), rpGeneral};
    api->createVideoFilter(result, "Filter", &filter->info(), get_frame, free_filter,
                           fmParallelRequests, &source, 1, filter, core);
  } catch (const std::exception& error) {
    api->mapSetError(result, (std::string("wavebrook: ") + error.what()).c_str());
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): VapourSynth looks for this name.
VS_EXTERNAL_API(void) VapourSynthPluginInit2(VSPlugin* plugin, const VSPLUGINAPI* api) {
  api->configPlugin("wavebrook.filters", "wavebrook", "Wavebrook's restoration filters",
                    VS_MAKE_VERSION(1, 0), VAPOURSYNTH_API_VERSION, 0, plugin);
  api->registerFunction("Filter", "clip:vnode;chain:data;", "clip:vnode;", create_filter, nullptr,
                        plugin);
}
