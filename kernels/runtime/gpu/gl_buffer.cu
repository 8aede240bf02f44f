#include "kernels/runtime/gl_buffer.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"

namespace wavebrook {
namespace gpu {
namespace {

class SharedGlBuffer final : public GlBuffer {
 public:
  explicit SharedGlBuffer(GlResource resource) : resource_(resource) {}
  ~SharedGlBuffer() override { unregister_gl_buffer(resource_); }

  Status write(Stream& stream, const AnyPlane& plane) override {
    GpuStream& gpu = GpuStream::of(stream);
    AnyPlane mapped{plane, nullptr, plane.row_bytes()};
    gpu.call([&](hipStream_t own) { return map_gl_buffer(resource_, mapped.data, own); });
    if (mapped.data == nullptr) return stream.wait();
    copy_plane(stream, plane, mapped);
    gpu.call([&](hipStream_t own) { return unmap_gl_buffer(resource_, own); });
    return {};
  }

 private:
  GlResource resource_;
};

}  // namespace
}  // namespace gpu

std::unique_ptr<GlBuffer> share_gl_buffer(Stream& stream, unsigned name) {
  if (stream.bind_cuda().context == nullptr) return nullptr;
  const gpu::GlResource resource = gpu::register_gl_buffer(name);
  return resource != nullptr ? std::make_unique<gpu::SharedGlBuffer>(resource) : nullptr;
}

}  // namespace wavebrook
