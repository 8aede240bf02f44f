/* Wavebrook: SMPTE VC-2 and long-GOP Dirac, on a GPU or on CPU vectors.
 *
 * An encoder, decoder, filter or set of kernels is for one thread at a time, and separate ones are
 * independent. No call changes the thread's current GPU. Start the settings with
 * wavebrook_default_settings(), and every other structure with zeros.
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
  /* Each may be 0. They mean what the command line's options of these names do. */
  double ratio;              /* For VC-2, in place of the three above. */
  uint64_t max_rate, buffer; /* For Dirac. */
  int field_coding;          /* For VC-2: 1 codes each field as a picture. */
  /* For High Quality: the most bytes of a slice, 256 to 65535, so that it fits a network's packet;
   * or 0. */
  int slice_cap;
  /* With 1, the default, packets carry checksums, which count toward their cap. Decoders check any
   * that they find. */
  int checksums;
  /* With 1, in place of a rate, every sample is kept, in as few bytes as the encoder can find. */
  int lossless;
  /* The layout of the frames that you will send, from wavebrook_layout(); or 0. With it, the
   * encoder chooses the chroma and the bit depth to code as the command line does, and keeps
   * lossless RGB as RGB. */
  int layout;
  int pix_fmt; /* It overrides that choice. Set it by name. */
} WavebrookSettings;

enum {
  WAVEBROOK_OPTION_FLAG,    /* "true", "false", "1" or "0" */
  WAVEBROOK_OPTION_INTEGER, /* From `min` to `max` */
  WAVEBROOK_OPTION_REAL,
  WAVEBROOK_OPTION_BITS, /* Such as "8000000" or "8M" */
  WAVEBROOK_OPTION_CHOICE
};

/* The texts last as long as the library is loaded. */
typedef struct WavebrookOption {
  const char* name;
  const char* help;
  int type;
  int64_t min, max;
  const char* choices; /* The names that a choice takes, with commas between. */
} WavebrookOption;

typedef struct WavebrookFrame {
  /* Of a frame that you give, only the size is read; and without a layout, the chroma and the bit
   * depth too. */
  WavebrookFormat format;
  int memory;
  const void* planes[3]; /* Y, Cb and Cr, or as many as the layout has. */
  ptrdiff_t strides[3];  /* In bytes. */
  int64_t timestamp;     /* It is only passed on. */
  /* 0 for the three planes of the format, or a number from wavebrook_layout(). The frame is then
   * converted on the device: RGB has full range, and anything else the video's range and matrix. */
  int layout;
} WavebrookFrame;

/* The units of one frame, in host memory. One after another, packets are a whole stream. */
typedef struct WavebrookPacket {
  const uint8_t* data;
  size_t size;
  int64_t timestamp;
  int is_key; /* Whether decoding can start here. */
  /* For a muxer. These never fall, and none is above its packet's timestamp. Decoders ignore it. */
  int64_t decode_timestamp;
} WavebrookPacket;

WAVEBROOK_API const char* wavebrook_version(void);
/* The cause of this thread's latest error, in one line, until its next. */
WAVEBROOK_API const char* wavebrook_last_error(void);

/* The most CPU threads that work at once, for the whole process. By default it is all. */
WAVEBROOK_API int wavebrook_limit_threads(int threads);
/* Takes FFmpeg's name for a layout, such as "nv12", "p010", "uyvy422", "bgra" or "rgb48be", or
 * "v210". The result is positive, or an error. It may be another in a later version. */
WAVEBROOK_API int wavebrook_layout(const char* name);

/* ---- Encoding ---- */

typedef struct WavebrookEncoder WavebrookEncoder;

/* What follows from the settings. */
typedef struct WavebrookPlan {
  int gop;           /* A frame's packet comes once this many frames are together. */
  int reorder_delay; /* By how many frames a packet may come after its frame is due. */
  int wavelet, depth;
  WavebrookFormat format; /* The frames are coded in this. */
} WavebrookPlan;

