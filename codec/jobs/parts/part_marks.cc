#include "codec/jobs/parts/part_marks.h"

#include <iomanip>
#include <sstream>

#include "codec/syntax/checksums.h"

namespace wavebrook {
namespace {

constexpr int kPartVersion = 1;

// Calls `field` on each number, in the order of writing.
template <class Field>
void for_each_field(PartManifest& manifest, Field field) {
  VideoFormat& video = manifest.video;
  const auto fields = [&](auto&... values) { (field(values), ...); };
  fields(manifest.number, manifest.count, manifest.job, manifest.first_frame, manifest.gop);
  for (Rational* ratio : {&manifest.time_base, &video.frame_rate, &video.pixel_aspect})
    fields(ratio->numerator, ratio->denominator);
  fields(manifest.origin, manifest.is_limited, manifest.is_upright, manifest.source_bytes);
  fields(video.picture.size.width, video.picture.size.height, video.picture.chroma,
         video.picture.bit_depth);
  fields(video.scan, video.is_full_range, video.colour.primaries, video.colour.matrix,
         video.colour.transfer);
}

bool makes_sense(const PartManifest& manifest) {
  const VideoFormat& video = manifest.video;
  const auto is_within = [](auto value, auto last) {
    return static_cast<uint32_t>(value) <= static_cast<uint32_t>(last);
  };
  return manifest.number >= 1 && manifest.number <= manifest.count && manifest.gop >= 1 &&
         manifest.time_base.is_positive() && video.frame_rate.is_positive() &&
         is_within(video.picture.chroma, Chroma::k420) &&
         is_within(video.picture.bit_depth - 8, 8) &&
         is_within(video.scan, Scan::kBottomFieldFirst) && video.colour.is_defined();
}

template <class Number>
std::string text_of(const std::optional<Number>& last_field) {
  return last_field ? fmt::format(" {}\n", *last_field) : "\n";
}

template <class Number>
std::optional<Number> read_last_field(std::istream& text) {
  Number number = 0;
  if (text.get() != ' ') return std::nullopt;
  text >> number;
  return text ? std::optional(number) : std::nullopt;
}

void append_manifest(PartManifest manifest, std::vector<uint8_t>& units) {
  std::ostringstream text;
  text << "wavebrook-part " << kPartVersion;
  for_each_field(manifest, [&](auto value) { text << ' ' << static_cast<int64_t>(value); });
  text << ' ' << std::quoted(manifest.source) << text_of(manifest.programme);
  if (manifest.canonical_job != manifest.job)
    text << fmt::format("canonical {} {:d} {:d}\n", manifest.canonical_job, manifest.is_strict,
                        manifest.lacks_proof);
  if (manifest.has_new_primaries) text << "new-primaries\n";
  append_sealed_unit(text.str(), units);
}

}  // namespace

std::optional<PartMark> read_mark(std::span<const uint8_t> unit) {
  std::istringstream text(std::string(unit.begin() + ParseInfo::kSize, unit.end()));
  std::string kind;
  int64_t number = 0;
  if (!(text >> kind >> number)) return std::nullopt;
  if (kind == "wavebrook-end") return PartEnd{number, read_last_field<int64_t>(text)};
  if (media::PacketTiming timing{number}; kind == "wavebrook-time" && text >> timing.dts)
    return timing;
  if (kind != "wavebrook-part" || number != kPartVersion) return std::nullopt;
  PartManifest manifest;
  for_each_field(manifest, [&]<class T>(T& value) {
    text >> number;
    value = static_cast<T>(number);
  });
  if (!(text >> std::quoted(manifest.source)) || !makes_sense(manifest)) return std::nullopt;
  manifest.programme = read_last_field<int>(text);
  manifest.canonical_job = manifest.job;
  while (text >> kind) {
    if (kind == "canonical")
      text >> manifest.canonical_job >> manifest.is_strict >> manifest.lacks_proof;
    if (kind == "new-primaries") manifest.has_new_primaries = true;
  }
  return manifest;
}

Status PartSink::write(std::span<uint8_t> units, media::PacketTiming timing,
                       std::shared_ptr<const void> /*owner*/) {
  std::vector<uint8_t> marked(units.begin(), units.end());
  if (frames_ == 0) append_manifest(manifest_, marked);
  ++frames_;
  append_sealed_unit(fmt::format("wavebrook-time {} {}\n", timing.pts, timing.dts), marked);
  return file_->write(marked, timing, nullptr);
}

Status PartSink::end(std::optional<int64_t> last_duration) {
  std::vector<uint8_t> units;
  if (frames_ == 0) append_manifest(manifest_, units);
  append_sealed_unit(fmt::format("wavebrook-end {}{}", frames_, text_of(last_duration)), units);
  WB_TRY(file_->extend(std::move(units)));
  return file_->end(std::nullopt);
}

}  // namespace wavebrook
