#include "codec/jobs/folders.h"

#include <algorithm>

#include "codec/media/files/raw_output.h"
#include "codec/media/input/images/scan.h"

namespace wavebrook {

namespace fs = std::filesystem;

Result<std::vector<fs::path>> list_folder(const fs::path& folder, const fs::path& excluded) {
  std::vector<fs::path> found;
  std::error_code error;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.') ||
        fs::equivalent(*entry, excluded, ignored)) {
      entry.disable_recursion_pending();
    } else if (!fs::is_directory(entry->symlink_status(ignored))) {
      found.push_back(*entry);
    }
  }
  if (error) return failure("{}: cannot list all of it: {}", folder.string(), error.message());
  std::sort(found.begin(), found.end());
  return found;
}

bool is_sidecar(const fs::path& path) {
  constexpr const char* kSidecars =
      "txt,md,pdf,log,csv,tsv,json,xml,xmp,ini,db,bin,md5,framemd5,sha1,sha256,srt,ass,vtt,thm,cpi,"
      "mpl,bdm,bup,ifo,jpg,jpeg,png,heic,wav,mp3,flac,m4a";
  std::error_code ignored;
  return media::has_extension(path, kSidecars) || fs::is_other(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

int64_t size_of_file(const std::string& path) {
  std::error_code error;
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  return error ? 0 : size;
}

int64_t size_of_source(const std::string& path) {
  if (!is_folder(path)) return size_of_file(path);
  int64_t bytes = 0;
  for (const std::string& file : media::ScanFolder::read(path).files()) bytes += size_of_file(file);
  return bytes;
}

}  // namespace wavebrook
