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

/* Functions return these codes. Errors are negative. */
enum {
  WAVEBROOK_OK = 0,
  WAVEBROOK_AGAIN = 1, /* A receive needs more input first, or a send needs a receive first. */
  WAVEBROOK_END = 2,   /* The stream is finished, and all of it has been received. */
  WAVEBROOK_ERROR_ARGUMENT = -1,
  WAVEBROOK_ERROR_DATA = -2,  /* The packet is damaged. The decoder can go on with the next. */
  WAVEBROOK_ERROR_LIMIT = -3, /* The input is valid, but larger than Wavebrook accepts. */
  WAVEBROOK_ERROR_SYSTEM = -4 /* The GPU is missing or has failed, or memory has run out. */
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
  /* This may be a cudaStream_t or hipStream_t of that GPU, on which all work is then queued.
   * Without one, frames in GPU memory must be complete when they are sent. */
  void* stream;
} WavebrookDevice;

typedef struct WavebrookFormat {
  int width, height; /* Each must be a whole number of chroma samples. */
  int chroma;
  int bit_depth; /* This is 8, 10, 12 or 16. Above 8, a sample is the low bits of a uint16_t. */
  uint32_t rate_numerator, rate_denominator;
  uint32_t aspect_numerator, aspect_denominator; /* The aspect is that of a pixel. */
  int scan;
  int is_full_range;
  /* These are numbered as in SMPTE ST 2042-1, where 0 is BT.709. Beyond its numbers, primaries of 5
   * are P3, and a matrix of 5 is FCC's and of 6 SMPTE 240M's. */
  int primaries, matrix, transfer;
} WavebrookFormat;

typedef struct WavebrookSettings {
  WavebrookDevice device;
  WavebrookFormat format;
  int profile;
  /* Set at most one of these three. Without any, VC-2 takes a sixth of the raw size, and Dirac a
   * quality that looks clean. */
  int qindex;           /* Unless WAVEBROOK_DEFAULT, this fixes the quality. 0 is lossless. */
  uint32_t frame_bytes; /* Unless 0, this caps each packet of VC-2. */
  uint64_t bitrate;     /* Unless 0, this is VC-2's cap or Dirac's average, in bits a second. */
  /* Each may be WAVEBROOK_DEFAULT. They mean what the command line's options do, and wavelets are
   * numbered as in the standard. */
  int wavelet, depth, gop, effort;
  /* Each may be 0. They mean what the command line's options of these names do. */
  double ratio;              /* VC-2 takes this in place of qindex, frame_bytes or bitrate. */
  uint64_t max_rate, buffer; /* Only Dirac takes these. */
  int field_coding;          /* With 1, VC-2 codes each field as a picture. */
  /* Unless 0, this caps each slice of High Quality at 256 to 65535 bytes, so that it fits a
   * network's packet. All pictures then have the same transform, so a lost slice can be concealed.
   */
  int slice_cap;
  /* With 1, the default, packets carry checksums, which count toward their cap. Decoders check any
   * that they find. */
  int checksums;
  /* With 1, in place of a rate, every sample is kept, in as few bytes as the encoder can find. */
  int lossless;
  /* Unless 0, this is the layout of the frames that you will send, from wavebrook_layout(). The
   * encoder then chooses the format to code as the command line does, and its plan says which.
   * Otherwise it codes `format`, unless that would change the first frame of a lossless stream, or
   * cut HDR to 8 bits: then that frame's layout counts as given here. Lossless RGB stays RGB. */
  int layout;
  int pix_fmt; /* This overrides the choice that follows from the layout. Set it by name. */
} WavebrookSettings;

enum {
  WAVEBROOK_OPTION_FLAG,    /* A flag takes "true", "false", "1" or "0". */
  WAVEBROOK_OPTION_INTEGER, /* An integer lies from `min` to `max`. */
  WAVEBROOK_OPTION_REAL,
  WAVEBROOK_OPTION_BITS, /* Bits are written as in "8000000" or "8M". */
  WAVEBROOK_OPTION_CHOICE
};

