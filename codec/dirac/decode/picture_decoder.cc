#include "codec/dirac/decode/picture_decoder.h"

namespace wavebrook::dirac {

Status PictureDecoder::check_references(const PictureHeader& header) const {
  for (const int32_t distance : std::span(header.references).first(header.reference_count)) {
    const uint32_t number = header.number + distance;
    if (find(number) == nullptr) return failure("its reference, picture {}, is missing", number);
  }
  return {};
}

Status PictureDecoder::decode(const UnpackedPicture& picture, const PictureView& to) {
  const PictureHeader& header = picture.header;
  const Sequence& sequence = picture.sequence;

  WB_TRY(check_references(header));

  if (header.is_intra()) {
    WB_TRY(synthesise(picture, to,
                      {sequence.luma_depth, sequence.chroma_depth, sequence.chroma_depth}));
  } else {
    WB_TRY(predict(picture));
    if (!picture.levels.empty()) WB_TRY(synthesise(picture, obmc_.residual(), kResidualDepths));
    obmc_.reconstruct(to, !picture.levels.empty());
  }
  if (header.retired != 0) retire(header.number + header.retired);
  return header.is_reference ? hold(header.number, to) : Status();
}

const PictureDecoder::Reference* PictureDecoder::find(uint32_t number) const {
  const auto found = std::ranges::find(held_.rbegin(), held_.rend(), number, &Reference::number);
  return found == held_.rend() ? nullptr : &*found;
}

Status PictureDecoder::predict(const UnpackedPicture& picture) {
  const PictureHeader& header = picture.header;
  const Size size = picture.rules.grid.blocks();
  const Motion* blocks = WB_TRY(stream_.stage(std::span(picture.blocks), blocks_));
  const auto reference = [&](int i) -> const ReferencePicture& {
    return find(header.number + header.references[i])->picture;
  };
  return obmc_.predict(picture.sequence.picture_format(),
                       {picture.rules, {blocks, size, size.width}, picture.has_wide_dc},
                       reference(0), reference(header.reference_count - 1));
}

Status PictureDecoder::synthesise(const UnpackedPicture& picture, const PictureView& to,
                                  const CodedDepths& depths) {
  const bool is_intra = picture.header.is_intra();
  WB_TRY(bands_.reshape(stream_, to.format, picture.transform));
  const CodedLevel* levels = WB_TRY(stream_.stage(std::span(picture.levels), levels_));
  dequantise_levels(stream_, {levels, picture.levels.size()}, is_intra, bands_.values());
  bands_.transform().synthesise(to, depths);
  return {};
}

void PictureDecoder::retire(uint32_t number) {
  const auto retired = std::ranges::find(held_, number, &Reference::number);
  if (retired == held_.end()) return;
  spare_.push_back(std::move(retired->picture));
  held_.erase(retired);
}

Status PictureDecoder::hold(uint32_t number, const PictureView& picture) {
  if (picture.format.bit_depth != 8) return {};  // Only 8-bit pictures are predicted from.
  if (held_.size() == kMaxReferences) retire(held_.front().number);
  if (spare_.empty()) spare_.emplace_back();
  held_.push_back({number, std::move(spare_.back())});
  spare_.pop_back();
  return held_.back().picture.assign(stream_, picture);
}

}  // namespace wavebrook::dirac
