#include "codec/rtp/receive/concealer.h"

#include <cmath>

#include "codec/vc2/header_rules.h"
#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook::rtp {
namespace {

uint32_t pictures_per_frame(const WirePicture& picture) {
  return picture.format.sequence.pictures_per_frame();
}

double ticks_per_frame(const WirePicture& picture) {
  constexpr double kMaxSeconds = 3600;
  return kVideoClock *
         std::min(picture.format.sequence.video.frame_rate.inverse().value(), kMaxSeconds);
}

// Once fragments are merged, version 3 is right only if something else needs it.
uint32_t version_after_merging(const WirePicture& picture) {
  const vc2::TransformParameters& parameters = picture.parameters;
  const bool is_symmetric =
      parameters.horizontal_wavelet.value_or(parameters.wavelet) == parameters.wavelet &&
      parameters.horizontal_only_depth.value_or(0) == 0;
  return is_symmetric ? vc2::min_major_version(picture.format.header) : 3;
}

// Says whether the slices of one picture mean the same in the other.
bool is_coded_alike(const WirePicture& a, const WirePicture& b) {
  const auto facts = [](const WirePicture& picture) {
    const vc2::TransformParameters& p = picture.parameters;
    return std::tuple(picture.format.sequence.picture_format(), p.wavelet, p.depth,
                      p.horizontal_wavelet, p.horizontal_only_depth, p.slices_across, p.slices_down,
                      p.custom_matrix);
  };
  return facts(a) == facts(b);
}

// Under a smaller scaler, a long block loses its last values. 1 bits stand for zeros.
void append_slice(const SliceFields& slice, const vc2::TransformParameters& parameters,
                  std::vector<uint8_t>& to) {
  to.resize(to.size() + parameters.prefix_bytes);
  to.push_back(slice.index);
  for (const BitSpan& block : slice.blocks) {
    const uint32_t length = std::clamp(divide_up(block.bytes(), parameters.size_scaler), 1U, 255U);
    const uint32_t size = length * parameters.size_scaler;
    const uint8_t* begin = block.slice + block.begin / 8;
    to.push_back(length);
    const size_t end = to.size() + size;
    to.insert(to.end(), begin, begin + std::min(block.bytes(), size));
    to.resize(end, 0xFF);
  }
}

void append_slice_of(const WirePicture& from, size_t number, WirePicture& to) {
  const SliceSpan slice = from.slices[number];
  const uint8_t* bytes = &from.bytes[slice.offset];
  const SliceSyntax syntax{false, from.parameters.prefix_bytes, from.parameters.size_scaler};
  if (syntax.prefix_bytes == to.parameters.prefix_bytes &&
      syntax.size_scaler == to.parameters.size_scaler) {
    to.bytes.insert(to.bytes.end(), bytes, bytes + slice.size);
  } else {
    append_slice(read_hq_fields(bytes, slice.size, syntax), to.parameters, to.bytes);
  }
}

void append_picture_unit(const WirePicture& picture, uint32_t version,
                         std::vector<uint8_t>& units) {
  size_t size = 0;
  for (const SliceSpan slice : picture.slices) size += slice.size;
  begin_unit(
      ParseCode::kHqPicture,
      vc2::write_picture_header(ParseCode::kHqPicture, version, {.parameters = picture.parameters}),
      size, units);
  units.reserve(units.size() + size);
  for (size_t i = 0; i < picture.slices.size();) {
    const uint32_t begin = picture.slices[i].offset;
    uint32_t end = begin;
    for (; i < picture.slices.size() && picture.slices[i].offset == end; ++i)
      end += picture.slices[i].size;
    units.insert(units.end(), picture.bytes.begin() + begin, picture.bytes.begin() + end);
  }
}

}  // namespace

void Concealer::take(WirePicture picture) {
  if (previous_[0] && write_sequence_header(previous_[0]->format.header) !=
                          write_sequence_header(picture.format.header)) {
    const bool had_new_clock = has_new_clock_;
    end_run();
    has_new_clock_ = had_new_clock;
    previous_[0] = previous_[1] = std::nullopt;
  }
  if (latest_) fill_gap(picture, LatestPicture(*latest_));
  const uint32_t field = picture.number % pictures_per_frame(picture);
  if (frame_ && field == 0) add_stand_in(1, picture.timestamp, picture.arrival);
  if (!frame_ && field == 1) {
    if (!latest_) return;
    add_stand_in(0, picture.timestamp - std::llround(ticks_per_frame(picture) / 2),
                 picture.arrival);
  }
  add(std::move(picture));
}

void Concealer::end_run() {
  if (frame_) add_stand_in(1, frame_->timestamp, frame_->arrival);
  latest_.reset();
  has_new_clock_ = true;
}

