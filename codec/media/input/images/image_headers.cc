#include "codec/media/input/images/image_headers.h"

#include <bit>
#include <fstream>

#include "codec/media/ffmpeg.h"
#include "codec/media/files/input_file.h"

namespace wavebrook::media {
namespace {

constexpr size_t kMaxHeaderBytes = 16 << 20;
constexpr uint32_t kUndefined = UINT32_MAX;

// These are the places of fields in a DPX file (SMPTE ST 268).
namespace dpx {
constexpr size_t kDataOffset = 4, kWidth = 772, kHeight = 776, kDescriptor = 800, kBitDepth = 803,
                 kPacking = 804, kFilmRate = 1724, kTimecode = 1920, kVideoRate = 1940;
}  // namespace dpx

// Reads whole numbers of any width. Those beyond the end are undefined.
struct Fields {
  uint32_t at(size_t place, size_t width = 4) const {
    if (place + width > bytes.size()) return kUndefined;
    uint32_t value = 0;
    for (size_t i = 0; i < width; ++i)
      value = value << 8 | static_cast<uint8_t>(bytes[place + (is_big_endian ? i : width - 1 - i)]);
    return value;
  }

  std::string_view bytes;
  bool is_big_endian;
};

std::string read_bytes(std::ifstream& file, uint64_t start, uint64_t count) {
  file.clear();
  const auto size = static_cast<uint64_t>(file.seekg(0, std::ios::end).tellg());
  std::string bytes(std::min({count, size - std::min(start, size), uint64_t{kMaxHeaderBytes}}),
                    '\0');
  file.seekg(static_cast<std::streamoff>(start)).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

// NTSC's rates are stored rounded.
std::optional<Rational> rate_near(double rate) {
  if (!std::isfinite(rate) || rate < 1 || rate > 10000) return std::nullopt;
  const auto whole = static_cast<int>(std::lround(rate));
  const bool is_ntsc = std::abs(rate - whole / 1.001) < 0.005;
  return positive(is_ntsc ? AVRational{1000 * whole, 1001} : av_d2q(rate, 10000));
}

ImageHeader read_dpx(std::ifstream& file, const Fields& start) {
  ImageHeader header{read_bytes(file, 0, start.at(dpx::kDataOffset))};
  const Fields fields{header.bytes, start.is_big_endian};
  header.frame_rate = rate_near(std::bit_cast<float>(fields.at(dpx::kFilmRate)));
  if (!header.frame_rate)
    header.frame_rate = rate_near(std::bit_cast<float>(fields.at(dpx::kVideoRate)));
  if (fields.at(dpx::kTimecode) != kUndefined) header.timecode = fields.at(dpx::kTimecode);
  return header;
}

// Each attribute has a name, a type, a size and a value. An empty name ends them.
ImageHeader read_exr(std::ifstream& file) {
  ImageHeader header{read_bytes(file, 0, 1 << 20)};
  const Fields fields{header.bytes, false};
  size_t place = 8;
  while (place < header.bytes.size() && header.bytes[place] != '\0') {
    const std::string_view name = &header.bytes[place];
    const size_t type_end = header.bytes.find('\0', place + name.size() + 1);
    if (type_end == std::string::npos) break;
    const size_t value = type_end + 5;
    if (name == "framesPerSecond")
      header.frame_rate = rate_near(static_cast<double>(fields.at(value)) / fields.at(value + 4));
    if (name == "timeCode") header.timecode = fields.at(value);
    place = value + fields.at(value - 4);
  }
  header.bytes.resize(std::min(place + 1, header.bytes.size()));
  return header;
}

ImageHeader read_png(std::ifstream& file) {
  constexpr size_t kChunkOverhead = 12;
  size_t place = 8;
  for (std::string chunk;
       (chunk = read_bytes(file, place, 8)).size() == 8 && !chunk.ends_with("IDAT");)
    place += kChunkOverhead + Fields{chunk, true}.at(0);
  return {read_bytes(file, 0, place)};
}

// The tags may lie before or after the strips or tiles.
ImageHeader read_tiff(std::ifstream& file, const Fields& start) {
  constexpr size_t kEntryBytes = 12;
  constexpr uint32_t kStripOffsets = 273, kStripSizes = 279, kTileOffsets = 324, kTileSizes = 325,
                     kShort = 3;
  const std::string directory = read_bytes(file, start.at(4), 4096);
  const Fields entries{directory, start.is_big_endian};
  std::map<uint32_t, std::vector<uint64_t>> lists;
  for (size_t i = 0; i < entries.at(0, 2) && 2 + (i + 1) * kEntryBytes <= directory.size(); ++i) {
    const size_t entry = 2 + i * kEntryBytes;
    const uint32_t tag = entries.at(entry, 2);
    const bool has_offsets = tag == kStripOffsets || tag == kTileOffsets;
    if (!has_offsets && tag != kStripSizes && tag != kTileSizes) continue;
    const size_t width = entries.at(entry + 2, 2) == kShort ? 2 : 4;
    const size_t size = width * entries.at(entry + 4);
    const std::string values = size <= 4 ? directory.substr(entry + 8, size)
                                         : read_bytes(file, entries.at(entry + 8), size);
    for (size_t place = 0; place < values.size(); place += width)
      lists[has_offsets ? kStripOffsets : kStripSizes].push_back(
          Fields{values, start.is_big_endian}.at(place, width));
  }
  const std::vector<uint64_t>&offsets = lists[kStripOffsets], &sizes = lists[kStripSizes];
  if (offsets.empty() || offsets.size() != sizes.size()) return {};
  const auto [first, last] = std::ranges::minmax_element(offsets);
  return {read_bytes(file, 0, *first) +
          read_bytes(file, *last + sizes[last - offsets.begin()], kMaxHeaderBytes)};
}

void append_word(size_t value, std::string& to) {
  uint8_t bytes[4];
  store_word(static_cast<uint32_t>(value), bytes);
  to.append(std::begin(bytes), std::end(bytes));
}

// A header differs from the one before in a few short runs of bytes. An empty run ends them.
void append_changes(const std::string& before, const std::string& header, std::string& to) {
  constexpr size_t kMinGap = 16;
  const auto differs = [&](size_t at) { return at >= before.size() || before[at] != header[at]; };
  for (size_t start = 0; start < header.size(); ++start) {
    if (!differs(start)) continue;
    size_t end = start + 1;
    for (size_t at = end; at < std::min(end + kMinGap, header.size()); ++at) {
      if (differs(at)) end = at + 1;
    }
    append_word(end - start, to);
    append_word(start, to);
    to.append(header, start, end - start);
    start = end;
  }
  append_word(0, to);
}

}  // namespace

ImageHeader ImageHeader::read(const std::string& path) {
  if (is_pipe(path)) return {};
  std::ifstream file(path, std::ios::binary);
  const std::string start = file ? read_bytes(file, 0, 8) : "";
  if (start.starts_with("SDPX") || start.starts_with("XPDS"))
    return read_dpx(file, {start, start[0] == 'S'});
  if (start.starts_with("MM") || start.starts_with("II"))
    return read_tiff(file, {start, start[0] == 'M'});
  if (start.starts_with("\x76\x2F\x31\x01")) return read_exr(file);
  return start.starts_with("\x89PNG") ? read_png(file) : ImageHeader();
}

Result<std::string> pack_headers(const ImageList& images) {
  // FFmpeg reads no larger attachment.
  constexpr size_t kMaxBytes = 250 << 20;
  std::string packed;
  std::string before;
  for (const auto& [number, path] : images.files) {
    std::string header = ImageHeader::read(path).bytes;
    append_word(number, packed);
    append_word(header.size(), packed);
    append_changes(before, header, packed);
    before = std::move(header);
    if (packed.size() > kMaxBytes)
      return failure("the images' headers are left out, as they take more than 250 MB");
  }
  return packed;
}

bool holds_image_headers(const OtherTrack& track) {
  const AVDictionaryEntry* name = av_dict_get(track.tags, "filename", nullptr, 0);
  return track.codec->codec_type == AVMEDIA_TYPE_ATTACHMENT && name != nullptr &&
         name->value == std::string_view(kImageHeadersName);
}

std::optional<HeaderUnpacker> HeaderUnpacker::of(const InputInfo& input) {
  const auto track = std::ranges::find_if(input.tracks, holds_image_headers);
  if (track == input.tracks.end()) return std::nullopt;
  HeaderUnpacker unpacker;
  unpacker.rest_ = {track->codec->extradata, static_cast<size_t>(track->codec->extradata_size)};
  return unpacker;
}

void HeaderUnpacker::advance_to(int64_t frame) {
  do {
    ++frame_;
    if (take_record()) continue;
    rest_ = {};
    header_.clear();
    ++number_;
  } while (frame_ < frame && !rest_.empty());
}

std::optional<uint32_t> HeaderUnpacker::take_word() {
  if (rest_.size() < 4) return std::nullopt;
  const uint32_t word = load_word(rest_.data());
  rest_ = rest_.subspan(4);
  return word;
}

bool HeaderUnpacker::take_record() {
  const std::optional<uint32_t> number = take_word();
  const size_t size = take_word().value_or(kUndefined);
  if (!number || *number > INT32_MAX || size > 2 * kMaxHeaderBytes) return false;
  header_.resize(size);
  while (const size_t length = take_word().value_or(kUndefined)) {
    const size_t start = take_word().value_or(kUndefined);
    if (length > rest_.size() || start + length > size) return false;
    std::ranges::copy(rest_.first(length), &header_[start]);
    rest_ = rest_.subspan(length);
  }
  number_ = *number;
  return true;
}

std::optional<std::vector<uint8_t>> with_dpx_header(std::span<const uint8_t> file,
                                                    const std::string& header) {
  if (!header.starts_with("SDPX") && !header.starts_with("XPDS")) return std::nullopt;
  const Fields ours{{reinterpret_cast<const char*>(file.data()), file.size()}, file[0] == 'S'};
  const Fields theirs{header, header[0] == 'S'};
  const auto samples_of = [](const Fields& fields) {
    return std::array{fields.at(dpx::kWidth), fields.at(dpx::kHeight),
                      fields.at(dpx::kDescriptor, 1), fields.at(dpx::kBitDepth, 1)};
  };
  if (samples_of(ours) != samples_of(theirs) || theirs.at(dpx::kPacking, 2) == kUndefined)
    return std::nullopt;
  std::vector<uint8_t> restored(header.begin(), header.end());
  restored.insert(restored.end(), file.begin() + ours.at(dpx::kDataOffset), file.end());

  // FFmpeg fills words of 10 and 12 bits in one way only.
  const uint32_t depth = ours.at(dpx::kBitDepth, 1);
  if (depth == 10 || depth == 12) {
    restored[dpx::kPacking] = theirs.is_big_endian ? 0 : 1;
    restored[dpx::kPacking + 1] = theirs.is_big_endian ? 1 : 0;
  }
  const size_t word = depth == 10 ? 4 : divide_up(depth, 8U);
  for (size_t at = header.size();
       ours.is_big_endian != theirs.is_big_endian && at + word <= restored.size(); at += word)
    std::ranges::reverse(std::span(restored).subspan(at, word));
  return restored;
}

}  // namespace wavebrook::media