/* All but the width and the height: 8-bit 4:2:0 at 25 frames a second, as VC-2 High Quality. */
WAVEBROOK_API int wavebrook_default_settings(WavebrookSettings* settings);
/* Sets an option of `wavebrook encode` by its name without dashes, as in ("bitrate", "200M") or
 * ("lossless", "true"). */
WAVEBROOK_API int wavebrook_settings_set(WavebrookSettings* settings, const char* name,
                                         const char* value);
/* Describes each option that can be set so, for each index from 0, and then gives WAVEBROOK_END. */
WAVEBROOK_API int wavebrook_option(int index, WavebrookOption* option);
WAVEBROOK_API int wavebrook_encoder_open(WavebrookEncoder** encoder,
                                         const WavebrookSettings* settings);
/* What the user should hear of these settings, a line for each index from 0, and then null: where
 * they were changed, or other decoders will fail. Coding may add more. The lines last as long as
 * the encoder. */
WAVEBROOK_API const char* wavebrook_encoder_note(const WavebrookEncoder* encoder, int index);
WAVEBROOK_API int wavebrook_encoder_plan(const WavebrookEncoder* encoder, WavebrookPlan* plan);
/* Changes VC-2's cap, from the next frame on. The encoder must not be at a constant quality. */
WAVEBROOK_API int wavebrook_encoder_set_frame_bytes(WavebrookEncoder* encoder, uint32_t bytes);
/* The frame is free again when it returns. VC-2's packet is then ready; Dirac's come a GOP at a
 * time, in coding order. */
WAVEBROOK_API int wavebrook_encoder_send(WavebrookEncoder* encoder, const WavebrookFrame* frame);
/* In place of sending, for throughput: it waits for nothing, and several frames are coded at once,
 * after the work that is on the device's stream by now. The frame must stay as it is until its
 * packet has been taken. WAVEBROOK_AGAIN means that the encoder is full. */
WAVEBROOK_API int wavebrook_encoder_submit(WavebrookEncoder* encoder, const WavebrookFrame* frame);
/* Codes what is left, and adds a packet that only ends the sequence. Further frames start another.
 */
WAVEBROOK_API int wavebrook_encoder_flush(WavebrookEncoder* encoder);
/* The same, but no frame may follow. */
WAVEBROOK_API int wavebrook_encoder_finish(WavebrookEncoder* encoder);
/* Drops all frames and packets, so that the encoder is as new. */
WAVEBROOK_API int wavebrook_encoder_reset(WavebrookEncoder* encoder);
/* It waits for a packet that is being coded. The bytes last until the encoder's next call. */
WAVEBROOK_API int wavebrook_encoder_receive(WavebrookEncoder* encoder, WavebrookPacket* packet);
/* The same, but it gives WAVEBROOK_AGAIN rather than wait. */
WAVEBROOK_API int wavebrook_encoder_collect(WavebrookEncoder* encoder, WavebrookPacket* packet);
/* Receives into your buffer. If that is too small, it gives WAVEBROOK_ERROR_LIMIT with the size in
 * `packet`, and the packet stays the next. */
WAVEBROOK_API int wavebrook_encoder_receive_into(WavebrookEncoder* encoder, WavebrookPacket* packet,
                                                 void* buffer, size_t capacity);
/* It takes null too. */
WAVEBROOK_API void wavebrook_encoder_close(WavebrookEncoder* encoder);

/* ---- Decoding ---- */

typedef struct WavebrookDecoder WavebrookDecoder;

enum {
  WAVEBROOK_DAMAGE_CORRUPT, /* Some picture is hurt or lost. */
  WAVEBROOK_DAMAGE_GAP,     /* The pictures are whole, but one does not follow the one before. */
  WAVEBROOK_DAMAGE_LIMIT    /* A picture is larger than Wavebrook accepts. */
};

typedef struct WavebrookDamage {
  int kind;
  const char* message; /* One line. It lasts until more is sent. */
  int64_t timestamp;   /* Of the packet with which it came to light. */
} WavebrookDamage;

