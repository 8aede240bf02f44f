// What the encoding of either format shares.
#pragma once

#include "codec/media/coded_output.h"
#include "codec/pipeline/encode.h"
#include "codec/pipeline/part_marks.h"

namespace wavebrook {

struct EncodeJob {
  const EncodeRequest& request;
  const Observer& observer;
  LoadRules rules;
  media::Labels labels;  // Of the output.
  std::unique_ptr<media::CodedOutput> output;
  std::optional<PartMarker> marker;
  Quality quality;
  FrameCache frames, reference_frames;

  bool reads_back() const { return request.proves || request.on_quality; }
  // For each frame, in coding order.
  Status write(std::span<uint8_t> units, media::PacketTiming timing);
  // For each frame, in display order.
  void report(const FrameReport& frame);
  // Compares pictures in device memory. Fails if they differ although that was to be proved.
  Result<Quality> measure(Stream& stream, QualityMeter& meter, int64_t frame,
                          const PictureView& source, Result<PictureView> decoded) const;
};

// Fails unless the bytes are those of the reference backend.
Status check_bytes(const Stream& stream, std::span<const uint8_t> actual,
                   std::span<const uint8_t> expected);

// One format's part in a job.
class Coding {
 public:
  virtual ~Coding() = default;

  virtual std::unique_ptr<FrameWorker> make_worker(Stream& stream) = 0;
  virtual Result<std::optional<SpeedComparison>> compare_speed(
      const Transcode& transcode) const = 0;

  media::CodedStream coded;
  Transform transform;
  Pacing pacing;
  std::vector<std::string> notices;
};

// For the job's video. The job must outlast the result.
Result<std::unique_ptr<Coding>> plan_coding(EncodeJob& job, const vc2::Settings& settings);
Result<std::unique_ptr<Coding>> plan_coding(EncodeJob& job, const dirac::Settings& settings);

}  // namespace wavebrook
