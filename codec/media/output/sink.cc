#include "codec/media/output/sink.h"

#include <fmt/ranges.h>

#include "codec/media/files/raw_output.h"

namespace wavebrook::media {
namespace {

// Standard output takes the first kind of its content.
constexpr SinkKind kSinkKinds[] = {
    {Content::kCoded, "vc2", "dirac", false},
    {Content::kCoded, "drc", "dirac", false},
    {Content::kCoded, "mkv", "matroska", true},
    {Content::kCoded, "mov", "mov", true},
    {Content::kCoded, "ts", "mpegts", true},
    {Content::kPictures, "y4m", "yuv4mpegpipe", false, "wrapped_avframe"},
    {Content::kPictures, "yuv", "rawvideo", false, "rawvideo"},
    {Content::kPictures, "mkv", "matroska", true, "ffv1"},
    {Content::kPictures, "mp4", "mp4", true, "libx264", "yuv420p"},
    // The first of these is more than twice as fast, but takes no odd width.
    {Content::kPictures, "mov", "mov", true, "prores,prores_ks", "yuv422p10le,yuva444p10le"},
    {Content::kPictures, "mxf", "mxf", true, "dnxhd", "yuv422p,yuv422p10le"},
    {Content::kPictures, "png", "image2pipe", false, "png", "rgb24,rgb48be,rgba,rgba64be"},
    {Content::kPictures, "jpg,jpeg", "image2pipe", false, "mjpeg", "yuvj420p,yuvj422p,yuvj444p"},
    {Content::kPictures, "tif,tiff", "image2pipe", false, "tiff", "rgb24,rgb48le,rgba,rgba64le"},
    {Content::kPictures, "dpx", "image2pipe", false, "dpx", "rgb24,rgb48le,rgba,rgba64le"},
    {Content::kPictures, "ppm", "image2pipe", false, "ppm", "rgb24,rgb48be"},
    {Content::kPictures, "bmp", "image2pipe", false, "bmp", "bgr24"}};

}  // namespace

std::span<const SinkKind> sink_kinds() { return kSinkKinds; }

Result<SinkKind> find_sink(const std::string& path, Content content, bool is_raw) {
  for (const SinkKind& kind : kSinkKinds) {
    if (kind.content != content) continue;
    const bool is_default = path == "-" && !is_raw;
    if (!is_default && !has_extension(path, kind.extensions)) continue;
    if (is_raw && !kind.is_bare_samples())
      return bad_usage("--raw writes bare samples, which do not belong in a file of this name");
    return kind;
  }
  if (is_raw) return find_sink("samples.yuv", content);
  return bad_usage("the output's name must end in {}{}", list_extensions(content),
                   content == Content::kPictures ? ", or be -" : "");
}

std::vector<std::string_view> extensions_of(Content content) {
  std::vector<std::string_view> extensions;
  for (const SinkKind& kind : kSinkKinds) {
    const std::string_view all = kind.extensions;
    if (kind.content == content) extensions.push_back(all.substr(0, all.find(',')));
  }
  return extensions;
}

std::string list_extensions(Content content) {
  const std::vector<std::string_view> extensions = extensions_of(content);
  return fmt::format(".{} or .{}", fmt::join(extensions.begin(), extensions.end() - 1, ", ."),
                     extensions.back());
}

}  // namespace wavebrook::media
