#include "app/options/link_options.h"
#include "app/output/encode_report.h"

namespace wavebrook::app {
namespace {

class SendCommand final : public Command {
 public:
  Options options() override {
    Options own = link_.declare();
    append(own, coding_.declare());
    own.push_back(printer_.declare_psnr());
    own.push_back(common_.declare_md5s());
    append(own, filters_.declare());
    Options options = common_.declare("", own);
    remove(options, {"-o,--output"});
    reword(options, {"--profile"}, "Only hq, as RTP carries no other");
    reword(options, {"--max-rate", "--buffer", "--gop"}, "Not allowed here, as it is for Dirac");
    reword(options, {"--bitrate"},
           "The highest bit rate, such as 200M; no frame exceeds its share");
    reword(options, {"--no-checksums"}, "Changes nothing, as RTP never carries the checksums");
    reword(options, {"--qindex"}, "Constant quality, from 0, the best, to 115");
    reword(options, {"--overwrite"}, "Replace the files of --sdp and --framemd5 if they exist");
    return options;
  }

  Status run() override {
    if (coding_.profile == "ld" || coding_.profile == "dirac")
      return bad_usage("RTP carries only High Quality VC-2, so `send` cannot take --profile {}",
                       *coding_.profile);
    const media::LinkDestination link = WB_TRY(link_.destination(common_.output.may_overwrite));
    if (link.sdp) WB_TRY(check_sdp_path(link.sdp->path));
    common_.output.path = name_of_link(link.options.to);
    common_.output.is_live = true;
    EncodeRequest request{WB_TRY(common_.request())};
    request.link = link;
    request.filters = WB_TRY(filters_.filters());
    WB_TRY(coding_.apply(request));
    printer_.attach_to(request);

    Console console(common_.report.is_quiet);
    const PendingDevice device = WB_TRY(common_.device.start());
    const EncodeReport report = WB_TRY(encode(request, device, console.observer()));
    const rtp::SendCounts& sent = report.sent;
    printer_.print(request, coding_, report,
                   {{"packets", sent.video_packets},
                    {"fec_packets", sent.fec_packets},
                    {"sound_packets", sent.sound_packets}},
                   console);
    return {};
  }

 private:
  Status check_sdp_path(const std::string& path) const {
    if (path == "-" && common_.report.is_json)
      return bad_usage("--json and --sdp - cannot share standard output");
    return media::Destination{path, true}.check_beside(common_.input);
  }

  TranscodeOptions common_;
  SendingOptions link_;
  CodingOptions coding_;
  FilterOptions filters_;
  EncodePrinter printer_{common_};
};

}  // namespace

std::unique_ptr<Command> make_send_command() { return std::make_unique<SendCommand>(); }

}  // namespace wavebrook::app
