// Tests, unit by unit, the rules of SMPTE ST 2042-1 that a stream must keep. Of a Dirac stream,
// only the framing is tested.
#pragma once

#include <functional>
#include <string>

#include "codec/vc2/unit_reader.h"

namespace wavebrook::vc2 {

struct Breach {
  int64_t unit;  // Units count from 0.
  uint64_t offset;
  std::string_view unit_type;
  std::string message;
};

// Returns the name of the unit's parse code, or "stray-bytes".
std::string_view type_of(const Unit& unit);

class ConformanceChecker {
 public:
  using Listener = std::function<void(const Breach&)>;
  explicit ConformanceChecker(Listener on_breach) : on_breach_(std::move(on_breach)) {}

  // Takes every unit of a stream, in order.
  void check(const Unit& unit);
  void finish();

 private:
  // Holds all that the rules remember. Nothing carries over from one sequence to the next.
  struct OpenSequence {
    Breach first_unit;
    std::optional<SequenceHeader> header;
    std::optional<Sequence> sequence;
    std::vector<uint8_t> header_bytes;
    uint64_t previous_size = 0;
    std::optional<ParseCode> previous_code;
    uint32_t needed_version = 1;
    int64_t pictures = 0;
    uint32_t latest_number = 0;
    int slices_received = 0;
    int slices_expected = 0;
    bool has_whole_pictures = false;
    bool has_fragments = false;
  };

  template <class... Args>
  void breach(fmt::format_string<Args...> format, Args&&... args) {
    here_.message = fmt::format(format, std::forward<Args>(args)...);
    on_breach_(here_);
  }
  void check_offsets(const Unit& unit, const ParseInfo& info);
  void check_sequence_header(const Unit& unit, const SequenceHeader& header);
  void check_picture(const Unit& unit, ParseCode code, const PictureHeader& header);
  void check_picture_start(const Unit& unit, const PictureHeader& header);
  void check_slices(const Unit& unit, const PictureCoding& coding);
  void check_fragments_are_complete();
  void close_sequence();

  Listener on_breach_;
  Breach here_{.unit = -1};
  std::optional<OpenSequence> open_;
};

}  // namespace wavebrook::vc2
