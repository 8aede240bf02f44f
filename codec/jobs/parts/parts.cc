#include "codec/jobs/parts/parts.h"

#include <filesystem>

#include "codec/core/settings.h"
#include "codec/jobs/folders.h"
#include "codec/jobs/options/recipe.h"

namespace wavebrook {

Result<PartManifest> select_part(const EncodeRequest& request, Job& job, const media::Track& track,
                                 int gop) {
  const Part part = request.part.value();
  const media::FrameIndex& index = *WB_TRY(about("--part", job.make_index()));
  const Cycle cycle = request.filters.cycle();
  const int64_t available =
      std::max<int64_t>(index.frames * cycle.out / cycle.in - request.start, 1);
  const int64_t gops = divide_up(std::min(available, request.frame_limit.value_or(INT64_MAX)), gop);
  const auto edge = [&](int parts) { return divide_up(gops * parts, part.count); };
  const int64_t first = gop * edge(part.number - 1);
  const bool has_frames = edge(part.number) > edge(part.number - 1);

  // The last part takes all that is left, whatever the packets have promised.
  std::optional<int64_t> count;
  if (!has_frames || edge(part.number) < gops) {
    count = gop * edge(part.number) - first;
  } else if (request.frame_limit) {
    count = *request.frame_limit - first;
  }
  WB_TRY(job.select(first, count));

  std::error_code ignored;
  VideoFormat stored_video = track.labels.video;
  stored_video.peak_nits = 0;
  const bool is_upright = track.labels.orientation() != job.source().track().labels.orientation();
  const bool has_new_primaries =
      request.hints.labels.primaries ||
      stored_video.colour.primaries != job.source().track().labels.video.colour.primaries;
  // The output's name may have chosen the profile.
  const std::string recipe =
      fmt::format("--profile {} {}", profile_of(request.settings), request.recipe);
  return PartManifest{.number = part.number,
                      .count = part.count,
                      .job = media::checksum_of(request.recipe, index.checksum),
                      .canonical_job = media::checksum_of(canonical_recipe(recipe), index.checksum),
                      .is_strict = request.is_strict,
                      .lacks_proof = request.is_lossless && !request.proves,
                      .first_frame = first,
                      .gop = gop,
                      .time_base = track.time_base,
                      .origin = track.origin,
                      .is_limited = request.frame_limit.has_value(),
                      .is_upright = is_upright,
                      .has_new_primaries = has_new_primaries,
                      .video = stored_video,
                      .source_bytes = request.hints.size ? 0 : size_of_source(request.input),
                      .source = std::filesystem::absolute(request.input, ignored),
                      .programme = request.hints.programme};
}

std::optional<Status> check_part(const std::string& path, const PartManifest& manifest) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return std::nullopt;
  Result<std::unique_ptr<PartReader>> reader = PartReader::open(path);
  if (!reader.ok()) return std::nullopt;
  const PartManifest& earlier = reader.value()->manifest();
  const auto place_of = [](const PartManifest& part) {
    return std::tie(part.number, part.first_frame, part.source, part.source_bytes);
  };
  if (!earlier.has_job_of(manifest) || place_of(earlier) != place_of(manifest)) return std::nullopt;
  if (earlier.job != manifest.job && manifest.is_strict && !earlier.is_strict)
    return failure("it was coded without --strict");
  if (earlier.lacks_proof && !manifest.lacks_proof) return failure("it was coded without a proof");
  while (true) {
    Result<std::optional<PartFrame>> frame = reader.value()->next();
    if (!frame.ok() || !frame.value()) return frame.status();
  }
}

Result<std::unique_ptr<PartReader>> PartReader::open(const std::string& path) {
  auto reader = std::make_unique<PartReader>();
  reader->input_ = WB_TRY(media::Input::open(path, ignore_notice));
  reader->units_ = std::make_unique<CheckedUnits>(
      *reader->input_, [self = reader.get()](const std::string& line) { self->note_damage(line); });
  Result<PartMark> mark = reader->input_->info().holds_dirac() ? reader->next_mark() : failure("");
  if (!mark.ok() || !std::holds_alternative<PartManifest>(mark.value()))
    return failure("it is not a part from `encode --part`, or is damaged");
  reader->manifest_ = std::get<PartManifest>(mark.value());
  reader->lacks_checksums_ = !reader->gathered_.empty() && !reader->units_->have_checksums();
  return reader;
}

Result<std::optional<PartFrame>> PartReader::next() {
  const PartMark mark = WB_TRY(next_mark());
  WB_TRY(damage_);
  const auto* timing = std::get_if<media::PacketTiming>(&mark);
  if (timing != nullptr && !gathered_.empty()) {
    ++frames_;
    return PartFrame{std::exchange(gathered_, {}), *timing};
  }
  const auto* end = std::get_if<PartEnd>(&mark);
  if (end == nullptr || end->frames != frames_ || !gathered_.empty())
    return failure("it is damaged: frames are missing");
  last_duration_ = end->last_duration;
  while (WB_TRY(units_->next())) continue;
  WB_TRY(damage_);
  return std::nullopt;
}

Result<PartMark> PartReader::next_mark() {
  // A frame has at most a header, two labels, two lists of checksums and two fields.
  constexpr int kMaxUnits = 7;
  for (int count = 0; count <= kMaxUnits; ++count) {
    const std::optional<Unit> unit = WB_TRY(units_->next());
    if (!unit) return failure("it is cut off");
    if (!unit->damage.ok()) note_damage(unit->damage.message());
    if (!unit->info) continue;
    if (unit->info->next_offset != unit->bytes.size()) note_damage("a parse offset is wrong");
    if (unit->info->code == ParseCode::kAuxiliaryData && !unit->bytes.empty()) {
      if (std::optional<PartMark> mark = read_mark(unit->bytes)) return std::move(*mark);
      // The joined stream gets an end mark of its own.
      const std::optional<ChecksumList> list = read_checksum_list(unit->bytes);
      if (list && list->crcs.empty()) continue;
    }
    gathered_.insert(gathered_.end(), unit->bytes.begin(), unit->bytes.end());
  }
  return failure("it is damaged: a mark is missing");
}

void PartReader::note_damage(const std::string& line) {
  if (damage_.ok()) damage_ = failure("it is damaged: {}", line);
}

}  // namespace wavebrook
