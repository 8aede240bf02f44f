#include "codec/media/output/metadata.h"

extern "C" {
#include <libavutil/timecode.h>
}

#include <algorithm>

#include "codec/core/numbers.h"

namespace wavebrook::media {
namespace {

// Keeps the time of day, but counts the frames of its second at the output's rate.
std::string timecode_in_output(const Track& track, const std::string& given) {
  const AVRational rate = to_av(track.labels.video.frame_rate);
  const AVRational source_rate =
      to_av(track.input->frame_rate.value_or(track.labels.video.frame_rate));
  std::string fields = given;
  std::ranges::replace_if(
      fields, [](char c) { return c == ';' || c == '.'; }, ':');
  const std::vector<int> time = numbers_between(fields, ":::");
  AVTimecode source, output;
  const bool changes = track.origin != 0 || av_cmp_q(rate, source_rate) != 0;
  if (!changes || time.size() != 4 ||
      av_timecode_init_from_string(&source, source_rate, given.c_str(), nullptr) < 0)
    return given;
  const auto per_second = static_cast<int>(std::lround(av_q2d(rate)));
  // Only NTSC's rates have frame numbers to drop.
  const auto flags = static_cast<int>(per_second % 30 == 0 ? source.flags : 0);
  const auto frame = static_cast<int>(int64_t{time[3]} * per_second / source.fps);
  if (av_timecode_init_from_components(&output, rate, flags, time[0], time[1], time[2], frame,
                                       nullptr) < 0)
    return given;
  const auto skipped =
      static_cast<int>(av_rescale_q(track.origin, to_av(track.time_base), av_inv_q(rate)));
  char text[AV_TIMECODE_STR_SIZE];
  return av_timecode_make_string(&output, text, skipped);
}

void add_chapter(const Track& track, const AVChapter& chapter, AVFormatContext& to) {
  const int64_t zero = zero_time(track, positive(chapter.time_base).value_or(track.time_base));
  if (zero > 0 && chapter.end <= zero) return;
  auto* copy = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
  auto count = static_cast<int>(to.nb_chapters);
  if (copy == nullptr || av_dynarray_add_nofree(&to.chapters, &count, copy) < 0)
    throw std::bad_alloc();
  to.nb_chapters = count;
  *copy = {chapter.id, chapter.time_base, std::max<int64_t>(chapter.start - zero, 0),
           chapter.end - zero};
  copy_tags(chapter.metadata, &copy->metadata);
}

}  // namespace

std::string first_timecode(const Track& track) {
  return timecode_in_output(track, track.input->timecode().value_or(""));
}

void add_takes(const Track& track, double seconds, AVFormatContext& to) {
  const InputInfo& input = *track.input;
  if (input.takes.size() < 2 || to.nb_chapters > 0) return;
  const int64_t end = std::llround(seconds / input.time_base.value());
  for (const Take& take : input.takes) {
    if (take.start >= end) break;
    AVChapter chapter{to.nb_chapters + 1, to_av(input.time_base), take.start,
                      std::min(take.end, end)};
    av_dict_set(&chapter.metadata, "title", take.date.c_str(), 0);
    add_chapter(track, chapter, to);
    av_dict_free(&chapter.metadata);
  }
}

void copy_tags(const AVDictionary* from, AVDictionary** to) {
  constexpr const char* kStale[] = {
      "encoder",     "duration",     "bps",           "number_of_",
      "_statistics", "major_brand",  "minor_version", "compatible_brands",
      "vendor_id",   "handler_name", "rotate",        "timecode",
      "alpha_mode",  kStampKey,      kLayoutKey,      kRateKey};
  for (const AVDictionaryEntry* tag : entries_of(from)) {
    const auto begins_key = [&](const char* prefix) {
      return av_stristart(tag->key, prefix, nullptr) != 0;
    };
    if (std::ranges::none_of(kStale, begins_key)) av_dict_set(to, tag->key, tag->value, 0);
  }
}

void drop_location(AVFormatContext& container) {
  std::vector<AVDictionary**> dictionaries = {&container.metadata};
  for (AVStream* stream : std::span(container.streams, container.nb_streams))
    dictionaries.push_back(&stream->metadata);
  for (AVDictionary** tags : dictionaries) {
    std::vector<std::string> keys;
    for (const AVDictionaryEntry* tag : entries_of(*tags)) {
      const auto is_in_key = [&](const char* word) {
        return av_stristr(tag->key, word) != nullptr;
      };
      if (std::ranges::any_of(std::array{"location", "gps", "xyz", "latitude", "longitude"},
                              is_in_key))
        keys.emplace_back(tag->key);
    }
    for (const std::string& key : keys) av_dict_set(tags, key.c_str(), nullptr, 0);
  }
}

void copy_metadata(const Track& track, AVFormatContext& to, const Notify& notify) {
  const Labels& labels = track.labels;
  add_side_data(*to.streams[0], labels.side_data);
  if (!track.stamp.empty()) av_dict_set(&to.metadata, kStampKey, track.stamp.c_str(), 0);
  if (const std::optional<SourceLayout>& layout = track.source_layout) {
    const std::string text = layout->pixel_format + (layout->sets_unused_bits ? " 1" : "");
    av_dict_set(&to.streams[0]->metadata, kLayoutKey, text.c_str(), 0);
  }
  const std::string_view name = to.oformat->name;
  // FFmpeg states no rate in Matroska that is too fast for its clock.
  if (const Rational rate = labels.video.frame_rate; name == "matroska" && rate.value() >= 1000) {
    const std::string text = fmt::format("{}/{}", rate.numerator, rate.denominator);
    av_dict_set(&to.streams[0]->metadata, kRateKey, text.c_str(), 0);
  }
  if (track.input == nullptr) return;
  const bool is_mov = name == "mov" || name == "mp4";
  const auto note_loss = [&](bool is_there, std::string_view what) {
    if (is_there && !is_mov && name != "matroska")
      notify(fmt::format("this output cannot hold {}; .mkv and .mov can", what));
  };
  if (track.input->container != nullptr) {
    copy_tags(track.input->container->metadata, &to.metadata);
    copy_tags(track.input->video_stream->metadata, &to.streams[0]->metadata);
  }
  if (const std::string timecode = first_timecode(track); !timecode.empty()) {
    av_dict_set(&to.streams[0]->metadata, "timecode", timecode.c_str(), 0);
    // Whoever records a link cannot choose what it brings, so there the timecode is no loss.
    note_loss(name != "mxf" && !track.input->is_link, "the timecode");
  }
  if (track.input->container != nullptr) {
    const AVFormatContext& from = *track.input->container;
    for (const AVChapter* chapter : std::span(from.chapters, from.nb_chapters))
      add_chapter(track, *chapter, to);
    note_loss(to.nb_chapters > 0, "chapters");
  }
  if (labels.is_rotated() && !is_mov)
    notify("the source's rotation may be lost in this container; .mov keeps it");
}

}  // namespace wavebrook::media
