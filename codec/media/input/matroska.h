// Reads what a Matroska file says that FFmpeg's demuxer passes over: its length, its CRCs and its
// cropping.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codec/core/notes.h"
#include "codec/media/files/input_file.h"

namespace wavebrook::media {

// These bytes have been read already, and probably lie at this position.
struct KnownBytes {
  int64_t position = 0;
  std::span<const uint8_t> bytes;
};

class Matroska {
 public:
  // Gives nothing for a file that is not Matroska. A pipe is read through `piped`.
  static std::optional<Matroska> open(const std::string& path, std::shared_ptr<InputFile> piped);

  // A file that was written to a pipe, or never finished, does not state its length.
  std::optional<bool> is_cut_off() const;
  bool has_another_file() const;
  bool is_cropped() const;

  // Checks on through the cluster that holds this byte.
  Status check_crcs(int64_t position, const Notify& on_damage, const KnownBytes& known = {});
  void skip_to(int64_t position) { skipped_ = position; }
  // Says whether the clusters so far, which hold all tracks, had any CRCs.
  bool has_crcs() const { return has_crcs_; }

 private:
  struct Element {
    uint32_t id = 0;
    int64_t start = 0, end = 0;  // These bound the element's contents.
    bool has_size = false;
  };

  std::optional<Element> element_at(int64_t position) const;
  std::vector<Element> children(const Element& parent, uint32_t id, size_t max = SIZE_MAX) const;
  uint64_t number_in(const Element& parent, uint32_t id, uint64_t otherwise) const;
  Result<bool> matches_crc(const Element& element, const Element& crc, const KnownBytes& known);
  Result<uint32_t> add_to_crc(uint32_t sum, int64_t start, int64_t end);
  std::string describe(const Element& element) const;

  std::shared_ptr<InputFile> file_;
  bool is_piped_ = false;
  int64_t file_size_ = 0;  // A pipe has given this much so far.
  Element segment_;
  int64_t checked_ = 0;  // The next element to check begins here.
  int64_t skipped_ = 0;  // Elements that end before this need no check.
  bool has_crcs_ = false;
  std::vector<uint8_t> buffer_;
};

}  // namespace wavebrook::media
