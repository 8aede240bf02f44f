#include "app/commands/transcode_command.h"
#include "app/output/encode_report.h"
#include "codec/jobs/options/link_options.h"

namespace wavebrook::app {
namespace {

class SendCommand final : public TranscodeCommand {
 public:
  Options options() override {
    Options own = link_.declare();
    append(own, given_.coding.declare());
    own.push_back(printer_.declare_psnr());
    own.push_back(given_.declare_md5s());
    append(own, given_.filters.declare());
    Options options = without(declare("", own),
                              {"output", "profile", "max-rate", "buffer", "gop", "no-checksums"});
    reword(options, "bitrate", "The highest bit rate, such as 200M; no frame exceeds its share");
    reword(options, "qindex", "Constant quality, from 0, the best, to 115");
    reword(options, "overwrite", "Replace the files of --sdp and --framemd5 if they exist");
    return options;
  }

  Status run() override {
    const media::LinkDestination link = WB_TRY(link_.destination(given_.output.may_overwrite));
    if (link.sdp) WB_TRY(check_sdp_path(link.sdp->path));
    given_.output.path = name_of_link(link.options.to);
    given_.output.is_live = true;
    WB_TRY(prepare());
    EncodeRequest request = WB_TRY(given_.encode_request());
    request.link = link;
    printer_.attach_to(request);

    Console console(report_.is_quiet);
    const PendingDevice device = WB_TRY(given_.device.start());
    const EncodeReport report = WB_TRY(encode(request, device, console.observer()));
    const rtp::SendCounts& sent = report.sent;
    printer_.print(request, report,
                   {{"packets", sent.video_packets},
                    {"fec_packets", sent.fec_packets},
                    {"sound_packets", sent.sound_packets}},
                   console);
    return {};
  }

 private:
  Status check_sdp_path(const std::string& path) const {
    if (path == "-" && report_.is_json)
      return bad_usage("--json and --sdp - cannot share standard output");
    return media::Destination{path, true}.check_beside(given_.input);
  }

  SendingOptions link_;
  EncodePrinter printer_{given_, report_};
};

}  // namespace

std::unique_ptr<Command> make_send_command() { return std::make_unique<SendCommand>(); }

}  // namespace wavebrook::app