/* It reads all three profiles, and gives frames in `memory`. A null device is the automatic one. */
WAVEBROOK_API int wavebrook_decoder_open(WavebrookDecoder** decoder, const WavebrookDevice* device,
                                         int memory);
/* The packet is free again when it returns. Even after WAVEBROOK_ERROR_DATA, there may be frames
 * to receive: what could be made of the packet, or earlier ones. */
WAVEBROOK_API int wavebrook_decoder_send(WavebrookDecoder* decoder, const WavebrookPacket* packet);
/* The same, but it does not wait for a GPU. That costs the host a copy of the packet. */
WAVEBROOK_API int wavebrook_decoder_submit(WavebrookDecoder* decoder,
                                           const WavebrookPacket* packet);
/* Releases the frames that still wait for their turn. Further packets start a new stream. */
WAVEBROOK_API int wavebrook_decoder_flush(WavebrookDecoder* decoder);
/* The same, but no packet may follow. */
WAVEBROOK_API int wavebrook_decoder_finish(WavebrookDecoder* decoder);
/* Drops all frames, as for a seek. */
WAVEBROOK_API int wavebrook_decoder_reset(WavebrookDecoder* decoder);
/* All that the latest of those calls found wrong, for each index from 0, and then WAVEBROOK_END. */
WAVEBROOK_API int wavebrook_decoder_damage(const WavebrookDecoder* decoder, int index,
                                           WavebrookDamage* damage);
/* In display order. The samples are complete, and last until the decoder's next call. */
WAVEBROOK_API int wavebrook_decoder_receive(WavebrookDecoder* decoder, WavebrookFrame* frame);
/* Sets only the format and the timestamp, to those of the next frame, which stays the next. */
WAVEBROOK_API int wavebrook_decoder_peek(WavebrookDecoder* decoder, WavebrookFrame* frame);
/* Writes the next frame to the memory and in the layout that `frame` describes, and sets its
 * timestamp. To GPU memory, with your stream as the device's, it only queues the work. */
WAVEBROOK_API int wavebrook_decoder_collect(WavebrookDecoder* decoder, WavebrookFrame* frame);
/* It takes null too. */
WAVEBROOK_API void wavebrook_decoder_close(WavebrookDecoder* decoder);

/* Where the next packet of a bare stream lies. Zero it before a stream's first call. */
typedef struct WavebrookFraming {
  size_t skipped; /* Bytes before it that belong to no packet. */
  size_t size;    /* After WAVEBROOK_AGAIN, the least with which to come back. */
  int is_key, is_long_gop;
  int has_frame; /* If not, it only ends a sequence, or its picture is lost. */
  uint32_t frame_number;
  /* These keep their values from the latest sequence header. Before one, the width is 0. */
  WavebrookFormat format;
  int is_field_coded;
  uint32_t major_version;
} WavebrookFraming;

/* It decodes nothing. With `is_end`, no bytes follow, so whatever is there counts as a packet. */
WAVEBROOK_API int wavebrook_find_packet(const void* data, size_t size, int is_end,
                                        WavebrookFraming* framing);

/* ---- Filters ---- Each call does what the encoder's or the decoder's of its name does. */

typedef struct WavebrookFilter WavebrookFilter;

/* `chain` is as for the command line's -f. Frames are received in `memory`. */
WAVEBROOK_API int wavebrook_filter_open(WavebrookFilter** filter, const WavebrookDevice* device,
                                        const WavebrookFormat* format, const char* chain,
                                        int memory);
WAVEBROOK_API const char* wavebrook_filter_note(const WavebrookFilter* filter, int index);
WAVEBROOK_API int wavebrook_filter_send(WavebrookFilter* filter, const WavebrookFrame* frame);
/* With your stream as the device's, it does not wait. Later work on that stream may change the
 * frame. */
