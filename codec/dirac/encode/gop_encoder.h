// Codes the frames between two lines of the GOP grid as Dirac. The bytes depend on their samples
// and their target alone, so any number of GopEncoders can share a sequence.
#pragma once

#include <deque>
#include <future>

#include "codec/dirac/encode/gop_rate.h"
#include "codec/dirac/encode/picture_worker.h"

namespace wavebrook::dirac {

struct EncodedPicture {
  GopEntry entry;
  CodedPicture coded;
};

struct CodedGop {
  // Counts the pictures from `first` up to the next intra picture.
  size_t run_from(size_t first) const;

  std::vector<EncodedPicture> pictures;  // The pictures are in coding order.
  Outcome outcome;
};

class GopEncoder {
 public:
  // It codes up to `workers` pictures at once.
  GopEncoder(Stream& stream, int workers)
      : stream_(stream), lookahead_(stream), max_workers_(workers) {}

  // Takes frames in device memory, laid out as in a Picture. `on_progress` may be empty.
  Result<CodedGop> encode(const Plan& plan, std::span<const PictureView> frames,
                          const Target& target, const OnProgress& on_progress);

 private:
  struct Pass {
    GopJob& job;
    GopRate& rate;
    const OnProgress& on_progress;
    CodedGop gop;
    int reported = 0;
    // These pictures are written while later waves go on.
    std::deque<std::pair<int, std::future<CodedPicture>>> writing;
  };

  Result<CodedGop> code_pass(Pass pass);
  Status code_wave(Pass& pass, std::span<const int> wave);
  Status code_pictures(Pass& pass, std::span<const int> pictures);
  Status code_picture(Pass& pass, PictureWorker& worker, int picture) const;
  static void await_writers(Pass& pass, size_t left);
  void exchange_references(GopJob& job, std::span<const std::vector<int>> waves);

  Stream& stream_;
  Lookahead lookahead_;
  int max_workers_;
  std::deque<PictureWorker> workers_;
  std::vector<std::unique_ptr<ReferencePicture>> spare_;
};

}  // namespace wavebrook::dirac
