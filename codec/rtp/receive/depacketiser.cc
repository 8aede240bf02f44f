#include "codec/rtp/receive/depacketiser.h"

#include <algorithm>

#include "codec/syntax/checksums.h"
#include "kernels/slices/decode/finder.h"

namespace wavebrook::rtp {
namespace {

int slice_count_of(const vc2::TransformParameters& parameters) {
  return static_cast<int>(parameters.slices_across * parameters.slices_down);
}

int64_t first_slice_of(const Payload& fragment, const vc2::TransformParameters& parameters) {
  return int64_t{fragment.y} * parameters.slices_across + fragment.x;
}

// Appends the slices that lie whole between the two offsets.
void find_slices_in(const WirePicture& picture, size_t begin, size_t end, int count,
                    std::vector<SliceSpan>& slices) {
  find_slices(
      {false, picture.parameters.prefix_bytes, picture.parameters.size_scaler}, 0, count, begin,
      [&](size_t /*size*/) { return Bytes(picture.bytes).first(end); }, slices);
}

}  // namespace

Result<StreamFormat> StreamFormat::read(Bytes header) {
  StreamFormat format{WB_TRY(read_sequence_header(header)).header};
  if (format.header.profile != static_cast<uint32_t>(Profile::kHighQuality))
    return failure("it is not High Quality VC-2");
  format.sequence = WB_TRY(interpret(format.header));
  if (const Size size = format.sequence.video.picture.size; size.area() > kMaxPixels)
    return beyond_limit("{}x{} is beyond a link's limit of {} pixels", size.width, size.height,
                        kMaxPixels);
  return format;
}

void Depacketiser::take(const Arrival& arrival) {
  lost_ += arrival.lost_before;
  if (arrival.lost_before > 0) is_preamble_whole_ = false;
  const std::optional<Payload> payload = read_payload(arrival.packet.payload);
  bool is_valid = payload.has_value();
  const ParseCode code = payload ? payload->code : ParseCode::kPadding;
  if (code == ParseCode::kSequenceHeader) is_valid = take_sequence_header(payload->data);
  if (code == ParseCode::kAuxiliaryData)
    is_valid = take_auxiliary(*payload, arrival.lost_before > 0);
  if (code == ParseCode::kHqFragment) is_valid = take_fragment(*payload, arrival);
  if (code == ParseCode::kEndOfSequence) close_picture();
  if (!is_valid) ++counts_.invalid;
}

bool Depacketiser::take_sequence_header(Bytes data) {
  Result<StreamFormat> format = StreamFormat::read(data);
  if (!format.ok()) return false;
  close_picture();
  if (!format_ ||
      write_sequence_header(format_->header) != write_sequence_header(format.value().header)) {
    latest_parameters_.reset();
    last_format_.reset();
  }
  format_ = std::move(format).value();
  is_preamble_whole_ = true;
  return true;
}

bool Depacketiser::take_auxiliary(const Payload& payload, bool follows_loss) {
  constexpr size_t kMaxBytes = 64 << 10;  // The limit is for all units before one picture.
  const bool begins = (payload.flags & Payload::kBeginsUnit) != 0;
  if (begins || follows_loss) partial_auxiliary_.clear();
  if (!format_ || (!begins && partial_auxiliary_.empty())) return true;
  if (format_->auxiliary.size() + partial_auxiliary_.size() + payload.data.size() > kMaxBytes) {
    partial_auxiliary_.clear();
    return false;
  }
  partial_auxiliary_.insert(partial_auxiliary_.end(), payload.data.begin(), payload.data.end());
  if ((payload.flags & Payload::kEndsUnit) == 0) return true;

  std::vector<uint8_t> unit;
  begin_unit(ParseCode::kAuxiliaryData, partial_auxiliary_, 0, unit);
  const std::vector<SoundFormat> sound = read_sound_label(partial_auxiliary_);
  const std::string timecode = read_timecode_label(partial_auxiliary_);
  partial_auxiliary_.clear();
  if (!sound.empty()) format_->sound = sound;
  if (!timecode.empty()) format_->timecode = timecode;
  // Checksums would not hold for pictures that are numbered anew.
  if (sound.empty() && timecode.empty() && !is_sealed(unit))
    format_->auxiliary.insert(format_->auxiliary.end(), unit.begin(), unit.end());
  return true;
}

bool Depacketiser::take_fragment(const Payload& payload, const Arrival& arrival) {
  if (!format_) return true;
  const Header& header = arrival.packet.header;
  if (closed_number_and_timestamp_ == std::pair(payload.picture, header.timestamp))
    return payload.slice_count == 0;
  if (picture_ && payload.picture != picture_->number) {
    if (arrival.lost_before == 0 && payload.slice_count > 0) return false;
    close_picture();
  }
  if (!picture_) open_picture(payload, arrival, *format_);
  WirePicture& picture = picture_.value();
  if (payload.slice_count == 0) return take_parameters(payload, picture);
  if (picture.bytes.size() + payload.data.size() > kMaxPictureBytes ||
      fragments_.size() >= kMaxSlices)
    return false;

  fragments_.push_back(
      {payload,
       {static_cast<uint32_t>(picture.bytes.size()), static_cast<uint32_t>(payload.data.size())},
       arrival.lost_before > 0});
  picture.bytes.insert(picture.bytes.end(), payload.data.begin(), payload.data.end());
  const bool is_last = payload.may_be_cut() || !latest_parameters_ ||
                       first_slice_of(payload, *latest_parameters_) + payload.slice_count ==
                           slice_count_of(*latest_parameters_);
  if (header.marker && is_last) close_picture();
  return true;
}

// Labels that may have been lost are taken from the picture before.
void Depacketiser::open_picture(const Payload& payload, const Arrival& arrival,
                                const StreamFormat& format) {
  if (is_preamble_whole_ || !last_format_) last_format_ = format;
  picture_ = {*last_format_, payload.picture, arrival.packet.header.timestamp, arrival.time,
              std::exchange(lost_, 0)};
  picture_->bytes.reserve(usual_bytes_);
  format_ = last_format_;
  fragments_.clear();
  has_parameters_ = false;
  bytes_after_parameters_ = 0;
}

bool Depacketiser::take_parameters(const Payload& payload, WirePicture& picture) {
  if (has_parameters_) return true;
  std::vector<uint8_t> header(sizeof payload.picture);
  header.insert(header.end(), payload.data.begin(), payload.data.end());
  auto parsed =
      vc2::read_picture_header(ParseCode::kHqPicture, picture.format.header.major_version, header);
  if (!parsed.ok()) return false;
  const vc2::TransformParameters& parameters = parsed.value().header.parameters.value();
  if (parameters.prefix_bytes != payload.prefix_bytes ||
      parameters.size_scaler != payload.size_scaler ||
      !interpret(parameters, false, picture.format.sequence).ok())
    return false;
  latest_parameters_ = parameters;
  has_parameters_ = true;
  if (!fragments_.empty()) return true;
  // FFmpeg puts the first bytes of the slices behind the parameters.
  const Bytes rest = Bytes(header).subspan(parsed.value().size);
  picture.bytes.assign(rest.begin(), rest.end());
  bytes_after_parameters_ = rest.size();
  return true;
}

void Depacketiser::close_picture() {
  std::optional<WirePicture> picture = std::exchange(picture_, std::nullopt);
  if (!picture) return;
  closed_number_and_timestamp_ = {picture->number, picture->timestamp};
  usual_bytes_ = picture->bytes.size() + picture->bytes.size() / 16;
  if (!latest_parameters_) return;
  picture->parameters = *latest_parameters_;
  if (!has_parameters_ && !fragments_.empty()) {
    picture->parameters.prefix_bytes = fragments_[0].payload.prefix_bytes;
    picture->parameters.size_scaler = fragments_[0].payload.size_scaler;
  }
  // A single piece among lost ones may truly be the first slice, so the pictures before it decide.
  const bool shows_cuts = fragments_.size() > 1 || bytes_after_parameters_ > 0 ||
                          (fragments_.size() == 1 && lost_ == 0);
  const bool may_be_cut = std::ranges::all_of(fragments_, &Payload::may_be_cut, &Fragment::payload);
  sender_cuts_ = may_be_cut && (sender_cuts_ || shows_cuts);
  if (sender_cuts_) {
    place_cut_fragments(*picture);
  } else {
    place_fragments(*picture);
  }
  on_picture_(std::move(*picture));
}

void Depacketiser::place_fragments(WirePicture& picture) {
  const vc2::TransformParameters& parameters = picture.parameters;
  picture.slices.resize(slice_count_of(parameters));
  std::vector<SliceSpan> found;
  for (const auto& [payload, data, follows_loss] : fragments_) {
    const int64_t first = first_slice_of(payload, parameters);
    found.clear();
    find_slices_in(picture, data.offset, data.offset + data.size, payload.slice_count, found);
    const bool fits = payload.prefix_bytes == parameters.prefix_bytes &&
                      payload.size_scaler == parameters.size_scaler &&
                      payload.x < static_cast<int>(parameters.slices_across) &&
                      first + payload.slice_count <= std::ssize(picture.slices) &&
                      std::ssize(found) == payload.slice_count;
    const auto is_placed = [](SliceSpan slice) { return slice.size > 0; };
    if (fits &&
        std::ranges::none_of(std::span(picture.slices).subspan(first, found.size()), is_placed)) {
      std::ranges::copy(found, picture.slices.begin() + first);
    } else {
      ++counts_.invalid;
    }
  }
}

// Each slice says where the next one starts, so none can be found after a loss.
void Depacketiser::place_cut_fragments(WirePicture& picture) const {
  const auto after_loss = std::ranges::find(fragments_, true, &Fragment::follows_loss);
  const size_t end =
      after_loss != fragments_.end() ? after_loss->data.offset : picture.bytes.size();
  const int count = slice_count_of(picture.parameters);
  if (has_parameters_) find_slices_in(picture, 0, end, count, picture.slices);
  picture.slices.resize(count);
}

}  // namespace wavebrook::rtp