/* The texts last as long as the library is loaded. */
typedef struct WavebrookOption {
  const char* name;
  const char* help;
  int type;
  int64_t min, max;
  const char* choices; /* A choice takes these names, which have commas between. */
} WavebrookOption;

typedef struct WavebrookFrame {
  /* Of a frame that you give, only the size is read; and without a layout, the chroma and the bit
   * depth too. */
  WavebrookFormat format;
  int memory;
  const void* planes[3]; /* These are Y, Cb and Cr, or as many as the layout has. */
  ptrdiff_t strides[3];  /* Strides count bytes. */
  int64_t timestamp;     /* The timestamp is only passed on. */
  /* This is 0 for the three planes of the format, or a number from wavebrook_layout(). The frame is
   * then converted on the device: RGB has full range, and anything else the video's range and
   * matrix. A frame with alpha is laid over black. */
  int layout;
} WavebrookFrame;

/* A packet holds one frame's units, in host memory. One after another, packets are a stream. */
typedef struct WavebrookPacket {
  const uint8_t* data;
  size_t size;
  int64_t timestamp;
  int is_key; /* Decoding can start at a key packet. */
  /* Muxers need this, and decoders ignore it. It never falls, and is never above `timestamp`. */
  int64_t decode_timestamp;
} WavebrookPacket;

WAVEBROOK_API const char* wavebrook_version(void);
/* Gives the cause of this thread's latest error, in one line that lasts until its next. */
WAVEBROOK_API const char* wavebrook_last_error(void);

/* Limits the CPU threads that work at once, for the whole process. By default all may. */
WAVEBROOK_API int wavebrook_limit_threads(int threads);
/* Takes FFmpeg's name for a layout, such as "nv12", "p010", "uyvy422", "bgra" or "rgb48be", or
 * "v210". The result is positive, or an error. It may be another in a later version. */
WAVEBROOK_API int wavebrook_layout(const char* name);

/* ---- Encoding ---- */

typedef struct WavebrookEncoder WavebrookEncoder;

/* A plan says what follows from the settings. */
typedef struct WavebrookPlan {
  int gop;           /* This many frames are coded together. */
  int reorder_delay; /* A packet may come this many frames after its frame is due. */
  int wavelet, depth;
  WavebrookFormat format; /* The frames are coded in this. */
  int frames_held;        /* A frame's packet comes once at most this many later frames are sent. */
} WavebrookPlan;

/* Sets all but the width and height: 8-bit 4:2:0 at 25 frames a second, as VC-2 High Quality. */
WAVEBROOK_API int wavebrook_default_settings(WavebrookSettings* settings);
/* Sets an option of `wavebrook encode` by its name without dashes, as in ("bitrate", "200M") or
 * ("lossless", "true"). */
WAVEBROOK_API int wavebrook_settings_set(WavebrookSettings* settings, const char* name,
                                         const char* value);
/* Describes each option that can be set so, for each index from 0, and then gives WAVEBROOK_END. */
WAVEBROOK_API int wavebrook_option(int index, WavebrookOption* option);
WAVEBROOK_API int wavebrook_encoder_open(WavebrookEncoder** encoder,
                                         const WavebrookSettings* settings);
/* Gives a line for each index from 0, and then null. The lines tell the user where the settings
 * were changed, or other decoders will fail. Coding may add more. They last as long as the
 * encoder. */
WAVEBROOK_API const char* wavebrook_encoder_note(const WavebrookEncoder* encoder, int index);
WAVEBROOK_API int wavebrook_encoder_plan(const WavebrookEncoder* encoder, WavebrookPlan* plan);
/* Changes VC-2's cap, from the next frame on. The encoder must not be at a constant quality. */
WAVEBROOK_API int wavebrook_encoder_set_frame_bytes(WavebrookEncoder* encoder, uint32_t bytes);
/* Takes a frame, which is free again when the call returns. VC-2's packet is then ready; Dirac's
 * come a GOP at a time, in coding order. */
