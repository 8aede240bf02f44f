/* Written against the first release's header, which lies beside it. Never change either: they stand
 * for programs that users have built. It calls every function, and exits with 0 if all went as that
 * release promised. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wavebrook/wavebrook.h"

enum { kWidth = 96, kHeight = 48, kFrames = 6 };

#define EXPECT(condition)                                               \
  do {                                                                  \
    if (condition) break;                                               \
    fprintf(stderr, "line %d: %s\n", __LINE__, wavebrook_last_error()); \
    exit(1);                                                            \
  } while (0)

static uint8_t luma[kFrames][kHeight][kWidth];
static uint8_t chroma[kHeight / 2][kWidth / 2];
static int received;

static void receive_frames(WavebrookDecoder* decoder, int is_lossless) {
  WavebrookFrame frame;
  for (; wavebrook_decoder_receive(decoder, &frame) == WAVEBROOK_OK; ++received) {
    EXPECT(frame.timestamp == 1000 + received && frame.memory == WAVEBROOK_MEMORY_HOST);
    EXPECT(frame.format.width == kWidth && frame.format.rate_numerator == 25);
    for (int y = 0; y < kHeight && is_lossless; ++y) {
      const uint8_t* row = (const uint8_t*)frame.planes[0] + y * frame.strides[0];
      EXPECT(memcmp(row, luma[received][y], kWidth) == 0);
    }
  }
}

static void pass_packets(WavebrookEncoder* encoder, WavebrookDecoder* decoder, size_t cap) {
  WavebrookPacket packet;
  while (wavebrook_encoder_receive(encoder, &packet) == WAVEBROOK_OK) {
    EXPECT(cap == 0 || packet.size <= cap);
    EXPECT(wavebrook_decoder_send(decoder, &packet) == WAVEBROOK_OK);
    receive_frames(decoder, cap == 0);
  }
}

static void round_trip(int profile, uint32_t cap) {
  WavebrookSettings settings;
  WavebrookEncoder* encoder;
  WavebrookDecoder* decoder;
  EXPECT(wavebrook_default_settings(&settings) == WAVEBROOK_OK);
  EXPECT(wavebrook_encoder_open(&encoder, &settings) == WAVEBROOK_ERROR_ARGUMENT);
  settings.format.width = kWidth;
  settings.format.height = kHeight;
  settings.profile = profile;
  if (cap == 0) settings.qindex = 0;
  EXPECT(wavebrook_encoder_open(&encoder, &settings) == WAVEBROOK_OK);
  EXPECT(wavebrook_decoder_open(&decoder, NULL, WAVEBROOK_MEMORY_HOST) == WAVEBROOK_OK);
  EXPECT((wavebrook_encoder_set_frame_bytes(encoder, cap) == WAVEBROOK_OK) == (cap > 0));
  received = 0;
  for (int i = 0; i < kFrames; ++i) {
    const WavebrookFrame frame = {.format = settings.format,
                                  .planes = {luma[i], chroma, chroma},
                                  .strides = {kWidth, kWidth / 2, kWidth / 2},
                                  .timestamp = 1000 + i};
    EXPECT(wavebrook_encoder_send(encoder, &frame) == WAVEBROOK_OK);
    pass_packets(encoder, decoder, cap);
    EXPECT(received == (profile == WAVEBROOK_PROFILE_DIRAC ? 0 : i + 1));
  }
  EXPECT(wavebrook_encoder_finish(encoder) == WAVEBROOK_OK);
  pass_packets(encoder, decoder, cap);
  EXPECT(wavebrook_decoder_finish(decoder) == WAVEBROOK_OK);
  receive_frames(decoder, cap == 0);
  WavebrookFrame last;
  EXPECT(received == kFrames && wavebrook_decoder_receive(decoder, &last) == WAVEBROOK_END);
  wavebrook_encoder_close(encoder);
  wavebrook_decoder_close(decoder);
}

int main(void) {
  EXPECT(wavebrook_version()[0] != '\0');
  for (size_t i = 0; i < sizeof luma; ++i) ((uint8_t*)luma)[i] = (uint8_t)(i * i / 97);
  round_trip(WAVEBROOK_PROFILE_HQ, 0);
  round_trip(WAVEBROOK_PROFILE_HQ, 1500);
  round_trip(WAVEBROOK_PROFILE_LD, 1500);
  round_trip(WAVEBROOK_PROFILE_DIRAC, 0);
  return 0;
}
