#include "app/commands/transcode_command.h"
#include "codec/jobs/options/link_options.h"
#include "codec/jobs/record.h"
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
          {"slices_concealed", counts.slices_concealed},
          {"frames_concealed", counts.frames_concealed},
          {"frames_dropped", counts.frames_dropped},
          {"senders", counts.senders}};
}

class ReceiveCommand final : public TranscodeCommand {
 public:
  Options options() override {
    Options own = link_.declare();
    append(own, {{"--sound", "", &takes_sound_, "Also listen for sound, on ports + 1, + 6 and + 7"},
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
    WB_TRY(prepare());
    TranscodeRequest request = WB_TRY(given_.picture_request());
    const std::string& path = request.output.path;
    Result<media::SinkKind> recording = media::find_sink(path, media::Content::kCoded);
    const bool records = recording.ok() && path != "-" && !request.pictures.codec;
    WB_TRY(check_output(request, records));

    options.wants_sound = records && recording.value().has_tracks;
    options.stop = request.hints.stop;
    const std::shared_ptr<rtp::Receiver> receiver =
        WB_TRY(rtp::Receiver::open(std::move(options), observer.notify));
    request.hints.link = receiver;
    console.say(fmt::format("Listening on {}", request.input));
    observer.on_progress = [&](Progress progress) {
      progress.detail = loss_text(receiver->counts());
      console.show_progress(progress);
    };
    const TranscodeReport report =
        WB_TRY(records ? record(request, !skips_checksums_, observer) : decode(request, observer));
    const rtp::ReceiveCounts counts = receiver->counts();
    print_report(given_, report_.is_json, report, "", counts_json(counts), console);
    console.say(loss_text(counts));
    if (counts.invalid + counts.foreign > 0)
      console.say(fmt::format("Dropped {} invalid packets, and {} from other senders",
                              counts.invalid, counts.foreign));
    return {};
  }

 private:
  Result<rtp::ReceiveOptions> receive_options(const Notify& notify) const {
    constexpr double kMaxTimeout = 1e8;
    if (timeout_ && !(*timeout_ > 0 && *timeout_ <= kMaxTimeout))
      return bad_usage("--timeout takes seconds above 0, not {}", *timeout_);
    rtp::ReceiveOptions options = WB_TRY(link_.options(notify));
    if (takes_sound_ && options.link.sound.empty()) options.link.add_sound_ports();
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

  Result<TranscodeReport> decode(const TranscodeRequest& request, const Observer& observer) {
    const PendingDevice device = WB_TRY(given_.device.start());
    WB_TRY(device.get());
    return render(request, device, observer, true);
  }

  ListeningOptions link_;
  std::optional<double> timeout_;
  bool takes_sound_ = false;
  bool skips_checksums_ = false;
};

}  // namespace

std::unique_ptr<Command> make_receive_command() { return std::make_unique<ReceiveCommand>(); }

}  // namespace wavebrook::app
