#include "codec/media/reversible.h"

#include <cstring>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

const AVPixFmtDescriptor& descriptor_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

// Reads and writes the component of a frame that goes with one of our planes, or with alpha.
class Component {
 public:
  Component(const AVFrame& frame, int plane)
      : frame_(frame),
        layout_(descriptor_of(frame)),
        index_(is_rgb() && plane < kComponents ? (plane + 1) % kComponents : plane),
        shift_(plane == 1 || plane == 2 ? Size{layout_.log2_chroma_w, layout_.log2_chroma_h}
                                        : Size{}),
        row_(size().width) {}

  bool is_rgb() const { return (layout_.flags & AV_PIX_FMT_FLAG_RGB) != 0; }
  bool exists() const { return index_ < layout_.nb_components; }
  Size size() const {
    return {divide_up(frame_.width, 1 << shift_.width),
            divide_up(frame_.height, 1 << shift_.height)};
  }
  int bit_depth() const { return layout_.comp[index_].depth; }
  // Counts the doublings that make the component as fine as that plane of the format.
  Size doublings_to(const PictureFormat& format, int plane) const {
    return {shift_.width - (plane > 0 && format.chroma != Chroma::k444 ? 1 : 0),
            shift_.height - (plane > 0 && format.chroma == Chroma::k420 ? 1 : 0)};
  }

  std::vector<uint16_t>& row() { return row_; }
  const std::vector<uint16_t>& read(int y) {
    av_read_image_line2(row_.data(), const_cast<const uint8_t**>(frame_.data), frame_.linesize,
                        &layout_, 0, y, index_, size().width, 0, sizeof(uint16_t));
    return row_;
  }
  // Writes row() to the frame, whose bits must be zero there.
  void write(int y) const {
    av_write_image_line2(row_.data(), const_cast<uint8_t**>(frame_.data), frame_.linesize, &layout_,
                         0, y, index_, size().width, sizeof(uint16_t));
  }

 private:
  const AVFrame& frame_;
  const AVPixFmtDescriptor& layout_;
  int index_;
  Size shift_;
  std::vector<uint16_t> row_;
};

// Converts between a component's values and a plane's. A single bit becomes black or white.
struct DepthConverter {
  DepthConverter(const AVFrame& frame, const Component& component, int plane_depth)
      : shift(plane_depth - component.bit_depth()),
        factor(component.bit_depth() == 1 ? (1 << plane_depth) - 1 : 1 << shift),
        inverts(frame.format == AV_PIX_FMT_MONOWHITE ? 1 : 0) {}
  int up(int value) const { return (value ^ inverts) * factor; }
  int down(int value) const { return value >> shift ^ inverts; }

  int shift, factor, inverts;
};

bool has_unused_bits(const AVPixFmtDescriptor& layout) {
  return (layout.flags & AV_PIX_FMT_FLAG_RGB) != 0 &&
         (layout.flags & AV_PIX_FMT_FLAG_PLANAR) == 0 &&
         av_get_padded_bits_per_pixel(&layout) == 32 && av_get_bits_per_pixel(&layout) < 32;
}

// Returns the unused bits of a pixel of four bytes, as they lie in memory.
uint32_t unused_bits_of(const AVPixFmtDescriptor& layout) {
  uint32_t used[2] = {};
  uint8_t* planes[4] = {reinterpret_cast<uint8_t*>(used)};
  const int strides[4] = {};
  for (int c = 0; c < kComponents; ++c) {
    const auto peak = static_cast<uint16_t>((1 << layout.comp[c].depth) - 1);
    av_write_image_line2(&peak, planes, strides, &layout, 0, 0, c, 1, sizeof peak);
  }
  return ~used[0];
}

