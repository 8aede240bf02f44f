// Times one thread that submits 1080p 4:2:2 10-bit frames from pinned memory, beside `bench
// hq-stream-1080p`.
//
//   wavebrook filter VIDEO -f dilate=1 --pix-fmt yuv422p10 --frames 17 -o frames.yuv
//   nvcc time-library.cu $(pkg-config --cflags --libs wavebrook) && ./a.out <frames.yuv
#include <wavebrook/wavebrook.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

static int checked(int result) {
  if (result >= 0) return result;
  std::fprintf(stderr, "%s\n", wavebrook_last_error());
  std::exit(1);
}

int main() {
  constexpr int kFrames = 17, kWarmUp = 200, kTimed = 3000;
  constexpr size_t kLuma = 2 * 1920 * 1080, kFrameBytes = 2 * kLuma;
  char* samples = nullptr;
  if (cudaMallocHost(&samples, kFrames * kFrameBytes) != cudaSuccess ||
      std::fread(samples, kFrameBytes, kFrames, stdin) != kFrames) {
    std::fprintf(stderr, "it needs a GPU, and %d frames on standard input\n", kFrames);
    return 1;
  }
  WavebrookSettings settings;
  wavebrook_default_settings(&settings);
  settings.device.backend = WAVEBROOK_BACKEND_GPU;
  settings.format = {1920, 1080, WAVEBROOK_CHROMA_422, 10, 25, 1, 1, 1};
  WavebrookEncoder* encoder = nullptr;
  checked(wavebrook_encoder_open(&encoder, &settings));

  auto start = std::chrono::steady_clock::now();
  size_t bytes = 0;
  for (int given = 0, taken = 0; taken < kWarmUp + kTimed;) {
    const char* luma = samples + given % kFrames * kFrameBytes;
    const WavebrookFrame frame{settings.format,
                               WAVEBROOK_MEMORY_HOST,
                               {luma, luma + kLuma, luma + kLuma * 3 / 2},
                               {3840, 1920, 1920},
                               given};
    if (checked(wavebrook_encoder_submit(encoder, &frame)) == WAVEBROOK_OK) {
      ++given;
      continue;
    }
    WavebrookPacket packet;
    checked(wavebrook_encoder_receive(encoder, &packet));
    bytes = packet.size;
    if (++taken == kWarmUp) start = std::chrono::steady_clock::now();
  }
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - start;
  std::printf("%.4f ms for a frame of %zu bytes\n", spent.count() / kTimed, bytes);
  wavebrook_encoder_close(encoder);
}
