#include "codec/jobs/parts/join.h"

#include <cmath>

#include "codec/dirac/encode/gop.h"
#include "codec/dirac/encode/packetiser.h"
#include "codec/jobs/folders.h"
#include "codec/jobs/parts/parts.h"

namespace wavebrook {
namespace {

struct PartFile {
  std::string path;
  PartManifest manifest;
  bool lacks_checksums;
};

// Puts the parts in order. They must belong together, and all be there.
Result<std::vector<PartFile>> gather_parts(const std::vector<std::string>& paths) {
  std::vector<PartFile> parts;
  for (const std::string& path : paths) {
    const auto reader = WB_TRY(about(path, PartReader::open(path)));
    const PartManifest& manifest = reader->manifest();
    parts.push_back({path, manifest, reader->lacks_checksums()});
    const PartFile& model = parts.front();
    if (!manifest.has_job_of(model.manifest)) {
      return failure(
          "{} and {} do not belong together: they differ in source, options or number of parts",
          model.path, path);
    }
  }
  std::ranges::stable_sort(parts, {}, [](const PartFile& part) { return part.manifest.number; });
  const int count = parts.at(0).manifest.count;
  for (int i = 0; i < std::max<int64_t>(count, std::ssize(parts)); ++i) {
    const int number = i < std::ssize(parts) ? parts[i].manifest.number : count + 1;
    if (number <= i)
      return failure("part {} is given twice: as {} and as {}", number, parts[i - 1].path,
                     parts[i].path);
    if (number > i + 1) return failure("part {} of {} is missing", i + 1, count);
  }
  return parts;
}

// Gives the source's labels and other tracks. Its video is read past, and not decoded.
class SourceTracks {
 public:
  Status open(const JoinRequest& request, const PartManifest& manifest, bool is_bare,
              const Notify& notify) {
    track.labels = media::labels_of(manifest.video);
    const std::string path = request.source.value_or(manifest.source);
    if (manifest.source_bytes > 0 && size_of_source(path) != manifest.source_bytes) {
      if (!is_bare) {
        return failure(
            "the source {} is missing or has changed, and its sound is needed; --source says where "
            "it is",
            path);
      }
    } else if (manifest.source_bytes > 0) {
      WB_TRY(request.output.check_beside(path));
      media::InputHints hints{.programme = manifest.programme};
      track.labels = WB_TRY(Source::open({path, hints}, ignore_notice))->track().labels;
      hints = request.hints;
      hints.programme = manifest.programme;
      hints.keeps_headers = true;
      input_ = WB_TRY(about(path, media::Input::open(path, notify, hints)));
      input_->report_losses(notify);
      path_ = path;
      track.input = &input_->info();
      track.clock_start = input_->info().clock_start;
      // Some tags come from the first frame.
      read_through(0);
    }
    VideoFormat video = manifest.video;
    // The parts of earlier releases had no number for P3.
    if (track.labels.video.colour.primaries == Primaries::kP3 && !manifest.has_new_primaries)
      video.colour.primaries = Primaries::kP3;
    track.labels.relabel(video);
    if (manifest.is_upright) track.labels.forget_rotation();
    track.time_base = manifest.time_base;
    track.origin = manifest.origin;
    return {};
  }

  // Gives the packets that start before the frame at `pts` ends; without one, all that are left.
  std::vector<media::AvPacket> take_through(std::optional<int64_t> pts) {
    if (!pts) return take_before(INFINITY);
    const int64_t end = *pts + media::frame_duration(track);
    return take_before(static_cast<double>(end) * track.time_base.value());
  }
  void skip_to(int64_t pts) {
    const double end = static_cast<double>(pts) * track.time_base.value();
    for (double step = -INFINITY; input_ && step < end;) {
      step = std::min(end, std::max(reached_, 0.0) + 1);
      read_through(step);
      input_->skip_other_packets(step);
    }
  }

  Status status() const {
    if (!input_) return {};
    input_->report_wrong_crcs();
    return input_->status().about(path_);
  }

  media::Track track;

 private:
  std::vector<media::AvPacket> take_before(double seconds) {
    if (!input_) return {};
    read_through(seconds);
    return input_->take_other_packets(seconds);
  }
  void read_through(double seconds) {
    while (reached_ < seconds + media::kInterleavingSeconds) {
      const media::VideoRead read = input_->read_and_accept();
      const double ticks =
          read.packet ? static_cast<double>(media::pts_of(*read.packet).value_or(0)) : INFINITY;
      reached_ = std::max(reached_, ticks * input_->info().time_base.value());
    }
  }

  std::string path_;
  std::unique_ptr<media::Input> input_;
  double reached_ = -INFINITY;
};

class Joiner {
 public:
  Joiner(const JoinRequest& request, Notices& notices) : request_(request), notices_(notices) {}

  Result<JoinReport> run(std::span<const PartFile> parts, const media::SinkKind& kind) {
    manifest_ = parts[0].manifest;
    WB_TRY(tracks_.open(request_, manifest_, kind.is_bare_stream(), notices_.notifiers().loss));
    keeps_checksums_ = std::ranges::none_of(parts, &PartFile::lacks_checksums);
    for (const PartFile& part : parts) WB_TRY(add_part(part));
    WB_TRY(write_gop());
    if (!output_) return failure("the parts hold no frame");
    WB_TRY(output_->end(last_duration_).about(request_.output.path));
    if (!manifest_.is_limited)
      WB_TRY(output_->write_others(tracks_.take_through(std::nullopt)).about(request_.output.path));
    WB_TRY(tracks_.status());
    WB_TRY(notices_.check());
    const int64_t bytes = WB_TRY(about(request_.output.path, output_->finish()));
    return JoinReport{manifest_.video, frames_, bytes};
  }