WAVEBROOK_API int wavebrook_encoder_send(WavebrookEncoder* encoder, const WavebrookFrame* frame);
/* Takes a frame without waiting, for throughput, in place of wavebrook_encoder_send(). Several
 * frames are coded at once, after the work that is on the device's stream by now. The frame must
 * stay as it is until its packet has been taken. WAVEBROOK_AGAIN means that the encoder is full. */
WAVEBROOK_API int wavebrook_encoder_submit(WavebrookEncoder* encoder, const WavebrookFrame* frame);
/* Codes what is left, and adds a packet that only ends the sequence. Further frames start another.
 */
WAVEBROOK_API int wavebrook_encoder_flush(WavebrookEncoder* encoder);
/* Flushes, and refuses any further frame. */
WAVEBROOK_API int wavebrook_encoder_finish(WavebrookEncoder* encoder);
/* Drops all frames and packets, so that the encoder is as new. */
WAVEBROOK_API int wavebrook_encoder_reset(WavebrookEncoder* encoder);
/* Gives the next packet, and waits if that is being coded. The bytes last until the encoder's
 * next call. */
WAVEBROOK_API int wavebrook_encoder_receive(WavebrookEncoder* encoder, WavebrookPacket* packet);
/* Receives a packet, but gives WAVEBROOK_AGAIN rather than wait. */
WAVEBROOK_API int wavebrook_encoder_collect(WavebrookEncoder* encoder, WavebrookPacket* packet);
/* Receives into your buffer. If that is too small, it gives WAVEBROOK_ERROR_LIMIT with the size in
 * `packet`, and the packet stays the next. */
WAVEBROOK_API int wavebrook_encoder_receive_into(WavebrookEncoder* encoder, WavebrookPacket* packet,
                                                 void* buffer, size_t capacity);
/* The encoder may be null. */
WAVEBROOK_API void wavebrook_encoder_close(WavebrookEncoder* encoder);

/* ---- Decoding ---- */

typedef struct WavebrookDecoder WavebrookDecoder;

enum {
  WAVEBROOK_DAMAGE_CORRUPT, /* Some picture is damaged or lost. */
  WAVEBROOK_DAMAGE_GAP,     /* The pictures are whole, but one does not follow the one before. */
  WAVEBROOK_DAMAGE_LIMIT    /* A picture is larger than Wavebrook accepts. */
};

typedef struct WavebrookDamage {
  int kind;
  const char* message; /* The message is one line, and lasts until more is sent. */
  int64_t timestamp;   /* The damage came to light with the packet of this timestamp. */
} WavebrookDamage;

/* A decoder reads all three profiles, and gives frames in `memory`. A null device is the automatic
 * one. */
WAVEBROOK_API int wavebrook_decoder_open(WavebrookDecoder** decoder, const WavebrookDevice* device,
                                         int memory);
/* Takes a packet, which is free again when the call returns. Even after WAVEBROOK_ERROR_DATA,
 * there may be frames to receive: what could be made of the packet, or earlier ones. */
WAVEBROOK_API int wavebrook_decoder_send(WavebrookDecoder* decoder, const WavebrookPacket* packet);
/* Sends a packet without waiting for a GPU. That costs the host a copy of the packet. */
WAVEBROOK_API int wavebrook_decoder_submit(WavebrookDecoder* decoder,
                                           const WavebrookPacket* packet);
/* Releases the frames that still wait for their turn. Further packets start a new stream. */
WAVEBROOK_API int wavebrook_decoder_flush(WavebrookDecoder* decoder);
/* Flushes, and refuses any further packet. */
WAVEBROOK_API int wavebrook_decoder_finish(WavebrookDecoder* decoder);
/* Drops all frames, as for a seek. */
WAVEBROOK_API int wavebrook_decoder_reset(WavebrookDecoder* decoder);
/* Gives all that the latest send, submit, flush or finish found wrong, for each index from 0, and
 * then WAVEBROOK_END. */
WAVEBROOK_API int wavebrook_decoder_damage(const WavebrookDecoder* decoder, int index,
                                           WavebrookDamage* damage);
