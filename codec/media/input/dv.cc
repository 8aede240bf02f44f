#include "codec/media/input/dv.h"

#include <fmt/chrono.h>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

// The fourth to sixth block of each DIF sequence hold 15 packs of five bytes (IEC 61834).
const uint8_t* find_pack(std::span<const uint8_t> frame, uint8_t id) {
  constexpr size_t kDifBlockBytes = 80, kSequenceBytes = 150 * kDifBlockBytes, kPackBytes = 5;
  for (; frame.size() >= kSequenceBytes; frame = frame.subspan(kSequenceBytes)) {
    for (size_t block = 3; block < 6; ++block) {
      for (size_t place = 3; place + kPackBytes <= kDifBlockBytes; place += kPackBytes) {
        const uint8_t* pack = &frame[block * kDifBlockBytes + place];
        if (*pack == id) return pack;
      }
    }
  }
  return nullptr;
}

std::optional<std::chrono::sys_seconds> date_of(std::span<const uint8_t> frame) {
  using namespace std::chrono;
  constexpr uint8_t kRecordingDate = 0x62, kRecordingTime = 0x63;
  const uint8_t* date = find_pack(frame, kRecordingDate);
  const uint8_t* time = find_pack(frame, kRecordingTime);
  if (date == nullptr || time == nullptr) return std::nullopt;
  const auto decimal = [](int digits) { return digits / 16 * 10 + digits % 16; };
  // DV dates from the 1990s. A clock that was never set gives 1970, or no digits at all.
  const int digits = decimal(date[4]);
  const year_month_day filmed = year(digits + (digits < 70 ? 2000 : 1900)) /
                                decimal(date[3] & 0x1F) / decimal(date[2] & 0x3F);
  const int hour = decimal(time[4] & 0x3F);
  if (!filmed.ok() || digits > 99 || filmed.year() < 1990y || hour > 23) return std::nullopt;
  return sys_days(filmed) + hours(hour) + minutes(decimal(time[3] & 0x7F)) +
         seconds(decimal(time[2] & 0x7F));
}

}  // namespace

std::optional<int> dv_sample_rate(const AVPacket& packet, const OtherTrack& track) {
  const double samples = packet.size / (2.0 * track.codec->ch_layout.nb_channels);
  const double seconds = static_cast<double>(packet.duration) * track.time_base.value();
  for (const int rate : {32000, 44100, 48000}) {
    if (std::abs(samples - rate * seconds) < 0.03 * samples) return rate;
  }
  return std::nullopt;
}

void DvDates::take(const AVPacket& frame, AVFormatContext& container, InputInfo& info) {
  constexpr std::chrono::seconds kMaxStep(2);
  const bool is_first = !std::exchange(has_started_, true);
  const std::optional<std::chrono::sys_seconds> date = date_of(bytes_of(frame));
  const int64_t pts = pts_of(frame).value_or(0);
  if (date && (!latest_ || std::chrono::abs(*date - *latest_) > kMaxStep)) {
    const std::string text =
        fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(date->time_since_epoch().count()));
    if (!is_first && info.takes.empty()) info.takes.push_back({0, pts, "undated"});
    info.takes.push_back({pts, pts, text});
    // Matroska's own name for the tag is the second.
    for (const char* key : {"date", "date_recorded"}) {
      if (is_first) av_dict_set(&container.metadata, key, text.c_str(), AV_DICT_DONT_OVERWRITE);
    }
  }
  if (date) latest_ = date;
  if (!info.takes.empty()) info.takes.back().end = pts + frame.duration;
}

}  // namespace wavebrook::media
