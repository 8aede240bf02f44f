#include "codec/media/output/tracks/sound_mix.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

// Gives the gains to the left and the right. A channel without a label lies in the middle.
std::array<double, 2> panning_of(const AVChannelLayout& layout, int channel) {
  constexpr double kHalfPower = std::numbers::sqrt2 / 2;
  if (layout.order == AV_CHANNEL_ORDER_UNSPEC) return {1, 1};
  char text[16] = {};
  av_channel_name(text, sizeof text, av_channel_layout_channel_from_index(&layout, channel));
  const std::string_view name = text;
  const double gain = name == "FL" || name == "FR" ? 1 : kHalfPower;
  if (name.starts_with("LFE")) return {gain / 2, gain / 2};
  if (name.ends_with('L') || name == "FLC") return {gain, 0};
  if (name.ends_with('R') || name == "FRC") return {0, gain};
  return {gain, gain};
}

}  // namespace

std::vector<double> mixing_matrix(const AVChannelLayout& inputs, std::span<const int> picks,
                                  int outputs) {
  const auto count = static_cast<size_t>(inputs.nb_channels);
  std::vector<double> matrix(outputs * count);
  for (int i = 0; i < std::ssize(picks); ++i) {
    // A broadcast may go on with fewer channels than it began with.
    if (picks[i] >= inputs.nb_channels) continue;
    if (outputs == std::ssize(picks)) {
      matrix[i * count + picks[i]] = 1;
      continue;
    }
    const auto [left, right] = panning_of(inputs, picks[i]);
    matrix[picks[i]] += left;
    matrix[(outputs - 1) * count + picks[i]] += right;
  }
  double loudest = 1;
  for (size_t first = 0; first < matrix.size(); first += count)
    loudest = std::max(loudest, std::accumulate(&matrix[first], &matrix[first] + count, 0.0));
  for (double& gain : matrix) gain /= loudest;
  return matrix;
}

void PeakLimiter::limit(AVFrame& frame) {
  constexpr float kCeiling = 0.891F, kRecovery = 1.00002F;
  const std::span channels(reinterpret_cast<float**>(frame.extended_data),
                           frame.ch_layout.nb_channels);
  for (int i = 0; i < frame.nb_samples; ++i) {
    float peak = kCeiling;
    for (const float* samples : channels)
      peak = std::max(peak, std::min(std::abs(samples[i]), 1000.0F));
    gain_ = std::min(gain_ * kRecovery, kCeiling / peak);
    for (float* samples : channels) samples[i] *= gain_;
  }
}

}  // namespace wavebrook::media
