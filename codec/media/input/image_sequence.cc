#include "codec/media/input/image_sequence.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/files/input_file.h"
#include "codec/media/files/numbered_files.h"

namespace wavebrook::media {
namespace {

// All of it; or nothing if it cannot be opened, or has a size that no image has.
std::optional<FileRange> open_image(const std::string& path) {
  if (is_pipe(path)) return std::nullopt;
  Result<std::unique_ptr<InputFile>> file = InputFile::open(path);
  const int64_t size = file.ok() ? file.value()->size() : 0;
  if (size <= 0 || size > INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE) return std::nullopt;
  return FileRange{std::move(file).value(), 0, static_cast<int>(size)};
}

}  // namespace

std::unique_ptr<ImageSequence> ImageSequence::find(const std::string& pattern) {
  const std::map<int64_t, std::string> found = find_numbered(pattern);
  if (found.empty()) return nullptr;
  auto sequence = std::make_unique<ImageSequence>();
  sequence->pattern_ = pattern;
  sequence->images_.assign(found.begin(), found.end());
  return sequence;
}

const std::string& ImageSequence::example() const {
  for (const auto& [number, path] : images_) {
    if (open_image(path)) return path;
  }
  return images_[0].second;
}

Result<AvPacket> ImageSequence::read() {
  for (; next_ < size(); ++next_) {
    const std::string& path = images_[next_].second;
    const std::optional<FileRange> image = open_image(path);
    if (!image) continue;
    AvPacket packet = make_packet();
    WB_TRY(checked(av_new_packet(packet.get(), image->size), path));
    WB_TRY(image->read(packet->data).about(path));
    packet->pts = packet->dts = next_++;
    packet->duration = 1;
    packet->flags = AV_PKT_FLAG_KEY;
    return packet;
  }
  return nullptr;
}

void ImageSequence::account_for(int64_t place, bool is_damaged, const Notify& on_damage) {
  const auto name = [&](int64_t number) { return numbered_name(pattern_, number).value_or(""); };
  for (; accounted_ <= place && accounted_ < size(); ++accounted_) {
    const auto& [number, path] = images_[accounted_];
    const int64_t due = accounted_ > 0 ? images_[accounted_ - 1].first + 1 : number;
    if (number == due + 1) on_damage(fmt::format("{} is missing", name(due)));
    if (number > due + 1)
      on_damage(fmt::format("{} to {} are missing", name(due), name(number - 1)));
    if (accounted_ < place) on_damage(fmt::format("{} cannot be read, and is left out", path));
    if (accounted_ == place && is_damaged) on_damage(fmt::format("{} is damaged", path));
  }
}

}  // namespace wavebrook::media
