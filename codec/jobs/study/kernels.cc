#include "codec/jobs/study/kernels.h"

#include "codec/filters/chain.h"
#include "kernels/argmin/argmin.h"
#include "kernels/convert/convert.h"
#include "kernels/haar/haar.h"
#include "kernels/sort/sort.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::bench {
namespace {

using Inputs = std::span<const AnyPlane>;

// For work that cannot fail once it has been prepared.
template <class Work>
std::function<Status()> infallible(Work work) {
  return [work] {
    work();
    return Status();
  };
}

Result<MakeOperation> prepare_haar(const Kernel& /*kernel*/, const KernelSettings& settings) {
  return [=](Stream& stream, Inputs in) -> Result<Operation> {
    Operation operation;
    const HaarTransform& haar =
        operation.keep(WB_TRY(HaarTransform::create(stream, in[0].size, settings.levels)));
    const AnyPlane bands = WB_TRY(operation.add_output(stream, haar.band_format()));
    const AnyPlane again =
        settings.inverts ? WB_TRY(operation.add_output(stream, in[0])) : AnyPlane();
    operation.queue = infallible([=, &haar, values = in[0]] {
      haar.forward(values, bands);
      if (settings.inverts) haar.inverse(bands, again);
    });
    return operation;
  };
}

Result<MakeOperation> prepare_wavelet(const Kernel& /*kernel*/, const KernelSettings& settings) {
  return [=](Stream& stream, Inputs in) -> Result<Operation> {
    Operation operation;
    const PictureView picture = picture_over(in);
    const SliceGeometry geometry{
        picture.format, {settings.wavelet, settings.wavelet, settings.levels}, {1, 1}};
    Coefficients& coefficients =
        *operation.keep(WB_TRY(Coefficients::create(stream, geometry, Magnitude::kLong)));
    WaveletTransform& transform = *operation.keep(WB_TRY(WaveletTransform::create(coefficients)));
    const PlaneFormat all{{static_cast<int>(coefficients.layout().size()), 1}, 32};
    operation.outputs.push_back({all, coefficients.values<uint8_t>(), all.row_bytes()});
    for (int c = 0; c < kComponents && settings.inverts; ++c) {
      WB_TRY(operation.add_output(stream, in[c]));
    }
    const PictureView again =
        settings.inverts ? picture_over(Inputs(operation.outputs).subspan(1)) : PictureView();
    const int bits = picture.format.bit_depth;
    operation.queue = infallible([=, &transform] {
      transform.analyse(picture);
      if (settings.inverts) transform.synthesise(again, {bits, bits, bits});
    });
    return operation;
  };
}

// Between them, the two conversions take all three steps in both directions.
Result<MakeOperation> prepare_convert(const Kernel& /*kernel*/,
                                      const KernelSettings& /*settings*/) {
  return [](Stream& stream, Inputs in) -> Result<Operation> {
    Operation operation;
    const auto add_image = [&](const PixelLayout& layout) -> Result<Image> {
      Image image{layout, in[0].size, Memory::kDevice};
      const AnyPlane bytes = WB_TRY(operation.add_output(stream, {image.plane_bytes(0), 8}));
      image.planes[0] = bytes.data;
      image.strides[0] = bytes.stride;
      return image;
    };
    const Image v210 = WB_TRY(add_image(PixelLayout::v210()));
    const Image rgb = WB_TRY(add_image(PixelLayout::rgbx()));
    operation.queue = [=, planes = Image::of(picture_over(in)),
                       &first = operation.keep(Converter(stream)),
                       &second = operation.keep(Converter(stream))]() -> Status {
      WB_TRY(first.convert(planes, v210, {}));
      return second.convert(v210, rgb, {.to = kRgb});
    };
    return operation;
  };
}

Result<FilterPointer> filter_for(std::string_view name, const KernelSettings& settings) {
  const FilterType& type = *std::ranges::find(filter_types(), name, &FilterType::name);
  return WB_TRY(Filters::parse(type.example(settings.size, settings.side))).list[0];
}

Result<MakeOperation> prepare_plane_filter(const Kernel& kernel, const KernelSettings& settings) {
  const auto filter =
      std::static_pointer_cast<const PlaneFilter>(WB_TRY(filter_for(kernel.name, settings)));
  return [=](Stream& stream, Inputs in) -> Result<Operation> {
    Operation operation;
    const AnyPlane to = WB_TRY(operation.add_output(stream, in[0]));
    const std::vector<AnyPlane> from(in.begin(), in.begin() + 2 * filter->reach() + 1);
    operation.queue = infallible([=, &stream] { filter->apply(stream, {from}, to); });
    return operation;
  };
}

Result<MakeOperation> prepare_filter(const Kernel& kernel, const KernelSettings& settings) {
  const FilterPointer filter = WB_TRY(filter_for(kernel.name, settings));
  return [=, pictures = kernel.pictures](Stream& stream, Inputs in) -> Result<Operation> {
    std::vector<PictureView> from, to;
    for (int i = 0; i < pictures; ++i)
      from.push_back(picture_over(in.subspan(kComponents * i), Chroma::k420));
    VideoFormat video{from[0].format};
    const FilterWork work = WB_TRY(filter->start({stream, video, {}, ignore_notice}));
    filter->change_format(video, ignore_notice);
    Operation operation;
    for (int i = 0; i < filter->cycle().out; ++i) {
      for (int c = 0; c < kComponents; ++c)
        WB_TRY(
            operation.add_output(stream, {video.picture.plane_size(c), video.picture.bit_depth}));
      to.push_back(picture_over(Inputs(operation.outputs).last(kComponents), Chroma::k420));
    }
    operation.queue = [=] {
      size_t made = 0;
      return work({from, filter->reach()}, [&] { return Result<PictureView>(to[made++]); });
    };
    return operation;
  };
}

Result<MakeOperation> prepare_sad(const Kernel& /*kernel*/, const KernelSettings& settings) {
  WB_TRY(settings.search.check());
  return [=](Stream& stream, Inputs in) -> Result<Operation> {
    Operation operation;
    BlockSearch& search = operation.keep(BlockSearch(stream, settings.search));
    const AnyPlane matches = WB_TRY(operation.add_output(stream, search.match_format(in[0].size)));
    operation.queue = [=, &search, reference = in[0], current = in[1]] {
      return search.search(current, reference, matches);
    };
    return operation;
  };
}

Result<MakeOperation> prepare_stereo(const Kernel& kernel, const KernelSettings& settings) {
  WB_TRY(settings.stereo.check());
  StereoSettings stereo = settings.stereo;
  stereo.uses_gradients = kernel.name != "sad3d";
  stereo.is_semi_global = stereo.fills = kernel.name == "stereo-sgm";
  return stereo_operation(stereo, kernel.name == "sad3d");
}

Result<MakeOperation> prepare_argmin(const Kernel& /*kernel*/, const KernelSettings& /*settings*/) {
  return [](Stream& stream, Inputs in) -> Result<Operation> {
    Operation operation;
    const Argmin& argmin = operation.keep(WB_TRY(Argmin::create(stream)));
    const std::span<const float> values(in[0].as<float>().data, in[0].size.width);
    Minimum* result =
        WB_TRY(operation.add_output(stream, {{1, 1}, 8 * sizeof(Minimum)})).as<Minimum>().data;
    operation.queue = infallible([=, &argmin] { argmin.find(values, result); });
    return operation;
  };
}

Result<MakeOperation> prepare_sort(const Kernel& /*kernel*/, const KernelSettings& /*settings*/) {
  return [](Stream& stream, Inputs in) -> Result<Operation> {
    Operation operation;
    Buffer& scratch = operation.keep(Buffer());
    const AnyPlane to = WB_TRY(operation.add_output(stream, in[0]));
    operation.queue = [=, &stream, &scratch, from = in[0]] {
      return sort(stream, from, to, scratch);
    };
    return operation;
  };
}

}  // namespace

