#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/output/report.h"
#include "codec/jobs/options/kernel_options.h"
#include "codec/jobs/study/footage.h"
#include "codec/jobs/study/kernel_result.h"
#include "codec/jobs/study/kernel_run.h"

namespace wavebrook::app {
namespace {

class KernelCommand final : public Command {
 public:
  Options options() override {
    Options options = {{"name", "NAME", &name_, "The kernel; without it, they are listed"},
                       {"-x", "WIDTH", &width_, "Default: that of the input, or 1920"},
                       {"-y", "HEIGHT", &height_, "Default: that of the input, or 1080"},
                       {"-i", "N", &iterations_, "Iterations (default: 10)", {1, INT32_MAX}},
                       {"--input", "FILE", &footage_, "A video or a picture, in place of noise"},
                       {"--seed", "N", &seed_, "The seed of the noise (default: 0)"},
                       {"-o,--output", "FILE", &output_,
                        "Save the result: .png to look at, or .npy for its exact values"},
                       {"--overwrite", "", &may_overwrite_, "Replace the output if it exists"}};
    append(options, particular_options());
    append(options, checks_.declare());
    append(options, device_.declare());
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    if (!name_) return list();
    const Kernel& kernel = kernels()[WB_TRY(find_name("kernel", *name_, names_of(kernels())))];
    const KernelSettings settings = WB_TRY(settings_for(kernel));
    KernelRun request{.make = operation_of(kernel, settings),
                      .size = settings.size,
                      .iterations = static_cast<int>(iterations_.value_or(10)),
                      .compares_speed = checks_.compares_speed};
    request.checker = WB_TRY(checks_.checker());
    WB_TRY(check_run(request, kernel, settings));
    media::RawOutput file;
    if (output_) file = WB_TRY(create_output(*output_, settings.size));
    const DeviceChoice choice = WB_TRY(WB_TRY(device_.start()).get());
    const std::vector<Plane> inputs = WB_TRY(inputs_for(kernel, settings));
    request.inputs = views_of(inputs);
    Console console(report_.is_quiet);
    console.announce(choice);
    const KernelReport result = WB_TRY(run_kernel(request, choice));
    const KernelResult made{kernel, settings, request.inputs, result.outputs};
    if (output_) WB_TRY(save(made, *output_, file).about(*output_));

    console.say(fmt::format("{}: {} iteration{} at {}x{} in {:.3f} ms on {}", kernel.name,
                            request.iterations, request.iterations == 1 ? "" : "s",
                            settings.size.width, settings.size.height, result.ms,
                            describe(choice.device)));
    print_checks({choice.device, request.checker, result.speed},
                 {{"kernel", kernel.name},
                  {"width", settings.size.width},
                  {"height", settings.size.height},
                  {"iterations", request.iterations},
                  {"ms", result.ms}},
                 report_.is_json, stdout, console);
    return {};
  }

 private:
  Options particular_options() {
    Options options = {
        {"--bits", "N", &bit_depth_, "Bits a sample: 8 (default), 10, 12, 14 or 16", {8, 16}},
        {"--levels", "N", &levels_, "Transform levels (default: 1)"},
        {"--wavelet",
         "NAME",
         &wavelet_,
         "dd97 (default), dd137, legall, haar, haar-shift, fidelity or daubechies",
         {},
         kWaveletChoices},
        {"--inverse", "", &inverts_, "Follow each transform by its inverse"},
        {"--values", "", &has_values_, "Give each key a 32-bit value"}};
    append(options, search_.declare());
    append(options, stereo_.declare());
    return options;
  }

  Result<media::RawOutput> create_output(const std::string& path, Size size) const {
    if (!media::has_extension(path, "png,npy"))
      return bad_usage("{}: the name must end in .png or .npy", path);
    if (media::has_extension(path, "png") && !check_picture_size(size.width, size.height).ok())
      return bad_usage("{}: {}x{} is too large for a picture; .npy takes it", path, size.width,
                       size.height);
    const media::Destination destination{path, may_overwrite_};
    WB_TRY(destination.check_beside(footage_.value_or("")));
    return about(path, media::RawOutput::create(destination));
  }

