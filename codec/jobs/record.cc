#include "codec/jobs/record.h"

#include <cmath>
#include <thread>

#include "codec/media/output/coded_output.h"
#include "codec/pipeline/notices.h"
#include "codec/syntax/checksums.h"
#include "codec/syntax/preamble.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace {

class Recorder {
 public:
  Recorder(const TranscodeRequest& request, bool adds_checksums, const Observer& observer)
      : request_(request),
        adds_checksums_(adds_checksums),
        observer_(observer),
        notices_(observer.notify, request.is_strict) {}

  Result<TranscodeReport> run() {
    media::InputHints hints = request_.hints;
    hints.copies_tracks = true;
    auto opened = media::Input::open(request_.input, notices_.notifiers().loss, hints);
    WB_TRY(hints.unless_stopped(opened.status()).about(request_.input));
    input_ = std::move(opened).value();
    input_->report_losses(notices_.notifiers().loss);
    notices_.release();
    const Status status = copy_all();
    if (!output_) return status;
    report_.bytes = WB_TRY(finish_sink(*output_, request_.output, status));
    return report_;
  }

 private:
  Status copy_all() {
    stopwatch_ = {};
    while (const auto packet = WB_TRY(about(request_.input, input_->next()))) {
      const int64_t pts = media::pts_of(**packet).value();
      WB_TRY(copy_frame(media::bytes_of(**packet), pts).about(request_.output.path));
      WB_TRY(copy_sound(seconds_after(pts)));
      ++report_.frames;
      report_.seconds = stopwatch_.seconds();
      WB_TRY(observer_.tell({report_.frames, std::nullopt, report_.seconds}));
      if (report_.frames == request_.frame_limit) return end_at(seconds_after(pts));
    }
    WB_TRY(output_->end(std::nullopt).about(request_.output.path));
    return copy_sound(INFINITY);
  }

  double seconds_after(int64_t pts) const {
    return static_cast<double>(pts) * input_->info().time_base.value() +
           report_.video.frame_rate.inverse().value();
  }

  Status copy_sound(double before_seconds) {
    WB_TRY(output_->write_others(input_->take_other_packets(before_seconds))
               .about(request_.output.path));
    return notices_.check().about(request_.input);
  }

  // The last frame's sound is still on its way. What comes after it is no part of the recording,
  // and its losses do not count.
  Status end_at(double seconds) {
    constexpr std::chrono::milliseconds kSoundLag(150);
    WB_TRY(output_->end(std::nullopt).about(request_.output.path));
    if (!input_->info().has_sound()) return {};
    std::this_thread::sleep_for(kSoundLag);
    input_->report_losses(ignore_notice);
    input_->interrupt();
    while (WB_TRY(about(request_.input, input_->next()))) continue;
    return copy_sound(seconds);
  }

  Status copy_frame(std::span<const uint8_t> bytes, int64_t pts) {
    const bool has_new_format = code_of(bytes) == ParseCode::kEndOfSequence;
    const auto units = with_checksums(bytes.subspan(has_new_format ? ParseInfo::kSize : 0));
    if (!output_) WB_TRY(open_output(*units));
    if (has_new_format) {
      WB_TRY(output_->end(std::nullopt));
      notices_.notifiers().advice(fmt::format(
          "the format changes after {} frames; all is recorded, but players may keep to the first",
          report_.frames));
    }
    return output_->write(*units, {pts, pts}, units);
  }

  std::shared_ptr<std::vector<uint8_t>> with_checksums(std::span<const uint8_t> bytes) {
    std::shared_ptr<std::vector<uint8_t>> units = pool_.take();
    units->assign(bytes.begin(), bytes.end());
    if (!adds_checksums_) return units;
    std::vector<std::span<uint8_t>> pictures = units_of(*units);
    std::erase_if(pictures, [](std::span<uint8_t> unit) { return !is_picture(code_of(unit)); });
    std::vector<uint8_t> list;
    reserve_checksums(static_cast<int>(pictures.size()), list);
    units->insert(units->begin() + (pictures[0].data() - units->data()), list.begin(), list.end());
    fill_checksums({{std::span(*units)}});
    return units;
  }

  Status open_output(std::span<uint8_t> units) {
    const Sequence sequence = WB_TRY(read_preamble(units));
    const auto parsed = WB_TRY(read_sequence_header(units.subspan(ParseInfo::kSize)));
    const VideoFormat in_header = WB_TRY(interpret(parsed.header)).video;
    media::Track track{media::labels_of(input_->info(), sequence), input_->info().time_base,
                       &input_->info()};
    if (sequence.is_rgb()) track.labels.keep_as_rgb();
    report_.video = track.labels.video;
    output_ = WB_TRY(media::CodedOutput::open(
        request_.output, track, {in_header, 0, sequence.is_rgb(), in_header != sequence.video},
        notices_.notifiers()));
    return {};
  }

  const TranscodeRequest& request_;
  bool adds_checksums_;
  const Observer& observer_;
  Notices notices_;
  Stopwatch stopwatch_;  // The stopwatch starts with the first frame.
  Pool<std::vector<uint8_t>> pool_;
  std::unique_ptr<media::Input> input_;
  std::unique_ptr<media::CodedOutput> output_;
  TranscodeReport report_;
};

}  // namespace

Result<TranscodeReport> record(const TranscodeRequest& request, bool adds_checksums,
                               const Observer& observer) {
  return Recorder(request, adds_checksums, observer).run();
}

}  // namespace wavebrook