WAVEBROOK_API int wavebrook_filter_submit(WavebrookFilter* filter, const WavebrookFrame* frame);
WAVEBROOK_API int wavebrook_filter_flush(WavebrookFilter* filter);
WAVEBROOK_API int wavebrook_filter_finish(WavebrookFilter* filter);
WAVEBROOK_API int wavebrook_filter_reset(WavebrookFilter* filter);
WAVEBROOK_API int wavebrook_filter_receive(WavebrookFilter* filter, WavebrookFrame* frame);
WAVEBROOK_API int wavebrook_filter_peek(WavebrookFilter* filter, WavebrookFrame* frame);
WAVEBROOK_API int wavebrook_filter_collect(WavebrookFilter* filter, WavebrookFrame* frame);
WAVEBROOK_API void wavebrook_filter_close(WavebrookFilter* filter);

/* ---- Kernels ---- The arrays of a call must all be in the same memory, and the work is done
 * there. In GPU memory, with your stream as the device's, a call only queues it. */

typedef struct WavebrookKernels WavebrookKernels;

enum { WAVEBROOK_UINT8, WAVEBROOK_UINT16, WAVEBROOK_INT16, WAVEBROOK_INT32 };

typedef struct WavebrookArray {
  void* data;
  int memory, type;
  int shape[3];         /* Rows, columns and channels. */
  ptrdiff_t strides[3]; /* In bytes, of any sign. */
} WavebrookArray;

/* These two have the meanings of the command line's options. Zero gives the default. */
typedef struct WavebrookMotionSettings {
  int block, range, is_hierarchical;
} WavebrookMotionSettings;

typedef struct WavebrookStereoSettings {
  int window, min_disparity, disparities, is_semi_global, fills;
} WavebrookStereoSettings;

WAVEBROOK_API int wavebrook_kernels_open(WavebrookKernels** kernels, const WavebrookDevice* device);
/* On each channel of 8 or 16 bits, over a square with an odd side. */
WAVEBROOK_API int wavebrook_median(WavebrookKernels* kernels, const WavebrookArray* from,
                                   const WavebrookArray* to, int side);
WAVEBROOK_API int wavebrook_dilate(WavebrookKernels* kernels, const WavebrookArray* from,
                                   const WavebrookArray* to, int side);
WAVEBROOK_API int wavebrook_erode(WavebrookKernels* kernels, const WavebrookArray* from,
                                  const WavebrookArray* to, int side);
/* From a picture of one channel to its bands, or with `is_inverse` exactly back. The bands lie side
 * by side with the coarsest at the top left, in an array of the picture's size rounded up to a
 * multiple of 2^levels. Haar's are 16-bit, and take up to 8 levels. */
WAVEBROOK_API int wavebrook_haar(WavebrookKernels* kernels, const WavebrookArray* picture,
                                 const WavebrookArray* bands, int levels, int is_inverse);
/* The same with one of the standard's wavelets, as the encoder has it: the middle of the samples'
 * range counts as zero. The bands are 32-bit, and take up to 4 levels. */
WAVEBROOK_API int wavebrook_wavelet(WavebrookKernels* kernels, const WavebrookArray* picture,
                                    const WavebrookArray* bands, int wavelet, int levels,
                                    int is_inverse);
/* Between 8-bit pictures of one channel. `matches` gets dx, dy and the cost of each block of
 * `current`, as three channels of 32 bits. The settings may be null. */
WAVEBROOK_API int wavebrook_motion(WavebrookKernels* kernels, const WavebrookArray* previous,
                                   const WavebrookArray* current, const WavebrookArray* matches,
                                   const WavebrookMotionSettings* settings);
/* Between 8-bit pictures that are grey or RGB. `disparity` gets unsigned 16 bits in units of 1/256,
 * and 0 where there is no match. The settings may be null. */
WAVEBROOK_API int wavebrook_stereo(WavebrookKernels* kernels, const WavebrookArray* left,
                                   const WavebrookArray* right, const WavebrookArray* disparity,
                                   const WavebrookStereoSettings* settings);
WAVEBROOK_API void wavebrook_kernels_close(WavebrookKernels* kernels);

#ifdef __cplusplus
}
#endif

#endif
