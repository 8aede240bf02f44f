#include "kernels/scale/scale.h"

#include <cmath>
#include <numbers>

namespace wavebrook {
namespace {

constexpr int kLobes = 3;

// sin(pi x) / (pi x), by its series, as C libraries round sin() in different ways. Each step waits
// for a division, so many values go side by side.
std::vector<double> sinc(std::span<const double> values, int divisor) {
  std::vector<double> squares, sums(values.size(), 1);
  for (const double value : values) {
    const double x = value / divisor;
    squares.push_back(std::numbers::pi * x * std::numbers::pi * x);
  }
  for (int n = 50; n > 0; n -= 2) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = 1 - sums[i] * squares[i] / (n * (n + 1));
  }
  return sums;
}

// One direction of one plane.
struct ScaledLine {
  int from, to;
  double ratio;   // Of the luma's lengths.
  double offset;  // From the picture's edge to the first sample, in samples of this plane.
  int fields;
};

struct ScaleTable {
  explicit ScaleTable(const ScaledLine& line)
      : radius(kLobes * std::max(line.ratio, 1.0)),
        axis{.taps = std::min(static_cast<int>(std::ceil(2 * radius)), line.from / line.fields),
             .step = line.fields},
        weights(static_cast<size_t>(line.to) * axis.stride()) {
    for (int out = 0; out < line.to; ++out) add_output(line, out);
  }

  void add_output(const ScaledLine& line, int out) {
    const int field = out % line.fields;
    const int length = divide_up(line.from - field, line.fields);
    const double centre = ((out + line.offset) * line.ratio - line.offset - field) / line.fields;
    const int least = static_cast<int>(std::floor(centre - radius)) + 1;
    const int start = std::clamp(least, 0, length - axis.taps);
    const int count = static_cast<int>(std::ceil(centre + radius)) - least;
    std::vector<double> distances(count);
    for (int i = 0; i < count; ++i) distances[i] = (least + i - centre) * kLobes / radius;
    const std::vector<double> ideal = sinc(distances, 1), window = sinc(distances, kLobes);
    std::vector<double> shares(axis.taps);
    double total = 0;
    for (int i = 0; i < count; ++i) {
      const double share = ideal[i] * window[i];
      shares[std::clamp(mirrored_position(least + i, length) - start, 0, axis.taps - 1)] += share;
      total += share;
    }
    // Rounding the running sum makes the weights add up exactly.
    double through = 0;
    int64_t given = 0;
    for (int t = 0; t < axis.taps; ++t) {
      const int64_t due =
          std::llround((through += shares[t]) / total * (1 << ScaleAxis::kWeightBits));
      weights[static_cast<size_t>(out) * axis.stride() + t] =
          static_cast<int16_t>(due - std::exchange(given, due));
    }
    first.push_back(start * line.fields + field);
  }

  double radius;
  ScaleAxis axis;
  std::vector<int32_t> first;
  std::vector<int16_t> weights;
};

Result<ScaleAxis> upload_axis(Stream& stream, const ScaledLine& line, std::vector<Buffer>& tables) {
  ScaleTable table(line);
  table.axis.first =
      tables.emplace_back(WB_TRY(stream.upload<int32_t>(table.first))).data<int32_t>();
  table.axis.weights =
      tables.emplace_back(WB_TRY(stream.upload<int16_t>(table.weights))).data<int16_t>();
  return table.axis;
}

}  // namespace

Result<PictureScaler> PictureScaler::create(Stream& stream, const PictureFormat& from, Size to,
                                            Siting siting, bool has_fields) {
  PictureScaler scaler(stream);
  for (int c = 0; c < 2; ++c) {
    if (c == 1 && from.chroma == Chroma::k444) {
      scaler.across_[1] = scaler.across_[0];
      scaler.down_[1] = scaler.down_[0];
      break;
    }
    const Size in = from.plane_size(c);
    const Size out = PictureFormat{to, from.chroma}.plane_size(c);
    const Size of_square = PictureFormat{{2, 2}, from.chroma}.plane_size(c);
    const auto offset = [](int samples, int halves) {
      return samples == 2 ? 0.5 : (1 + halves) / 4.0;
    };
    scaler.across_[c] = WB_TRY(upload_axis(stream,
                                           {in.width, out.width, 1.0 * from.size.width / to.width,
                                            offset(of_square.width, siting.across), 1},
                                           scaler.tables_));
    scaler.down_[c] = WB_TRY(
        upload_axis(stream,
                    {in.height, out.height, 1.0 * from.size.height / to.height,
                     offset(of_square.height, siting.down), has_fields && in.height > 1 ? 2 : 1},
                    scaler.tables_));
  }
  return scaler;
}

PlaneScaling PictureScaler::scaling_of(int component, const AnyPlane& from, const AnyPlane& to,
                                       int channels) const {
  const int kind = std::min(component, 1);
  return {from, to, to.bit_depth, down_[kind], across_[kind], channels};
}

Status PictureScaler::scale(const PictureView& from, const PictureView& to) {
  PictureScaling job;
  for (int c = 0; c < kComponents; ++c)
    job.planes[c] = scaling_of(c, plane_of(from, c), plane_of(to, c));
  return scale_planes(*stream_, job, scratch_);
}

}  // namespace wavebrook
