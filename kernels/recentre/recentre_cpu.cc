// Vectors sum the errors down the columns of a row of blocks, and then correct its rows.
#include <numeric>

#include "kernels/recentre/recentre.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/recentre/recentre_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
void recentre_rows(const Recentring& job, int top, int bottom, int32_t* columns) {
  const hn::ScalableTag<int32_t> d;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const int width = job.source.size.width;
  const PlaneView<Sample> source = job.source.as<Sample>(), decoded = job.decoded.as<Sample>(),
                          to = job.to.as<Sample>();
  for_each_vector(d, width, [&](int x, int lanes) WB_VECTOR_LAMBDA {
    auto error = hn::Zero(d);
    for (int y = top; y < bottom; ++y) {
      error += hn::PromoteTo(d, load_up_to(narrow, decoded.row(y) + x, lanes)) -
               hn::PromoteTo(d, load_up_to(narrow, source.row(y) + x, lanes));
    }
    hn::StoreU(error, d, columns + x);
  });
  for (int left = 0, column = 0; left < width; left += job.side, ++column) {
    const int count = std::min(job.side, width - left);
    const int error = std::accumulate(columns + left, columns + left + count, 0);
    const int correction =
        error == 0 ? 0 : job.correction(error, count * (bottom - top), column, top / job.side);
    std::fill_n(columns + left, count, correction);
  }
  const auto max_sample = hn::Set(d, (1 << job.source.bit_depth) - 1);
  for (int y = top; y < bottom; ++y) {
    for_each_vector(d, width, [&](int x, int lanes) WB_VECTOR_LAMBDA {
      const auto sample = hn::PromoteTo(d, load_up_to(narrow, source.row(y) + x, lanes)) -
                          hn::LoadU(d, columns + x);
      store_up_to(hn::DemoteTo(narrow, hn::Min(sample, max_sample)), narrow, to.row(y) + x, lanes);
    });
  }
}

void recentre_strip(const Recentring& job, int top, int bottom) {
  std::vector<int32_t> columns(job.source.size.width + kSlackBytes);
  const auto run = job.source.bit_depth > 8 ? recentre_rows<uint16_t> : recentre_rows<uint8_t>;
  for (int y = top; y < bottom; y += job.side)
    run(job, y, std::min(y + job.side, bottom), columns.data());
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(recentre_strip);
}

void wavebrook::cpu_recentre(Stream& /*stream*/, const Recentring& job) {
  using namespace cpu;
  for_each_strip(job.source.size.height, job.side, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(recentre_strip)(job, top, bottom);
  });
}
#endif
