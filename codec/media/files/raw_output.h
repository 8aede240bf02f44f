// Writes a file of bytes that are already in their final form, such as a table.
#pragma once

#include <cstdio>

#include "codec/media/files/staged_file.h"

namespace wavebrook::media {

class RawOutput {
 public:
  static Result<RawOutput> create(const Destination& destination);

  Status write(std::string_view bytes);
  // Writes a header that is known only at the end. Nothing may be written after it.
  Status replace_start(std::string_view bytes);
  // Gives the file its name, and returns its size.
  Result<int64_t> finish();

 private:
  std::unique_ptr<StagedFile> staged_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  int64_t bytes_ = 0;
};

// Says whether the name ends in this extension, in any case.
bool has_extension(const std::string& path, const char* extension);

}  // namespace wavebrook::media