/* Gives frames in display order. Their samples are complete, and last until the next call to this
 * decoder. */
WAVEBROOK_API int wavebrook_decoder_receive(WavebrookDecoder* decoder, WavebrookFrame* frame);
/* Sets only the format and the timestamp, to those of the next frame, which stays the next. */
WAVEBROOK_API int wavebrook_decoder_peek(WavebrookDecoder* decoder, WavebrookFrame* frame);
/* Writes the next frame to the memory and in the layout that `frame` describes, and sets its
 * timestamp, range and colour. HDR that is converted to 8 bits is tone-mapped. To GPU memory, with
 * your stream as the device's, it only queues the work. */
WAVEBROOK_API int wavebrook_decoder_collect(WavebrookDecoder* decoder, WavebrookFrame* frame);
/* The decoder may be null. */
WAVEBROOK_API void wavebrook_decoder_close(WavebrookDecoder* decoder);

/* A framing says where a bare stream's next packet lies. Zero it before the stream's first call. */
typedef struct WavebrookFraming {
  size_t skipped; /* This many bytes come first, and belong to no packet. */
  size_t size;    /* After WAVEBROOK_AGAIN, come back with at least this many bytes. */
  int is_key, is_long_gop;
  int has_frame; /* A packet without a frame only ends a sequence, or its picture is lost. */
  uint32_t frame_number;
  /* These keep their values from the latest sequence header. Before one, the width is 0. */
  WavebrookFormat format;
  int is_field_coded;
  uint32_t major_version;
} WavebrookFraming;

/* Finds a packet without decoding. With `is_end`, no bytes follow, so whatever is there counts as
 * a packet. */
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
/* With your stream as the device's, submitting does not wait. Later work on that stream may change
 * the frame. */
WAVEBROOK_API int wavebrook_filter_submit(WavebrookFilter* filter, const WavebrookFrame* frame);
WAVEBROOK_API int wavebrook_filter_flush(WavebrookFilter* filter);
WAVEBROOK_API int wavebrook_filter_finish(WavebrookFilter* filter);
WAVEBROOK_API int wavebrook_filter_reset(WavebrookFilter* filter);
WAVEBROOK_API int wavebrook_filter_receive(WavebrookFilter* filter, WavebrookFrame* frame);
WAVEBROOK_API int wavebrook_filter_peek(WavebrookFilter* filter, WavebrookFrame* frame);
WAVEBROOK_API int wavebrook_filter_collect(WavebrookFilter* filter, WavebrookFrame* frame);
WAVEBROOK_API void wavebrook_filter_close(WavebrookFilter* filter);

/* ---- Clips ---- A clip gives the frames of a chain by number, for a source that can do the same.
 */

typedef struct WavebrookClip WavebrookClip;

/* Fills in the planes, strides and memory of a frame of the source, and returns WAVEBROOK_OK. The
 * planes must last until it is called again, or the call that was given it returns. */
typedef int (*WavebrookFetch)(void* context, int64_t number, WavebrookFrame* frame);

typedef struct WavebrookSources {
  int64_t first, end; /* No frames are fetched but those from `first` to before `end`. */
  int64_t shown;      /* This frame of the source is shown at the same time. */
} WavebrookSources;

/* Filters that decide fetch samples of the source here, and all of it if it is film with repeats.
 */
WAVEBROOK_API int wavebrook_clip_open(WavebrookClip** clip, const WavebrookDevice* device,
                                      const WavebrookFormat* format, int64_t frames,
                                      const char* chain, WavebrookFetch fetch, void* context);
WAVEBROOK_API const char* wavebrook_clip_note(const WavebrookClip* clip, int index);
WAVEBROOK_API int wavebrook_clip_describe(const WavebrookClip* clip, WavebrookFormat* format,
                                          int64_t* frames);
/* Any thread may call this at any time. */
WAVEBROOK_API int wavebrook_clip_sources(const WavebrookClip* clip, int64_t number,
                                         WavebrookSources* sources);
