#include "codec/jobs/options/link_options.h"
#include "codec/terminal/console.h"
#include "codec/terminal/parser.h"
#include "codec/terminal/program.h"
#include "ui/monitor_view.h"
#include "ui/viewer.h"

namespace wavebrook::ui {
namespace {

// Dear ImGui takes a few drawings to settle after an event. While work goes on, one will do.
constexpr int kDrawingsPerEvent = 3;

class Launch {
 public:
  Options options() {
    Options options = {
        {"input", "FILE", &input_, "A video, or - or a named pipe to watch it live"},
        {"second", "FILE", &second_, "A second video: the first is then A, and this one B"},
        {"--original", "FILE", &original_,
         "The video that the input was made from, to measure against"},
        {"-o,--output", "FILE", &output_, "Export to this file at once"}};
    for (const Options& more : {settings_.coding.declare(), settings_.filters.declare(),
                                settings_.frames.declare(), exporting_.pictures.declare()})
      append(options, more);
    append(options, link_.declare());
    append(options, device_.declare());
    append(
        options,
        {{"--overwrite", "", &may_overwrite_, "Replace the output or the screenshot if it exists"},
         {"--at", "N", &frame_, "The frame to show first", {0, INT32_MAX}},
         {"--offset",
          "N",
          &offset_,
          "The frame of A and of the original that goes with B's first",
          {-INT32_MAX, INT32_MAX}},
         {"--view", "NAME", &view_,
          "source, filtered, decoded (default), difference, subbands, kernels, stereo or curve"},
         {"--compare", "NAME", &comparison_, "wipe, pair, flicker or none"},
         {"--plane", "NAME", &plane_, "Show only y, cb or cr"},
         {"--kernel", "NAME", &kernel_, "Start in the Kernels view, with this kernel"},
         {"--overlay", "NAME", &shading_, "blocks, bytes or quantiser"},
         {"--motion", "", &look_.shows_motion, "Show motion vectors"},
         {"--scale", "FACTOR", &scale_,
          "The size of text and controls, 1 to 4 (default: the screen's)"},
         {"--screenshot", "FILE", &screenshot_,
          "Save the window as PNG once it has settled, and exit"}});
    return options;
  }

  Status run() {
    WB_TRY(check_options());
    if (link_.is_given() || (input_ && media::is_pipe(*input_))) return monitor();
    const std::unique_ptr<Window> window = WB_TRY(Window::open(scale_));
    Session session(Window::wake);
    session.b.settings = settings_;
    session.backend = backend_;
    session.gpu_index = device_.gpu_index();
    session.keeps_recent_files = !screenshot_;
    session.look = look_;
    session.frame = frame_.value_or(0);
    if (input_) session.open(second_.value_or(*input_));
    if (input_ && second_) session.open_as_a(*input_);
    if (original_) session.attach_original(*original_);
    if (comparison_ || look_.studies()) session.look.comparison = look_.comparison;
    session.offset = offset_.value_or(0);
    session.exporting = exporting_;
    session.pass_changes_on();
    if (output_) session.start_export({*output_, may_overwrite_});
    return show(*window, session);
  }

 private:
  Status check_options() {
    if (output_ && (!input_ || output_ == "-"))
      return bad_usage("-o needs an input, and must name a file");
    if (scale_ && !(*scale_ >= 1 && *scale_ <= 4)) return bad_usage("--scale must be 1 to 4");
    if (original_ && !input_) return bad_usage("--original needs an input");
    WB_TRY(choose_look());
    if (!spell(exporting_.pictures.declare()).empty())
      exporting_.form = ExportSettings::Form::kPictures;
    if (settings_.coding.is_ffv1()) {
      exporting_.form = ExportSettings::Form::kMaster;
      settings_.coding = {};
    }
    if (settings_.filters.chain) look_.tab = Tab::kFilters;
    const EncodeRequest request = WB_TRY(settings_.request("", {output_.value_or("")}));
    settings_.inspects =
        !output_ && !settings_.filters.chain && spell(settings_.coding.declare()).empty();
    settings_.coding.profile = profile_of(request.settings);
    backend_ = WB_TRY(device_.backend());
    for (const auto& read : {input_, second_, original_}) {
      if (screenshot_)
        WB_TRY((media::Destination{*screenshot_, may_overwrite_}.check_beside(read.value_or(""))));
    }
    return {};
  }

