#include "codec/jobs/recording/recorded_file.h"

#include "codec/pipeline/request.h"
#include "codec/syntax/gap_mark.h"
#include "codec/syntax/preamble.h"

namespace wavebrook {
namespace {

// Says whether the frame began with the end of the sequence before it, which it then no longer
// does.
bool drop_end_of_sequence(std::vector<uint8_t>& units) {
  if (code_of(units) != ParseCode::kEndOfSequence) return false;
  units.erase(units.begin(), units.begin() + ParseInfo::kSize);
  return true;
}

}  // namespace

Result<std::unique_ptr<RecordedFile>> RecordedFile::open(const media::Destination& destination,
                                                         rtp::LinkFrame first, bool adds_checksums,
                                                         const Notifiers& notifiers) {
  auto file = std::make_unique<RecordedFile>();
  file->destination_ = destination;
  file->adds_checksums_ = adds_checksums;
  file->notifiers_ = notifiers;
  file->info_ = media::describe_link(first);
  file->first_pts_ = first.pts;
  file->start_ = first.time();
  file->sound_ = first.sound;
  file->has_all_sound_.resize(first.sound.size());
  drop_end_of_sequence(first.units);
  WB_TRY(file->open_output(first.units).about(destination.path));
  WB_TRY(file->write(std::move(first)));
  return file;
}

Status RecordedFile::open_output(std::span<uint8_t> units) {
  const Sequence sequence = WB_TRY(read_preamble(units));
  const auto parsed = WB_TRY(read_sequence_header(units.subspan(ParseInfo::kSize)));
  const VideoFormat in_header = WB_TRY(interpret(parsed.header)).video;
  media::Track track{media::labels_of(info_, sequence), info_.time_base, &info_};
  if (sequence.is_rgb()) track.labels.keep_as_rgb();
  video_ = track.labels.video;
  output_ = WB_TRY(media::CodedOutput::open(
      destination_, track, {in_header, 0, sequence.is_rgb(), in_header != sequence.video},
      notifiers_));
  return {};
}

bool RecordedFile::suits(const rtp::LinkFrame& frame) const {
  return frame.sound.empty() || frame.sound == sound_;
}

Status RecordedFile::write(rtp::LinkFrame frame) {
  if (drop_end_of_sequence(frame.units)) {
    WB_TRY(output_->end(std::nullopt).about(destination_.path));
    notifiers_.advice(fmt::format(
        "the format changes after {} frames; all is recorded, but players may keep to the first",
        frames_));
  }
  prepare(frame);
  ++frames_;
  const int64_t pts = frame.pts - first_pts_;
  const auto units = std::make_shared<std::vector<uint8_t>>(std::move(frame.units));
  return output_->write(*units, {pts, pts}, units).about(destination_.path);
}

void RecordedFile::prepare(rtp::LinkFrame& frame) {
  std::vector<uint8_t>& units = frame.units;
  std::vector<std::span<uint8_t>> pictures = units_of(units);
  std::erase_if(pictures, [](std::span<uint8_t> unit) { return !is_picture(code_of(unit)); });
  for (const std::span<uint8_t> picture : pictures) {
    const uint32_t number = load_word(&picture[ParseInfo::kSize]);
    // A later first field must keep an even number.
    if (!first_number_) first_number_ = number - number % 2;
    store_word(number - *first_number_, &picture[ParseInfo::kSize]);
  }
  const GapMark mark{std::llround(1000 * (frame.time() - start_)),
                     std::ranges::count(frame.is_concealed, true), frame.missing_before,
                     !sound_.empty() && (frame.lacks_sound || frame.sound.empty())};
  std::vector<uint8_t> added;
  if (mark.is_needed()) mark.append_to(added);
  if (adds_checksums_) reserve_checksums(static_cast<int>(pictures.size()), added);
  units.insert(units.begin() + (pictures[0].data() - units.data()), added.begin(), added.end());
  if (adds_checksums_) fill_checksums({{std::span(units)}});
}

Status RecordedFile::write(const rtp::LinkSound& sound) {
  if (sound.track >= sound_.size() || sound.format != sound_[sound.track]) return {};
  const int64_t origin = std::llround(start_ * sound.format.rate);
  const int64_t limit = std::isinf(end_) ? INT64_MAX : std::llround(end_ * sound.format.rate);
  if (sound.end() >= limit) has_all_sound_[sound.track] = true;
  const int64_t first = std::max(sound.pts, origin), end = std::min(sound.end(), limit);
  if (first >= end) return {};
  const auto place_of = [&](int64_t instant) {
    return sound.samples.begin() + (instant - sound.pts) * sound.format.bytes_per_instant();
  };
  std::vector<media::AvPacket> packets;
  packets.push_back(media::sound_packet(
      {{place_of(first), place_of(end)}, first - origin, sound.track, sound.format}, info_));
  return output_->write_others(std::move(packets)).about(destination_.path);
}

Status RecordedFile::end_at(double time) {
  end_ = time;
  return output_->end(std::nullopt).about(destination_.path);
}

bool RecordedFile::is_complete(double time) const {
  constexpr double kMaxSoundLag = 2;
  if (std::isinf(end_)) return false;
  return std::ranges::count(has_all_sound_, false) == 0 || time > end_ + kMaxSoundLag;
}

Result<int64_t> RecordedFile::finish(const Status& status) {
  return finish_sink(*output_, destination_, status);
}

}  // namespace wavebrook
