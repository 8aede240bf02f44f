#include "codec/operations/kernel_table.h"

#include "codec/filters/chain.h"
#include "kernels/argmin/argmin.h"
#include "kernels/convert/convert.h"
#include "kernels/haar/haar.h"
#include "kernels/sort/sort.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook {
namespace {

// Turns a step that cannot fail into a kernel's work.
template <class Step>
KernelWork infallible(Step step) {
  return [step](PlaneSpan in, PlaneSpan out) {
    step(in, out);
    return Status();
  };
}

Result<PreparedKernel> set_up_haar(const Kernel&, Stream& stream, const KernelSettings& settings) {
  const auto haar = std::make_shared<HaarTransform>(
      WB_TRY(HaarTransform::create(stream, settings.size, settings.levels)));
  return PreparedKernel{
      {{haar->band_format()}},
      infallible([=](PlaneSpan in, PlaneSpan out) { haar->forward(in[0], out[0]); }),
      infallible([=](PlaneSpan in, PlaneSpan out) { haar->inverse(in[0], out[0]); })};
}

// The codec's transform takes whole pictures, so a grey one gets the smallest chroma there is.
struct PictureTransform {
  PictureView picture_of(PlaneSpan planes) const {
    if (planes.size() == kComponents) return picture_over(planes, Chroma::k444);
    return picture_over(std::array{planes[0], unused_chroma[0].view(), unused_chroma[1].view()},
                        Chroma::k420);
  }

