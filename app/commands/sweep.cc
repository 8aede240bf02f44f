#include "codec/jobs/preview/sweep.h"

#include <fmt/ranges.h>

#include <sstream>

#include "app/output/report.h"
#include "codec/media/files/raw_output.h"

namespace wavebrook::app {
namespace {

// An axis is the option that is varied. Its name has no dashes.
struct Axis {
  std::string name;
  std::vector<std::string> values;
};

std::string list_of(std::span<const int> values) {
  return fmt::format("{}", fmt::join(values, ","));
}

std::string ssim_text(const Quality& quality) {
  const std::optional<double> ssim = quality.ssim();
  return ssim ? fmt::format("{:.6f}", *ssim) : "";
}

std::string csv_of(const Axis& axis, const preview::Sweep& sweep) {
  std::string text = axis.name + ",bits_per_second,bytes,psnr,psnr_y,ssim\n";
  for (size_t i = 0; i < axis.values.size(); ++i) {
    const preview::Estimate& row = sweep.estimates[i];
    text += fmt::format("{},{:.0f},{},{:.3f},{:.3f},{}\n", axis.values[i], row.bitrate, row.bytes,
                        row.quality.psnr(), row.quality.psnr(0), ssim_text(row.quality));
  }
  return text;
}

void print_table(const Axis& axis, const preview::Sweep& sweep, Console& console) {
  console.result(fmt::format("{:>9} {:>10} {:>11} {:>9} {:>9}", "--" + axis.name, "Mbit/s",
                             "Size in MB", "PSNR", "SSIM"));
  for (size_t i = 0; i < axis.values.size(); ++i) {
    const preview::Estimate& row = sweep.estimates[i];
    console.result(fmt::format("{:>9} {:>10.2f} {:>11.2f} {:>9.2f} {:>9}", axis.values[i],
                               row.bitrate / 1e6, static_cast<double>(row.bytes) / 1e6,
                               row.quality.psnr(), ssim_text(row.quality)));
  }
}

Json points_of(const Axis& axis, const preview::Sweep& sweep) {
  Json points = Json::array();
  for (size_t i = 0; i < axis.values.size(); ++i) {
    const preview::Estimate& row = sweep.estimates[i];
    const std::optional<double> ssim = row.quality.ssim();
    points.push_back({{"value", axis.values[i]},
                      {"bits_per_second", row.bitrate},
                      {"bytes", row.bytes},
                      {"psnr", row.quality.psnr()},
                      {"psnr_y", row.quality.psnr(0)},
                      {"ssim", ssim ? Json(*ssim) : Json()}});
  }
  return points;
}

class SweepCommand final : public Command {
 public:
  Options options() override {
    Options options = {
        {"input", "FILE", &given_.input, "The video to try the settings on"},
        {"-o,--output", "FILE", &output_,
         "Also write the table as CSV; - gives only that, on standard output"},
        {"--ratio", "LIST", &ratios_,
         fmt::format("Ratios to try, with commas between (default for VC-2: {})",
                     list_of(preview::kUsualRatios))},
        {"--qindex", "LIST", &indices_,
         fmt::format("Or constant qualities (default for Dirac: {})",
                     list_of(preview::kUsualDiracIndices))},
        {"--bitrate", "LIST", &bitrates_, "Or bit rates, such as 50M,100M"},
        {"--samples",
         "N",
         &samples_,
         "Frames of VC-2 or GOPs of Dirac to code (default: 24 frames, and at least 4 GOPs)",
         {1, INT32_MAX}}};
    Options shared = without(given_.coding.declare(), {"ratio", "qindex", "bitrate", "lossless",
                                                       "no-proof", "max-rate", "buffer"});
    reword(shared, "profile", "hq (VC-2 High Quality, the default), ld (Low Delay) or dirac");
    append(options, shared);
    append(options, given_.filters.declare());
    append(options, without(given_.frames.declare(), {"start", "frames", "strict"}));
    options.push_back({"--overwrite", "", &may_overwrite_, "Replace the output if it exists"});
    append(options, given_.device.declare());
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    WB_TRY(report_.check_beside(output_.value_or("")));
    const Axis axis = WB_TRY(choose_axis());
    std::vector<EncodeRequest> requests;
    requests.reserve(axis.values.size());
    for (const std::string& value : axis.values)
      requests.push_back(WB_TRY(request_with(axis, value)));
    std::optional<media::RawOutput> table;
    if (output_) {
      const media::Destination destination{*output_, may_overwrite_};
      WB_TRY(destination.check_beside(given_.input));
      table = WB_TRY(about(*output_, media::RawOutput::create(destination)));
    }

    Console console(report_.is_quiet);
    const DeviceChoice choice = WB_TRY(WB_TRY(given_.device.start()).get());
    const preview::Sweep sweep =
        WB_TRY(preview::sweep(requests, samples_, choice, console.observer()));
    if (table) {
      WB_TRY(table->write(csv_of(axis, sweep)).about(output_.value_or("")));
      WB_TRY(table->finish().status().about(output_.value_or("")));
    }
    if (report_.is_json) {
      print_json({{"input", given_.input},
                  {"profile", profile_of(requests[0].settings)},
                  {"option", axis.name},
                  {"frames", sweep.frames},
                  {"sampled_frames", sweep.estimates[0].frames},
                  {"points", points_of(axis, sweep)}});
    } else if (output_ != "-") {
      print_table(axis, sweep, console);
    }
    console.say(fmt::format("Estimated from {} of {} frames, for the video without its sound",
                            sweep.estimates[0].frames, sweep.frames));
    return {};
  }

 private:
  Result<Axis> choose_axis() const {
    const bool given[] = {ratios_.has_value(), indices_.has_value(), bitrates_.has_value()};
    if (std::ranges::count(given, true) > 1)
      return bad_usage("give only one of --ratio, --qindex and --bitrate");
    const auto split = [](const char* name, const std::string& list) {
      Axis axis{name};
      std::istringstream entries(list + ",");
      for (std::string entry; std::getline(entries, entry, ',');) axis.values.push_back(entry);
      return axis;
    };
    if (bitrates_) return split("bitrate", *bitrates_);
    if (indices_ || (!ratios_ && given_.coding.is_dirac()))
      return split("qindex", indices_.value_or(list_of(preview::kUsualDiracIndices)));
    return split("ratio", ratios_.value_or(list_of(preview::kUsualRatios)));
  }

  Result<EncodeRequest> request_with(const Axis& axis, const std::string& value) const {
    TranscodeOptions varied = given_;
    const Options options = varied.coding.declare();
    WB_TRY(find_option(options, axis.name)->set(value));
    return varied.encode_request();
  }

  TranscodeOptions given_;
  std::optional<std::string> output_, ratios_, indices_, bitrates_;
  std::optional<int64_t> samples_;
  bool may_overwrite_ = false;
  ReportOptions report_;
};

}  // namespace

std::unique_ptr<Command> make_sweep_command() { return std::make_unique<SweepCommand>(); }

}  // namespace wavebrook::app
