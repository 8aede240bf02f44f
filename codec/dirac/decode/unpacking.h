// Unpacks a picture on the host's other threads, while earlier pictures are reconstructed.
#pragma once

#include "codec/dirac/decode/picture_decoder.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {

class Unpacking : Immovable {
 public:
  Unpacking(const PictureHeader& header, const Sequence& sequence, std::span<const uint8_t> body)
      : header_(header), sequence_(sequence), body_(body.begin(), body.end()) {}
  ~Unpacking() {
    static_cast<void>(without_exceptions([&] {
      wait();
      return Status();
    }));
  }

  // Does nothing a second time.
  void start() {
    if (std::exchange(has_started_, true)) return;
    wait_ = run_in_background([this] { result_ = unpack(header_, sequence_, body_); });
  }
  // Once, after start().
  Result<UnpackedPicture> take() {
    wait();
    return std::move(result_).value();
  }

 private:
  void wait() {
    if (wait_) std::exchange(wait_, {})();
  }

  PictureHeader header_;
  Sequence sequence_;
  std::vector<uint8_t> body_;
  bool has_started_ = false;
  std::function<void()> wait_;
  std::optional<Result<UnpackedPicture>> result_;
};

}  // namespace wavebrook::dirac
