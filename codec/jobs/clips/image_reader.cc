#include "codec/jobs/clips/image_reader.h"

namespace wavebrook {
namespace {

PixelLayout layout_to_convert_to(const PixelLayout& layout) {
  return is_grey(layout) ? PixelLayout::planar(Chroma::k420, layout.bit_depth) : layout;
}

}  // namespace

Result<ImagePlan> ImagePlan::create(const Source& source, Filters filters,
                                    const PixelLayout& layout, const Notify& notify) {
  FormatNeeds needs{.keeps_rgb = layout.is_rgb, .keeps_alpha = layout.has_alpha()};
  if (!layout.is_rgb) needs.asked = {{}, layout.chroma, layout.bit_depth};
  LoadPlan load = WB_TRY(LoadPlan::create(source, needs, notify, std::move(filters)));
  load.keep_depth_of_hdr(source.samples());
  if (load.stand_upright()) notify(kUprightAsShown);
  if (source.samples().bit_depth > layout.bit_depth)
    notify(fmt::format("{} bits are reduced to {}", source.samples().bit_depth, layout.bit_depth));

  media::Labels labels = WB_TRY(load.output_labels());
  labels.video.frame_rate = load.filters.output_rate(load.labels.video.frame_rate);
  VideoFormat video = video_for(layout_to_convert_to(layout), labels.video);
  video.is_full_range |= is_grey(layout);
  WB_TRY(labels.check_conversion(video));
  load.keeps_hdr = video.light().is_hdr();
  Conversion how = conversion_between(labels.video, video, labels.siting());
  how.is_from_premultiplied = load.premultiplies;

  media::Labels coded = source.track().labels;
  coded.relabel(video.light().is_hdr() || !coded.video.light().is_hdr() ? coded.video
                                                                        : tone_mapped(coded.video));
  labels.relabel(video);
  return ImagePlan{load, how, labels, coded.video.colour.matrix, coded.tags.matrix};
}

Status ImageReader::start(const ImagePlan& plan, bool has_threads, const Notify& notify) {
  if (work_) return {};
  const Source& source = reader_->source();
  // On a card, the loaders also decode VC-2.
  const bool is_on_gpu =
      WB_TRY(source.request().device.value().get()).device.backend == Backend::kGpu;
  WB_TRY(
      reader_->start(plan.load, {.has_threads = has_threads,
                                 .load_threads = is_on_gpu && source.info().holds_dirac() ? 2 : 1,
                                 .history = source.picks() ? 0U : 1U,
                                 .watches_changes = true,
                                 .notify = notify}));
  // NOLINTNEXTLINE(modernize-make-unique): Clang 14 cannot make an aggregate in that way.
  work_.reset(new Work{plan.how, Converter(reader_->stream())});
  return {};
}

Status ImageReader::convert(const Frame& frame, const Image& to) {
  Stream& stream = reader_->stream();
  if (!is_grey(to.layout)) return work_->converter.convert(frame.image_on(stream), to, work_->how);
  WB_TRY(work_->with_chroma.reshape(stream, {to.size, Chroma::k420, to.layout.bit_depth},
                                    Memory::kDevice));
  Image whole = Image::of(work_->with_chroma.view());
  WB_TRY(work_->converter.convert(frame.image_on(stream), whole, work_->how));
  whole.layout = to.layout;
  copy_image(stream, whole, to);
  return {};
}

void ImageReader::rest() {
  work_.reset();
  reader_->rest();
}

}  // namespace wavebrook
