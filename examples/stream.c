/* Writes a moving ramp as VC-2 to standard output, under a cap that changes at every frame.
 *
 *   cc stream.c $(pkg-config --cflags --libs wavebrook) -o stream && ./stream >ramp.vc2
 */
#include <stdio.h>
#include <stdlib.h>
#include <wavebrook/wavebrook.h>

enum { kWidth = 640, kHeight = 360, kFrames = 25 };

static int check(int result) {
  if (result >= 0) return result;
  fprintf(stderr, "%s\n", wavebrook_last_error());
  exit(1);
}

static void write_packets(WavebrookEncoder* encoder) {
  WavebrookPacket packet;
  while (check(wavebrook_encoder_receive(encoder, &packet)) == WAVEBROOK_OK)
    fwrite(packet.data, 1, packet.size, stdout);
}

int main(void) {
  static uint8_t luma[kHeight][kWidth];
  static uint8_t chroma[kHeight / 2][kWidth / 2];
  WavebrookSettings settings;
  check(wavebrook_default_settings(&settings));
  settings.format.width = kWidth;
  settings.format.height = kHeight;
  WavebrookEncoder* encoder;
  check(wavebrook_encoder_open(&encoder, &settings));

  for (int time = 0; time < kFrames; ++time) {
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x)
        luma[y][x] = chroma[y / 2][x / 2] = (uint8_t)(x + y + 4 * time);
    }
    const WavebrookFrame frame = {.format = settings.format,
                                  .planes = {luma, chroma, chroma},
                                  .strides = {kWidth, kWidth / 2, kWidth / 2},
                                  .timestamp = time};
    check(wavebrook_encoder_set_frame_bytes(encoder, 20000 + 1000 * time));
    check(wavebrook_encoder_send(encoder, &frame));
    write_packets(encoder);
  }
  check(wavebrook_encoder_finish(encoder));
  write_packets(encoder);
  wavebrook_encoder_close(encoder);
  return fflush(stdout) != 0 || ferror(stdout);
}
