#include "codec/bench/bench.h"
#include "codec/bench/footage.h"
#include "codec/dirac/frame_reader.h"
#include "codec/dirac/linker.h"
#include "codec/pipeline/lanes.h"
#include "kernels/quality/quality.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook::bench {
namespace {

// Looped footage in host memory, and the constant quality at which it takes 10 Mbit/s.
class LoopedClip {
 public:
  Status prepare(const Setting& setting) {
    constexpr int kMostFrames = 96;
    constexpr PictureFormat kFormat{{1920, 1080}, Chroma::k420, 8};
    Stream& stream = setting.stream;
    plan = WB_TRY(dirac::make_plan({.picture = kFormat}, {.bitrate = 10'000'000}));
    const int count = WB_TRY(frames_in_footage(setting.footage, kMostFrames));
    frames_ = WB_TRY(load_footage(stream, setting.footage, kFormat, count > 1 ? count : kMostFrames,
                                  Memory::kHost));
    dirac::Encoder encoder(stream, plan);
    target = {
        WB_TRY(code(encoder, 0, gop(), dirac::RateControl(plan).target(0, gop()))).outcome.index};
    plan.settings.bitrate.reset();  // From here on the quality is constant.
    UnitLinker units;
    for (dirac::Packet& packet :
         dirac::Linker(plan.sequence_header).link(WB_TRY(code(encoder, 0, gop(), target)), 0)) {
      units.link(packet.bytes);
      bytes.insert(bytes.end(), packet.bytes.begin(), packet.bytes.end());
    }
    for (const uint8_t byte : units.end_of_sequence()) bytes.push_back(byte);
    WB_TRY(check_encoder(stream, encoder));
    return measure(stream);
  }

  int gop() const { return plan.settings.gop; }

  Result<dirac::CodedCell> code(dirac::Encoder& encoder, int first, int count,
                                const dirac::Target& to) const {
    for (int i = first; i < first + count; ++i)
      WB_TRY(encoder.add(frames_[i % frames_.size()].view()));
    return encoder.encode(to);
  }

  dirac::Plan plan;
  dirac::Target target{};
  std::vector<uint8_t> bytes;  // These two are of the first cell.
  Quality quality;

 private:
  Status check_encoder(const Stream& stream, dirac::Encoder& encoder) const {
    const auto checker = WB_TRY(open_checker(stream));
    const int count = checker->backend() == Backend::kReference ? 2 : gop();
    dirac::Encoder other(*checker, plan);
    const dirac::CodedCell actual = WB_TRY(code(encoder, 0, count, target));
    const dirac::CodedCell expected = WB_TRY(code(other, 0, count, target));
    return actual.pictures == expected.pictures ? Status()
                                                : mismatch("the backends code differently");
  }

  Status measure(Stream& stream) {
    const auto host = WB_TRY(Stream::open({Backend::kCpu}));
    QualityMeter meter(*host);
    bool is_damaged = false;
    dirac::FrameReader reader(stream, bytes_from(bytes),
                              {[&](const std::string&) { is_damaged = true; }});
    for (int i = 0; i < gop(); ++i) {
      const std::optional<dirac::Frame> frame = WB_TRY(reader.next());
      if (!frame || is_damaged) return mismatch("frame {} cannot be decoded again", i);
      quality +=
          WB_TRY(meter.measure(frames_[i % frames_.size()].view(), frame->samples->decoded.view()));
    }
    return {};
  }

  std::vector<Picture> frames_;
};

// The clock starts when each lane has delivered one cell, and so has allocated. It stops before
// their last cells, while as much work is under way as at its start.
struct Race {
  const LoopedClip& clip;
  int lanes, cells;
  dirac::Linker linker{clip.plan.sequence_header};
  int taken = 0;
  Stopwatch stopwatch;
  double ms = 0;
  int64_t bytes = 0;
};

class CellLane final : public Lane {
 public:
  CellLane(Race& race, Stream& stream) : race_(race), encoder_(stream, race.clip.plan) {}

  Result<bool> take() override { return (number_ = race_.taken++) < race_.cells; }
  Status process() override {
    const LoopedClip& clip = race_.clip;
    cell_ = WB_TRY(clip.code(encoder_, number_ * clip.gop(), clip.gop(), clip.target));
    return {};
  }
  Status deliver() override {
    for (const dirac::Packet& packet : race_.linker.link(cell_, number_ * race_.clip.gop()))
      race_.bytes += std::ssize(packet.bytes);
    if (number_ == race_.lanes - 1) race_.stopwatch = {};
    if (number_ == race_.cells - race_.lanes - 1) race_.ms = race_.stopwatch.ms();
    return {};
  }

 private:
  Race& race_;
  dirac::Encoder encoder_;
  dirac::CodedCell cell_;
  int number_ = 0;
};

Result<Measurement> time_dirac_encoding(const Setting& setting) {
  LoopedClip clip;
  WB_TRY(clip.prepare(setting));
  const Device device = setting.stream.device();
  const int lanes = dirac::encoders_for(device, clip.plan);
  Race race{clip, lanes, lanes * (device.backend == Backend::kGpu ? 10 : 3)};
  WB_TRY(run_lanes(device, lanes,
                   [&](Stream& stream) { return std::make_unique<CellLane>(race, stream); }));
  return Measurement{.ms = race.ms / ((race.cells - 2 * lanes) * clip.gop()),
                     .bytes = race.bytes / (race.cells * clip.gop()),
                     .psnr = clip.quality.psnr()};
}

Result<Measurement> time_dirac_decoding(const Setting& setting) {
  LoopedClip clip;
  WB_TRY(clip.prepare(setting));
  dirac::FrameReader reader(setting.stream, [&] { return std::span<const uint8_t>(clip.bytes); },
                            {[](const std::string&) {}});
  std::vector<double> times(6);
  for (double& ms : times) {
    const Stopwatch stopwatch;
    for (int i = 0; i < clip.gop(); ++i) WB_TRY(reader.next());
    ms = stopwatch.ms() / clip.gop();
  }
  return Measurement{.ms = median_of(times),
                     .bytes = std::ssize(clip.bytes) / clip.gop(),
                     .psnr = clip.quality.psnr()};
}

}  // namespace

std::vector<Case> dirac_cases() {
  return {{"dirac-encode-1080p", "1080p 4:2:0 at about 10 Mbit/s, host to host, pipelined",
           time_dirac_encoding},
          {"dirac-decode-1080p", "the stream of dirac-encode-1080p, host to host",
           time_dirac_decoding}};
}

}  // namespace wavebrook::bench