  std::unique_ptr<Coefficients> coefficients;
  std::unique_ptr<WaveletTransform> transform;
  Plane unused_chroma[2];
};

Result<PreparedKernel> set_up_wavelet(const Kernel&, Stream& stream,
                                      const KernelSettings& settings) {
  const int bits = settings.bit_depth;
  const PictureFormat format{settings.size, settings.is_grey ? Chroma::k420 : Chroma::k444, bits};
  const SliceGeometry one_slice{
      format, {settings.wavelet, settings.wavelet, settings.levels}, {1, 1}};
  const auto state = std::make_shared<PictureTransform>();
  state->coefficients = WB_TRY(Coefficients::create(stream, one_slice, Magnitude::kLong));
  state->transform = WB_TRY(WaveletTransform::create(*state->coefficients));
  for (Plane& chroma : state->unused_chroma) {
    if (settings.is_grey) WB_TRY(chroma.reshape(stream, {format.plane_size(1), bits}));
  }
  const PlaneFormat list{{static_cast<int>(state->coefficients->layout().size()), 1}, 32};
  const auto analyse = [=](PlaneSpan in, PlaneSpan /*coefficients*/) {
    state->transform->analyse(state->picture_of(in));
  };
  const auto synthesise = [=](PlaneSpan /*coefficients*/, PlaneSpan out) {
    state->transform->synthesise(state->picture_of(out), {bits, bits, bits});
  };
  return PreparedKernel{{{list, state->coefficients->values<uint8_t>(), list.row_bytes()}},
                        infallible(analyse),
                        infallible(synthesise)};
}

// Between them, the two conversions take all three steps in both directions.
Result<PreparedKernel> set_up_convert(const Kernel&, Stream& stream,
                                      const KernelSettings& settings) {
  const auto first = std::make_shared<Converter>(stream);
  const auto second = std::make_shared<Converter>(stream);
  const Size size = settings.size;
  const auto queue = [=](PlaneSpan in, PlaneSpan out) -> Status {
    const Image v210{PixelLayout::v210(), size, Memory::kDevice, {out[0].data}, {out[0].stride}};
    const Image rgb{PixelLayout::rgbx(), size, Memory::kDevice, {out[1].data}, {out[1].stride}};
    WB_TRY(first->convert(Image::of(picture_over(in, Chroma::k444)), v210, {}));
    return second->convert(v210, rgb, {.to = kRgb});
  };
  const PlaneFormat v210_bytes{Image{PixelLayout::v210(), size}.plane_bytes(0)};
  const PlaneFormat rgb_bytes{Image{PixelLayout::rgbx(), size}.plane_bytes(0)};
  return PreparedKernel{{{v210_bytes}, {rgb_bytes}}, queue};
}

Result<FilterPointer> example_filter(const FilterType& type, const KernelSettings& settings) {
  return WB_TRY(Filters::parse(type.example(settings.size, settings.window_side))).list[0];
}

Result<PreparedKernel> set_up_plane_filter(const Kernel& kernel, Stream& stream,
                                           const KernelSettings& settings) {
  const auto filter =
      std::static_pointer_cast<const PlaneFilter>(WB_TRY(example_filter(*kernel.filter, settings)));
  const auto apply = [filter, &stream, channels = settings.channels](PlaneSpan in, PlaneSpan out) {
    filter->apply(stream, {.planes = in.first(2 * filter->reach() + 1), .channels = channels},
                  out[0]);
  };
  return PreparedKernel{{{PlaneFormat{settings.size, settings.bit_depth}}}, infallible(apply)};
}

Result<PreparedKernel> set_up_frame_filter(const Kernel& kernel, Stream& stream,
                                           const KernelSettings& settings) {
  const FilterPointer filter = WB_TRY(example_filter(*kernel.filter, settings));
  // Only `tonemap` looks at the colour.
  VideoFormat video{.picture = kernel.picture_format(settings),
                    .colour = {Primaries::kBt2020, ColourMatrix::kBt2020, Transfer::kPq}};
  const FilterWork work = WB_TRY(filter->start({stream, video, {}, ignore_notice}));
  filter->change_format(video, ignore_notice);
  std::vector<AnyPlane> outputs(kComponents * filter->cycle().out);
  for (int i = 0; i < std::ssize(outputs); ++i)
    outputs[i] = {{video.picture.plane_size(i % kComponents), video.picture.bit_depth}};
  const auto queue = [=](PlaneSpan in, PlaneSpan out) {
    std::vector<PictureView> frames;
    for (size_t i = 0; i < in.size(); i += kComponents)
      frames.push_back(picture_over(in.subspan(i), Chroma::k420));
    return work({frames, filter->reach()}, [&]() -> Result<PictureView> {
      const PictureView next = picture_over(out, Chroma::k420);
      out = out.subspan(kComponents);
      return next;
    });
  };
  return PreparedKernel{outputs, queue};
}

// The first input is the reference, and the second is the picture whose blocks are matched.
Result<PreparedKernel> set_up_sad(const Kernel&, Stream& stream, const KernelSettings& settings) {
  const auto search = std::make_shared<BlockSearch>(stream, settings.search);
  return PreparedKernel{{{search->match_format(settings.size)}}, [=](PlaneSpan in, PlaneSpan out) {
                          return search->search(in[1], in[0], out[0]);
                        }};
}

Result<PreparedKernel> set_up_stereo(const Kernel&, Stream& stream,
                                     const KernelSettings& settings) {
  const auto matcher = std::make_shared<StereoMatcher>(stream, settings.stereo);
  std::vector<AnyPlane> outputs = {{PlaneFormat{settings.size, 16}}};
  if (settings.keeps_volume) outputs.push_back({settings.stereo.volume_format(settings.size)});
  const auto match = [=](PlaneSpan in, PlaneSpan out) {
    return matcher->match(in[0], in[1], out[0], out.size() > 1 ? out[1] : AnyPlane());
  };
  return PreparedKernel{outputs, match};
}

void imply_plain_costs(KernelSettings& settings) {
  settings.keeps_volume = true;
  settings.stereo.uses_gradients = false;
}

void imply_semi_global(KernelSettings& settings) {
  settings.stereo.is_semi_global = true;
  settings.stereo.fills = true;
}

Result<PreparedKernel> set_up_argmin(const Kernel&, Stream& stream, const KernelSettings&) {
  const auto finder = std::make_shared<Argmin>(WB_TRY(Argmin::create(stream)));
  const auto find = [=](PlaneSpan in, PlaneSpan out) {
    finder->find(std::span(in[0].as<float>().data, in[0].size.width), out[0].as<Minimum>().data);
  };
  return PreparedKernel{{{PlaneFormat{{1, 1}, 8 * sizeof(Minimum)}}}, infallible(find)};
}

Result<PreparedKernel> set_up_sort(const Kernel&, Stream& stream, const KernelSettings& settings) {
  const auto scratch = std::make_shared<Buffer>();
  const PlaneFormat list{{static_cast<int>(settings.size.area()), 1},
                         settings.has_values ? 64 : 32};
  return PreparedKernel{{{list}}, [scratch, &stream](PlaneSpan in, PlaneSpan out) {
                          return sort(stream, in[0], out[0], *scratch);
                        }};
}

Kernel row_of_filter(const FilterType& type) {
  const FilterPointer filter = example_filter(type, {}).value();
  const bool takes_planes = dynamic_cast<const PlaneFilter*>(filter.get()) != nullptr;
  return {.name = type.name,
          .description = type.description,
          .options = type.takes_window() ? Names{"--bits", "--window"} : Names{"--bits"},
          .input = takes_planes ? KernelInput::kLuma : KernelInput::kPlanes420,
          .output = takes_planes ? KernelOutput::kPlane : KernelOutput::kFrames,
          .pictures = filter->cycle().batch + 2 * filter->reach(),
          .set_up = takes_planes ? set_up_plane_filter : set_up_frame_filter,
          .filter = &type};
}

std::vector<Kernel> make_kernel_table() {
  using enum KernelInput;
  using enum KernelOutput;
  const Names bits = {"--bits"};
  const Names haar = {"--bits", "--levels", "--inverse"};
  const Names wavelet = {"--bits", "--levels", "--inverse", "--wavelet"};
  const Names search = {"--block", "--range", "--search"};
  const Names stereo = {"--window", "--min-disparity", "--disparities"};
  const Names semi_global = {"--min-disparity", "--disparities"};
  std::vector<Kernel> table = {
      {"haar", "Haar transform of a 16-bit plane", haar, kShorts, kHaarBands, 1, set_up_haar},
      {"wavelet", "The encoder's transform, of 4:4:4", wavelet, kPlanes444, kCoefficients, 1,
       set_up_wavelet}};
  for (const FilterType& type : filter_types()) {
    if (type.make != nullptr) table.push_back(row_of_filter(type));
  }
  const std::vector<Kernel> after_filters = {
      {"sad", "Block matching", search, kLuma, kMatches, 2, set_up_sad},
      {"sad3d", "Stereo cost volume", stereo, kPixels, kDisparities, 2, set_up_stereo,
       imply_plain_costs},
      {"stereo", "Disparity, without the volume", stereo, kPixels, kDisparities, 2, set_up_stereo},
      {"stereo-sgm", "Semi-global disparity, filled", semi_global, kPixels, kDisparities, 2,
       set_up_stereo, imply_semi_global},
      {"argmin", "Least float and its index", {}, kFloatList, kMin, 1, set_up_argmin},
      {"sort", "32-bit keys", {"--values"}, kKeyList, kSortedKeys, 1, set_up_sort},
      {"convert", "4:4:4 to v210, and that to RGB", bits, kPlanes444, kV210AndRgb, 1,
       set_up_convert}};
  table.insert(table.end(), after_filters.begin(), after_filters.end());
  return table;
}

}  // namespace

Result<KernelSettings> Kernel::settle(KernelSettings settings) const {
  if (imply != nullptr) imply(settings);
  WB_TRY(settings.search.check());
  WB_TRY(settings.stereo.check());
  if (filter != nullptr) WB_TRY(example_filter(*filter, settings));
  return settings;
}

Result<PreparedKernel> Kernel::prepare(Stream& stream, const KernelSettings& settings) const {
  return set_up(*this, stream, WB_TRY(settle(settings)));
}

const std::vector<Kernel>& kernels() {
  static const std::vector<Kernel> kTable = make_kernel_table();
  return kTable;
}

const Kernel& kernel_named(std::string_view name) {
  return kernels().at(std::ranges::find(kernels(), name, &Kernel::name) - kernels().begin());
}

PictureView picture_over(PlaneSpan planes, Chroma chroma) {
  return {{planes[0].size, chroma, planes[0].bit_depth},
          Memory::kDevice,
          {planes[0].data, planes[1].data, planes[2].data},
          {planes[0].stride, planes[1].stride, planes[2].stride}};
}

}  // namespace wavebrook