 private:
  Status add_part(const PartFile& part) {
    const auto reader = WB_TRY(about(part.path, PartReader::open(part.path)));
    const int64_t first = frames_;
    while (std::optional<PartFrame> frame = WB_TRY(about(part.path, reader->next()))) {
      if (part.manifest.first_frame != first || frame->timing.dts <= last_dts_) {
        return failure(
            "{}: it does not start where the part before it ends; the source may be damaged",
            part.path);
      }
      last_dts_ = frame->timing.dts;
      const bool is_key = code_of(frame->units) == ParseCode::kSequenceHeader;
      if (is_key) WB_TRY(write_gop());
      frame->timing.is_key = is_key;
      if (!keeps_checksums_) drop_checksums(frame->units);
      gop_.push_back(std::move(*frame));
      ++frames_;
    }
    if (reader->last_duration()) last_duration_ = reader->last_duration();
    return {};
  }

  void drop_checksums(std::vector<uint8_t>& units) {
    for (const std::span<uint8_t> unit : units_of(units)) {
      if (!read_checksum_list(unit)) continue;
      notices_.notifiers().loss("some parts have no checksums, so the result has none");
      const auto start = units.begin() + (unit.data() - units.data());
      units.erase(start, start + std::ssize(unit));
      return;
    }
  }

  Status write_gop() {
    if (gop_.empty()) return {};
    if (!output_) WB_TRY(open_output());
    if (packetiser_) WB_TRY(repacketise(*packetiser_));
    const std::string& path = request_.output.path;
    for (PartFrame& frame : gop_) {
      WB_TRY(output_->write_others(tracks_.take_through(frame.timing.dts)).about(path));
      WB_TRY(output_->write(frame.units, frame.timing, nullptr).about(path));
    }
    gop_.clear();
    return tracks_.status();
  }

  Status open_output() {
    const auto parsed =
        WB_TRY(read_sequence_header(std::span(gop_[0].units).subspan(ParseInfo::kSize)));
    const Sequence sequence = WB_TRY(read_preamble(gop_[0].units));
    media::CodedStream coded{WB_TRY(interpret(parsed.header)).video,
                             dirac::reorder_delay(manifest_.gop)};
    std::vector<uint8_t> preamble;
    for (const std::span<uint8_t> unit : units_of(gop_[0].units)) {
      if (is_any_picture(code_of(unit)) || is_sealed(unit)) break;
      preamble.insert(preamble.end(), unit.begin(), unit.end());
    }
    coded.is_rgb = sequence.is_rgb();
    coded.has_colour_label = coded.video != sequence.video;
    if (coded.is_rgb) tracks_.track.labels.keep_as_rgb();
    if (parsed.header.is_dirac()) packetiser_.emplace(preamble, keeps_checksums_);
    tracks_.track.first_pts = gop_[0].timing.dts;
    output_ =
        WB_TRY(about(request_.output.path, media::CodedOutput::open(request_.output, tracks_.track,
                                                                    coded, notices_.notifiers())));
    if (manifest_.origin != 0) tracks_.skip_to(gop_[0].timing.dts);
    WB_TRY(notices_.check());
    notices_.release();
    return {};
  }

  // A GOP retires the references that the one before it has left, of which its part knew nothing.
  Status repacketise(dirac::Packetiser& packetiser) {
    std::vector<std::span<const uint8_t>> units;
    units.reserve(gop_.size());
    for (PartFrame& frame : gop_) units.emplace_back(units_of(frame.units).back());
    std::vector<dirac::PictureUnits> packets =
        packetiser.packetise(WB_TRY(dirac::read_gop(units)), frames_ - std::ssize(gop_));
    for (size_t i = 0; i < gop_.size(); ++i) gop_[i].units = std::move(packets[i].bytes);
    return {};
  }

  const JoinRequest& request_;
  Notices& notices_;
  PartManifest manifest_;
  SourceTracks tracks_;
  std::unique_ptr<media::CodedOutput> output_;
  bool keeps_checksums_ = false;
  std::optional<dirac::Packetiser> packetiser_;  // VC-2 needs none.
  std::vector<PartFrame> gop_;
  int64_t frames_ = 0;
  std::optional<int64_t> last_dts_, last_duration_;
};

}  // namespace

Result<JoinReport> join(const JoinRequest& request, const Notify& notify) {
  const std::string& path = request.output.path;
  const media::SinkKind kind = WB_TRY(about(path, media::find_sink(path, media::Content::kCoded)));
  for (const std::string& part : request.parts) WB_TRY(request.output.check_beside(part));
  const std::vector<PartFile> parts = WB_TRY(gather_parts(request.parts));
  const auto run = [&](const JoinRequest& attempt) {
    Notices notices(notify, request.is_strict);
    return Joiner(attempt, notices).run(parts, kind);
  };
  return with_other_tracks(request, kind.has_tracks, run);
}

}  // namespace wavebrook
