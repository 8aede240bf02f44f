// Writes pictures as Y4M, bare samples, FFV1 in Matroska or numbered images, all without loss, or
// as H.264 in MP4.
#pragma once

#include "codec/media/output/steady_clock.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {

// What is asked of such an output beside its name.
struct PictureRequest {
  std::optional<PixelFormat> format;  // One that is not planar Y'CbCr.
  bool restores_source = false;       // In the layout that a lossless stream has recorded.
  bool is_raw = false;                // Bare samples, whatever the name.
  std::optional<double> crf;          // For H.264: x264's constant rate factor.
};

// How an output takes its pictures.
struct PictureForm {
  PixelFormat format_for(const PictureFormat& picture) const;

  // For 8 bits and for more. Without them, the planes stay as they are.
  std::optional<PixelFormat> shallow, deep;
  Conversion how;
  bool is_gapless = false;             // As from Image::packed_at().
  std::optional<SourceLayout> source;  // If set, the planes are narrowed to it instead.
  std::optional<SourceLayout> listed;  // For MD5s, where they are not of that layout.
};

// In host memory, and in an output's form.
struct HostImage {
  Image image;
  int64_t number = 0;
  int64_t pts = 0;
  std::shared_ptr<const void> owner;
  std::shared_ptr<const AVFrame>
      restored;  // In place of the image, for a form with a source layout.
};

class PictureOutput {
 public:
  // Fails for a path whose extension names no such output, or one that cannot hold the format.
  static Result<std::unique_ptr<PictureOutput>> create(const Destination& destination,
                                                       const PictureRequest& request);
  explicit PictureOutput(Destination destination) : destination_(std::move(destination)) {}

  // Whether each picture may have a format of its own.
  bool allows_format_changes() const { return kind_.is_bare; }
  bool holds_rgb() const { return form_.shallow && form_.shallow->layout.is_rgb; }

  bool is_images() const { return kind_.shallow_rgb != nullptr; }
  bool is_viewing_copy() const { return std::string_view(kind_.container) == "mp4"; }
  // Takes pictures in that layout, or in another that has the same samples. Fails if it holds
  // neither. With `lists_it`, MD5s are of that layout in either case.
  Status restore(const SourceLayout& layout, bool lists_it = false);

  // `notify` hears of what is lost, and `advise` of what no output of this kind holds.
  Status start(const Track& track, Notify notify, Notify advise);
  // It is final once started.
  const PictureForm& form() const { return form_; }
  Status write(const HostImage& picture);
  Status write_others(std::vector<AvPacket> packets);
  // The last frame may last longer than the others.
  Status end(std::optional<int64_t> last_duration);
  // After that, it gives the file its name and returns the bytes written.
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
  bool has_timestamps() const {
    return is_viewing_copy() || std::string_view(kind_.container) == "matroska";
  }
  void advise_of_the_rest(const Track& track) const;
  // `format` is an AVPixelFormat. v210 has none.
  Status open_encoder(Size size, int format);
  Status open_file();
  Status close_file();
  // Null ends the video.
  Status encode(const AVFrame* frame);
  Status write_packet(AvPacket packet);

  Destination destination_;
  Notify notify_, advise_;
  Kind kind_{};
  PictureForm form_;
  std::optional<double> crf_;
  Track track_;
  std::optional<SteadyClock> clock_;  // Unless it has timestamps.
  std::pair<Size, int> latest_;       // What the encoder was opened with.
  AvPacket held_;                     // With timestamps, the latest, whose duration may yet change.
  Owned<AVCodecContext> encoder_;
  std::unique_ptr<Muxer> muxer_;
  int64_t pictures_ = 0;
  int64_t bytes_ = 0;
  bool has_ended_ = false;
};

}  // namespace wavebrook::media
