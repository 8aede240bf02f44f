#include "codec/media/input/images/scan.h"

#include <fmt/ranges.h>

#include "codec/media/files/raw_output.h"
#include "codec/media/input/demuxer.h"

namespace wavebrook::media {
namespace {

namespace fs = std::filesystem;

std::vector<NumberedName> names_of(const fs::path& path) {
  if (!has_extension(path, kScanExtensions)) return {};
  return NumberedName::all_in(path);
}

// Of several numbers in a name, the frame's is that which makes the longest run.
std::vector<ImageRun> find_runs(std::span<const fs::path> paths) {
  using Key = std::pair<std::string, std::string>;
  std::map<Key, int> lengths;
  for (const fs::path& path : paths) {
    for (const NumberedName& name : names_of(path)) ++lengths[{name.before, name.after}];
  }
  const auto length_of = [&](const NumberedName& name) {
    return lengths[{name.before, name.after}];
  };
  std::map<Key, ImageRun> by_name;
  for (const fs::path& path : paths) {
    const std::vector<NumberedName> names = names_of(path);
    const auto name = std::ranges::max_element(names, {}, length_of);
    if (name == names.end() || length_of(*name) < 2) continue;
    ImageRun& run = by_name[{name->before, name->after}];
    if (run.images.empty() || name->digits < run.name.digits) run.name = *name;
    run.images.push_back(path);
  }
  std::vector<ImageRun> runs;
  runs.reserve(by_name.size());
  for (auto& [key, run] : by_name) runs.push_back(std::move(run));
  return runs;
}

std::optional<Size> size_of_image(const std::string& path) {
  Result<std::unique_ptr<Demuxer>> demuxer = Demuxer::open(path, {}, true);
  if (!demuxer.ok()) return std::nullopt;
  Programme programme(demuxer.value()->context(), std::nullopt);
  Result<InputInfo> info = demuxer.value()->describe(programme);
  if (!info.ok() || info.value().video->width == 0) return std::nullopt;
  return Size{info.value().video->width, info.value().video->height};
}

// People number their photos too. Those have a camera's names, wide gaps, or several sizes.
bool are_photos(const ImageRun& run) {
  constexpr size_t kSamples = 4;
  if (has_extension(run.images.front(), "dpx,exr")) return false;
  const std::string name = fs::path(run.images.front()).filename();
  for (const char* start : {"IMG_", "_MG_", "DSC", "_DSC", "PXL_", "Screenshot", "photo"}) {
    if (av_stristart(name.c_str(), start, nullptr) != 0) return true;
  }
  const std::map<int64_t, std::string> numbered = find_numbered(run.pattern());
  const int64_t count = std::ssize(numbered);
  if (count < 2 || numbered.rbegin()->first - numbered.begin()->first > count + count / 4)
    return true;
  std::optional<Size> first;
  for (size_t i = 0; i < kSamples; ++i) {
    const auto size = size_of_image(run.images[i * (run.images.size() - 1) / (kSamples - 1)]);
    if (first && size && size != first) return true;
    if (!first) first = size;
  }
  return false;
}

}  // namespace

ScanFolder ScanFolder::among(std::span<const fs::path> paths) {
  capture_ffmpeg_log();
  ScanFolder folder{find_runs(paths)};
  std::erase_if(folder.runs, are_photos);
  for (const fs::path& path : paths) {
    if (!folder.runs.empty() && has_extension(path, "wav,bwf,w64,rf64,aif,aiff,caf,flac,mp3,m4a"))
      folder.sounds.push_back(path);
  }
  return folder;
}

ScanFolder ScanFolder::read(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) paths.push_back(*entry);
  }
  std::ranges::sort(paths);
  return among(paths);
}

Status ScanFolder::check() const {
  if (runs.size() > 1) {
    std::vector<std::string> firsts;
    firsts.reserve(runs.size());
    for (const ImageRun& run : runs) firsts.push_back(run.images.front());
    return failure(
        "it holds several runs of frames, which start at {}; give each a folder, or name one as in "
        "{}",
        fmt::join(firsts, " and "), runs.front().pattern());
  }
  if (sounds.size() < 2) return {};
  return failure("it holds several files of sound, {}; leave only one beside the frames",
                 fmt::join(sounds, " and "));
}

std::vector<std::string> ScanFolder::files() const {
  std::vector<std::string> all = sounds;
  for (const ImageRun& run : runs) all.insert(all.end(), run.images.begin(), run.images.end());
  return all;
}

}  // namespace wavebrook::media
