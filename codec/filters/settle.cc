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
    const bool is_restore = text == "restore";
    // A spot in one field would reach the frames beside it through a deinterlacer.
    const bool despots_first = is_restore && is_deinterlacer(scan_filter);
    if (despots_first) texts.insert(texts.end(), {"despot", "denoise"});
    texts.push_back(is_restore || text == "progressive" ? scan_filter : text);
    if (is_restore) texts.emplace_back("crop=auto");
    if (is_restore && !despots_first) texts.insert(texts.end(), {"despot", "denoise"});
  }
  std::erase(texts, "");
  return texts;
}

// A deinterlacer copies noise from field to field, where a denoiser would then take it for detail.
void denoise_before_deinterlacing(Texts& texts) {
  const auto deinterlacer = std::ranges::find_if(texts, is_deinterlacer);
  if (texts.end() - deinterlacer > 1 && deinterlacer[1].starts_with("denoise"))
    std::iter_swap(deinterlacer, deinterlacer + 1);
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

Questions questions_of(const Filters& filters, Scan label, bool is_live) {
  const bool lacks_order = filters.field_order.value_or(label) == Scan::kProgressive;
  const bool restores = names(filters, "restore");
  return {.scan = restores || names(filters, "progressive") || names(filters, "ivtc") ||
                  (filters.deinterlaces() && lacks_order && !is_live),
          .borders = restores || names(filters, "crop=auto")};
}

Result<Filters> settle(const Filters& filters, const VideoFormat& video, Orientation upright,
                       const Findings& found) {
  if (filters.texts.empty()) return filters;
  Filters settled{.field_order = field_order_for(filters, video.scan, found)};
  Texts texts = expand(filters, video.scan, found);
  denoise_before_deinterlacing(texts);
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
  return settled;
}

std::string options_for(const Filters& settled) {
  if (settled.texts.empty()) return "no filter";
  std::string options = "-f " + settled.chain();
  if (settled.field_order == Scan::kTopFieldFirst) options += " --field-order tff";
  if (settled.field_order == Scan::kBottomFieldFirst) options += " --field-order bff";
  return options;
}

std::string describe_choice(const Findings& found, const Filters& settled) {
  return fmt::format("found: {}; chose {}", found.describe(), options_for(settled));
}

}  // namespace wavebrook
