#include "codec/jobs/checks/inspect.h"

#include "codec/dirac/decode/picture_decoder.h"
#include "codec/pipeline/checked_units.h"
#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook {
namespace {

class Inspection {
 public:
  explicit Inspection(const Inspector& inspector) : inspector_(inspector) {
    if (inspector.on_breach) checker_.emplace(inspector.on_breach);
  }

  void take(Unit unit, const std::optional<Sequence>& sequence) {
    std::optional<DiracPictureFacts> core;
    if (unit.info && is_core_picture(unit.info->code) && unit.damage.ok() && sequence)
      unit.damage = read_core_picture(unit, unit.info->code, *sequence, core);
    if (unit.info && unit.info->code == ParseCode::kEndOfSequence) references_.clear();
    if (unit.picture_header && unit.picture_header->parameters) close_picture();
    inspector_.on_unit(units_, unit);
    ++units_;
    if (unit.sequence_header && sequence && unit.damage.ok()) {
      std::vector<uint8_t> header = write_sequence_header(*unit.sequence_header);
      if (header != header_) inspector_.on_format(unit.offset, *unit.sequence_header, *sequence);
      header_ = std::move(header);
    }
    if (unit.coding && unit.picture_header)
      add_to_picture(unit, *unit.picture_header, *unit.coding);
    if (core) inspector_.on_dirac_picture(*core);
    if (checker_) checker_->check(unit);
  }

  void finish() {
    close_picture();
    if (checker_) checker_->finish();
  }

 private:
  Status read_core_picture(const Unit& unit, ParseCode code, const Sequence& sequence,
                           std::optional<DiracPictureFacts>& facts) {
    const std::span<const uint8_t> bytes = unit.bytes.subspan(ParseInfo::kSize);
    const auto [header, size] = WB_TRY(dirac::read_header(code, bytes));
    const Status has_references = follow_references(header);
    const dirac::PictureBody body = WB_TRY(dirac::read_body(header, sequence, bytes.subspan(size)));
    facts = {unit.offset, unit.size, header};
    if (!header.is_intra())
      facts->rules = WB_TRY(dirac::interpret(body.prediction, sequence.picture_format().size));
    for (const std::span<const uint8_t> block : body.prediction.motion)
      facts->motion_bytes += block.size();
    if (body.has_residual) facts->transform = body.residual.transform();
    for (const dirac::CodedBand& band : body.residual.bands) {
      if (!band.bytes.empty()) ++facts->bands_by_index[static_cast<int>(band.index)];
    }
    WB_TRY(has_references);
    if (!checker_) return {};
    const bool is_damaged =
        WB_TRY(dirac::Unpacking(header, sequence, bytes.subspan(size)).take()).is_hurt;
    return is_damaged ? failure("some of its data does not end where it says") : Status();
  }

  Status follow_references(const dirac::PictureHeader& header) {
    Status status;
    for (const int32_t distance : std::span(header.references).first(header.reference_count)) {
      const uint32_t number = header.number + distance;
      if (std::count(references_.begin(), references_.end(), number) == 0)
        status = failure("its reference, picture {}, is missing", number);
    }
    if (header.retired != 0) std::erase(references_, header.number + header.retired);
    if (header.is_reference) references_.push_back(header.number);
    if (references_.size() > dirac::PictureDecoder::kMaxReferences) references_.pop_front();
    return status;
  }

  void add_to_picture(const Unit& unit, const vc2::PictureHeader& header,
                      const vc2::PictureCoding& coding) {
    if (header.parameters)
      picture_ = {.number = header.number, .offset = unit.offset, .coding = coding};
    if (!picture_) return;
    picture_->bytes += unit.size;
    if (header.fragment) ++picture_->fragments;
    for (const SliceSpan slice : unit.slices) {
      const int index = read_slice_fields(unit.bytes.data(), slice, coding.syntax).index;
      ++picture_->slices_by_index[index];
    }
    const int64_t end = unit.first_slice + std::ssize(unit.slices);
    if (!header.fragment || end == coding.geometry.slice_count()) close_picture();
  }

  void close_picture() {
    if (picture_) inspector_.on_picture(*picture_);
    picture_.reset();
  }

  const Inspector& inspector_;
  std::optional<vc2::ConformanceChecker> checker_;
  int64_t units_ = 0;
  std::vector<uint8_t> header_;
  std::optional<PictureFacts> picture_;
  std::deque<uint32_t> references_;  // A Dirac decoder would hold these.
};

}  // namespace

Status inspect(const std::string& path, const Inspector& inspector) {
  const auto input = WB_TRY(about(path, media::Input::open(path, inspector.on_damage)));
  if (!input->info().holds_dirac()) return failure("{}: it is not VC-2 or Dirac", path);
  CheckedUnits reader(*input, inspector.on_damage);
  Inspection inspection(inspector);
  bool has_unit = false;
  while (std::optional<Unit> unit = WB_TRY(about(path, reader.next()))) {
    has_unit = has_unit || unit->info;
    inspection.take(std::move(*unit), reader.sequence());
  }
  inspection.finish();
  return has_unit ? Status() : failure("{}: it holds no VC-2 or Dirac unit", path);
}

}  // namespace wavebrook
