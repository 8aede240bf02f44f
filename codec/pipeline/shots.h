// Turns the frames of the input into what each frame of the output is made from.
#pragma once

#include "codec/pipeline/filters.h"
#include "codec/pipeline/read_ahead.h"

namespace wavebrook {

struct Shot {
  int64_t number = 0;
  int64_t timestamp = 0;  // In the output's time base.
  // The neighbours are null at the ends of the clip. Only a deinterlacer gets the next.
  std::shared_ptr<const SourceFrame> previous, frame, next;
  bool is_second_field = false;
};

// A shot with what is to be written along with it. At the end, its frame is null.
struct Turn {
  Shot shot;
  std::vector<media::Packet> other_packets;
  std::optional<double> progress;
};

struct ShotRange {
  int64_t skipped = 0;  // Shots that the reader gives before the first that is wanted.
  int64_t first_number = 0;
  std::optional<int64_t> count;
};

class ShotSequence {
 public:
  // `frame_duration` is in the input's time base.
  ShotSequence(ReadAhead& reader, const Filters& filters, int64_t frame_duration,
               const ShotRange& range)
      : reader_(reader), filters_(filters), frame_duration_(frame_duration), range_(range) {}

  // The input frames that `shots` need.
  static int64_t frames_for(int64_t shots, const Filters& filters);

  Result<Turn> take();

 private:
  Result<Turn> next();
  Result<Turn> start_frame();
  Turn second_field() const;

  ReadAhead& reader_;
  const Filters& filters_;
  int64_t frame_duration_;
  ShotRange range_;
  int64_t taken_ = 0;
  Shot last_;
  std::optional<double> progress_;
  std::optional<Share> ahead_;
};

}  // namespace wavebrook
