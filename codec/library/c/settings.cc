#include "codec/library/c/settings.h"

#include <fmt/ranges.h>

namespace wavebrook::library {
namespace {

Options declare_options(EncoderSetup& setup) {
  Options options = setup.coding.declare_for_packets();
  options.push_back(
      {"--pix-fmt",
       "NAME",
       &setup.pixel_format,
       "Convert to this format",
       {},
       {"yuv444p", "yuv422p", "yuv420p", "yuv444p10", "yuv422p10", "yuv420p10", "yuv444p12",
        "yuv422p12", "yuv420p12", "yuv444p16", "yuv422p16", "yuv420p16"}});
  return options;
}

// Calls `visit` with each option's name, its field, and the field's value if it is not given.
template <class Settings, class Visit>
void for_each_field(Settings& settings, Visit visit) {
  visit("profile", settings.profile, WAVEBROOK_PROFILE_HQ);
  visit("qindex", settings.qindex, WAVEBROOK_DEFAULT);
  visit("frame-bytes", settings.frame_bytes, 0);
  visit("bitrate", settings.bitrate, 0);
  visit("wavelet", settings.wavelet, WAVEBROOK_DEFAULT);
  visit("depth", settings.depth, WAVEBROOK_DEFAULT);
  visit("gop", settings.gop, WAVEBROOK_DEFAULT);
  visit("effort", settings.effort, WAVEBROOK_DEFAULT);
  visit("ratio", settings.ratio, 0);
  visit("max-rate", settings.max_rate, 0);
  visit("buffer", settings.buffer, 0);
  visit("field-coding", settings.field_coding, 0);
  visit("slice-cap", settings.slice_cap, 0);
  visit("no-checksums", settings.checksums, 1);
  visit("lossless", settings.lossless, 0);
  visit("pix-fmt", settings.pix_fmt, WAVEBROOK_DEFAULT);
}

int type_of(const Option& option) {
  if (!option.choices.empty()) return WAVEBROOK_OPTION_CHOICE;
  if (std::holds_alternative<bool*>(option.target)) return WAVEBROOK_OPTION_FLAG;
  if (std::holds_alternative<std::optional<int64_t>*>(option.target))
    return WAVEBROOK_OPTION_INTEGER;
  if (std::holds_alternative<std::optional<double>*>(option.target)) return WAVEBROOK_OPTION_REAL;
  return WAVEBROOK_OPTION_BITS;
}

// Sets the option to a field's value, which is not the one that leaves it out.
template <class Field>
Status read_field(const Option& option, Field value) {
  const auto number = static_cast<int64_t>(value);
  if (type_of(option) == WAVEBROOK_OPTION_FLAG) {
    WB_TRY(check_range(option.name(), number, 0, 1));
    return option.set("true");
  }
  if (type_of(option) != WAVEBROOK_OPTION_CHOICE) return option.set(fmt::to_string(value));
  WB_TRY(check_range(option.name(), number, 0, std::ssize(option.choices) - 1));
  return option.set(option.choices[number]);
}

// Gives the value for the field of an option that has been set.
Result<double> field_value(const Option& option, int unset) {
  switch (type_of(option)) {
    case WAVEBROOK_OPTION_FLAG:
      return option.is_given() ? 1 - unset : unset;
    case WAVEBROOK_OPTION_INTEGER:
      return std::get<std::optional<int64_t>*>(option.target)->value();
    case WAVEBROOK_OPTION_REAL:
      return std::get<std::optional<double>*>(option.target)->value();
    default:
      const std::string& text = std::get<std::optional<std::string>*>(option.target)->value();
      if (option.choices.empty()) return WB_TRY(parse_bits(text, option.names));
      return chosen<int>(option.choices, text);
  }
}

Status set_by_name(WavebrookSettings& settings, std::string_view name, std::string_view value) {
  EncoderSetup setup;
  const Options options = declare_options(setup);
  const Option* option = find_option(options, name);
  if (option == nullptr) return bad_usage("there is no option \"{}\"", name);
  WB_TRY(option->set(value));
  Status status = failure("the option \"{}\" has no field in the settings", name);
  for_each_field(settings, [&]<class Field>(std::string_view own, Field& field, int unset) {
    if (own != name) return;
    Result<double> number = field_value(*option, unset);
    status = number.status();
    if (number.ok()) field = static_cast<Field>(number.value());
  });
  return status;
}

// Callers keep pointers to these texts.
struct OptionTexts {
  OptionTexts() {
    for (const Option& option : options)
      choices.push_back(fmt::format("{}", fmt::join(option.choices, ",")));
  }

  EncoderSetup unused;
  Options options = declare_options(unused);
  std::vector<std::string> choices;
};

}  // namespace

Result<EncoderSetup> setup_of(const WavebrookSettings& settings) {
  EncoderSetup setup;
  setup.video = WB_TRY(video_of(settings.format));
  setup.layout = WB_TRY(layout_numbered(settings.layout));
  const Options options = declare_options(setup);
  Status status;
  for_each_field(settings, [&]<class Field>(std::string_view name, Field field, int unset) {
    if (status.ok() && field != static_cast<Field>(unset))
      status = read_field(*find_option(options, name), field);
  });
  WB_TRY(status);
  if (setup.pixel_format && !setup.layout)
    return bad_usage("pix-fmt goes with a layout in the settings");
  return setup;
}

}  // namespace wavebrook::library

using namespace wavebrook::library;

int wavebrook_default_settings(WavebrookSettings* settings) {
  return guarded({settings}, [&] {
    *settings = {.format = format_of({})};
    for_each_field(*settings, [](std::string_view, auto& field, int unset) { field = unset; });
  });
}

int wavebrook_settings_set(WavebrookSettings* settings, const char* name, const char* value) {
  return guarded({settings, name, value}, [&] { return set_by_name(*settings, name, value); });
}

int wavebrook_option(int index, WavebrookOption* option) {
  return guarded({option}, [&] {
    static const OptionTexts kTexts;
    if (index < 0 || index >= std::ssize(kTexts.options)) return WAVEBROOK_END;
    const wavebrook::Option& own = kTexts.options[index];
    *option = {own.name().data(), own.help.c_str(), type_of(own),
               own.range.min,     own.range.max,    kTexts.choices[index].c_str()};
    return WAVEBROOK_OK;
  });
}
