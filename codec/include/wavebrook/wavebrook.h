/* Wavebrook: SMPTE VC-2 and long-GOP Dirac, on a GPU or on CPU vectors.
 *
 * An encoder or decoder is for one thread at a time, and separate ones are independent. No call
 * changes the thread's current GPU. Every structure has reserved space, which must be zero:
 * later versions give it meanings for which zero is what happens today.
 */
#ifndef WAVEBROOK_WAVEBROOK_H
#define WAVEBROOK_WAVEBROOK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAVEBROOK_API __attribute__((visibility("default")))

/* What functions return. Errors are negative. */
enum {
  WAVEBROOK_OK = 0,
  WAVEBROOK_AGAIN = 1, /* From receiving: send more first. From sending: receive first. */
  WAVEBROOK_END = 2,   /* The stream is finished, and all of it has been received. */
  WAVEBROOK_ERROR_ARGUMENT = -1,
  WAVEBROOK_ERROR_DATA = -2,  /* A damaged packet. The decoder can go on with the next. */
  WAVEBROOK_ERROR_LIMIT = -3, /* Valid, but larger than Wavebrook accepts. */
  WAVEBROOK_ERROR_SYSTEM = -4 /* No such GPU, a GPU that has failed, or no memory. */
};

enum {
  WAVEBROOK_BACKEND_AUTO,
  WAVEBROOK_BACKEND_GPU,
  WAVEBROOK_BACKEND_CPU,
  WAVEBROOK_BACKEND_REFERENCE
};
enum { WAVEBROOK_MEMORY_HOST, WAVEBROOK_MEMORY_GPU };
enum { WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD, WAVEBROOK_PROFILE_DIRAC };
enum { WAVEBROOK_CHROMA_444, WAVEBROOK_CHROMA_422, WAVEBROOK_CHROMA_420 };
enum {
  WAVEBROOK_SCAN_PROGRESSIVE,
  WAVEBROOK_SCAN_TOP_FIELD_FIRST,
  WAVEBROOK_SCAN_BOTTOM_FIELD_FIRST
};

#define WAVEBROOK_DEFAULT (-1)

typedef struct WavebrookDevice {
  int backend;
  int gpu_index;
  /* A cudaStream_t or hipStream_t of that GPU, on which all work is then queued. Without one,
   * frames in GPU memory must be complete when they are sent. */
  void* stream;
  uint64_t reserved[4];
} WavebrookDevice;

typedef struct WavebrookFormat {
  int width, height; /* A whole number of chroma samples. */
  int chroma;
  int bit_depth; /* 8, 10, 12 or 16. Above 8, a sample is the low bits of a uint16_t. */
  uint32_t rate_numerator, rate_denominator;
  uint32_t aspect_numerator, aspect_denominator; /* Of a pixel. */
  int scan;
  int is_full_range;
  int primaries, matrix, transfer; /* Numbered as in SMPTE ST 2042-1. 0 is BT.709. */
  uint64_t reserved[4];
} WavebrookFormat;

typedef struct WavebrookSettings {
  WavebrookDevice device;
  WavebrookFormat format;
  int profile;
  /* At most one of these three. Without any, VC-2 takes a sixth of the raw size, and Dirac a
   * quality that looks clean. */
  int qindex;           /* Constant quality, at which 0 is lossless; or WAVEBROOK_DEFAULT. */
  uint32_t frame_bytes; /* For VC-2, a cap on each packet; or 0. */
  uint64_t bitrate;     /* Bits a second: VC-2's cap, or Dirac's average; or 0. */
  /* Each may be WAVEBROOK_DEFAULT. They mean what the command line's options do, and wavelets are
   * numbered as in the standard. */
  int wavelet, depth, gop, effort;
  uint64_t reserved[15];
  /* With 1, packets carry checksums, which count toward their cap. Decoders check any that they
   * find. */
  int64_t checksums;
} WavebrookSettings;

typedef struct WavebrookFrame {
  WavebrookFormat format; /* The encoder reads only its size, chroma and bit depth. */
  int memory;
  const void* planes[3]; /* Y, Cb and Cr. */
  ptrdiff_t strides[3];  /* In bytes. */
  int64_t timestamp;     /* It is only passed on. */
  uint64_t reserved[4];
} WavebrookFrame;

/* The units of one frame, in host memory. One after another, packets are a whole stream. */
typedef struct WavebrookPacket {
  const uint8_t* data;
  size_t size;
  int64_t timestamp;
  int is_key; /* Whether decoding can start here. */
  uint64_t reserved[4];
} WavebrookPacket;

WAVEBROOK_API const char* wavebrook_version(void);
/* The cause of this thread's latest error, in one line, until its next. */
WAVEBROOK_API const char* wavebrook_last_error(void);

typedef struct WavebrookEncoder WavebrookEncoder;

/* All but the width and the height: 8-bit 4:2:0 at 25 frames a second, as VC-2 High Quality. */
WAVEBROOK_API int wavebrook_default_settings(WavebrookSettings* settings);
WAVEBROOK_API int wavebrook_encoder_open(WavebrookEncoder** encoder,
                                         const WavebrookSettings* settings);
/* What the user should hear of these settings, a line for each index from 0, and then null: where
 * they were changed, or other decoders will fail. The lines last as long as the encoder. */
WAVEBROOK_API const char* wavebrook_encoder_note(const WavebrookEncoder* encoder, int index);
/* Changes VC-2's cap, from the next frame on. The encoder must not be at a constant quality. */
WAVEBROOK_API int wavebrook_encoder_set_frame_bytes(WavebrookEncoder* encoder, uint32_t bytes);
/* The frame is free again when it returns. VC-2's packet is then ready; Dirac's come a GOP at a
 * time, in coding order. */
WAVEBROOK_API int wavebrook_encoder_send(WavebrookEncoder* encoder, const WavebrookFrame* frame);
/* Codes what is left, and adds a last packet that only ends the sequence. */
WAVEBROOK_API int wavebrook_encoder_finish(WavebrookEncoder* encoder);
/* The bytes last until the encoder's next call. */
WAVEBROOK_API int wavebrook_encoder_receive(WavebrookEncoder* encoder, WavebrookPacket* packet);
/* It takes null too. */
WAVEBROOK_API void wavebrook_encoder_close(WavebrookEncoder* encoder);

typedef struct WavebrookDecoder WavebrookDecoder;

/* It reads all three profiles, and gives frames in `memory`. A null device is the automatic one. */
WAVEBROOK_API int wavebrook_decoder_open(WavebrookDecoder** decoder, const WavebrookDevice* device,
                                         int memory);
/* The packet is free again when it returns. Even after WAVEBROOK_ERROR_DATA, there may be frames
 * to receive: what could be made of the packet, or earlier ones. */
WAVEBROOK_API int wavebrook_decoder_send(WavebrookDecoder* decoder, const WavebrookPacket* packet);
/* Releases the frames that still wait for their turn. */
WAVEBROOK_API int wavebrook_decoder_finish(WavebrookDecoder* decoder);
/* In display order. The samples are complete, and last until the decoder's next call. */
WAVEBROOK_API int wavebrook_decoder_receive(WavebrookDecoder* decoder, WavebrookFrame* frame);
/* It takes null too. */
WAVEBROOK_API void wavebrook_decoder_close(WavebrookDecoder* decoder);

#ifdef __cplusplus
}
#endif

#endif
