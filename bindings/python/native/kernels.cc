// On a GPU, the functions on arrays run on the stream that the first array's library is using,
// where we know that, and so fall in line with that library's own work.
#include "bindings/python/native/borrowed.h"
#include "codec/filters/filters.h"
#include "codec/jobs/options/job_options.h"
#include "codec/jobs/options/kernel_options.h"

namespace wavebrook::python {
namespace {

using library::ArrayKernels;

// An operand is an array, and DLPack's number for its library's present stream or else 0.
using Operand = std::pair<py::object, intptr_t>;

struct Workplace {
  std::optional<int> gpu;
  intptr_t borrowed;
  std::unique_ptr<Stream> stream;
  ArrayKernels kernels{*stream};
};

// Each thread has scratch space for the latest few streams.
std::shared_ptr<Workplace> workplace_for(std::optional<int> gpu, intptr_t borrowed) {
  constexpr size_t kMax = 16;
  thread_local std::deque<std::shared_ptr<Workplace>> recent;
  for (const std::shared_ptr<Workplace>& place : recent) {
    if (place->gpu == gpu && place->borrowed == borrowed) return place;
  }
  return work([&]() -> Result<std::shared_ptr<Workplace>> {
    if (recent.size() == kMax) recent.pop_front();
    auto stream = WB_TRY(Stream::open({gpu ? Backend::kGpu : Backend::kCpu, gpu.value_or(0)},
                                      reinterpret_cast<void*>(borrowed)));
    return recent.emplace_back(new Workplace{gpu, borrowed, std::move(stream)});
  });
}

// An input's library could give its memory to another array while our stream still reads it.
void keep_until_read(std::vector<Borrowed> inputs, std::shared_ptr<const Event> read) {
  static auto* const kept =
      new std::deque<std::pair<std::shared_ptr<const Event>, std::vector<Borrowed>>>;
  kept->emplace_back(std::move(read), std::move(inputs));
  while (!kept->empty() && kept->front().first->has_passed()) {
    // Letting go may run Python's code, and so another thread.
    const auto done = std::move(kept->front());
    kept->pop_front();
  }
}

class Call {
 public:
  Call(std::initializer_list<Operand> operands, std::initializer_list<std::string_view> types)
      : place_(workplace_for(gpu_of(operands.begin()->first), operands.begin()->second)) {
    constexpr intptr_t kInOrderAlready = -1;
    for (const auto& [array, stream] : operands) {
      const bool is_in_order = !place_->gpu || (stream != 0 && stream == place_->borrowed);
      is_in_order_ = is_in_order_ && is_in_order;
      const intptr_t consumer = is_in_order ? kInOrderAlready : number_of(*place_->stream);
      inputs_.emplace_back(array, place_->gpu, consumer).expect_type(types);
    }
  }

  const Borrowed& first() const { return inputs_[0]; }
  const StridedArray& operator[](size_t i) const { return inputs_[i].elements(); }

  // `queue` takes the kernels and the result.
  template <class Queue>
  Array run(const Shape& shape, ElementType type, Queue queue) {
    Array result = work([&]() -> Result<Array> {
      Array made = WB_TRY(Array::create(*place_->stream, shape, type, place_->gpu.has_value()));
      WB_TRY(queue(place_->kernels, made.strided()));
      WB_TRY(complete(*place_->stream, {&made, 1}));
      return made;
    });
    if (!is_in_order_) keep_until_read(std::move(inputs_), result.ready);
    return result;
  }