  Status choose_look() {
    look_.view =
        static_cast<View>(WB_TRY(find_name("view", view_.value_or(kernel_ ? "kernels" : "decoded"),
                                           {"source", "filtered", "decoded", "difference",
                                            "subbands", "kernels", "stereo", "curve"})));
    look_.comparison = static_cast<Comparison>(WB_TRY(find_name(
        "comparison", comparison_.value_or("none"), {"none", "wipe", "pair", "flicker"})));
    look_.shading = static_cast<Shading>(WB_TRY(
        find_name("overlay", shading_.value_or("none"), {"none", "blocks", "bytes", "quantiser"})));
    if (plane_) look_.plane = WB_TRY(find_name("plane", *plane_, {"y", "cb", "cr"}));
    if (kernel_)
      look_.study.kernel_number = WB_TRY(find_name("kernel", *kernel_, names_of(kernels())));
    return {};
  }

  Status show(Window& window, Session& session) const {
    Viewer viewer(session);
    for (int drawings = kDrawingsPerEvent; !window.is_closing() && !viewer.wants_to_quit();) {
      const bool was_settled = session.is_settled();
      viewer.save_asked_frame();
      session.update();
      viewer.draw(window.begin_drawing());
      session.pass_changes_on();
      window.finish_drawing();
      drawings = !session.is_settled() || session.is_playing ? 0
                 : was_settled                               ? drawings - 1
                                                             : kDrawingsPerEvent;
      if (screenshot_ && session.is_settled() && drawings <= 0)
        return finish(window, session, *screenshot_);
      window.show();
      session.note_shown();
      window.set_title(viewer.title());
      window.set_fullscreen(viewer.wants_fullscreen());
      const Events& events = window.wait(
          drawings > 0 || viewer.can_save_frame() ? 0 : session.seconds_to_next_frame());
      if (drawings <= 0 || !events.keys.empty() || events.is_resized) drawings = kDrawingsPerEvent;
    }
    // The work in hand may take a moment to stop.
    window.hide();
    return {};
  }

  Result<SourceRequest> open_live_input() {
    if (output_ || second_ || original_ || (link_.is_given() && input_) || !settings_.inspects)
      return bad_usage(
          "a pipe or a link is shown as it comes, without another input, -o, filters or coding "
          "options");
    TranscodeRequest request;
    WB_TRY(settings_.frames.apply(request));
    if (!link_.is_given()) return SourceRequest{input_.value(), request.hints};
    Console console(false);
    const Notify notify = console.observer().notify;
    rtp::ReceiveOptions options = WB_TRY(link_.options(notify));
    options.is_monitor = true;
    SourceRequest source{name_of_link(options.link.video)};
    source.hints.link = WB_TRY(rtp::Receiver::open(options, notify));
    if (!shading_) look_.shading = Shading::kConcealed;
    return source;
  }

  Status monitor() {
    constexpr double kSecondsBetweenReadings = 0.25;
    const SourceRequest source = WB_TRY(open_live_input());
    const std::unique_ptr<Window> window = WB_TRY(Window::open(scale_));
    preview::Monitor monitor(source, {backend_, device_.gpu_index()}, Window::wake);
    MonitorView view(monitor, source.path == "-" ? "Standard input" : source.path, look_);
    for (int settled_drawings = 0; !window->is_closing() && !view.wants_to_quit();) {
      if (settled_drawings == 0) WB_TRY(view.update());
      view.draw(window->begin_drawing());
      window->finish_drawing();
      if (screenshot_ && view.has_reached(frame_.value_or(0)) &&
          ++settled_drawings == kDrawingsPerEvent) {
        WB_TRY(window->save_screenshot({*screenshot_, may_overwrite_}));
        return view.status();
      }
      window->show();
      view.note_shown();
      window->set_title(view.title());
      window->set_fullscreen(view.wants_fullscreen());
      const Events& events = window->wait(kSecondsBetweenReadings);
      if (events.is_resized) settled_drawings = std::min(settled_drawings, 1);
    }
    return {};
  }

  Status finish(const Window& window, const Session& session, const std::string& screenshot) const {
    WB_TRY(window.save_screenshot({screenshot, may_overwrite_}));
    if (session.message && session.message->is_error) return failure("{}", session.message->text);
    return session.problem.empty() ? Status() : failure("{}", session.problem);
  }

  std::optional<std::string> input_, second_, original_, output_, screenshot_;
  std::optional<std::string> view_, comparison_, shading_, plane_, kernel_;
  std::optional<Backend> backend_;
  std::optional<int64_t> frame_, offset_;
  std::optional<double> scale_;
  bool may_overwrite_ = false;
  SideSettings settings_;
  ExportSettings exporting_;
  Look look_;
  ListeningOptions link_;
  DeviceOptions device_;
};

}  // namespace
}  // namespace wavebrook::ui

int main(int argc, char** argv) {
  using namespace wavebrook;
  return run_program([&]() -> Status {
    ui::Launch launch;
    const Syntax program{"wavebrook-viewer",
                         "Wavebrook's viewer: choose settings by eye, and look inside the codec",
                         launch.options()};
    return WB_TRY(parse_arguments(argc, argv, program)) != nullptr ? launch.run() : Status();
  });
}