// Pictures that are lost whole are repeats of the one before. After a longer gap, only the
// timestamps tell of it.
void Concealer::fill_gap(const WirePicture& picture, const LatestPicture& latest) {
  constexpr uint32_t kMaxFilled = 60;
  const uint32_t steps = picture.number - latest.number;
  if (steps < 2 || steps - 1 > std::min<int64_t>(picture.lost_before, kMaxFilled)) return;
  const uint64_t ticks = picture.timestamp - latest.timestamp;
  for (uint32_t i = 1; i < steps; ++i)
    add_stand_in(latest.number + i, latest.timestamp + ticks * i / steps,
                 latest.arrival + (picture.arrival - latest.arrival) * i / steps);
}

void Concealer::add_stand_in(uint32_t number, uint32_t timestamp, Time arrival) {
  if (!previous_[0]) return;
  const uint32_t field = number % pictures_per_frame(*previous_[0]);
  const WirePicture& model = previous_[field] ? *previous_[field] : *previous_[0];
  add({.format = model.format,
       .number = number,
       .timestamp = timestamp,
       .arrival = arrival,
       .parameters = model.parameters,
       .slices = std::vector<SliceSpan>(model.slices.size())});
}

void Concealer::add(WirePicture picture) {
  const uint32_t field = picture.number % pictures_per_frame(picture);
  if (field == 0) {
    frame_version_ = version_after_merging(picture);
    SequenceHeader header = picture.format.header;
    header.major_version = frame_version_;
    frame_ = {.units = sequence_header_unit(header),
              .timestamp = picture.timestamp,
              .arrival = picture.arrival,
              .sound = picture.format.sound,
              .timecode = picture.format.timecode,
              .seconds = ticks_per_frame(picture) / kVideoClock};
    frame_->units.insert(frame_->units.end(), picture.format.auxiliary.begin(),
                         picture.format.auxiliary.end());
  }
  const std::optional<WirePicture>& previous = previous_[field] ? previous_[field] : previous_[0];
  if (!frame_ || version_after_merging(picture) > frame_version_ ||
      !conceal(picture, previous ? &*previous : nullptr)) {
    frame_.reset();
    return;
  }
  if (field == 0) place_in_time(picture, *frame_);
  append_picture_unit(picture, frame_version_, frame_->units);
  latest_ = {picture.number, picture.timestamp, picture.arrival};
  const bool is_whole = field + 1 == pictures_per_frame(picture);
  previous_[field] = std::move(picture);
  if (!is_whole) return;
  if (!frame_->is_concealed.empty()) ++counts_.frames_concealed;
  on_frame_(std::exchange(frame_, std::nullopt).value());
}

// Says whether the picture can be shown. Without a like one before it, its missing slices are grey.
bool Concealer::conceal(WirePicture& picture, const WirePicture* previous) {
  const auto missing = std::ranges::count(picture.slices, 0U, &SliceSpan::size);
  if (missing == 0) return true;
  if (missing == std::ssize(picture.slices)) {
    if (previous == nullptr) return false;
    picture.parameters = previous->parameters;
    picture.slices.resize(previous->slices.size());
  }
  const bool has_model = previous != nullptr && is_coded_alike(picture, *previous);
  std::vector<bool>& is_concealed = frame_.value().is_concealed;
  is_concealed.resize(picture.slices.size());
  for (size_t i = 0; i < picture.slices.size(); ++i) {
    if (picture.slices[i].size > 0) continue;
    const size_t start = picture.bytes.size();
    if (has_model) append_slice_of(*previous, i, picture);
    if (!has_model) append_slice({}, picture.parameters, picture.bytes);
    if (picture.bytes.size() > kMaxPictureBytes) return false;
    picture.slices[i] = {static_cast<uint32_t>(start),
                         static_cast<uint32_t>(picture.bytes.size() - start)};
    is_concealed[i] = true;
    ++counts_.slices_concealed;
  }
  return true;
}

// Where the timestamps cannot be believed, the time of arrival counts instead.
void Concealer::place_in_time(const WirePicture& picture, LinkFrame& frame) {
  constexpr double kMaxLead = 2 * kVideoClock;
  if (last_frame_) {
    const double period = ticks_per_frame(picture);
    const double passed = Seconds(picture.arrival - last_frame_->arrival).count() * kVideoClock;
    const auto step = static_cast<int32_t>(picture.timestamp - last_frame_->timestamp);
    const bool is_credible = !has_new_clock_ && step > 0 && step < passed + period + kMaxLead;
    const double frames_passed = std::max(std::round(passed / period), 1.0);
    const int64_t by_arrival = std::llround(std::max(frames_passed * period, 1.0));
    const int64_t ticks = is_credible ? step : by_arrival;
    frame.pts = last_frame_->pts + ticks;
    // A sender may pause between two pictures that follow on, and then nothing is missing.
    if (!latest_ || picture.number != latest_->number + 1)
      frame.missing_before =
          std::max<int64_t>(std::llround(static_cast<double>(ticks) / period) - 1, 0);
    counts_.frames_missing += frame.missing_before;
  }
  last_frame_ = {.pts = frame.pts, .timestamp = picture.timestamp, .arrival = picture.arrival};
  has_new_clock_ = false;
}

}  // namespace wavebrook::rtp
