// Writes pictures without loss of ours: as Y4M, bare planes, FFV1 in Matroska, or numbered images.
#pragma once

#include "codec/media/converter.h"
#include "codec/media/output/muxer.h"

namespace wavebrook::media {

class PictureOutput {
 public:
  // Fails for a path whose extension names no such output.
  static Result<std::unique_ptr<PictureOutput>> create(const Destination& destination,
                                                       Notify notify);
  PictureOutput(Destination destination, Notify notify)
      : destination_(std::move(destination)), notify_(std::move(notify)) {}

  // Whether each picture may have a format of its own.
  bool allows_format_changes() const { return kind_.is_bare; }

  bool holds_rgb() const { return kind_.rgb_depth > 0; }

  Status start(const Track& track);
  // Takes a picture in host memory.
  Status write(const PictureView& picture, int64_t timestamp);
  Status write_others(std::vector<Packet> packets);
  // Returns the bytes written.
  Result<int64_t> finish();

  struct Kind {
    const char* extensions;
    const char* container;
    const char* encoder;
    bool is_bare;
    int rgb_depth;  // The deepest that an image can hold, or 0 for a video.
  };

 private:
  Status open_encoder(const PictureFormat& format);
  Status open_file();
  Status close_file();
  Result<Frame> frame_for_encoder(const PictureView& picture);

  Destination destination_;
  Notify notify_;
  Kind kind_{};
  Track track_;
  std::optional<Converter> converter_;
  Owned<AVCodecContext> encoder_;
  std::unique_ptr<Muxer> muxer_;
  int64_t pictures_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace wavebrook::media
