#include "kernels/recentre/recentre.h"

namespace wavebrook {

void reference_recentre(Stream& /*stream*/, const Recentring& job) {
  const Size size = job.source.size;
  const int max_sample = (1 << job.source.bit_depth) - 1;
  const Size blocks{divide_up(size.width, job.side), divide_up(size.height, job.side)};
  for_each_position_in_parallel(blocks, [&](int column, int row) {
    const int left = column * job.side;
    const int top = row * job.side;
    const Size block{std::min(job.side, size.width - left), std::min(job.side, size.height - top)};
    int error = 0;
    for_each_position(block, [&](int x, int y) {
      error += job.decoded.clamped(left + x, top + y) - job.source.clamped(left + x, top + y);
    });
    const int correction = job.correction(error, block.width * block.height, column, row);
    for_each_position(block, [&](int x, int y) {
      const int sample = job.source.clamped(left + x, top + y) - correction;
      job.to.set_sample(left + x, top + y, std::clamp(sample, 0, max_sample));
    });
  });
}

}  // namespace wavebrook
