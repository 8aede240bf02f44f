#include "codec/jobs/study/footage.h"

#include "codec/pipeline/reader.h"

namespace wavebrook {
namespace {

int mirrored(int position, int extent) {
  position %= 2 * extent;
  return position < extent ? position : 2 * extent - 1 - position;
}

void crop(const PictureView& from, int step, int steps, const PictureView& to) {
  const Size spare{from.format.size.width - to.format.size.width,
                   from.format.size.height - to.format.size.height};
  // Even, so that chroma moves with luma.
  const auto pan = [&](int room) { return room > 0 ? room * step / steps / 2 * 2 : 0; };
  for (int c = 0; c < kComponents; ++c) {
    const Size source = from.format.plane_size(c);
    const Size target = to.format.plane_size(c);
    const int left = pan(spare.width) / divide_up(to.format.size.width, target.width);
    const int top = pan(spare.height) / divide_up(to.format.size.height, target.height);
    std::vector<int> columns(target.width);
    for (int x = 0; x < target.width; ++x) columns[x] = mirrored(left + x, source.width);
    with_sample_type(to.format, [&]<class Sample>(Sample /*zero*/) {
      for (int y = 0; y < target.height; ++y) {
        const Sample* row = from.plane<Sample>(c).row(mirrored(top + y, source.height));
        std::transform(columns.begin(), columns.end(), to.plane<Sample>(c).row(y),
                       [=](int x) { return row[x]; });
      }
    });
  }
}

}  // namespace

int frames_beyond_cache(int64_t bytes_per_frame) {
  return static_cast<int>(divide_up(int64_t{128} << 20, bytes_per_frame));
}

Result<Size> size_of_footage(const std::string& path) {
  return Size(WB_TRY(Source::open({path}, ignore_notice))->samples().size);
}

Result<int> frames_in_footage(const std::string& path, int max_frames) {
  const auto source = WB_TRY(Source::open({path}, ignore_notice));
  int frames = 0;
  while (frames < max_frames && WB_TRY(source->read())) ++frames;
  return frames;
}

Result<std::vector<Picture>> load_footage(Stream& stream, const std::string& path,
                                          const PictureFormat& format, int count, Memory memory) {
  const auto reader = WB_TRY(Reader::open({path}, ignore_notice));
  const LoadPlan plan =
      WB_TRY(LoadPlan::create(reader->source(), {.asked = format}, ignore_notice));
  WB_TRY(reader->start(plan, {}, {0, count}));
  Frame whole;
  Picture window;
  WB_TRY(window.reshape(reader->stream(), format, Memory::kHost));
  std::vector<Picture> pictures(count);
  for (int i = 0; i < count; ++i) {
    if (const auto next = WB_TRY(reader->next())) whole = next->frame;
    crop(whole.picture, i, count, window.view());
    WB_TRY(pictures[i].assign(stream, window.view(), memory));
    WB_TRY(stream.wait());
  }
  return pictures;
}

}  // namespace wavebrook