/* Writes into the planes of `frame`. It is fastest for frames in roughly their order. */
WAVEBROOK_API int wavebrook_clip_collect(WavebrookClip* clip, int64_t number,
                                         const WavebrookFrame* frame, WavebrookFetch fetch,
                                         void* context);
WAVEBROOK_API void wavebrook_clip_close(WavebrookClip* clip);

/* ---- Kernels ---- The arrays of a call must all be in the same memory, and the work is done
 * there. In GPU memory, with your stream as the device's, a call only queues it. */

typedef struct WavebrookKernels WavebrookKernels;

enum { WAVEBROOK_UINT8, WAVEBROOK_UINT16, WAVEBROOK_INT16, WAVEBROOK_INT32 };

typedef struct WavebrookArray {
  void* data;
  int memory, type;
  int shape[3];         /* The shape counts rows, columns and channels. */
  ptrdiff_t strides[3]; /* Strides count bytes, and may have any sign. */
} WavebrookArray;

/* These two have the meanings of the command line's options. Zero gives the default. */
typedef struct WavebrookMotionSettings {
  int block, range, is_hierarchical;
} WavebrookMotionSettings;

typedef struct WavebrookStereoSettings {
  int window, min_disparity, disparities, is_semi_global, fills;
} WavebrookStereoSettings;

WAVEBROOK_API int wavebrook_kernels_open(WavebrookKernels** kernels, const WavebrookDevice* device);
/* These three work on each channel of 8 or 16 bits, over a square with an odd side. */
WAVEBROOK_API int wavebrook_median(WavebrookKernels* kernels, const WavebrookArray* from,
                                   const WavebrookArray* to, int side);
WAVEBROOK_API int wavebrook_dilate(WavebrookKernels* kernels, const WavebrookArray* from,
                                   const WavebrookArray* to, int side);
WAVEBROOK_API int wavebrook_erode(WavebrookKernels* kernels, const WavebrookArray* from,
                                  const WavebrookArray* to, int side);
/* Scales each channel of 8 or 16 bits to the size of `to`, as the filter "scale" does. */
WAVEBROOK_API int wavebrook_scale(WavebrookKernels* kernels, const WavebrookArray* from,
                                  const WavebrookArray* to);
/* Transforms a picture of one channel to its bands, or with `is_inverse` exactly back. The bands
 * lie side by side with the coarsest at the top left, in an array of the picture's size rounded up
 * to a multiple of 2^levels. Haar's are 16-bit, and take up to 8 levels. */
WAVEBROOK_API int wavebrook_haar(WavebrookKernels* kernels, const WavebrookArray* picture,
                                 const WavebrookArray* bands, int levels, int is_inverse);
/* Transforms as wavebrook_haar() does, with one of the standard's wavelets. As in the encoder, the
 * middle of the samples' range counts as zero. The bands are 32-bit, and take up to 4 levels. */
WAVEBROOK_API int wavebrook_wavelet(WavebrookKernels* kernels, const WavebrookArray* picture,
                                    const WavebrookArray* bands, int wavelet, int levels,
                                    int is_inverse);
/* Matches 8-bit pictures of one channel. `matches` gets dx, dy and the cost of each block of
 * `current`, as three channels of 32 bits. The settings may be null. */
WAVEBROOK_API int wavebrook_motion(WavebrookKernels* kernels, const WavebrookArray* previous,
                                   const WavebrookArray* current, const WavebrookArray* matches,
                                   const WavebrookMotionSettings* settings);
/* Matches 8-bit pictures that are grey or RGB. `disparity` gets unsigned 16 bits in units of 1/256,
 * and 0 where there is no match. The settings may be null. */
WAVEBROOK_API int wavebrook_stereo(WavebrookKernels* kernels, const WavebrookArray* left,
                                   const WavebrookArray* right, const WavebrookArray* disparity,
                                   const WavebrookStereoSettings* settings);
WAVEBROOK_API void wavebrook_kernels_close(WavebrookKernels* kernels);

#ifdef __cplusplus
}
#endif

#endif
