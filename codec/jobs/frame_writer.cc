#include "codec/jobs/frame_writer.h"

#include "codec/jobs/render.h"

namespace wavebrook {
namespace {

constexpr std::chrono::milliseconds kBetweenChecks(50);

}  // namespace

Result<WriteJob> plan_writing(const TranscodeOptions& options) {
  const std::string& path = options.output.path;
  const PictureOptions& pictures = options.pictures;
  // The first frame may be long in coming, so all that can be refused is refused now.
  const auto job_of = [&](auto request, auto run) -> Result<WriteJob> {
    WB_TRY(about(path, media::StagedFile::create(request.output)));
    return [=](const std::shared_ptr<FrameFeed>& feed, const PendingDevice& device,
               const Observer& observer) mutable -> Status {
      request.feed = feed;
      return run(request, device, observer).status();
    };
  };
  if (media::find_sink(path, media::Content::kCoded).ok() && !pictures.is_raw && !pictures.codec) {
    if (!pictures.codec_options.empty()) return bad_usage("--codec-option goes with --codec");
    if (pictures.crf) return bad_usage("--crf goes with .mp4");
    const EncodeRequest request = WB_TRY(options.encode_request());
    WB_TRY(check_ffv1(request, path));
    return job_of(request, encode);
  }
  if (!pictures.is_raw && !media::find_sink(path, media::Content::kPictures).ok())
    return bad_usage("{}: the name must end in {} to be coded, or in {} for pictures", path,
                     media::list_extensions(media::Content::kCoded),
                     media::list_extensions(media::Content::kPictures));
  const TranscodeRequest request = WB_TRY(options.picture_request());
  WB_TRY(about(path, media::PictureOutput::create(request.output, request.pictures)));
  if (const std::string coding = spell(CodingOptions(options.coding).declare()); !coding.empty())
    return bad_usage("{}: {} goes with {}", path, coding,
                     media::list_extensions(media::Content::kCoded));
  return job_of(request, [](auto&... arguments) { return render(arguments..., false); });
}

FrameWriter::FrameWriter(const WriteJob& job, std::shared_ptr<FrameFeed> feed,
                         const PendingDevice& device, std::unique_ptr<Stream> stream,
                         bool needs_host, const Notify& notify)
    : feed_(std::move(feed)), stream_(std::move(stream)), needs_host_(needs_host) {
  const Observer observer{.notify = notify, .stop = abandon_.get_token()};
  job_ = std::async(std::launch::async, [=, this] {
    Status status = without_exceptions([&] { return job(feed_, device, observer); });
    feed_->end();
    return status;
  });
}

FrameWriter::~FrameWriter() {
  abandon_.request_stop();
  feed_->end();
  job_.wait();
}

Status FrameWriter::write(const Image& image, std::optional<double> seconds,
                          const Observer& observer) {
  while (!feed_->wait_for_room(kBetweenChecks)) WB_TRY(observer.tell({}));
  const Memory memory = needs_host_ ? Memory::kHost : image.memory;
  const auto at = [&](uint8_t* data) {
    return Image::packed_at(data, image.layout, image.size, memory);
  };
  const std::shared_ptr<Buffer> buffer = buffers_[static_cast<int>(memory)].take();
  WB_TRY(stream_->reserve(*buffer, at(nullptr).bytes() + kRowAlignment, memory));
  copy_image(*stream_, image, at(buffer->data()));
  WB_TRY(stream_->wait());
  const bool is_open = feed_->give(at(buffer->data()), buffer, seconds);
  return is_open ? Status() : finish(observer);
}

Status FrameWriter::finish(const Observer& observer) {
  feed_->end();
  while (job_.wait_for(kBetweenChecks) != std::future_status::ready) WB_TRY(observer.tell({}));
  return job_.get();
}

}  // namespace wavebrook
