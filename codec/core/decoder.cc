#include "codec/core/decoder.h"

#include "kernels/runtime/threads.h"

namespace wavebrook {
namespace {

// A batch has enough pictures to keep all threads unpacking, although they differ much in size.
int64_t batch_size(const Sequence& sequence) {
  constexpr int64_t kMaxSamples = 160'000'000;
  constexpr int kForEachHelper = 4;
  return std::clamp<int64_t>(kMaxSamples / sequence.picture_format().samples(), 1,
                             1 + kForEachHelper * (cpu_threads() - 1));
}

// Gives the packet's last unit if that is a whole VC-2 picture, and otherwise no bytes.
std::span<const uint8_t> final_picture(std::span<const uint8_t> packet) {
  const std::vector<std::span<const uint8_t>> units = units_of(packet);
  if (units.empty() || units.back().end() != packet.end()) return {};
  return is_picture(code_of(units.back())) ? units.back() : std::span<const uint8_t>();
}

}  // namespace

Result<Frame> Decoder::Buffers::decode(const std::shared_ptr<const CodedFrame>& slices) {
  Frame frame = WB_TRY(frames.take(stream, slices->sequence.video.picture, Memory::kDevice));
  WB_TRY(vc2.decode(*slices, frame.picture));
  stream.hold(slices);
  WB_TRY(frame.mark_ready(stream));
  return frame;
}

void Decoder::submit(const Piece& piece) {
  times_.emplace_back(submitted_, piece.pts);
  submitted_ += piece.bytes.size();
  if (piece.seconds) checksums_.set_time(*piece.seconds);
  std::span<const uint8_t> picture;
  if (piece.is_packet && piece.may_wait) picture = final_picture(piece.bytes);
  const size_t before_picture = piece.bytes.size() - picture.size();
  read_units({piece.bytes.first(before_picture), piece.bytes.owner}, piece.is_packet);
  if (picture.empty()) return;
  // Whatever stops decoding in place, the unit reader will name it.
  const Status in_place = decode_in_place(picture);
  if (!in_place.ok()) read_units({picture, piece.bytes.owner}, true);
}

void Decoder::flush() {
  read_units({}, true);
  framer_.finish();
  checksums_.finish();
  entries_.emplace_back(EndOfSequence{});
}

void Decoder::read_units(SharedBytes bytes, bool ends_unit) {
  units_.append(std::move(bytes), ends_unit);
  while (std::optional<Unit> unit = units_.next()) {
    if (unit->info) {
      is_closed_ = unit->info->code == ParseCode::kEndOfSequence;
      checksums_.take(*unit->info, unit->bytes, units_.sequence());
    }
    framer_.take(std::move(*unit), units_.sequence());
  }
}

void Decoder::take_frame(CodedFrame frame) {
  if (!frame.is_long_gop()) {
    const auto coded = std::make_shared<const CodedFrame>(std::move(frame));
    entries_.emplace_back(Decoded{{}, coded->sequence, pts_at(coded->pictures[0].offset), coded});
    return;
  }
  for (const CodedPicture& picture : frame.pictures) {
    const auto& [header, header_bytes] = picture.core.value();
    const std::span<const uint8_t> body = picture.bytes.subspan(ParseInfo::kSize + header_bytes);
    entries_.emplace_back(DiracPicture{
        header, frame.sequence, picture.offset, pts_at(picture.offset), picture.bytes.size(),
        std::make_unique<dirac::Unpacking>(header, frame.sequence, body)});
  }
}

std::optional<int64_t> Decoder::pts_at(uint64_t offset) {
  std::optional<int64_t> pts;
  while (!times_.empty() && times_.front().first <= offset) {
    pts = times_.front().second;
    times_.pop_front();
  }
  return pts;
}

// Decoding in place is quick, as the host copies nothing and the device finds the slices.
Status Decoder::decode_in_place(std::span<const uint8_t> unit) {
  const std::optional<Sequence>& sequence = units_.sequence();
  const bool is_idle = ready_.empty() && entries_.empty() && !is_long_gop();
  if (!sequence || sequence->is_field_coded || !is_idle) return failure("it must wait its turn");
  Frame frame = WB_TRY(buffers_->frames.take(stream_, sequence->video.picture, Memory::kDevice));
  WB_TRY(buffers_->vc2.decode_in_place(unit, *sequence, frame.picture));
  framer_.pass_over_frame();
  checksums_.take(read_parse_info(unit).value(), unit, sequence);
  entries_.emplace_back(Decoded{frame, *sequence, pts_at(submitted_ - unit.size())});
  units_.pass_over(unit.size());
  is_closed_ = false;
  return {};
}

bool Decoder::wants_more() const {
  int64_t pictures = 0;
  for (const Entry& entry : entries_) {
    if (std::holds_alternative<Damage>(entry)) continue;
    const auto* picture = std::get_if<DiracPicture>(&entry);
    ++pictures;
    if (picture == nullptr || pictures >= batch_size(picture->sequence)) return false;
  }
  return ready_.empty();
}

std::vector<Damage> Decoder::take_damage(bool looks_ahead) {
  if (looks_ahead) {
    for (const Entry& entry : entries_) {
      if (const auto* damage = std::get_if<Damage>(&entry)) damage_.push_back(*damage);
    }
    std::erase_if(entries_, [](const Entry& one) { return std::holds_alternative<Damage>(one); });
  }
  return std::exchange(damage_, {});
}

Status Decoder::decode_next_entry() {
  if (std::holds_alternative<DiracPicture>(entries_.front())) unpack_ahead();
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  return std::visit([&](auto& one) { return decode(one); }, entry);
}

// Damage to Dirac shows only in decoding. VC-2's frames can wait until they are taken.
Status Decoder::decode_ahead() {
  const auto has_room = [&] {
    if (ready_.empty()) return true;
    return is_long_gop() && ready_.size() < frames_to_hold(ready_.back().sequence.video.picture);
  };
  while (!entries_.empty() && has_room()) WB_TRY(decode_next_entry());
  return {};
}

Result<std::optional<Decoded>> Decoder::collect() {
  while (ready_.empty() && !entries_.empty()) WB_TRY(decode_next_entry());
  if (ready_.empty()) return std::nullopt;
  Decoded next = std::move(ready_.front());
  ready_.pop_front();
  next.frame.scan = next.sequence.video.scan;
  return next;
}

// Arithmetic decoding is serial within a band, but no picture's depends on another's.
void Decoder::unpack_ahead() {
  int64_t started = 0;
  for (Entry& entry : entries_) {
    auto* picture = std::get_if<DiracPicture>(&entry);
    if (picture == nullptr) continue;
    if (started >= batch_size(picture->sequence)) break;
    ++started;
    picture->unpacking->start();
  }
}

Status Decoder::decode(Damage& damage) {
  damage_.push_back(std::move(damage));
  return {};
}

Status Decoder::decode(Decoded& vc2_frame) {
  if (vc2_frame.slices && !leaves_slices_)
    vc2_frame.frame = WB_TRY(buffers_->decode(vc2_frame.slices));
  ready_.push_back(std::move(vc2_frame));
  return {};
}

Status Decoder::decode(DiracPicture& picture) {
  const dirac::PictureHeader& header = picture.header;
  const PictureFormat format = picture.sequence.picture_format();
  if (format != dirac_format_) WB_TRY(decode(EndOfSequence()));
  dirac_format_ = format;
  Result<dirac::UnpackedPicture> result = picture.unpacking->take();
  const Status usable = result.ok() ? dirac_.check_references(header) : result.status();
  if (!usable.ok()) {
    damage_.push_back(Damage::of_picture(header.number, picture.offset, "lost", usable));
    damage_.back().precedes_start = order_.has_passed(header.number);
    dirac_.skip(header);
    return order_.add(header.number, std::nullopt);
  }
  const auto unpacked = std::make_shared<dirac::UnpackedPicture>(std::move(result).value());
  if (unpacked->is_hurt) {
    damage_.push_back(Damage::of_picture(header.number, picture.offset, "hurt",
                                         failure("some of its data does not end where it says")));
  }
  Frame frame = WB_TRY(buffers_->frames.take(stream_, format, Memory::kDevice));
  WB_TRY(dirac_.decode(*unpacked, frame.picture));
  const auto coding = std::make_shared<dirac::Coding>(
      dirac::Coding{header, picture.bytes, unpacked->transform, unpacked->rules,
                    std::move(unpacked->blocks), picture.sequence, std::move(unpacked->body)});
  stream_.hold(unpacked);
  stream_.hold(coding);
  WB_TRY(frame.mark_ready(stream_));
  return order_.add(header.number, Decoded{frame, picture.sequence, picture.pts, nullptr, coding});
}

Status Decoder::decode(EndOfSequence /*end*/) {
  dirac_.forget();
  return order_.end_sequence();
}

}  // namespace wavebrook
