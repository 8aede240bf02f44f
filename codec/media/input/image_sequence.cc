// Gives numbered images as packets. FFmpeg's own reader wants the first number below 5, and stops
// at a gap.
#include "codec/media/files/numbered_files.h"
#include "codec/media/input/demuxer.h"

namespace wavebrook::media {
namespace {

// Gives nothing if the file cannot be opened, or has a size that no image has.
std::optional<FileRange> open_image(const std::string& path) {
  if (is_pipe(path)) return std::nullopt;
  Result<std::unique_ptr<InputFile>> file = InputFile::open(path);
  const int64_t size = file.ok() ? file.value()->size() : 0;
  if (size <= 0 || size > INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE) return std::nullopt;
  return FileRange{std::move(file).value(), 0, static_cast<int>(size)};
}

class ImageSequence final : public PacketSource {
 public:
  // FFmpeg learns the codec from the first image that can be opened.
  Status open(ImageList images, const InputHints& hints) {
    const auto readable = std::ranges::find_if(
        images.files, [](const auto& file) { return open_image(file.second).has_value(); });
    const auto example = readable != images.files.end() ? readable : images.files.begin();
    example_ = WB_TRY(Demuxer::open(example->second, hints, true));
    Programme programme(example_->context(), hints.programme);
    info_ = WB_TRY(example_->describe(programme, hints.other_tracks));
    info_.is_image_sequence = images.size() > 1;
    info_.images = std::move(images);
    return {};
  }

  // A packet's time is its place among the images that exist. Those that cannot be opened are
  // passed over.
  Status read(VideoRead& read, bool /*may_skim*/) override {
    const ImageList& images = info_.images.value();
    for (; next_ < images.size() && !read.packet; ++next_) {
      const std::string& path = images.files[next_].second;
      const std::optional<FileRange> image = open_image(path);
      if (!image) continue;
      AvPacket packet = make_packet();
      WB_TRY(checked(av_new_packet(packet.get(), image->size), path));
      WB_TRY(image->read(packet->data).about(path));
      packet->pts = packet->dts = next_;
      packet->duration = 1;
      packet->flags = AV_PKT_FLAG_KEY;
      read.packet = std::move(packet);
      read.state.video_end = next_ + 1;
    }
    read.state.progress = static_cast<double>(next_) / static_cast<double>(images.size());
    read.state.packets_left = images.size() - next_;
    return {};
  }

  bool seek(int64_t position) override {
    next_ = position;
    return true;
  }

 private:
  std::unique_ptr<Demuxer> example_;
  int64_t next_ = 0;
};

}  // namespace

std::optional<ImageList> ImageList::find(const std::string& pattern) {
  const std::map<int64_t, std::string> found = find_numbered(pattern);
  if (found.empty()) return std::nullopt;
  return ImageList{pattern, {found.begin(), found.end()}};
}

void ImageList::report_faults(int64_t first, int64_t place, bool is_damaged,
                              const Notify& on_damage) const {
  const auto name = [&](int64_t number) { return numbered_name(pattern, number).value_or(""); };
  for (int64_t i = first; i <= place && i < size(); ++i) {
    const auto& [number, path] = files[i];
    const int64_t due = i > 0 ? files[i - 1].first + 1 : number;
    if (number == due + 1) on_damage(fmt::format("{} is missing", name(due)));
    if (number > due + 1)
      on_damage(fmt::format("{} to {} are missing", name(due), name(number - 1)));
    if (i < place) on_damage(fmt::format("{} cannot be read, and is left out", path));
    if (i == place && is_damaged) on_damage(fmt::format("{} is damaged", path));
  }
}

OpenedSource open_images(ImageList images, const InputHints& hints) {
  auto sequence = std::make_unique<ImageSequence>();
  WB_TRY(sequence->open(std::move(images), hints));
  return sequence;
}

}  // namespace wavebrook::media
