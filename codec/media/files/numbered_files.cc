#include "codec/media/files/numbered_files.h"

#include <charconv>
#include <filesystem>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

std::optional<std::string> with_number(const std::string& pattern, int64_t number) {
  std::string name(pattern.size() + 64, '\0');
  const int result = av_get_frame_filename(name.data(), static_cast<int>(name.size()),
                                           pattern.c_str(), static_cast<int>(number));
  if (result < 0) return std::nullopt;
  name.resize(name.find('\0'));
  return name;
}

size_t folder_length(const std::string& path) { return path.rfind('/') + 1; }

}  // namespace

std::optional<std::string> numbered_name(const std::string& pattern, int64_t number) {
  const std::string folder = pattern.substr(0, folder_length(pattern));
  // A folder may also be written as FFmpeg needs it, with %% for %.
  if (std::error_code ignored; !folder.empty() && !std::filesystem::exists(folder, ignored))
    return with_number(pattern, number);
  const std::optional<std::string> name = with_number(pattern.substr(folder.size()), number);
  return name ? std::optional(folder + *name) : std::nullopt;
}

std::map<int64_t, std::string> find_numbered(const std::string& pattern) {
  namespace fs = std::filesystem;
  std::map<int64_t, std::string> found;
  std::error_code error;
  const AVOutputFormat* format =
      av_guess_format(nullptr, &pattern[folder_length(pattern)], nullptr);
  // The two names differ from the first digit on, which shows where the number starts.
  const auto low = numbered_name(pattern, 1'111'111'111),
             high = numbered_name(pattern, 2'000'000'000);
  const bool names_images = format != nullptr && format->name == std::string_view("image2");
  if (!low || !high || !names_images || fs::exists(pattern, error)) return found;

  const std::string folder = low->substr(0, folder_length(*low));
  const size_t start = std::ranges::mismatch(*low, *high).in1 - low->begin();
  for (fs::directory_iterator entry(folder + ".", error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    const std::string path = folder + entry->path().filename().string();
    int number = -1;
    std::from_chars(&path[std::min(start, path.size())], path.data() + path.size(), number);
    if (number >= 0 && numbered_name(pattern, number) == path) found[number] = path;
  }
  return found;
}

std::vector<NumberedName> NumberedName::all_in(const std::string& path) {
  constexpr size_t kMaxDigits = 9;
  constexpr const char* kDigits = "0123456789";
  std::vector<NumberedName> names;
  size_t start = path.find_first_of(kDigits, folder_length(path));
  while (start < path.size()) {
    const size_t end = std::min(path.find_first_not_of(kDigits, start), path.size());
    if (end - start <= kMaxDigits)
      names.insert(names.begin(),
                   {path.substr(0, start), path.substr(end), static_cast<int>(end - start)});
    start = path.find_first_of(kDigits, end);
  }
  return names;
}

std::string NumberedName::pattern(int width) const {
  const auto escaped = [](std::string_view part) {
    std::string text;
    for (const char c : part) text.append(c == '%' ? 2 : 1, c);
    return text;
  };
  const size_t folder = folder_length(before);
  return fmt::format("{}{}%0{}d{}", before.substr(0, folder), escaped(before.substr(folder)), width,
                     escaped(after));
}

}  // namespace wavebrook::media
