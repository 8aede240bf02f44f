#include "app/commands/transcode_command.h"
#include "codec/jobs/options/link_options.h"
#include "codec/jobs/recording/record.h"
#include "codec/jobs/render.h"

namespace wavebrook::app {
namespace {

std::string loss_text(const rtp::ReceiveCounts& counts) {
  return fmt::format("{} packets lost, {} late, {} repaired; {} slices concealed", counts.lost,
                     counts.late, counts.repaired, counts.slices_concealed);
}

Json counts_json(const rtp::ReceiveCounts& counts) {
  return {{"packets", counts.packets},
          {"packets_lost", counts.lost},
          {"packets_late", counts.late},
          {"packets_repaired", counts.repaired},
          {"packets_repeated", counts.repeated},
          {"packets_invalid", counts.invalid},
          {"packets_foreign", counts.foreign},
          {"packets_rejected", counts.rejected},
          {"packets_replayed", counts.replayed},
          {"packets_public", counts.from_public},
          {"sound_packets_lost", counts.sound_lost},
          {"slices_concealed", counts.slices_concealed},
          {"frames_concealed", counts.frames_concealed},
          {"frames_missing", counts.frames_missing},
          {"frames_dropped", counts.frames_dropped},
          {"senders", counts.senders}};
}

// Speaks once a second, whether or not any frame comes.
void watch_link(const std::stop_token& stop, const rtp::Receiver& receiver, bool is_json,
                Console& console) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  const rtp::Time start = rtp::Clock::now();
  std::string_view earlier_cause;
  for (int64_t seconds = 1;; ++seconds) {
    never.wait_until(lock, stop, start + std::chrono::seconds(seconds), [] { return false; });
    if (stop.stop_requested()) return;
    const rtp::ReceiveCounts counts = receiver.counts();
    // A cause that lasts less than a second is no reason to speak.
    if (!earlier_cause.empty() && counts.why_unheard() == earlier_cause)
      console.notice(std::string(earlier_cause));
    earlier_cause = counts.why_unheard();
    if (!is_json) continue;
    Json line = {{"seconds", seconds}};
    line.update(counts_json(counts));
    // Unlike fmt::print(), this does not throw if nobody reads the lines any more.
    std::fputs((to_text(line) + "\n").c_str(), stderr);
  }
}

class ReceiveCommand final : public TranscodeCommand {
 public:
  Options options() override {
    Options own = link_.declare();
    append(own,
           {{"--sound", "", &asks_for_sound_, "Take the sound, which is the default"},
            {"--segment", "SECONDS", &segment_, "Start a new, numbered file after each such time"},
            {"--timeout", "SECONDS", &timeout_, "Stop when no packet has come for this long"},
            {"--no-checksums", "", &skips_checksums_,
             "Record without the checksums that `verify` needs"}});
    Options options =
        without(declare_for_pictures(own),
                {"input", "program", "start", "size", "input-pix-fmt", "rate", "decoder",
                 "performance", "live", "channels", "keep-location", "input-matrix", "input-range",
                 "input-primaries", "input-transfer", "input-aspect"});
    reword(
        options, "output",
        "The output: a recording as for `encode`, or by any other name pictures as for `decode`");
    reword(options, "strict", "Fail as soon as anything is lost");
    reword(options, "pix-fmt", "Convert pictures to this format, such as yuv422p10");
    return options;
  }

