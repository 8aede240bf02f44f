#include "codec/media/input/matroska.h"

#include <isa-l/crc.h>

#include <bit>

#include "codec/syntax/checksum_checker.h"

namespace wavebrook::media {
namespace {

constexpr uint32_t kEbmlHeader = 0x1A45DFA3, kSegment = 0x18538067, kInfo = 0x1549A966;
constexpr uint32_t kTimestampScale = 0x2AD7B1, kTracks = 0x1654AE6B, kTrackEntry = 0xAE;
constexpr uint32_t kVideo = 0xE0, kCluster = 0x1F43B675, kTimestamp = 0xE7, kCrc = 0xBF;
// The rest are the seek head, cues, attachments, chapters, tags and padding. A live stream may also
// start again.
constexpr uint32_t kTopLevel[] = {kInfo,      kTracks,    kCluster,   kCrc, 0x114D9B74,  0x1C53BB6B,
                                  0x1941A469, 0x1043A770, 0x1254C367, 0xEC, kEbmlHeader, kSegment};
constexpr uint32_t kPixelCrops[] = {0x54AA, 0x54BB, 0x54CC, 0x54DD};

uint64_t big_endian(std::span<const uint8_t> bytes) {
  uint64_t value = 0;
  for (const uint8_t byte : bytes) value = value << 8 | byte;
  return value;
}

}  // namespace

std::optional<Matroska> Matroska::open(const std::string& path, std::shared_ptr<InputFile> piped) {
  Matroska matroska;
  matroska.is_piped_ = is_pipe(path);
  matroska.file_ = std::move(piped);
  if (!matroska.is_piped_) {
    Result<std::unique_ptr<InputFile>> file = InputFile::open(path);
    if (!file.ok()) return std::nullopt;
    matroska.file_ = std::move(file).value();
  }
  matroska.file_size_ = matroska.file_->size();
  const std::optional<Element> header = matroska.element_at(0);
  if (!header || header->id != kEbmlHeader) return std::nullopt;
  const std::vector<Element> segments =
      matroska.children({0, header->end, matroska.file_size_}, kSegment, 1);
  if (segments.empty()) return std::nullopt;
  matroska.segment_ = segments[0];
  matroska.checked_ = segments[0].start;
  return matroska;
}

std::optional<bool> Matroska::is_cut_off() const {
  if (!segment_.has_size || is_piped_) return std::nullopt;
  return segment_.end > file_size_;
}

bool Matroska::has_another_file() const {
  const std::optional<Element> next = is_piped_ ? std::nullopt : element_at(segment_.end);
  return next && next->id == kEbmlHeader;
}

// An element's ID and its size each begin with as many zeros as they have further bytes.
std::optional<Matroska::Element> Matroska::element_at(int64_t position) const {
  constexpr int kMaxIdBytes = 4, kMaxSizeBytes = 8;
  uint8_t bytes[kMaxIdBytes + kMaxSizeBytes] = {};
  const int count = file_->read_at(position, bytes, sizeof bytes);
  const int id_bytes = std::countl_zero(bytes[0]) + 1;
  if (id_bytes > kMaxIdBytes) return std::nullopt;
  const int size_bytes = std::countl_zero(bytes[id_bytes]) + 1;
  if (size_bytes > kMaxSizeBytes || id_bytes + size_bytes > count) return std::nullopt;

  const uint64_t unknown = (uint64_t{1} << 7 * size_bytes) - 1;
  const uint64_t size = big_endian(std::span(bytes).subspan(id_bytes, size_bytes)) & unknown;
  const int64_t start = position + id_bytes + size_bytes;
  return Element{static_cast<uint32_t>(big_endian(std::span(bytes).first(id_bytes))), start,
                 size == unknown ? file_size_ : start + static_cast<int64_t>(size),
                 size != unknown};
}

std::vector<Matroska::Element> Matroska::children(const Element& parent, uint32_t id,
                                                  size_t max) const {
  std::vector<Element> found;
  int64_t position = parent.start;
  while (position < parent.end && found.size() < max) {
    const std::optional<Element> child = element_at(position);
    if (!child) break;
    if (child->id == id) found.push_back(*child);
    position = child->end;
  }
  return found;
}

uint64_t Matroska::number_in(const Element& parent, uint32_t id, uint64_t otherwise) const {
  for (const Element& number : children(parent, id, 1)) {
    uint8_t bytes[sizeof(uint64_t)];
    const int size = static_cast<int>(std::min<int64_t>(number.end - number.start, sizeof bytes));
    if (file_->read_at(number.start, bytes, size) == size)
      return big_endian(std::span(bytes).first(size));
  }
  return otherwise;
}

bool Matroska::is_cropped() const {
  for (const Element& tracks : children(segment_, kTracks, 1)) {
    for (const Element& track : children(tracks, kTrackEntry)) {
      for (const Element& video : children(track, kVideo)) {
        const auto is_set = [&](uint32_t id) { return number_in(video, id, 0) > 0; };
        if (std::ranges::any_of(kPixelCrops, is_set)) return true;
      }
    }
  }
  return false;
}

Status Matroska::check_crcs(int64_t position, const Notify& on_damage, const KnownBytes& known) {
  if (is_piped_) file_size_ = file_->size();
  if (!segment_.has_size) segment_.end = file_size_;
  while (checked_ < std::min({position, segment_.end, file_size_})) {
    const std::optional<Element> element = element_at(checked_);
    const bool is_there = element && element->end <= std::min(segment_.end, file_size_);
    if (is_piped_ && (!is_there || !element->has_size)) {
      // A pipe keeps its bytes until the element is whole, if that can be told and is soon.
      constexpr int64_t kMaxKeptBytes = 256 << 20;
      if ((is_there && !element->has_size) || file_size_ - checked_ > kMaxKeptBytes)
        checked_ = INT64_MAX;
      break;
    }
    if (!is_there || std::ranges::count(kTopLevel, element->id) == 0) {
      if (is_cut_off() != true)
        on_damage(fmt::format("Matroska's structure is broken at byte {}", checked_));
      checked_ = INT64_MAX;
      break;
    }
    checked_ = element->end;
    if (checked_ <= skipped_) continue;

    const std::optional<Element> crc = element_at(element->start);
    const bool has_crc = element->has_size && crc && crc->id == kCrc && crc->end <= element->end &&
                         crc->end - crc->start == sizeof(uint32_t);
    const bool is_cluster = element->id == kCluster;
    // Once clusters have had CRCs, one without has lost its own.
    bool is_damaged = is_cluster && has_crcs_;
    if (has_crc) is_damaged = !WB_TRY(matches_crc(*element, *crc, known));
    if (is_damaged) on_damage(fmt::format("{} does not match its CRC", describe(*element)));
    has_crcs_ |= is_cluster && has_crc;
  }
  file_->forget_before(checked_);
  return {};
}

Result<bool> Matroska::matches_crc(const Element& element, const Element& crc,
                                   const KnownBytes& known) {
  uint8_t stated[sizeof(uint32_t)];
  WB_TRY(FileRange{file_, crc.start, sizeof stated}.read(stated));
  std::ranges::reverse(stated);
  const int64_t known_end = known.position + std::ssize(known.bytes);
  if (known.position >= crc.end && known_end <= element.end) {
    uint32_t sum = WB_TRY(add_to_crc(0, crc.end, known.position));
    sum = crc32_gzip_refl(sum, known.bytes.data(), known.bytes.size());
    sum = WB_TRY(add_to_crc(sum, known_end, element.end));
    if (sum == load_word(stated)) return true;
  }
  return WB_TRY(add_to_crc(0, crc.end, element.end)) == load_word(stated);
}

Result<uint32_t> Matroska::add_to_crc(uint32_t sum, int64_t start, int64_t end) {
  constexpr int64_t kPieceBytes = 128 << 10;
  buffer_.resize(kPieceBytes);
  for (int64_t position = start; position < end; position += kPieceBytes) {
    const int size = static_cast<int>(std::min(kPieceBytes, end - position));
    WB_TRY(FileRange{file_, position, size}.read(buffer_.data()));
    sum = crc32_gzip_refl(sum, buffer_.data(), size);
  }
  return sum;
}

std::string Matroska::describe(const Element& element) const {
  if (element.id != kCluster)
    return fmt::format("Matroska's header or index at byte {}", element.start);
  uint64_t nanoseconds = 1'000'000;
  for (const Element& info : children(segment_, kInfo, 1))
    nanoseconds = number_in(info, kTimestampScale, nanoseconds);
  const double seconds = static_cast<double>(number_in(element, kTimestamp, 0)) *
                         static_cast<double>(nanoseconds) / 1e9;
  return fmt::format("Matroska's cluster at {} (byte {})", time_text(seconds), element.start);
}

}  // namespace wavebrook::media