bool has_equal_bytes(const AVFrame& a, const AVFrame& b) {
  const auto format = static_cast<AVPixelFormat>(a.format);
  if (a.format != b.format) return false;
  for (int plane = 0; plane < av_pix_fmt_count_planes(format); ++plane) {
    const int bytes = av_image_get_linesize(format, a.width, plane);
    const int rows = Component(a, plane).size().height;
    for (std::ptrdiff_t y = 0; y < rows; ++y) {
      const uint8_t* row = a.data[plane] + y * a.linesize[plane];
      if (std::memcmp(row, b.data[plane] + y * b.linesize[plane], bytes) != 0) return false;
    }
  }
  return true;
}

// Alpha and RGB reach their peak at any depth, whereas the levels of Y'CbCr are shifted.
void repack_component(Component& from, Component& to, bool keeps_peak) {
  const int shift = to.bit_depth() - from.bit_depth();
  for (int y = 0; y < from.size().height; ++y) {
    to.row() = from.read(y);
    if (shift != 0) {
      for (uint16_t& sample : to.row()) {
        const int low_bits = keeps_peak && shift > 0 ? sample >> (from.bit_depth() - shift) : 0;
        sample = shift > 0 ? sample << shift | low_bits : sample >> -shift;
      }
    }
    to.write(y);
  }
}

}  // namespace

bool can_repack(const std::string& from, const std::string& to) {
  const auto is_plain = [](const std::string& name) {
    const std::optional<SampleTraits> traits = traits_of(name, {});
    return traits && traits->has_plain_samples() &&
           av_pix_fmt_desc_get(av_get_pix_fmt(name.c_str()))->comp[0].depth >= 8;
  };
  if (!is_plain(from) || !is_plain(to)) return false;
  const SampleTraits given = traits_of(from, {}).value(), wanted = traits_of(to, {}).value();
  const auto components = [](const SampleTraits& traits) {
    return std::tie(traits.is_rgb, traits.is_grey, traits.has_alpha, traits.chroma_shift_across,
                    traits.chroma_shift_down);
  };
  return components(given) == components(wanted) && given.bit_depth <= wanted.bit_depth;
}

std::shared_ptr<const AVFrame> repack(const AVFrame& from, const SourceLayout& layout) {
  const Size size{from.width, from.height};
  const size_t bytes = gapless_bytes(layout, size);
  const bool is_same = layout.pixel_format == descriptor_of(from).name;
  const size_t padded = bytes + AV_INPUT_BUFFER_PADDING_SIZE;
  const std::shared_ptr<void> memory(is_same ? av_malloc(padded) : av_mallocz(padded), av_free);
  if (!memory) throw std::bad_alloc();
  AvFrame to = gapless_frame(layout, size, {static_cast<uint8_t*>(memory.get()), bytes}, memory);
  if (is_same) av_frame_copy(to.get(), &from);
  for (int plane = 0; plane < descriptor_of(from).nb_components && !is_same; ++plane) {
    Component source(from, plane), target(*to, plane);
    repack_component(source, target, source.is_rgb() || plane == kComponents);
  }
  set_unused_bits(*to, layout.sets_unused_bits);
  return to;
}

bool holds_all_of(const PictureFormat& planes, const SampleTraits& source) {
  const SampleTraits ours = traits_of(planes);
  return source.unkept.empty() && planes.bit_depth >= source.bit_depth &&
         (source.is_grey || (ours.chroma_shift_across <= source.chroma_shift_across &&
                             ours.chroma_shift_down <= source.chroma_shift_down));
}

SourceLayout source_layout_of(const AVFrame& frame, const std::optional<Image>& image) {
  const AVPixFmtDescriptor& layout = descriptor_of(frame);
  const uint8_t* first = image ? image->planes[0] : frame.data[0];
  const bool is_on_host = first != nullptr && !(image && image->memory == Memory::kDevice);
  if (!is_on_host || !has_unused_bits(layout)) return {layout.name};
  uint32_t pixel = 0;
  std::memcpy(&pixel, first, sizeof pixel);
  return {layout.name, (pixel & unused_bits_of(layout)) != 0};
}

