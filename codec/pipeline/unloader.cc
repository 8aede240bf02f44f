#include "codec/pipeline/unloader.h"

namespace wavebrook {

Result<HostImage> Unloader::unload(const Frame& frame) {
  HostImage picture{Image::of(frame.picture), frame.number, frame.pts};
  if (form_.is_passed) {
    picture.restored = std::static_pointer_cast<const AVFrame>(frame.owner);
  } else if (form_.source) {
    picture.restored = WB_TRY(restorer_.restore(frame, *form_.source, form_.how.has_fields));
  } else {
    picture = WB_TRY(convert(frame));
  }
  if (!md5s_) return picture;
  HostImage listed = picture;
  if (form_.listed) listed.restored = media::repack(*picture.restored, *form_.listed);
  WB_TRY(list(listed));
  return picture;
}

Status Unloader::list(const HostImage& picture) const {
  const Image& image = picture.image;
  if (picture.restored) return md5s_->add(picture.number, picture.pts, *picture.restored);
  if (form_.is_gapless)
    return md5s_->add(picture.number, picture.pts, image.size,
                      {image.planes[0], static_cast<size_t>(image.bytes())});
  return md5s_->add(picture.number, picture.pts,
                    *media::frame_over(image, form_.format_for(image.format()).number));
}

Result<HostImage> Unloader::convert(const Frame& frame) {
  const Image from = frame.image_on(stream_);
  const PixelLayout layout = form_.format_for(from.format()).layout;
  HostImage result{from, frame.number, frame.pts, frame.owner};
  const bool is_as_wanted =
      layout == from.layout && form_.how.keeps_colours() && !form_.how.is_from_premultiplied;
  if (!is_as_wanted || form_.is_gapless || stream_.is_remote(from.memory, Memory::kHost)) {
    const std::shared_ptr<Buffer> buffer = pool_.take();
    const size_t bytes = Image::packed_at(nullptr, layout, from.size, Memory::kHost).bytes();
    // v210 leaves the ends of its rows as they are, which must be zero.
    if (buffer->size() != bytes + kRowAlignment)
      *buffer = WB_TRY(stream_.allocate(bytes + kRowAlignment, Memory::kHost));
    result.image = Image::packed_at(buffer->data(), layout, from.size, Memory::kHost);
    result.owner = buffer;
    WB_TRY(converter_.convert(from, result.image, form_.how));
  }
  WB_TRY(stream_.wait());
  return result;
}

std::unique_ptr<Stage<HostImage>> make_unloaders(Stream& stream, bool has_threads,
                                                 const media::PictureForm& form,
                                                 const std::shared_ptr<media::FrameMd5>& md5s) {
  // One thread waits for its frame, one converts, and one has the bus. MD5 can use any number.
  const int threads = md5s ? std::clamp(cpu_threads(), 3, 12) : 3;
  const auto make_job = [form, md5s](const Frame& frame) {
    return [form, md5s, frame](Worker& worker) {
      return worker.state<Unloader>(form, md5s).unload(frame);
    };
  };
  return std::make_unique<FrameStage<HostImage>>(stream, has_threads ? threads : 0, make_job);
}

}  // namespace wavebrook
