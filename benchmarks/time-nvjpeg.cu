// Times nvJPEG's encoder as `wavebrook bench` times ours: from planes in device memory, one frame
// at a time, with a wait for each. It has no rate control. Build it on a machine that has nvJPEG:
//
//   nvcc -O2 benchmarks/time-nvjpeg.cu -o time-nvjpeg -lnvjpeg
//   ffmpeg -i PHOTO -vf crop=3840:2160 -pix_fmt yuv420p -f rawvideo - | ./time-nvjpeg 3840 2160
#include <nvjpeg.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

// Both libraries return 0 when all is well.
void check(int result, const char* what) {
  if (result == 0) return;
  std::fprintf(stderr, "time-nvjpeg: %s failed\n", what);
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  check(argc != 3, "finding WIDTH and HEIGHT");
  const int width = std::atoi(argv[1]);
  const int height = std::atoi(argv[2]);
  const size_t luma = size_t{1} * width * height;
  std::vector<unsigned char> frame(luma * 3 / 2);
  check(frame.empty() || std::fread(frame.data(), 1, frame.size(), stdin) != frame.size(),
        "reading a frame");
  std::vector<nvjpegImage_t> images((size_t{128} << 20) / frame.size() + 1);
  for (nvjpegImage_t& image : images) {
    unsigned char* data = nullptr;
    check(cudaMalloc(&data, frame.size()), "allocating");
    check(cudaMemcpy(data, frame.data(), frame.size(), cudaMemcpyHostToDevice), "uploading");
    const auto pitch = static_cast<size_t>(width);
    image = {{data, data + luma, data + luma * 5 / 4}, {pitch, pitch / 2, pitch / 2}};
  }

  cudaStream_t stream;
  nvjpegHandle_t handle;
  nvjpegEncoderState_t state;
  nvjpegEncoderParams_t settings;
  check(cudaStreamCreate(&stream), "starting");
  check(nvjpegCreateSimple(&handle), "starting");
  check(nvjpegEncoderStateCreate(handle, &state, stream), "starting");
  check(nvjpegEncoderParamsCreate(handle, &settings, stream), "starting");
  check(nvjpegEncoderParamsSetQuality(settings, 90, stream), "setting the quality");
  check(nvjpegEncoderParamsSetSamplingFactors(settings, NVJPEG_CSS_420, stream), "setting 4:2:0");
  std::vector<double> times(500);
  for (size_t i = 0; i < times.size(); ++i) {
    const auto start = std::chrono::steady_clock::now();
    check(nvjpegEncodeYUV(handle, state, settings, &images[i % images.size()], NVJPEG_CSS_420,
                          width, height, stream),
          "encoding");
    check(cudaStreamSynchronize(stream), "encoding");
    times[i] =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  std::printf("%.4f\n", times[times.size() / 2]);
}
