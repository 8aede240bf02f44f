// These tests pass a GPU's picture to OpenGL, in a context without a window.
#include "ui/toolkit/texture.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "codec/jobs/study/kernel_run.h"
#include "tests/support/backends.h"
#include "tests/support/discrete_device.h"
#include "ui/toolkit/opengl.h"

namespace wavebrook::test {
namespace {

// Makes a context current on EGL's first device, and says whether that is an NVIDIA card.
bool start_nvidias_opengl() {
  const auto list_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLDeviceEXT device = nullptr;
  EGLint count = 0;
  if (list_devices == nullptr || !list_devices(1, &device, &count) || count == 0) return false;
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) return false;
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
  return eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) &&
         std::string_view(eglQueryString(display, EGL_VENDOR)) == "NVIDIA";
}

void expect_arrival(ui::Texture& texture, Stream& stream, Size size, int seed) {
  const std::vector<Picture> noise = must(noise_pictures({{4 * size.width, size.height}}, 1, seed));
  const AnyPlane sent{{size, 32}, noise[0].view().planes[0], noise[0].view().strides[0]};
  const std::vector<Plane> on_device = must(copy_planes(stream, {&sent, 1}, Memory::kDevice));
  ASSERT_OK(texture.assign(stream, on_device[0].view(), Memory::kDevice));
  std::vector<uint8_t> arrived(sent.bytes());
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, arrived.data());
  EXPECT_EQ(first_difference(AnyPlane{sent, arrived.data(), sent.row_bytes()}, sent), std::nullopt);
}

using Textures = OnTarget;

TEST_P(Textures, TakeAPictureStraightFromTheCardOrElseThroughTheHost) {
  if (stream().bind_cuda().context == nullptr || !start_nvidias_opengl())
    GTEST_SKIP() << "OpenGL does not draw with an NVIDIA card";
  ui::Texture straight, through_host;
  const std::unique_ptr<Stream> other_card = open_discrete_stream();
  int seed = 0;
  for (const Size size : {Size{1920, 1080}, Size{1920, 1080}, Size{33, 7}}) {
    expect_arrival(straight, stream(), size, ++seed);
    EXPECT_TRUE(straight.is_shared_with_gpu());
    expect_arrival(through_host, *other_card, size, ++seed);
    EXPECT_FALSE(through_host.is_shared_with_gpu());
  }
}

WB_TEST_ON(Textures, std::vector<Target>{{Backend::kGpu}});

}  // namespace
}  // namespace wavebrook::test
