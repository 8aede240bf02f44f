#include "codec/pipeline/frame_source.h"

#include <filesystem>

#include "codec/media/decode/frame_picker.h"
#include "codec/media/pixel_format.h"

namespace wavebrook {
namespace {

media::Decoding decoding_for(const SourceRequest& request) {
  media::Decoding decoding = request.decoding;
  decoding.copies_to_host = request.checker.has_value();
  if (!request.device) return decoding;
  decoding.device = [device = *request.device](Wait wait) -> Result<const Stream*> {
    if (wait == Wait::kNo && !device.is_ready()) return nullptr;
    Result<DeviceChoice> choice = device.get();
    // A device that cannot start is not the input's fault, and fails the job elsewhere.
    if (!choice.ok() && wait == Wait::kNo) return nullptr;
    return WB_TRY(std::move(choice)).first_stream.get();
  };
  return decoding;
}

// FFmpeg decodes all that is not VC-2 or Dirac.
class DecodedVideo final : public FrameSource {
 public:
  using FrameSource::FrameSource;

  Status open(const SourceRequest& request, Notify on_damage) {
    on_damage_ = std::move(on_damage);
    // A damaged image is named once it is known which it is.
    decoder_ = WB_TRY(media::VideoDecoder::open(*input(), decoding_for(request),
                                                info().images ? ignore_notice : on_damage_));
    return {};
  }

  Result<std::optional<SourceFrame>> next(int64_t wanted) override {
    std::optional<media::VideoFrame> decoded = WB_TRY(decoder_->next(wanted));
    if (!decoded) WB_TRY(input()->status());
    input()->report_wrong_crcs();
    const std::optional<int64_t> pts = decoded ? media::pts_of(*decoded->frame) : std::nullopt;
    if (const std::optional<media::ImageList>& images = info().images) {
      const int64_t place = decoded ? pts.value_or(0) : images->size();
      images->report_faults(next_image_, place, decoded && decoded->is_damaged, on_damage_);
      next_image_ = std::max(next_image_, place + 1);
    }
    if (!decoded) return std::nullopt;
    return SourceFrame::of(std::move(*decoded));
  }

  bool seek(const media::SeekPoint& point) override {
    if (!input()->seek(point)) return false;
    decoder_->flush();
    next_image_ = point.position;
    return true;
  }

  std::string why_software() const override { return decoder_->why_software(); }

 private:
  Notify on_damage_;
  std::unique_ptr<media::VideoDecoder> decoder_;
  int64_t next_image_ = 0;
};

class PickedVideo final : public FrameSource {
 public:
  PickedVideo(std::unique_ptr<media::Input> input, std::unique_ptr<media::FramePicker> picker)
      : FrameSource(std::move(input)), picker_(std::move(picker)) {}

  media::FramePicker* picker() const override { return picker_.get(); }
  Result<std::optional<SourceFrame>> next(int64_t /*wanted*/) override {
    return SourceFrame::of(picker_->first_frame());
  }

 private:
  std::unique_ptr<media::FramePicker> picker_;
};

// A large file starts the GPU at once, as opening it may take a while.
Result<std::unique_ptr<media::Input>> open_input(const SourceRequest& request, Notify on_damage) {
  constexpr uintmax_t kLargeFile = 32 << 20;
  constexpr double kMaxPixelsInAByte = 200;
  const auto expect = [&](double pixels) {
    if (request.device) request.device->expect(pixels * request.pixel_cost.value_or(1) / 1e9);
  };
  std::error_code no_file;
  const uintmax_t bytes = std::filesystem::file_size(request.path, no_file);
  const bool wants_gpu = !request.pixel_cost || request.is_pipe() || request.checker ||
                         request.decoding.choice == media::DecoderChoice::kGpu;
  if (wants_gpu || (!no_file && bytes > kLargeFile)) expect(kEndlessWork);
  media::InputHints hints = request.hints;
  hints.is_cursory = request.decoding.pool && !request.is_pipe();
  auto input = WB_TRY(media::Input::open(request.path, std::move(on_damage), hints));
  expect(input->info().stated_pixels().value_or(static_cast<double>(bytes) * kMaxPixelsInAByte));
  return input;
}

}  // namespace

SourceFrame SourceFrame::of(media::VideoFrame decoded) {
  const auto shared = std::make_shared<const media::VideoFrame>(std::move(decoded));
  return {.decoded = shared,
          .stated_pts = media::pts_of(*shared->frame),
          .is_from_gpu = shared->is_on_device()};
}

SampleTraits SourceFrame::samples() const {
  if (decoded) return media::traits_of(*decoded->frame);
  return traits_of(coded->sequence.video.picture, coded->sequence.is_rgb());
}

Scan SourceFrame::scan() const {
  if (given_labels) return given_labels->video.scan;
  return coded ? coded->frame.scan : media::scan_of(*decoded->frame);
}

media::Labels SourceFrame::labels(const media::InputInfo& input) const {
  if (given_labels) return *given_labels;
  return coded ? media::labels_of(input, coded->sequence)
               : media::labels_of(input, *decoded->frame);
}

media::Properties SourceFrame::properties(const media::InputInfo& input) const {
  return coded ? media::properties_of(input, coded->sequence)
               : media::properties_of(input, *decoded->frame);
}

Result<std::unique_ptr<FrameSource>> FrameSource::open(const SourceRequest& request,
                                                       Notify on_input_damage, Notify on_damage) {
  if (request.feed) return open_feed(request, std::move(on_input_damage));
  auto input = WB_TRY(open_input(request, on_input_damage));
  const bool may_pick = request.decoding.pool && media::FramePicker::may_suit(input->info());
  if (may_pick) {
    auto picker = WB_TRY(media::FramePicker::open(*input, decoding_for(request)));
    if (picker) return std::make_unique<PickedVideo>(std::move(input), std::move(picker));
  }
  if (may_pick || input->info().is_cursory)
    input = WB_TRY(media::Input::open(request.path, on_input_damage, request.hints));
  if (input->info().holds_dirac())
    return open_coded_video(std::move(input), request, std::move(on_damage));
  auto video = std::make_unique<DecodedVideo>(std::move(input));
  WB_TRY(video->open(request, std::move(on_damage)));
  return video;
}

}  // namespace wavebrook