PictureView picture_over(Inputs planes, Chroma chroma) {
  PictureView picture{{planes[0].size, chroma, planes[0].bit_depth}, Memory::kDevice};
  for (int c = 0; c < kComponents; ++c) {
    picture.planes[c] = planes[c].data;
    picture.strides[c] = planes[c].stride;
  }
  return picture;
}

Status check_room(const KernelRun& request, const Kernel& kernel, const KernelSettings& settings) {
  if (kernel.output == Output::kVolume)
    return check_room(request, "the volume", settings.stereo.volume_format(settings.size));
  if (kernel.name != "stereo-sgm") return {};
  return check_room(request, "semi-global matching", settings.stereo.sums_format(settings.size));
}

MakeOperation stereo_operation(const StereoSettings& settings, bool keeps_volume) {
  return [=](Stream& stream, Inputs pair) -> Result<Operation> {
    Operation operation;
    const Size size = pair[0].size;
    const AnyPlane disparity = WB_TRY(operation.add_output(stream, {size, 16}));
    const AnyPlane volume = keeps_volume
                                ? WB_TRY(operation.add_output(stream, settings.volume_format(size)))
                                : AnyPlane();
    StereoMatcher& matcher = operation.keep(StereoMatcher(stream, settings));
    operation.queue = [=, &matcher, left = pair[0], right = pair[1]] {
      return matcher.match(left, right, disparity, volume);
    };
    return operation;
  };
}

