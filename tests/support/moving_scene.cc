#include "tests/support/moving_scene.h"

#include "kernels/runtime/plane.h"

namespace wavebrook::test {
namespace {

struct Layer {
  Layer(const PictureFormat& format, Random& random)
      : texture(patchwork(format, random)),
        speed{random.between(-21, 21), random.between(-13, 13)} {}

  // The texture repeats.
  int sample(int c, int x, int y, int time) const {
    const PictureFormat& format = texture.view().format;
    const Size size = format.plane_size(c);
    const int quarters_x =
        4 * (x + 4096 * size.width) + time * speed[0] * size.width / format.size.width;
    const int quarters_y =
        4 * (y + 4096 * size.height) + time * speed[1] * size.height / format.size.height;
    int sum = 8;
    for_each_position({2, 2}, [&](int i, int j) {
      sum += std::abs(4 * (1 - i) - quarters_x % 4) * std::abs(4 * (1 - j) - quarters_y % 4) *
             texture.view().sample(c, (quarters_x / 4 + i) % size.width,
                                   (quarters_y / 4 + j) % size.height);
    });
    return sum / 16;
  }

  Picture texture;
  int speed[2];  // In quarters of a sample.
};

}  // namespace

std::vector<Picture> moving_scene(const PictureFormat& format, int frames, Random& random,
                                  int scene) {
  std::vector<Picture> pictures(frames);
  std::vector<Layer> layers;
  for (int time = 0; time < frames; ++time) {
    if (time % scene == 0) layers.clear();
    while (layers.size() < 2) layers.emplace_back(format, random);
    must(pictures[time].reshape(reference_stream(), format, Memory::kHost));
    for (int c = 0; c < kComponents; ++c) {
      const Size size = format.plane_size(c);
      for_each_position(size, [&](int x, int y) {
        const bool is_front = (3 * x / size.width + 2 * y / size.height) % 3 == 1;
        pictures[time].view().set_sample(c, x, y, layers[is_front].sample(c, x, y, time));
      });
    }
  }
  return pictures;
}

}  // namespace wavebrook::test
