#include "bindings/python/native/keywords.h"

namespace wavebrook::python {
namespace {

template <class Target>
void assign(Target& target, const py::handle& value) {
  if constexpr (std::is_same_v<Target, std::optional<std::string>>) {
    // Rates may be numbers or fractions, and files may be paths.
    const py::object text = py::isinstance<py::bytes>(value)
                                ? py::reinterpret_borrow<py::object>(value)
                                : py::str(value);
    target = py::module_::import("os").attr("fsencode")(text).template cast<std::string>();
  } else {
    target = value.cast<Target>();
  }
}

}  // namespace

void assign_keywords(const py::dict& keywords, const Options& options) {
  for (const auto& item : keywords) {
    const auto name = item.first.cast<std::string>();
    std::string dashed = name;
    std::ranges::replace(dashed, '_', '-');
    const Option* option = find_option(options, dashed);
    if (option == nullptr) throw py::type_error(fmt::format("there is no option {}", name));
    try {
      if (!item.second.is_none())
        std::visit([&](auto* target) { assign(*target, item.second); }, option->target);
    } catch (const py::cast_error&) {
      throw py::type_error(
          fmt::format("{} cannot be {}", name, py::repr(item.second).cast<std::string>()));
    }
    value_or_raise(option->check());
  }
}

PendingDevice device_for(DeviceOptions& options, std::optional<int> gpu) {
  const std::optional<Backend> backend = value_or_raise(options.backend());
  if (gpu && backend.value_or(Backend::kGpu) != Backend::kGpu)
    throw py::value_error("frames on a GPU need the gpu backend");
  return gpu ? PendingDevice(Backend::kGpu, *gpu) : PendingDevice(backend, options.gpu_index());
}

std::unique_ptr<Stream> open_stream_on(const PendingDevice& device) {
  return work(
      [&]() -> Result<std::unique_ptr<Stream>> { return WB_TRY(device.get()).open_stream(); });
}

}  // namespace wavebrook::python
