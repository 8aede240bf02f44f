#include "codec/media/output/rehearsal.h"

#include <fmt/ranges.h>

#include <sys/mman.h>
#include <unistd.h>

#include <set>

#include "codec/media/ffmpeg.h"
#include "codec/media/files/input_file.h"

namespace wavebrook::media {
namespace {

using Tags = std::map<std::string, std::string>;

Tags tags_of(const AVDictionary* dictionary) {
  Tags tags;
  for (const AVDictionaryEntry* tag : entries_of(dictionary)) tags[tag->key] = tag->value;
  return tags;
}

// Metadata is what a container says, apart from its codecs and times. Attachments are left out.
struct Metadata {
  struct OfTrack {
    Tags tags;
    int flags = 0;
  };

  Metadata() = default;
  explicit Metadata(const AVFormatContext& container) : tags(tags_of(container.metadata)) {
    for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
      if (stream->codecpar->codec_type != AVMEDIA_TYPE_ATTACHMENT)
        tracks.push_back({tags_of(stream->metadata), stream->disposition});
    }
    if (tracks.empty()) return;
    side_data = side_data_of(*container.streams[0]);
    chroma_location = container.streams[0]->codecpar->chroma_location;
  }
  OfTrack track(size_t index) const { return index < tracks.size() ? tracks[index] : OfTrack(); }

  Tags tags;
  std::vector<OfTrack> tracks;
  SideData side_data;  // The side data and the siting are the video's.
  int chroma_location = AVCHROMA_LOC_UNSPECIFIED;
};

// Plain sound stands in for the other tracks, as their muxing would look into the packets.
bool add_stand_in(const AVStream& model, AVFormatContext& to) {
  AVStream* added = avformat_new_stream(&to, nullptr);
  if (added == nullptr) return false;
  AVStream& stream = *added;
  stream.disposition = model.disposition;
  stream.time_base = {1, 48000};
  av_dict_copy(&stream.metadata, model.metadata, 0);
  AVCodecParameters& codec = *stream.codecpar;
  if (model.index == 0) {
    stream.avg_frame_rate = model.avg_frame_rate;
    const bool is_copied = avcodec_parameters_copy(&codec, model.codecpar) >= 0;
    add_side_data(stream, side_data_of(model));
    return is_copied;
  }
  codec.codec_type = AVMEDIA_TYPE_AUDIO;
  codec.codec_id =
      av_match_name(to.oformat->name, "mpegts,mp4") != 0 ? AV_CODEC_ID_MP2 : AV_CODEC_ID_PCM_S16LE;
  codec.sample_rate = stream.time_base.den;
  av_channel_layout_default(&codec.ch_layout, 1);
  return true;
}

bool write_stand_ins(const AVFormatContext& model, AVFormatContext& to) {
  to.strict_std_compliance = model.strict_std_compliance;
  av_dict_copy(&to.metadata, model.metadata, 0);
  if (av_opt_copy(to.priv_data, model.priv_data) < 0) return false;
  for (const AVStream* stream : std::span(model.streams, model.nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_ATTACHMENT && !add_stand_in(*stream, to))
      return false;
  }
  const auto tracks = static_cast<int>(to.nb_streams);
  bool works = avformat_write_header(&to, nullptr) >= 0;
  for (int index = 0; works && index < tracks; ++index) {
    uint8_t silence[64] = {};
    const AvPacket packet = make_packet();
    packet->data = silence;
    packet->size = sizeof silence / 2;
    packet->stream_index = index;
    packet->pts = packet->dts = 0;
    packet->duration = 1;
    packet->flags = AV_PKT_FLAG_KEY;
    works = av_write_frame(&to, packet.get()) >= 0;
  }
  return works && av_write_trailer(&to) >= 0;
}

Metadata read_back(std::span<const uint8_t> bytes, const char* format) {
  const int descriptor = memfd_create("rehearsal", MFD_CLOEXEC);
  const InputFile file(descriptor, false);
  AVFormatContext* container = avformat_alloc_context();
  if (container == nullptr || file.io() == nullptr) throw std::bad_alloc();
  container->pb = file.io();
  const bool is_there =
      write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes) &&
      avformat_open_input(&container, "", av_find_input_format(format), nullptr) >= 0;
  Metadata found = is_there ? Metadata(*container) : Metadata();
  avformat_close_input(&container);
  return found;
}

// Gives the metadata that a reader will find.
Metadata rehearse(const AVFormatContext& model) {
  AVFormatContext* container = nullptr;
  if (model.oformat->audio_codec == AV_CODEC_ID_NONE ||
      avformat_alloc_output_context2(&container, model.oformat, nullptr, nullptr) < 0)
    return {};
  const bool is_written =
      avio_open_dyn_buf(&container->pb) >= 0 && write_stand_ins(model, *container);
  uint8_t* bytes = nullptr;
  const int size = avio_close_dyn_buf(container->pb, &bytes);
  avformat_free_context(container);
  Metadata found =
      is_written ? read_back({bytes, static_cast<size_t>(size)}, model.oformat->name) : Metadata();
  av_free(bytes);
  take_complaint();
  return found;
}

