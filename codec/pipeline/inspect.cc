#include "codec/pipeline/inspect.h"

#include <cmath>

#include "codec/media/input.h"
#include "kernels/slices/slice_fields.h"

namespace wavebrook {
namespace {

class Inspection {
 public:
  explicit Inspection(const Inspector& inspector) : inspector_(inspector) {
    if (inspector.on_breach) checker_.emplace(inspector.on_breach);
  }

  void take(const vc2::Unit& unit, const std::optional<Sequence>& sequence) {
    if (unit.picture_header && unit.picture_header->parameters) close_picture();
    if (inspector_.on_unit) inspector_.on_unit(units_, unit);
    ++units_;
    if (unit.sequence_header && sequence && unit.damage.ok()) {
      std::vector<uint8_t> header = write_sequence_header(*unit.sequence_header);
      if (header != header_ && inspector_.on_format)
        inspector_.on_format(unit.offset, *unit.sequence_header, *sequence);
      header_ = std::move(header);
    }
    if (unit.coding && unit.picture_header)
      add_to_picture(unit, *unit.picture_header, *unit.coding);
    if (checker_) checker_->check(unit);
  }

  void finish() {
    close_picture();
    if (checker_) checker_->finish();
  }

 private:
  void add_to_picture(const vc2::Unit& unit, const vc2::PictureHeader& header,
                      const vc2::PictureCoding& coding) {
    if (header.parameters)
      picture_ = {.number = header.number, .offset = unit.offset, .coding = coding};
    if (!picture_) return;
    picture_->bytes += unit.size;
    if (header.fragment) ++picture_->fragments;
    for (const SliceSpan slice : unit.slices) {
      ++picture_->slices_by_index[read_slice_fields(unit.bytes.data(), slice, coding.syntax).index];
    }
    if (!header.fragment ||
        unit.first_slice + std::ssize(unit.slices) == coding.geometry.slice_count())
      close_picture();
  }

  void close_picture() {
    if (picture_ && inspector_.on_picture) inspector_.on_picture(*picture_);
    picture_.reset();
  }

  const Inspector& inspector_;
  std::optional<vc2::ConformanceChecker> checker_;
  int64_t units_ = 0;
  std::vector<uint8_t> header_;
  std::optional<PictureFacts> picture_;
};

}  // namespace

Status inspect(const std::string& path, const Inspector& inspector) {
  const auto input = WB_TRY(about(path, media::Input::open(path, [&](const std::string& line) {
                                    if (inspector.on_damage) inspector.on_damage(line);
                                  })));
  if (!input->holds_vc2())
    return failure("{}: it is {}not VC-2", path, input->holds_dirac() ? "long-GOP Dirac, " : "");
  media::Packet packet;
  vc2::UnitReader reader([&] {
    do packet = input->read_video();
    while (packet && media::bytes_of(*packet).empty());
    input->take_other_packets(INFINITY);
    return packet ? media::bytes_of(*packet) : std::span<const uint8_t>();
  });
  Inspection inspection(inspector);
  bool has_unit = false;
  while (const std::optional<vc2::Unit> unit = reader.next()) {
    has_unit = has_unit || unit->info;
    inspection.take(*unit, reader.sequence());
  }
  inspection.finish();
  return has_unit ? Status() : failure("{}: it holds no VC-2 unit", path);
}

}  // namespace wavebrook
