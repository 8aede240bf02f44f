#include "kernels/convert/tonemap.h"

#include <algorithm>
#include <vector>

#include "kernels/runtime/portable_math.h"

namespace wavebrook {
namespace {

constexpr double kWhiteNits = 203, kHlgNits = 1000, kPqNits = 10000, kDisplayGamma = 2.4;

// These take linear green, blue and red to those of BT.709.
constexpr Matrix kFromBt2020 = {{{1.132900, -0.008349, -0.124551},
                                 {-0.100579, 1.118730, -0.018151},
                                 {-0.587641, -0.072850, 1.660491}}};
constexpr Matrix kFromP3 = {
    {{1.042057, 0, -0.042057}, {-0.078636, 1.098274, -0.019638}, {-0.224940, 0, 1.224940}}};

double power(double base, double exponent) {
  return base > 0 ? portable_exp2(exponent * portable_log2(base)) : 0;
}

// HLG gives the scene's light, from 0 to 1. The curves are those of BT.2100.
double light_of(double signal, Transfer transfer) {
  if (transfer == Transfer::kPq) {
    const double root = power(signal, 32.0 / 2523);
    const double ratio = (root - 107.0 / 128) / (2413.0 / 128 - 2392.0 / 128 * root);
    return kPqNits / kWhiteNits * power(ratio, 8192.0 / 1305);
  }
  if (transfer == Transfer::kHlg) {
    if (signal <= 0.5) return signal * signal / 3;
    const double exponent = (signal - 0.55991073) / 0.17883277;
    return (portable_exp2(exponent * std::numbers::log2e) + 0.28466892) / 12;
  }
  return transfer == Transfer::kLinear ? signal : power(signal, kDisplayGamma);
}

void fill_tables(ToneTables& tables, Transfer transfer) {
  using Luminances = ToneTables::Luminances;
  using Lights = ToneTables::Lights;
  for (int code = 0; code <= ToneTables::kMaxCode; ++code)
    tables.lights[code] = static_cast<float>(light_of(1.0 * code / ToneTables::kMaxCode, transfer));
  for (int i = 0; i <= Luminances::kLast; ++i)
    tables.hlg_gains[i] =
        static_cast<float>(kHlgNits / kWhiteNits * power(Luminances::middle_of(i), 0.2));
  for (int i = 1; i <= Lights::kLast; ++i) {
    const double signal = std::min(power(Lights::middle_of(i), 1 / kDisplayGamma), 1.0);
    tables.signals[i] =
        static_cast<int32_t>(std::lround(std::ldexp(signal, ToneTables::kSignalBits)));
  }
}

IntegerMatrix matrix_to_codes(Encoding encoding, int bit_depth) {
  IntegerMatrix matrix{.shift = 17};
  const Matrix to_rgb = matrices_of(encoding.matrix).to_rgb;
  for (int c = 0; c < kComponents; ++c) {
    matrix.biases[c] = 1 << (matrix.shift - 1);
    for (int k = 0; k < kComponents; ++k) {
      const Levels levels(encoding, bit_depth, k);
      const double weight = to_rgb[c][k] * ToneTables::kMaxCode / levels.span;
      matrix.weights[c][k] = static_cast<int32_t>(std::lround(std::ldexp(weight, matrix.shift)));
      matrix.biases[c] -= matrix.weights[c][k] * levels.zero;
    }
  }
  return matrix;
}

IntegerMatrix matrix_to_samples(Encoding encoding, int bit_depth) {
  IntegerMatrix matrix{.shift = 30 - bit_depth};
  const Matrix from_rgb = matrices_of(encoding.matrix).from_rgb;
  for (int c = 0; c < kComponents; ++c) {
    const Levels levels(encoding, bit_depth, c);
    matrix.biases[c] = (2 * levels.zero + 1) << (matrix.shift - 1);
    for (int k = 0; k < kComponents; ++k) {
      const double weight =
          std::ldexp(from_rgb[c][k] * levels.span, matrix.shift - ToneTables::kSignalBits);
      matrix.weights[c][k] = static_cast<int32_t>(std::lround(weight));
    }
  }
  return matrix;
}

double peak_of(const Light& light) {
  if (!light.is_hdr()) return 1;
  const int stated = light.peak_nits > 0 ? light.peak_nits : ToneMapper::kUsualPeakNits;
  const double highest = light.transfer == Transfer::kHlg ? kHlgNits : kPqNits;
  return std::clamp<double>(stated, kWhiteNits, highest) / kWhiteNits;
}

// The curve is the Moebius function that leaves the knee with a slope of 1, and is 1 at the peak.
void set_curve(ToneMapping& job, double peak) {
  constexpr double kKnee = ToneMapping::kKnee;
  const double bend = 1 / (1 - kKnee) - 1 / (peak - kKnee);
  const double scale = 1 + bend * kKnee;
  job.peak = static_cast<float>(peak);
  job.curve[0] = static_cast<float>(-bend * kKnee * kKnee / scale);
  job.curve[1] = static_cast<float>(bend / scale);
  job.curve[2] = static_cast<float>((1 - bend * kKnee) / scale);
}

void set_primaries(ToneMapping& job, Primaries primaries) {
  Matrix to_bt709 = matrices_of(ColourMatrix::kIdentity).to_rgb;
  if (primaries == Primaries::kBt2020) to_bt709 = kFromBt2020;
  if (primaries == Primaries::kP3) to_bt709 = kFromP3;
  const Matrix from_bt709 = matrices_of(ColourMatrix::kBt709).from_rgb;
  for (int k = 0; k < kComponents; ++k) {
    double luminance = 0;
    for (int c = 0; c < kComponents; ++c) {
      job.to_bt709[c][k] = static_cast<float>(to_bt709[c][k]);
      luminance += from_bt709[0][c] * to_bt709[c][k];
    }
    job.luminance_weights[k] = static_cast<float>(luminance);
  }
}

}  // namespace

Status ToneMapper::map(const PictureView& from, Encoding from_encoding, const Light& light,
                       const PictureView& to, Encoding to_encoding, bool has_fields) {
  if (transfer_ != light.transfer) {
    std::vector<ToneTables> tables(1);
    fill_tables(tables[0], light.transfer);
    tables_ = WB_TRY(stream_.upload<ToneTables>(tables));
    transfer_ = light.transfer;
  }
  ToneMapping job{.from = from,
                  .to = to,
                  .row_step = has_fields && from.format.divides_evenly(2) ? 2 : 1,
                  .tables = tables_.data<ToneTables>(),
                  .to_codes = matrix_to_codes(from_encoding, from.format.bit_depth),
                  .to_samples = matrix_to_samples(to_encoding, to.format.bit_depth),
                  .is_hlg = light.transfer == Transfer::kHlg};
  set_primaries(job, light.primaries);
  set_curve(job, peak_of(light));
  map_tones(stream_, job);
  return {};
}

}  // namespace wavebrook
