// Hands pictures to any video encoder of FFmpeg.
#pragma once

#include <deque>

#include "codec/media/output/muxer.h"
#include "codec/media/output/pictures/parallel_encoders.h"
#include "codec/media/output/pictures/picture_request.h"
#include "codec/media/output/sink.h"

struct AVCodec;

namespace wavebrook::media {

class PictureEncoder {
 public:
  // Fails for an encoder or an option that FFmpeg lacks, and for a container that does not fit.
  static Result<PictureEncoder> create(const SinkKind& kind, const PictureRequest& request);

  int codec_id() const;
  std::string_view name() const;
  bool is_lossless() const;
  // Takes an AVPixelFormat.
  bool takes(int format) const;
  // The pictures get one of these formats. There are none if they stay planar, as they are.
  const std::vector<PixelFormat>& formats() const { return formats_; }
  // Gives those formats, from the one that changes such pictures least.
  std::vector<PixelFormat> formats_for(const SampleTraits& pictures) const;

  // `format` is an AVPixelFormat. v210 has none. An earlier video must have been ended.
  Status open(const Track& track, int format, const Destination& destination);
  const AVCodecContext& context() const { return *context_; }
  bool codes_fields() const;
  // A null frame ends the video. The times of frames and packets are in the track's time base.
  Result<std::vector<AvPacket>> encode(AVFrame* frame);

 private:
  Status find_formats(const SinkKind& kind, const PictureRequest& request);
  Status check_options() const;
  std::vector<std::string> presets_of(const AVCodec& codec, const AVCodecParameters& video) const;
  std::optional<ParallelEncoders::Plan> plan_several(const Destination& destination) const;
  int64_t time_of(int64_t number) const;

  std::vector<const AVCodec*> codecs_;
  std::vector<std::pair<std::string, std::string>> options_;
  std::vector<PixelFormat> formats_;
  bool has_global_header_ = false;
  bool is_users_choice_ = false;
  bool proves_ = false;
  Owned<AVCodecContext> context_;
  std::unique_ptr<ParallelEncoders> several_;  // These take the frames in place of the context.
  Scan scan_ = Scan::kProgressive;
  // Some encoders take only a steady rate, so all get frames by number, and their times wait here.
  std::deque<int64_t> times_;
  int64_t first_number_ = 0, frame_duration_ = 1;
};

}  // namespace wavebrook::media
