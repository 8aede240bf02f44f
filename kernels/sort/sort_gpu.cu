// The vendors' sorting headers take long to compile, so only this file asks for them.
#define WAVEBROOK_WITH_SORT

#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/sort/sort.h"

namespace wavebrook {

Status gpu_sort(Stream& stream, const AnyPlane& from, const AnyPlane& to, Buffer& scratch) {
  size_t bytes = 0;
  const auto call_library = [&](void* space) {
    gpu::GpuStream::of(stream).call([&](hipStream_t queue) {
      return with_key_type(to, [&]<class Key>(Key /*zero*/) {
        return gpu::radix_sort(space, bytes, from.as<Key>().data, to.as<Key>().data, to.size.width,
                               queue);
      });
    });
  };
  call_library(nullptr);
  WB_TRY(stream.reserve(scratch, bytes, Memory::kDevice));
  call_library(scratch.data());
  return {};
}

}  // namespace wavebrook
