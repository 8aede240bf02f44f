// Writes pictures without loss of ours: as Y4M, bare samples, FFV1 in Matroska, or numbered images.
#pragma once

#include "codec/media/output/muxer.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {

// What is asked of such an output beside its name.
struct PictureRequest {
  std::optional<PixelFormat> format;  // One that is not planar Y'CbCr.
  bool is_raw = false;                // Bare samples, whatever the name.
};

// How an output takes its pictures.
struct PictureForm {
  PixelFormat format_for(const PictureFormat& picture) const;

  // For 8 bits and for more. Without them, the planes stay as they are.
  std::optional<PixelFormat> shallow, deep;
  Conversion how;
  bool is_gapless = false;  // As from Image::packed_at().
};

class PictureOutput {
 public:
  // Fails for a path whose extension names no such output, or one that cannot hold the format.
  static Result<std::unique_ptr<PictureOutput>> create(const Destination& destination,
                                                       const PictureRequest& request,
                                                       Notify notify);
  PictureOutput(Destination destination, Notify notify)
      : destination_(std::move(destination)), notify_(std::move(notify)) {}

  // Whether each picture may have a format of its own.
  bool allows_format_changes() const { return kind_.is_bare; }
  bool holds_rgb() const { return form_.shallow && form_.shallow->layout.is_rgb; }

  Status start(const Track& track);
  // It is final once started.
  const PictureForm& form() const { return form_; }
  // Takes an image of that form, in host memory.
  Status write(const Image& image, int64_t timestamp);
  Status write_others(std::vector<Packet> packets);
  // Returns the bytes written.
  Result<int64_t> finish();

  struct Kind {
    const char* extensions;
    const char* container;
    const char* encoder;
    bool is_bare;
    const char *shallow_rgb, *deep_rgb;  // Null for a video.
  };

 private:
  Status choose_form(const std::optional<PixelFormat>& asked);
  bool is_images() const { return kind_.shallow_rgb != nullptr; }
  Status open_encoder(Size size, const PixelFormat& samples);
  Status open_file();
  Status close_file();
  Result<Packet> encode(const Image& image, int64_t pts);

  Destination destination_;
  Notify notify_;
  Kind kind_{};
  PictureForm form_;
  Track track_;
  Image latest_;  // Its layout and size are those of the encoder.
  Owned<AVCodecContext> encoder_;
  std::unique_ptr<Muxer> muxer_;
  int64_t pictures_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace wavebrook::media