// Containers spell keys in their own ways, so it goes by the values.
std::vector<std::string> lost_tags(const Tags& given, const Tags& found, bool is_of_video = false) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : given) {
    // A timecode has a note of its own, and muxers make up the others.
    const bool is_routine =
        av_match_name(key.c_str(), "timecode,creation_time,software,file_package_umid") != 0 ||
        value.empty() || (key == "language" && (is_of_video || value == "und"));
    if (!is_routine && std::ranges::count(found, value, &Tags::value_type::second) == 0)
      keys.push_back(key);
  }
  return keys;
}

// ISO 639-2 has two codes for these, and MOV knows one of each pair.
const char* other_code_for(std::string_view language) {
  constexpr const char* kPairs[][2] = {
      {"alb", "sqi"}, {"arm", "hye"}, {"baq", "eus"}, {"bur", "mya"}, {"chi", "zho"},
      {"cze", "ces"}, {"dut", "nld"}, {"fre", "fra"}, {"geo", "kat"}, {"ger", "deu"},
      {"gre", "ell"}, {"ice", "isl"}, {"mac", "mkd"}, {"mao", "mri"}, {"may", "msa"},
      {"per", "fas"}, {"rum", "ron"}, {"slo", "slk"}, {"tib", "bod"}, {"wel", "cym"}};
  for (const auto& [first, second] : kPairs) {
    if (language == first) return second;
    if (language == second) return first;
  }
  return nullptr;
}

void adapt_to_mov(AVFormatContext& container, const Metadata& found) {
  const Metadata given(container);
  // Any key can go into Apple's newer kind of tags, but fewer programs read those.
  if (!lost_tags(given.tags, found.tags).empty())
    av_opt_set(container.priv_data, "movflags", "+use_metadata_tags", 0);
  for (size_t i = 0; i < given.tracks.size(); ++i) {
    AVDictionary** tags = &container.streams[i]->metadata;
    for (const std::string& key : lost_tags(given.tracks[i].tags, found.track(i).tags, i == 0)) {
      const std::string& value = given.tracks[i].tags.at(key);
      if (av_strcasecmp(key.c_str(), "title") == 0)
        av_dict_set(tags, "handler_name", value.c_str(), 0);
      const char* code = other_code_for(value);
      if (key == "language" && code != nullptr) av_dict_set(tags, "language", code, 0);
    }
  }
}

std::set<std::string> list_losses(const Labels& labels, const Metadata& given,
                                  const Metadata& found, bool holds_all_tags) {
  std::set<std::string> lost;
  const auto add_tags = [&](const char* prefix, const std::vector<std::string>& keys) {
    if (holds_all_tags) return;
    for (const std::string& key : keys) lost.insert(prefix + key);
  };
  add_tags("the tag ", lost_tags(given.tags, found.tags));
  for (size_t i = 0; i < given.tracks.size(); ++i) {
    add_tags("a track's ", lost_tags(given.tracks[i].tags, found.track(i).tags, i == 0));
    const unsigned flags = given.tracks[i].flags & ~found.track(i).flags & ~AV_DISPOSITION_DEFAULT;
    for (unsigned rest = flags; rest != 0; rest &= rest - 1) {
      const char* name = av_disposition_to_string(static_cast<int>(rest));
      lost.insert(fmt::format("a track's {} flag", name != nullptr ? name : "unknown"));
    }
  }
  for (const auto& [type, bytes] : labels.side_data) {
    if (type != AV_PKT_DATA_DISPLAYMATRIX && !found.side_data.contains(type))
      lost.insert("the " + side_data_name(type));
  }
  return lost;
}

bool loses_siting(const Track& track, const Metadata& found) {
  Labels read = track.labels;
  read.tags.chroma_location = found.chroma_location;
  const Chroma chroma = read.video.picture.chroma;
  const bool is_stated =
      track.input->states_centre_siting || track.labels.tags.chroma_location != AVCHROMA_LOC_CENTER;
  const Siting ours = track.labels.siting(), theirs = read.siting();
  const bool moves_across = chroma != Chroma::k444 && theirs.across != ours.across;
  const bool moves_down = chroma == Chroma::k420 && theirs.down != ours.down;
  return is_stated && (moves_across || moves_down);
}

}  // namespace

void fit_metadata(const Track& track, AVFormatContext& container, const Notify& notify,
                  const Notify& advise) {
  const std::string_view format = container.oformat->name;
  const bool is_matroska = format == "matroska";
  Metadata found;
  const auto losses = [&] {
    return list_losses(track.labels, Metadata(container), found, is_matroska);
  };
  if (losses().empty() && !loses_siting(track, found)) return;

  found = rehearse(container);
  if ((format == "mov" || format == "mp4") && !losses().empty()) {
    adapt_to_mov(container, found);
    found = rehearse(container);
  }
  if (const std::set<std::string> lost = losses(); !lost.empty())
    notify(fmt::format("this output cannot hold {}", fmt::join(lost, ", ")));
  if (loses_siting(track, found))
    advise(
        "this output cannot state the chroma siting, so players will take it for MPEG-2's; .mkv "
        "can");
}

}  // namespace wavebrook::media