const std::vector<Kernel>& kernels() {
  using enum Input;
  using Options = std::vector<std::string_view>;
  static const std::vector<Kernel> kAll = [] {
    const Options transform = {"--bits", "--levels", "--inverse"};
    const Options wavelet = {"--bits", "--levels", "--inverse", "--wavelet"};
    const Options stereo = {"--window", "--min-disparity", "--disparities"};
    std::vector<Kernel> all = {{"haar", "Haar transform of a 16-bit plane", transform, kShorts,
                                Output::kHaarBands, 1, prepare_haar},
                               {"wavelet", "The encoder's transform, of 4:4:4", wavelet, kAllPlanes,
                                Output::kCoefficients, 1, prepare_wavelet}};
    for (const FilterType& type : filter_types()) {
      const FilterPointer filter = filter_for(type.name, {}).value();
      const bool takes_planes = dynamic_cast<const PlaneFilter*>(filter.get()) != nullptr;
      all.push_back({type.name,
                     type.description,
                     {"--bits"},
                     takes_planes ? kLuma : kFrames,
                     takes_planes ? Output::kPlane : Output::kFrames,
                     filter->cycle().in + 2 * filter->reach(),
                     takes_planes ? prepare_plane_filter : prepare_filter});
      if (type.takes_window()) all.back().options.emplace_back("--window");
    }
    all.insert(
        all.end(),
        {{"sad",
          "Block matching",
          {"--block", "--range", "--search"},
          kLuma,
          Output::kMatches,
          2,
          prepare_sad},
         {"sad3d", "Stereo cost volume", stereo, kPixels, Output::kVolume, 2, prepare_stereo},
         {"stereo", "Disparity, without the volume", stereo, kPixels, Output::kDisparities, 2,
          prepare_stereo},
         {"stereo-sgm",
          "Semi-global disparity, filled",
          {"--min-disparity", "--disparities"},
          kPixels,
          Output::kDisparities,
          2,
          prepare_stereo},
         {"argmin", "Least float and its index", {}, kFloats, Output::kMin, 1, prepare_argmin},
         {"sort", "32-bit keys", {"--values"}, kKeys, Output::kKeys, 1, prepare_sort},
         {"convert",
          "4:4:4 to v210, and that to RGB",
          {"--bits"},
          kAllPlanes,
          Output::kV210AndRgb,
          1,
          prepare_convert}});
    return all;
  }();
  return kAll;
}

}  // namespace wavebrook::bench