  Status run() override {
    Console console(report_.is_quiet);
    Observer observer = console.observer();
    rtp::ReceiveOptions options = WB_TRY(receive_options(observer.notify));
    given_.input = name_of_link(options.link.video);
    given_.output.is_live = true;
    const std::string name = given_.output.path;
    // The checks of the output go by the first segment's name.
    if (int64_t number = 0; segment_) given_.output.path = next_file_name(given_.output, number);
    WB_TRY(prepare());
    TranscodeRequest request = WB_TRY(given_.picture_request());
    const std::string& path = request.output.path;
    const bool records = media::find_sink(path, media::Content::kCoded).ok() && path != "-" &&
                         !request.pictures.codec;
    if (segment_ && (!records || name == "-"))
      return bad_usage("--segment goes with a recording, whose name ends in {}",
                       media::list_extensions(media::Content::kCoded));
    WB_TRY(check_output(request, records));
    Result<media::SinkKind> kind =
        media::find_sink(path, records ? media::Content::kCoded : media::Content::kPictures);
    request.output.path = given_.output.path = name;

    options.takes_sound &= kind.ok() && kind.value().has_tracks;
    options.stop = request.hints.stop;
    const std::shared_ptr<rtp::Receiver> receiver =
        WB_TRY(rtp::Receiver::open(std::move(options), observer.notify));
    request.hints.link = receiver;
    console.say(fmt::format("Listening on {}", request.input));
    observer.on_progress = [&](Progress progress) {
      progress.detail = loss_text(receiver->counts());
      console.show_progress(progress);
    };
    // A progress bar would run into the lines of JSON.
    if (report_.is_json) observer.on_progress = nullptr;
    std::jthread watch(watch_link, std::cref(*receiver), report_.is_json, std::ref(console));
    const RecordingReport report =
        WB_TRY(records ? record(request, {!skips_checksums_, segment_}, observer)
                       : decode(request, observer));
    watch = {};
    const rtp::ReceiveCounts counts = receiver->counts();
    Json more = counts_json(counts);
    if (records) more["files"] = report.files;
    print_report(given_, report_.is_json, report, "", more, console);
    console.say(loss_text(counts));
    const int64_t strangers = counts.foreign + counts.from_public;
    if (counts.invalid + strangers > 0)
      console.say(fmt::format("Dropped {} invalid packets, and {} from other senders",
                              counts.invalid, strangers));
    if (counts.rejected + counts.replayed > 0)
      console.say(fmt::format("Dropped {} packets without the key, and {} replays", counts.rejected,
                              counts.replayed));
    return {};
  }

 private:
  Result<rtp::ReceiveOptions> receive_options(const Notify& notify) const {
    constexpr double kMinSegment = 0.1, kMaxSeconds = 1e8;
    if (timeout_ && !(*timeout_ > 0 && *timeout_ <= kMaxSeconds))
      return bad_usage("--timeout takes seconds above 0, not {}", *timeout_);
    if (segment_ && !(*segment_ >= kMinSegment && *segment_ <= kMaxSeconds))
      return bad_usage("--segment takes seconds from {} on, not {}", kMinSegment, *segment_);
    rtp::ReceiveOptions options = WB_TRY(link_.options(notify));
    if (asks_for_sound_ && !options.takes_sound)
      return bad_usage("give either --sound or --no-sound");
    if (timeout_) options.timeout = rtp::Seconds(*timeout_);
    return options;
  }

  // The first frame may be hours away, so all that can be refused is refused now.
  static Status check_output(const TranscodeRequest& request, bool records) {
    const media::PictureRequest& pictures = request.pictures;
    const bool needs_decoding = request.pixel_format || pictures.format ||
                                pictures.restores_source || pictures.is_raw || request.md5_path ||
                                request.checker;
    if (records && needs_decoding)
      return bad_usage(
          "a recording is not decoded, so it takes none of --pix-fmt, --raw, --framemd5 and -e");
    if (records && pictures.crf) return bad_usage("--crf goes with .mp4");
    if (records && !pictures.codec_options.empty())
      return bad_usage("--codec-option goes with --codec");
    const std::string& path = request.output.path;
    if (!records && !pictures.is_raw && !media::find_sink(path, media::Content::kPictures).ok())
      return bad_usage("{}: the output's name must end in {} for a recording, or in {}, or be -",
                       path, media::list_extensions(media::Content::kCoded),
                       media::list_extensions(media::Content::kPictures));
    if (!records) WB_TRY(about(path, media::PictureOutput::create(request.output, pictures)));
    return about(path, media::StagedFile::create(request.output)).status();
  }

  Result<RecordingReport> decode(const TranscodeRequest& request, const Observer& observer) {
    const PendingDevice device = WB_TRY(given_.device.start());
    WB_TRY(device.get());
    return RecordingReport{WB_TRY(render(request, device, observer, true))};
  }

  ListeningOptions link_;
  std::optional<double> timeout_, segment_;
  bool asks_for_sound_ = false;
  bool skips_checksums_ = false;
};

}  // namespace

std::unique_ptr<Command> make_receive_command() { return std::make_unique<ReceiveCommand>(); }

}  // namespace wavebrook::app
