// Gives numbered images as packets. FFmpeg's own reader wants the first number below 5, and stops
// at a gap.
extern "C" {
#include <libavutil/bswap.h>
#include <libavutil/timecode.h>
}

#include "codec/media/input/images/image_headers.h"
#include "codec/media/input/images/scan.h"
#include "codec/media/input/images/sound_file.h"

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

// Gives the usual rate at which the frames last as long as their sound, if there is one.
std::optional<Rational> rate_for(int64_t frames, double seconds) {
  constexpr Rational kRates[] = {{24, 1}, {25, 1}, {24000, 1001}, {30, 1}, {30000, 1001}, {18, 1},
                                 {16, 1}, {48, 1}, {50, 1},       {60, 1}, {60000, 1001}};
  const auto error = [&](Rational rate) {
    return std::abs(seconds * rate.value() - static_cast<double>(frames));
  };
  const Rational nearest = std::ranges::min(kRates, {}, error);
  return error(nearest) < 0.5 ? std::optional(nearest) : std::nullopt;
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
    info_ = WB_TRY(example_->describe(programme));
    info_.is_image_sequence = images.size() > 1;
    if (images.sound) sound_ = WB_TRY(about(*images.sound, SoundFile::open(*images.sound)));
    const ImageHeader header = ImageHeader::read(example->second);
    if (!hints.rate) settle_rate(header, images.size());
    if (header.timecode) tag_timecode(*header.timecode);
    if (sound_) add_sound(*sound_, images);
    reads_sound_ = hints.copies_tracks;
    if (hints.copies_tracks && hints.keeps_headers && !header.bytes.empty()) attach_headers(images);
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
      read.state.bytes += image->size;
      read.state.video_end = next_ + 1;
    }
    if (sound_ && reads_sound_)
      WB_TRY(sound_->read_before(read.packet ? seconds_at(next_) : INFINITY, read));
    read.state.progress = static_cast<double>(next_) / static_cast<double>(images.size());
    read.state.packets_left = images.size() - next_;
    return {};
  }

  bool seek(int64_t position) override {
    next_ = position;
    return !sound_ || sound_->seek(seconds_at(position));
  }
  bool seek_near(double share) override {
    return seek(static_cast<int64_t>(share * static_cast<double>(info_.images.value().size())));
  }

 private:
  double seconds_at(int64_t place) const {
    return static_cast<double>(place) * info_.time_base.value();
  }

  void settle_rate(const ImageHeader& header, int64_t frames) {
    std::optional<Rational> rate = header.frame_rate;
    if (!rate && sound_) rate = rate_for(frames, sound_->seconds());
    if (!rate) return;
    info_.states_image_rate = true;
    info_.frame_rate = rate;
    info_.time_base = rate->inverse();
  }

  void tag_timecode(uint32_t digits) {
    char text[AV_TIMECODE_STR_SIZE];
    av_timecode_make_smpte_tc_string2(text, to_av(info_.time_base.inverse()), av_bswap32(digits), 0,
                                      0);
    av_dict_set(&example_->context().metadata, "timecode", text, 0);
  }

  void add_sound(const SoundFile& sound, const ImageList& images) {
    info_.tracks.push_back(sound.track());
    const double seconds = seconds_at(images.size());
    if (std::abs(sound.seconds() - seconds) > seconds_at(1))
      info_.losses.push_back(fmt::format(
          "{} lasts {:.2f} s, but the {} frames of {} last {:.2f} s, so they may be out of step",
          images.sound.value(), sound.seconds(), images.size(), images.pattern, seconds));
  }

  void attach_headers(const ImageList& images) {
    Result<std::string> packed = pack_headers(images);
    if (!packed.ok()) return info_.losses.push_back(packed.status().message());
    AVStream* stream = avformat_new_stream(&example_->context(), nullptr);
    const size_t size = packed.value().size();
    auto* bytes = static_cast<uint8_t*>(av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE));
    if (stream == nullptr || bytes == nullptr) throw std::bad_alloc();
    std::ranges::copy(packed.value(), bytes);
    stream->codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    stream->codecpar->extradata = bytes;
    stream->codecpar->extradata_size = static_cast<int>(size);
    av_dict_set(&stream->metadata, "filename", kImageHeadersName, 0);
    av_dict_set(&stream->metadata, "mimetype", "application/octet-stream", 0);
    info_.tracks.push_back(track_of(*stream));
    info_.tracks.back().index = static_cast<int>(info_.tracks.size());
  }

  std::optional<SoundFile> sound_;
  bool reads_sound_ = false;
  std::unique_ptr<Demuxer> example_;
  int64_t next_ = 0;
};

}  // namespace

Result<std::optional<ImageList>> ImageList::find(const std::string& path) {
  ImageList list{path};
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    const ScanFolder folder = ScanFolder::read(path);
    if (folder.runs.empty()) return std::nullopt;
    WB_TRY(folder.check());
    list.pattern = folder.runs.front().pattern();
    if (!folder.sounds.empty()) list.sound = folder.sounds.front();
  }
  const std::map<int64_t, std::string> found = find_numbered(list.pattern);
  if (found.empty()) return std::nullopt;
  list.files.assign(found.begin(), found.end());
  return list;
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