void widen(const AVFrame& from, const PictureView& to, bool has_fields) {
  for (int plane = 0; plane < kComponents; ++plane) {
    Component source(from, plane);
    const Size size = to.format.plane_size(plane);
    const Size doublings = source.doublings_to(to.format, plane);
    const int rows = source.size().height;
    const int fields = has_fields && rows > 1 ? 2 : 1;
    const DepthConverter depths(from, source, to.format.bit_depth);
    with_sample_type(to.format, [&]<class Sample>(Sample /*zero*/) {
      for (int y = 0; y < size.height; ++y) {
        Sample* out = to.plane<Sample>(plane).row(y);
        if (!source.exists()) {
          std::fill_n(out, size.width, 1 << (to.format.bit_depth - 1));
          continue;
        }
        const int row = (y / fields >> doublings.height) * fields + y % fields;
        const uint16_t* in = source.read(row < rows ? row : row - fields).data();
        for (int x = 0; x < size.width; ++x) out[x] = depths.up(in[x >> doublings.width]);
      }
    });
  }
}

void narrow(const PictureView& from, AVFrame& to, bool has_fields) {
  std::memset(to.buf[0]->data, 0, to.buf[0]->size);
  for (int plane = 0; plane < kComponents; ++plane) {
    Component target(to, plane);
    if (!target.exists()) break;
    const Size size = target.size();
    const Size doublings = target.doublings_to(from.format, plane);
    const int fields = has_fields && size.height > 1 ? 2 : 1;
    const DepthConverter depths(to, target, from.format.bit_depth);
    with_sample_type(from.format, [&]<class Sample>(Sample /*zero*/) {
      for (int y = 0; y < size.height; ++y) {
        const Sample* in =
            from.plane<Sample>(plane).row((y / fields << doublings.height) * fields + y % fields);
        for (int x = 0; x < size.width; ++x)
          target.row()[x] = depths.down(in[x << doublings.width]);
        target.write(y);
      }
    });
  }
}

size_t gapless_bytes(const SourceLayout& layout, Size size) {
  const int bytes = av_image_get_buffer_size(av_get_pix_fmt(layout.pixel_format.c_str()),
                                             size.width, size.height, 1);
  if (bytes < 0) throw std::bad_alloc();
  return bytes;
}

AvFrame gapless_frame(const SourceLayout& layout, Size size, std::span<uint8_t> bytes,
                      std::shared_ptr<const void> owner) {
  const AVPixelFormat format = av_get_pix_fmt(layout.pixel_format.c_str());
  AvFrame frame = frame_without_samples(format, size);
  frame->buf[0] = buffer_over(bytes, std::move(owner));
  av_image_fill_arrays(frame->data, frame->linesize, bytes.data(), format, size.width, size.height,
                       1);
  return frame;
}

void set_unused_bits(AVFrame& frame, bool value) {
  if (!has_unused_bits(descriptor_of(frame))) return;
  const uint32_t unused = unused_bits_of(descriptor_of(frame));
  const size_t count = Size{frame.width, frame.height}.area();
  for (uint32_t& pixel : std::span(reinterpret_cast<uint32_t*>(frame.data[0]), count))
    pixel = value ? pixel | unused : pixel & ~unused;
}

std::optional<std::string> first_difference(const AVFrame& actual, const AVFrame& expected) {
  if (has_equal_bytes(actual, expected)) return std::nullopt;
  for (int plane = 0; plane < descriptor_of(actual).nb_components; ++plane) {
    Component ours(actual, plane), theirs(expected, plane);
    for (int y = 0; y < ours.size().height; ++y) {
      const std::vector<uint16_t>& row = ours.read(y);
      const auto place = std::ranges::mismatch(row, theirs.read(y)).in1;
      if (place != row.end())
        return fmt::format("plane {}, x {}, y {}", plane, place - row.begin(), y);
    }
  }
  return std::nullopt;
}

}  // namespace wavebrook::media
