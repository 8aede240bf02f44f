// Gathers the units of a stream into frames: fragments into pictures, and fields into pairs.
#pragma once

#include <functional>

#include "codec/dirac/picture_syntax.h"
#include "codec/syntax/damage.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook {

struct CodedPicture {
  uint32_t number = 0;
  uint64_t offset = 0;  // Its first unit starts here in the stream.
  SharedBytes bytes;    // These hold its units.
  // A VC-2 picture has these two, with a span within `bytes` for each slice. A lost one is empty.
  vc2::PictureCoding coding;
  std::vector<SliceSpan> slices;
  // A Dirac picture has this header, which follows its parse info.
  std::optional<Parsed<dirac::PictureHeader>> core;
};

struct CodedFrame {
  bool is_long_gop() const { return pictures[0].core.has_value(); }
  bool is_intra() const { return !is_long_gop() || pictures[0].core->header.is_intra(); }
  // Decoding can start at a key frame.
  bool is_key() const { return header_offset && is_intra(); }
  uint32_t number() const { return pictures[0].number / sequence.pictures_per_frame(); }

  Sequence sequence;
  // There is one picture, or two fields. A VC-2 field whose partner is lost stands in for it.
  std::vector<CodedPicture> pictures;
  std::optional<uint64_t> header_offset;  // A sequence header starts here, if the frame has one.
  uint64_t end = 0;                       // Its last unit ends here in the stream.
};

class Framer {
 public:
  // Hurt pictures are kept. `on_break` hears where no later picture can depend on an earlier one.
  Framer(
      std::function<void(CodedFrame)> on_frame, DamageListener on_damage = [](const Damage&) {},
      std::function<void()> on_break = [] {})
      : on_frame_(std::move(on_frame)),
        on_damage_(std::move(on_damage)),
        on_break_(std::move(on_break)) {}

  // Takes every unit, with the sequence that its reader then knows.
  void take(Unit unit, const std::optional<Sequence>& sequence);
  // Stands for take() where a whole VC-2 frame has been decoded without it.
  void pass_over_frame();
  // Gives up on what is still missing. The next picture may be any.
  void finish();

  bool is_long_gop() const { return is_long_gop_; }
  bool has_unfinished_frame() const { return picture_ || !frame_.pictures.empty(); }

 private:
  // A VC-2 picture is open until all its slices are in.
  struct OpenPicture {
    CodedPicture coded;
    Sequence sequence;
    int missing_slices = 0;
    std::shared_ptr<std::vector<uint8_t>> fragments;
  };

  void take_sequence_header(const Unit& unit);
  void choose_codec(bool is_long_gop);
  void take_long_gop(const Unit& unit, const std::optional<Sequence>& sequence);
  void take_sliced(Unit& unit, const std::optional<Sequence>& sequence);
  void report(const Unit& unit);
  void open_picture(Unit& unit, const Sequence& sequence);
  void add_fragment(const Unit& unit);
  void close_picture();
  void add_to_frame(CodedPicture picture, const Sequence& sequence);
  void end_sequence();
  void close_frame();

  std::function<void(CodedFrame)> on_frame_;
  DamageListener on_damage_;
  std::function<void()> on_break_;

  std::vector<uint8_t> header_;            // It is the latest sequence header.
  std::optional<uint64_t> header_offset_;  // It is kept until a frame takes it.
  bool is_in_sequence_ = false;
  bool may_change_codec_ = true;
  bool is_long_gop_ = false;
  std::optional<uint32_t> next_number_;
  std::optional<OpenPicture> picture_;
  uint64_t picture_end_ = 0;
  CodedFrame frame_;
};

}  // namespace wavebrook
