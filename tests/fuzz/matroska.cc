// Reads any file as Matroska, and checks all its CRCs. Damage must give notes, and no failure.
#include "codec/media/input/matroska.h"

#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook;
  static const int kFile = memfd_create("fuzz", 0);
  const auto length = static_cast<ssize_t>(size);
  if (ftruncate(kFile, length) != 0 || pwrite(kFile, data, size, 0) != length) std::abort();
  auto matroska = media::Matroska::open(fmt::format("/proc/self/fd/{}", kFile), nullptr);
  if (!matroska) return 0;
  static_cast<void>(matroska->is_cropped());
  for (const int64_t position : {length / 2, length}) {
    if (!matroska->check_crcs(position, ignore_notice).ok()) std::abort();
  }
  return 0;
}
