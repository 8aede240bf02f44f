// Writes pictures as Y4M, bare samples, FFV1 in Matroska or numbered images, all without loss, or
// as H.264 in MP4.
#pragma once

#include "codec/media/output/sink.h"
#include "codec/media/output/steady_clock.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {

// A request says what is asked of an output of pictures beside its name.
struct PictureRequest {
  std::optional<PixelFormat> format;  // A format is set for a layout that is not planar Y'CbCr.
  bool restores_source = false;       // This asks for the layout that a lossless stream recorded.
  bool is_raw = false;                // This asks for bare samples, whatever the name.
  std::optional<double> crf;          // This is x264's constant rate factor.
};

// A form says how an output takes its pictures.
struct PictureForm {
  PixelFormat format_for(const PictureFormat& picture) const;

  // These are the formats for 8 bits and for more. Without them, the planes stay as they are.
  std::optional<PixelFormat> shallow, deep;
  Conversion how;
  bool is_gapless = false;             // If so, pictures lie as Image::packed_at() has them.
  std::optional<SourceLayout> source;  // If set, the planes are narrowed to it instead.
  std::optional<SourceLayout> listed;  // If set, MD5s are of this layout instead.
};

// A host image has the form that its output takes.
struct HostImage {
  Image image;
  int64_t number = 0;
  int64_t pts = 0;
  std::shared_ptr<const void> owner;
  // A form with a source layout gives this in place of the image.
  std::shared_ptr<const AVFrame> restored;
};

class PictureOutput final : public Sink {
 public:
  // Fails for a path whose extension names no such output, or one that cannot hold the format.
  static Result<std::unique_ptr<PictureOutput>> create(const Destination& destination,
                                                       const PictureRequest& request);
  explicit PictureOutput(Destination destination) : destination_(std::move(destination)) {}

  const SinkKind& kind() const { return kind_; }
  bool holds_rgb() const { return form_.shallow && form_.shallow->layout.is_rgb; }
  // Takes pictures in that layout, or in another that has the same samples. Fails if it holds
  // neither. With `lists_it`, MD5s are of that layout in either case.
  Status restore(const SourceLayout& layout, bool lists_it = false);

  // `notify` hears of what is lost, and `advise` of what no output of this kind holds.
  Status start(const Track& track, Notify notify, Notify advise);
  // The form is final once the output has started.
  const PictureForm& form() const { return form_; }
  Status write(const HostImage& picture);
  Status write_others(std::vector<AvPacket> packets) override;
  Status end(std::optional<int64_t> last_duration) override;
  Result<int64_t> finish() override;

 private:
  Status choose_form(const std::optional<PixelFormat>& asked);
  // `format` is an AVPixelFormat. v210 has none.
  Status open_encoder(Size size, int format);
  Status open_file();
  Status close_file();
  // A null frame ends the video.
  Status encode(const AVFrame* frame);
  Status write_packet(AvPacket packet);

  Destination destination_;
  Notify notify_, advise_;
  SinkKind kind_{};
  PictureForm form_;
  std::optional<double> crf_;
  Track track_;
  std::optional<SteadyClock> clock_;  // An output without timestamps has a clock.
  std::pair<Size, int> latest_;       // The encoder was opened with this size and format.
  AvPacket held_;                     // The latest packet waits, as its duration may yet change.
  Owned<AVCodecContext> encoder_;
  std::unique_ptr<Muxer> muxer_;
  int64_t pictures_ = 0;
  int64_t bytes_ = 0;
  bool has_ended_ = false;
};

}  // namespace wavebrook::media
