#include "codec/dirac/frame_reader.h"

#include <tbb/parallel_for_each.h>

namespace wavebrook::dirac {
namespace {

// A pyramid of 32, and then some.
constexpr size_t kMostWaiting = 40;

// Enough pictures to keep all threads unpacking, although they differ much in size.
int64_t batch_size(const PictureFormat& format) {
  constexpr int64_t kMostSamples = 160'000'000;
  return std::clamp<int64_t>(kMostSamples / format.samples(), 1, 4 * cpu_threads() - 3);
}

}  // namespace

Result<std::optional<Frame>> FrameReader::next() {
  while (ready_.empty() && !(has_ended_ && batch_.empty())) {
    if (batch_.empty()) WB_TRY(read_batch());
    if (batch_.empty()) break;
    Entry entry = std::move(batch_.front());
    batch_.pop_front();
    WB_TRY(decode(entry));
  }
  if (ready_.empty()) return std::nullopt;
  Frame frame = std::move(ready_.front());
  ready_.pop_front();
  return frame;
}

void FrameReader::feed(std::span<const uint8_t> packet) {
  units_.resume(bytes_from(packet));
  has_ended_ = false;
  expects_more_ = !packet.empty();
}

Status FrameReader::read_batch() {
  const auto has_room = [&] {
    const Entry& last = batch_.back();
    return last.header && std::ssize(batch_) < batch_size(last.sequence.picture_format());
  };
  while (!has_ended_ && (batch_.empty() || has_room())) {
    const std::optional<vc2::Unit> unit = units_.next();
    has_ended_ = !unit;
    if (unit) WB_TRY(take_unit(*unit));
    if (unit ? unit->info && is_closed_ : !expects_more_) batch_.emplace_back();
  }
  tbb::parallel_for_each(batch_, [](Entry& entry) {
    if (entry.header) entry.unpacked = unpack(*entry.header, entry.sequence, entry.body);
  });
  return {};
}

Status FrameReader::take_unit(const vc2::Unit& unit) {
  if (unit.info) is_closed_ = unit.info->code == ParseCode::kEndOfSequence;
  Status damage = unit.damage;
  if (unit.coding) damage = failure("a picture with slices lies among those without");
  if (!unit.bytes.empty() && is_core_picture(unit.info.value().code)) {
    const std::span<const uint8_t> bytes = unit.bytes.subspan(ParseInfo::kSize);
    auto parsed = read_header(unit.info->code, bytes);
    if (damage.ok()) damage = parsed.status();
    if (parsed.ok()) {
      const std::span<const uint8_t> body = bytes.subspan(parsed.value().size);
      batch_.push_back({parsed.value().header,
                        units_.sequence().value(),
                        unit.offset,
                        options_.timestamp_at ? options_.timestamp_at(unit.offset) : std::nullopt,
                        {body.begin(), body.end()}});
    }
  }
  if (damage.code() == Status::Code::kBeyondLimit && !has_seen_picture_ && batch_.empty())
    return damage;
  if (!damage.ok())
    options_.on_damage(fmt::format("at byte {}: {}", unit.offset, damage.message()));
  return {};
}

Status FrameReader::decode(Entry& entry) {
  if (!entry.header || entry.sequence.picture_format() != format_) WB_TRY(close_sequence());
  if (!entry.header) return {};
  format_ = entry.sequence.picture_format();
  const PictureHeader& header = *entry.header;
  const auto report = [&](std::string_view what, std::string_view cause) {
    options_.on_damage(
        fmt::format("picture {} at byte {} is {}: {}", header.number, entry.offset, what, cause));
  };
  Status usable = entry.unpacked.ok() ? decoder_.check_references(header) : entry.unpacked.status();
  if (usable.code() == Status::Code::kBeyondLimit && !has_seen_picture_) return usable;
  if (!usable.ok()) {
    report("lost", usable.message());
    decoder_.skip(header);
    reference_.skip(header);
    return put_in_order(header, {});
  }
  has_seen_picture_ = true;
  UnpackedPicture& picture = entry.unpacked.value();
  if (picture.is_hurt) report("hurt", "some of its data does not end where it says");
  const std::shared_ptr<Samples> samples = WB_TRY(spare_samples(format_));
  copy_picture(stream_, WB_TRY(decoder_.decode(picture)), samples->decoded.view());
  if (options_.runs_reference)
    copy_on_host(WB_TRY(reference_.decode(picture)), samples->by_reference.view());
  WB_TRY(stream_.wait());
  const size_t bytes = ParseInfo::kSize + write_header(header).size() + entry.body.size();
  auto coding = std::make_shared<Coding>(
      Coding{header, bytes, picture.transform, picture.rules, std::move(picture.blocks)});
  return put_in_order(header, {entry.sequence, samples, entry.timestamp, std::move(coding)});
}

Status FrameReader::close_sequence() {
  decoder_.forget();
  reference_.forget();
  WB_TRY(release(0));
  due_.reset();
  return weave({}, 0);
}

Result<std::shared_ptr<Samples>> FrameReader::spare_samples(const PictureFormat& format) {
  const auto is_spare = [](const std::shared_ptr<Samples>& one) { return one.use_count() == 1; };
  std::erase_if(pool_, [&](const std::shared_ptr<Samples>& one) {
    return is_spare(one) && one->decoded.view().format != format && pool_.size() > kMostWaiting;
  });
  for (const std::shared_ptr<Samples>& one : pool_) {
    if (is_spare(one) && one->decoded.view().format == format) return one;
  }
  auto samples = std::make_shared<Samples>();
  WB_TRY(samples->decoded.reshape(stream_, format, Memory::kHost));
  if (options_.runs_reference)
    WB_TRY(samples->by_reference.reshape(reference_stream(), format, Memory::kHost));
  return pool_.emplace_back(std::move(samples));
}

Status FrameReader::put_in_order(const PictureHeader& header, Frame picture) {
  const int64_t number =
      due_ ? *due_ + static_cast<int32_t>(header.number - static_cast<uint32_t>(*due_))
           : header.number;
  if (!due_ || number < *due_ || waiting_.contains(number)) {
    if (!picture.samples) return {};
    if (due_) options_.on_damage(fmt::format("picture {} is out of order", header.number));
    WB_TRY(release(0));
    due_ = number;
  }
  if (picture.samples) timestamps_.insert(picture.timestamp);
  waiting_[number] = std::move(picture);
  return release(kMostWaiting);
}

Status FrameReader::release(size_t most_waiting) {
  while (!waiting_.empty() && (waiting_.begin()->first == due_ || waiting_.size() > most_waiting)) {
    auto entry = waiting_.extract(waiting_.begin());
    const auto first_lost = static_cast<uint32_t>(due_.value());
    const auto last_lost = static_cast<uint32_t>(entry.key() - 1);
    if (entry.key() != due_) {
      options_.on_damage(first_lost == last_lost
                             ? fmt::format("picture {} is lost", first_lost)
                             : fmt::format("pictures {} to {} are lost", first_lost, last_lost));
    }
    due_ = entry.key() + 1;
    Frame& picture = entry.mapped();
    if (!picture.samples) continue;
    picture.timestamp = timestamps_.extract(timestamps_.begin()).value();
    if (picture.sequence.is_field_coded) {
      WB_TRY(weave(std::move(picture), entry.key()));
    } else {
      ready_.push_back(std::move(picture));
    }
  }
  return {};
}

// A field whose partner is lost stands in for it.
Status FrameReader::weave(Frame field, int64_t number) {
  const bool is_second = number % 2 != 0;
  const bool is_pair = first_field_.samples && is_second && number == first_field_number_ + 1;
  if (first_field_.samples && !is_pair) WB_TRY(add_frame(first_field_, first_field_));
  if (is_second) WB_TRY(add_frame(is_pair ? first_field_ : field, field));
  first_field_ = is_second ? Frame() : std::move(field);
  first_field_number_ = number;
  return {};
}

Status FrameReader::add_frame(const Frame& first, const Frame& second) {
  if (&first == &second) options_.on_damage("a field has lost its partner");
  const Sequence& sequence = first.sequence;
  const std::shared_ptr<Samples> frame = WB_TRY(spare_samples(sequence.video.picture));
  for (const int i : {0, 1}) {
    const Samples& field = *(i == 0 ? first : second).samples;
    copy_on_host(field.decoded.view(), sequence.picture_in(frame->decoded.view(), i));
    if (options_.runs_reference)
      copy_on_host(field.by_reference.view(), sequence.picture_in(frame->by_reference.view(), i));
  }
  ready_.push_back({sequence, frame, first.timestamp});
  return {};
}

}  // namespace wavebrook::dirac
