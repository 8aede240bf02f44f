#include "codec/jobs/options/recipe.h"

#include <sstream>

#include "codec/jobs/options/job_options.h"

namespace wavebrook {
namespace {

constexpr std::string_view kPictureMark = "filter;";

// Only an encoder's option can hold a space or a semicolon. Its recipe then counts as it was typed.
std::optional<TranscodeOptions> read_recipe(std::string recipe) {
  TranscodeOptions given;
  Options options = given.declare(given.coding.declare_for_files());
  append(options, given.filters.declare());
  append(options, given.pictures.declare());

  if (recipe.starts_with(kPictureMark)) recipe.erase(0, kPictureMark.size());
  std::ranges::replace(recipe, ';', ' ');
  std::istringstream words(recipe);
  for (std::string name; words >> name;) {
    const auto option = std::ranges::find_if(options, [&](const Option& one) {
      return one.names.substr(0, one.names.find(',')) == name;
    });
    if (option == options.end()) return std::nullopt;
    std::string value = "true";
    if (!std::holds_alternative<bool*>(option->target)) words >> value;
    if (!option->set(value).ok()) return std::nullopt;
  }
  return given;
}

// FFmpeg's names for little-endian formats may be written without their ending.
void respell_pixel_format(std::optional<std::string>& name) {
  if (name && name->ends_with("le")) name->resize(name->size() - 2);
}

}  // namespace

std::string coding_recipe(TranscodeOptions options) {
  return fmt::format("{};{};{};", spell(options.coding.declare()), spell(options.filters.declare()),
                     spell(options.frames.declare()));
}

std::string picture_recipe(TranscodeOptions options) {
  return fmt::format("{}{};{};{}", kPictureMark, spell(options.filters.declare()),
                     spell(options.frames.declare()),
                     spell(without(options.pictures.declare(), {"raw"})));
}

std::string canonical_recipe(const std::string& recipe) {
  std::optional<TranscodeOptions> given = read_recipe(recipe);
  if (!given || !(given->coding.is_ffv1() || given->coding.settings().ok())) return recipe;
  given->coding = given->coding.canonical();
  if (std::optional<std::string>& chain = given->filters.chain) chain = canonical_chain(*chain);
  FrameOptions& frames = given->frames;
  frames.is_strict = false;
  if (frames.start == 0) frames.start.reset();
  respell_pixel_format(frames.pixel_format);
  respell_pixel_format(frames.input_pixel_format);
  if (frames.input_pixel_format == "yuv420p") frames.input_pixel_format.reset();
  if (frames.rate && frames.rate->ends_with("/1")) frames.rate->resize(frames.rate->size() - 2);
  if (frames.rate == "25") frames.rate.reset();
  PictureOptions& pictures = given->pictures;
  if (pictures.crf == media::kUsualCrf && !pictures.codec) pictures.crf.reset();
  return recipe.starts_with(kPictureMark) ? picture_recipe(*given) : coding_recipe(*given);
}

bool has_checks_of(const std::string& done, const std::string& wanted) {
  const auto has = [](const std::string& recipe, std::string_view flag) {
    return recipe.find(flag) != std::string::npos;
  };
  const bool lacks_strictness = has(wanted, "--strict") && !has(done, "--strict");
  const bool lacks_proof = has(done, "--no-proof") && !has(wanted, "--no-proof");
  return !lacks_strictness && !lacks_proof;
}

}  // namespace wavebrook
