// Writes pictures as Y4M, as bare samples, as numbered images, or through any of FFmpeg's encoders
// into a container.
#pragma once

#include "codec/media/input/images/image_headers.h"
#include "codec/media/output/pictures/picture_encoder.h"
#include "codec/media/output/steady_clock.h"

namespace wavebrook::media {

// A form says how an output takes its pictures.
struct PictureForm {
  PixelFormat format_for(const PictureFormat& picture) const;

  std::optional<PixelFormat> format;  // Without one, the planes stay as they are.
  Conversion how;
  bool is_gapless = false;             // If so, pictures lie as Image::packed_at() has them.
  std::optional<SourceLayout> source;  // If set, the planes are narrowed to it instead.
  bool is_passed = false;  // If so, the frames come in that layout; see LoadPlan::passes_as.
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
  // Fails for a path whose extension names no such output, or one that cannot do what is asked.
  static Result<std::unique_ptr<PictureOutput>> create(const Destination& destination,
                                                       const PictureRequest& request);
  PictureOutput(Destination destination, const SinkKind& kind, PictureRequest request,
                PictureEncoder encoder);

  const SinkKind& kind() const { return kind_; }
  bool is_lossless() const { return encoder_.is_lossless(); }
  bool keeps_rgb() const;
  bool keeps_alpha() const;
  bool keeps_pixel_aspect() const;
  // Takes pictures in that layout, or in the nearest that has the same samples. Fails if it holds
  // none. With `lists_it`, MD5s are of that layout in either case.
  Status restore(const SourceLayout& layout, bool is_passed, bool lists_it);

  // The track labels the frames as they come. They get the format that is nearest to `wanted`.
  Status start(const Track& track, const SampleTraits& wanted, const Notifiers& notifiers);
  // These two are final once the output has started.
  const PictureForm& form() const { return form_; }
  const VideoFormat& video() const { return track_.labels.video; }
  Status write(const HostImage& picture);
  Status write_others(std::vector<AvPacket> packets) override;
  Status end_others_before(double seconds) override;
  void mark_loss() override { marks_loss_ = true; }
  Status end(std::optional<int64_t> last_duration) override;
  Result<int64_t> finish() override;

 private:
  Status choose_format(const SampleTraits& wanted);
  Status open_encoder();
  Status open_file(const Destination& file);
  Status close_file();
  Status start_image(AvPacket& packet);
  void remove_earlier_images() const;
  // A null frame ends the video.
  Status encode(AVFrame* frame);
  Status encode_steadily(AvFrame frame);
  Status repeat_until(int64_t pts);
  double frames_before(int64_t pts) const;
  Status encode_latest();
  Status write_packet(AvPacket packet);

  Destination destination_;
  SinkKind kind_;
  PictureRequest request_;
  PictureEncoder encoder_;
  Notifiers notifiers_;
  PictureForm form_;
  std::optional<SourceLayout> recorded_;
  Track track_;
  std::optional<SteadyClock> clock_;  // Only an output without tracks has a clock.
  AvPacket held_;                     // The latest packet waits, as its duration may yet change.
  AvFrame latest_;                    // MXF repeats this frame across a gap.
  int64_t steady_frames_ = 0;
  std::unique_ptr<Muxer> muxer_;
  std::optional<HeaderUnpacker> headers_;
  double frames_per_tick_ = 1;
  std::deque<int64_t> places_;    // The images in the encoder were these frames of the input.
  std::vector<int64_t> numbers_;  // These images have been written.
  int64_t pictures_ = 0, bytes_ = 0;
  bool marks_loss_ = false;
  bool has_ended_ = false;
};

}  // namespace wavebrook::media
