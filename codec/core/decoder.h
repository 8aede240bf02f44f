// One decoder reads all three profiles. It gets past any damage: a VC-2 picture keeps the slices
// that are there, and a lost Dirac picture takes with it only those that are predicted from it.
#pragma once

#include <variant>

#include "codec/core/display_order.h"
#include "codec/dirac/decode/picture_decoder.h"
#include "codec/syntax/checksum_checker.h"
#include "codec/vc2/decode/frame_decoder.h"

namespace wavebrook {

// A piece holds some bytes of a stream, which may be cut anywhere.
struct Piece {
  SharedBytes bytes;
  std::optional<int64_t> pts;
  // A packet holds whole units, so one that goes past its end is damaged.
  bool is_packet = false;
  std::optional<double> seconds;  // Damage is named by this time.
  bool may_wait = true;           // If so, the device finds a packet's slices itself.
};

class Decoder : Immovable {
 public:
  // The buffers take long to allocate, and hold nothing of a stream.
  struct Buffers {
    explicit Buffers(Stream& on) : stream(on), vc2(on) {}

    // Queues the decoding of a VC-2 frame.
    Result<Frame> decode(const std::shared_ptr<const CodedFrame>& slices);

    Stream& stream;
    FramePool frames;
    vc2::FrameDecoder vc2;
  };

  // A decoder may take over the buffers of an earlier decoder on the same stream, as after a seek.
  explicit Decoder(Stream& stream, std::shared_ptr<Buffers> buffers = nullptr)
      : stream_(stream),
        buffers_(buffers ? std::move(buffers) : std::make_shared<Buffers>(stream)) {}

  const std::shared_ptr<Buffers>& buffers() const { return buffers_; }
  // From now on a VC-2 frame comes with its slices and without samples, so that the caller can
  // decode several side by side.
  void leave_slices() { leaves_slices_ = true; }

  // Borrowed bytes are free again when it returns. Any bytes after a flush are a new stream.
  void submit(const Piece& piece);
  void flush();
  // Gives the next frame in display order, with its work queued. It gives nothing only if the bytes
  // so far complete no further frame, and fails only if the device does.
  Result<std::optional<Decoded>> collect();
  // Decodes as far as it takes to find the damage in the bytes so far, within bounded memory.
  Status decode_ahead();
  // Shows the frame that collect() will give, if decode_ahead() has made one ready.
  const Decoded* peek() const { return ready_.empty() ? nullptr : &ready_.front(); }

  // Says whether collect() would give nothing, or would keep the cores busier with more pictures.
  bool wants_more() const;
  // Gives the damage that collect() has come past, or with `looks_ahead` all that is known of the
  // bytes so far. Checksums are checked where the stream has them.
  std::vector<Damage> take_damage(bool looks_ahead = false);
  bool is_long_gop() const { return framer_.is_long_gop(); }
  // Says whether the latest unit ended a sequence.
  bool is_closed() const { return is_closed_; }

 private:
  struct DiracPicture {
    dirac::PictureHeader header;
    Sequence sequence;
    uint64_t offset;
    std::optional<int64_t> pts;
    size_t bytes;
    std::unique_ptr<dirac::Unpacking> unpacking;
  };
  struct EndOfSequence {};
  // A VC-2 frame is a Decoded that has its slices, and no samples until it is collected.
  using Entry = std::variant<Damage, Decoded, DiracPicture, EndOfSequence>;

  void read_units(SharedBytes bytes, bool ends_unit);
  void take_frame(CodedFrame frame);
  std::optional<int64_t> pts_at(uint64_t offset);
  Status decode_in_place(std::span<const uint8_t> unit);

  Status decode_next_entry();
  void unpack_ahead();
  Status decode(Damage& damage);
  Status decode(Decoded& vc2_frame);
  Status decode(DiracPicture& picture);
  Status decode(EndOfSequence end);

  Stream& stream_;
  std::shared_ptr<Buffers> buffers_;
  bool leaves_slices_ = false;
  UnitReader units_;
  uint64_t submitted_ = 0;
  // Each piece has its offset and its PTS here.
  std::deque<std::pair<uint64_t, std::optional<int64_t>>> times_;
  bool is_closed_ = true;
  std::deque<Entry> entries_;
  Framer framer_{[this](CodedFrame frame) { take_frame(std::move(frame)); },
                 [this](Damage damage) { entries_.emplace_back(std::move(damage)); },
                 [this] { entries_.emplace_back(EndOfSequence{}); }};
  ChecksumChecker checksums_{[this](Damage damage) { entries_.emplace_back(std::move(damage)); }};
  dirac::PictureDecoder dirac_{stream_};
  PictureFormat dirac_format_;
  std::deque<Decoded> ready_;
  std::vector<Damage> damage_;
  DisplayOrder order_{stream_, ready_, [this](Damage one) { damage_.push_back(std::move(one)); }};
};

}  // namespace wavebrook
