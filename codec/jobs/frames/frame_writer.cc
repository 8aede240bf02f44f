#include "codec/jobs/frames/frame_writer.h"

namespace wavebrook {
namespace {

constexpr std::chrono::milliseconds kBetweenChecks(50);

}  // namespace

Result<std::unique_ptr<FrameWriter>> FrameWriter::open(EncodeRequest request,
                                                       const PendingDevice& device,
                                                       Observer observer) {
  auto writer = std::make_unique<FrameWriter>(device, std::move(observer));
  writer->stream_ = WB_TRY(WB_TRY(device.get()).open_stream());
  // These read the samples on the host.
  writer->needs_host_ = request.proves || request.md5_path || request.checker;
  const media::PixelFormat format =
      WB_TRY(media::PixelFormat::parse(request.hints.pixel_format.value()));
  request.hints.feed = writer->feed_ = std::make_shared<media::FrameFeed>(format.number);
  writer->job_ =
      std::async(std::launch::async, [self = writer.get(), request = std::move(request)] {
        const Observer of_job{.notify = self->observer_.notify,
                              .is_cancelled = [self] { return self->is_abandoned_.load(); }};
        Result<EncodeReport> report =
            without_exceptions([&] { return encode(request, self->device_, of_job); });
        self->feed_->end();
        return report;
      });
  return writer;
}

FrameWriter::~FrameWriter() {
  is_abandoned_ = true;
  if (feed_) feed_->end();
  if (job_.valid()) job_.wait();
}

Status FrameWriter::write(const Image& image) {
  while (!feed_->wait_for_room(kBetweenChecks)) WB_TRY(observer_.check());
  const Memory memory = needs_host_ ? Memory::kHost : image.memory;
  const auto at = [&](uint8_t* data) {
    return Image::packed_at(data, image.layout, image.size, memory);
  };
  const std::shared_ptr<Buffer> buffer = buffers_[static_cast<int>(memory)].take();
  WB_TRY(stream_->reserve(*buffer, at(nullptr).bytes() + kRowAlignment, memory));
  copy_image(*stream_, image, at(buffer->data()));
  WB_TRY(stream_->wait());
  return feed_->give(at(buffer->data()), buffer) ? Status() : finish().status();
}

Result<EncodeReport> FrameWriter::finish() {
  feed_->end();
  while (job_.wait_for(kBetweenChecks) != std::future_status::ready) WB_TRY(observer_.check());
  return job_.get();
}

}  // namespace wavebrook