  static Status save(const KernelResult& result, const std::string& path, media::RawOutput& file) {
    const bool is_exact = media::has_extension(path, "npy");
    WB_TRY(is_exact ? result.write_npy(file) : result.write_png(file));
    return file.finish().status();
  }

  Status list() const {
    Json all = Json::array();
    for (const Kernel& kernel : kernels()) {
      all.push_back({{"name", kernel.name},
                     {"description", kernel.description},
                     {"options", kernel.options}});
      if (report_.is_json) continue;
      fmt::print("{:<14} {:<34} {}\n", kernel.name, kernel.description,
                 fmt::join(kernel.options, " "));
    }
    if (report_.is_json) print_json({{"kernels", all}});
    return {};
  }

  Result<KernelSettings> settings_for(const Kernel& kernel) {
    for (const Option& option : particular_options()) {
      if (option.is_given() && !kernel.heeds(option.names)) {
        return bad_usage("{} does not take {}", kernel.name, option.names);
      }
    }
    KernelSettings settings{.inverts = inverts_, .has_values = has_values_};
    settings.bit_depth = bit_depth_.value_or(settings.bit_depth);
    if (settings.bit_depth % 2 != 0) return bad_usage("--bits must be even");
    WB_TRY(check_range("--levels", levels_, 1, kernel.max_levels()));
    settings.levels = levels_.value_or(settings.levels);
    if (wavelet_) settings.wavelet = chosen<Wavelet>(kWaveletChoices, *wavelet_);
    settings.search = WB_TRY(search_.settings());
    if (kernel.heeds("--disparities")) {
      settings.stereo = WB_TRY(stereo_.settings());
    } else if (stereo_.window) {
      const Size window = WB_TRY(parse_window(*stereo_.window));
      if (window.width != window.height)
        return bad_usage("the window of {} must be square", kernel.name);
      settings.window_side = window.width;
    }
    if (footage_) settings.size = WB_TRY(size_of_footage(*footage_));
    // A list of noise has no sides, and only its length is limited.
    constexpr int kLongestList = 1 << 27;
    const bool is_list = !footage_ && kernel.takes_list();
    Size& size = settings.size;
    const int max_side = is_list ? kLongestList : kMaxPictureSide;
    WB_TRY(check_range("-x", width_, 1, max_side));
    WB_TRY(check_range("-y", height_, 1, max_side));
    size.width = width_.value_or(size.width);
    size.height = height_.value_or(size.height);
    if (!is_list) WB_TRY(check_picture_size(size.width, size.height));
    if (size.area() > kLongestList)
      return bad_usage("{} takes at most {} values, which is -x times -y", kernel.name,
                       kLongestList);
    return settings;
  }

  Result<std::vector<Plane>> inputs_for(const Kernel& kernel,
                                        const KernelSettings& settings) const {
    const PictureFormat format = kernel.picture_format(settings);
    const std::vector<Picture> pictures =
        WB_TRY(footage_ ? load_footage(reference_stream(), *footage_, format, kernel.pictures,
                                       Memory::kHost)
                        : noise_pictures(format, kernel.pictures, seed_.value_or(0)));
    return inputs_from(pictures, kernel, settings);
  }

  std::optional<std::string> name_, footage_, wavelet_, output_;
  std::optional<int64_t> width_, height_, iterations_, seed_, bit_depth_, levels_;
  bool may_overwrite_ = false;
  bool inverts_ = false;
  bool has_values_ = false;
  SearchOptions search_;
  StereoOptions stereo_;
  CheckOptions checks_;
  DeviceOptions device_;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_kernel_command() { return std::make_unique<KernelCommand>(); }

}  // namespace wavebrook::app
