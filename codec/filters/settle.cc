#include "codec/filters/settle.h"

namespace wavebrook {
namespace {

using Texts = std::vector<std::string>;

bool names(const Filters& filters, std::string_view text) {
  return std::ranges::count(filters.texts, text) > 0;
}

bool is_deinterlacer(std::string_view text) { return text.starts_with("deinterlace"); }

// Where too little moves to tell, the label decides. Either choice keeps every frame.
bool needs_deinterlacing(const Findings& found, Scan label) {
  if (found.kind == ScanKind::kStill) return label != Scan::kProgressive;
  return found.kind == ScanKind::kInterlaced || found.kind == ScanKind::kMixed;
}

// A user's own field order says that the video is interlaced, unless it shows a cadence.
Texts expand(const Filters& filters, Scan label, const Findings& found) {
  std::string scan_filter;
  if (needs_deinterlacing(found, label) || filters.field_order)
    scan_filter = "deinterlace-mc=field";
  if (found.has_cadence()) scan_filter = "ivtc";
  Texts texts;
  for (const std::string& text : filters.texts) {
    const std::string steps =
        text == "restore" ? steps_of_restore(is_deinterlacer(scan_filter)) : text;
    for (const std::string_view step : split_chain(steps))
      texts.emplace_back(step == "progressive" ? scan_filter : step);
  }
  std::erase(texts, "");
  return texts;
}

bool denoises_next(std::string_view one, std::string_view next) {
  return (is_deinterlacer(one) || one == "progressive") && next.starts_with("denoise");
}

// A deinterlacer copies noise from field to field, where a denoiser would take it for detail. But
// a denoiser follows motion better in whole frames, which counts for more if there is little noise.
void order_by_noise(Texts& texts, const Findings& found) {
  constexpr double kMuchNoise = 3;
  const auto pair = std::ranges::adjacent_find(texts, denoises_next);
  if (pair != texts.end() && found.noise[0] >= kMuchNoise) std::iter_swap(pair, pair + 1);
}

// Gives nothing if there are no borders. The cuts suit 4:2:0, so that they suit every output.
std::string crop_for(Margins borders, Size size, Scan scan, Orientation upright) {
  auto& [left, top, right, bottom] = borders;
  if (left + top + right + bottom == 0) return "";
  if (upright.transposes) borders = {top, left, bottom, right};
  if (upright.flips_across) std::swap(left, right);
  if (upright.flips_down) std::swap(top, bottom);
  const auto inside = [](int whole, int before, int after, int piece) {
    const int first = round_up(before, piece);
    return std::pair(first, after == 0 ? whole - first : (whole - after) / piece * piece - first);
  };
  const auto [x, width] = inside(upright.of(size).width, left, right, 2);
  const auto [y, height] =
      inside(upright.of(size).height, top, bottom, scan == Scan::kProgressive ? 2 : 4);
  return width > 0 && height > 0 ? fmt::format("crop={}x{}+{}+{}", width, height, x, y) : "";
}

// An order that only repeats the label is left out, so that each frame's own label still counts.
std::optional<Scan> field_order_for(const Filters& filters, Scan label, const Findings& found) {
  if (filters.field_order || !found.asked.scan) return filters.field_order;
  const bool is_whole = !needs_deinterlacing(found, label) && !found.has_cadence();
  const bool relabels = is_whole && (names(filters, "progressive") || names(filters, "restore"));
  const Scan scan = relabels ? Scan::kProgressive : found.field_order.value_or(label);
  return scan != label ? std::optional(scan) : std::nullopt;
}

}  // namespace

// A spot in one field would reach the frames beside it through a deinterlacer.
std::string steps_of_restore(bool is_interlaced) {
  return is_interlaced ? "despot,progressive,denoise,crop=auto"
                       : "progressive,crop=auto,despot,denoise";
}

Questions questions_of(const Filters& filters, Scan label, bool is_live) {
  const bool lacks_order = filters.field_order.value_or(label) == Scan::kProgressive;
  const bool restores = names(filters, "restore");
  const bool has_pair =
      std::ranges::adjacent_find(filters.texts, denoises_next) != filters.texts.end();
  return {.scan = restores || names(filters, "progressive") || names(filters, "ivtc") ||
                  (filters.deinterlaces() && lacks_order && !is_live),
          .borders = restores || names(filters, "crop=auto"),
          .noise = restores || (has_pair && !is_live)};
}

Result<Filters> settle(const Filters& filters, const VideoFormat& video, Orientation upright,
                       const Findings& found, const Notify& notify) {
  if (filters.texts.empty()) return filters;
  Filters settled{.field_order = field_order_for(filters, video.scan, found)};
  Texts texts = expand(filters, video.scan, found);
  order_by_noise(texts, found);
  VideoFormat input = video;
  input.scan = settled.field_order.value_or(video.scan);
  for (std::string& text : texts) {
    if (text == "crop=auto")
      text = crop_for(found.borders, video.picture.size, input.scan, upright);
    if (text.empty()) continue;
    FilterPointer filter = WB_TRY(Filters::parse(text)).list[0];
    if (FilterPointer better = filter->settled(input, found)) filter = std::move(better);
    input.frame_rate = filter->output_rate(input.frame_rate);
    if (filter->deinterlaces()) input.scan = Scan::kProgressive;
    settled.list.push_back(std::move(filter));
    settled.texts.push_back(text);
  }
  if (!found.asked.is_empty())
    notify(fmt::format("found: {}; chose {}", found.describe(), options_for(settled)));
  return settled;
}

std::string options_for(const Filters& settled) {
  if (settled.texts.empty()) return "no filter";
  std::string options = "-f " + settled.chain();
  if (settled.field_order == Scan::kTopFieldFirst) options += " --field-order tff";
  if (settled.field_order == Scan::kBottomFieldFirst) options += " --field-order bff";
  return options;
}

}  // namespace wavebrook