 private:
  std::shared_ptr<Workplace> place_;
  std::vector<Borrowed> inputs_;
  bool is_in_order_ = true;
};

Array filter_window(const Operand& picture, const std::string& name, int side) {
  Call call({picture}, {"uint8", "uint16"});
  return call.run(call.first().shape(), call.first().type(),
                  [&](ArrayKernels& kernels, const StridedArray& to) {
                    return kernels.filter(name, side, call[0], to);
                  });
}

// The filter, such as "scale=0x360", settles the size.
Array scale(const Operand& picture, const std::string& filter) {
  const FilterPointer scaler = value_or_raise(Filters::parse(filter)).list.at(0);
  Call call({picture}, {"uint8", "uint16"});
  VideoFormat video{.picture = {call[0].size, Chroma::k444}};
  value_or_raise(scaler->check(video));
  scaler->change_format(video, ignore_notice);
  Shape shape = call.first().shape();
  shape[0] = video.picture.size.height;
  shape[1] = video.picture.size.width;
  return call.run(shape, call.first().type(), [&](ArrayKernels& kernels, const StridedArray& to) {
    return kernels.scale(call[0], to);
  });
}

library::BandSettings band_settings(const std::optional<std::string>& wavelet, int levels,
                                    bool is_inverse) {
  library::BandSettings settings{.levels = levels, .is_inverse = is_inverse};
  if (wavelet)
    settings.wavelet =
        static_cast<Wavelet>(value_or_raise(find_name("wavelet", *wavelet, kWaveletChoices)));
  return settings;
}

Array analyse(const Operand& picture, const std::optional<std::string>& wavelet, int levels) {
  const library::BandSettings settings = band_settings(wavelet, levels, false);
  Call call({picture}, {"uint8", "uint16", "int16"});
  if (wavelet) call.first().expect_type({"uint8", "uint16"});
  const Size size = value_or_raise(settings.size_for(call[0].size));
  return call.run({size.height, size.width}, {wavelet ? 4 : 2, true},
                  [&](ArrayKernels& kernels, const StridedArray& bands) {
                    return kernels.transform(settings, call[0], bands);
                  });
}

Array synthesise(const Operand& bands, const std::optional<std::string>& wavelet, int levels,
                 std::optional<std::pair<int, int>> shape, int element_bytes, bool is_signed) {
  const library::BandSettings settings = band_settings(wavelet, levels, true);
  Call call({bands}, {wavelet ? "int32" : "int16"});
  const auto [rows, columns] = shape.value_or(std::pair(call[0].size.height, call[0].size.width));
  if (rows < 1 || columns < 1 || rows > call[0].size.height || columns > call[0].size.width)
    throw py::value_error("the shape must lie within that of the bands");
  return call.run({rows, columns}, {element_bytes, is_signed},
                  [&](ArrayKernels& kernels, const StridedArray& picture) {
                    return kernels.transform(settings, picture, call[0]);
                  });
}

Array motion(const Operand& previous, const Operand& current, int block, int range,
             const std::string& search) {
  const SearchSettings settings = value_or_raise(SearchOptions{block, range, search}.settings());
  Call call({previous, current}, {"uint8"});
  return call.run({divide_up(call[0].size.height, block), divide_up(call[0].size.width, block), 3},
                  {4, true}, [&](ArrayKernels& kernels, const StridedArray& matches) {
                    return kernels.find_motion(settings, call[0], call[1], matches);
                  });
}

Array stereo(const Operand& left, const Operand& right, const std::string& method, int window,
             int min_disparity, int disparities, bool fills) {
  const StereoSettings settings{
      .window = {window, window},
      .min_disparity = min_disparity,
      .disparities = disparities,
      .is_semi_global = value_or_raise(find_name("method", method, {"blocks", "sgm"})) == 1,
      .fills = fills};
  Call call({left, right}, {"uint8"});
  return call.run({call[0].size.height, call[0].size.width}, {2, false},
                  [&](ArrayKernels& kernels, const StridedArray& to) {
                    return kernels.find_disparity(settings, call[0], call[1], to);
                  });
}

}  // namespace

void define_kernels(py::module_& module) {
  module.def("filter_window", filter_window);
  module.def("scale", scale);
  module.def("analyse", analyse);
  module.def("synthesise", synthesise);
  module.def("motion", motion);
  module.def("stereo", stereo);
}

}  // namespace wavebrook::python
