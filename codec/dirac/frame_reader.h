// Decodes a Dirac stream into frames in display order. It gets past any damage: a picture that is
// lost takes with it those that are predicted from it, and the others go on.
#pragma once

#include <map>
#include <set>

#include "codec/dirac/decoder.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook::dirac {

// In host memory.
struct Samples {
  Picture decoded;
  Picture by_reference;  // As the reference backend decodes it, if that was asked for.
};

// How a picture was coded.
struct Coding {
  PictureHeader header;
  size_t bytes;
  Transform transform;
  PredictionRules rules;  // These two are for an inter picture.
  std::vector<Motion> blocks;
};

struct Frame {
  Sequence sequence;
  std::shared_ptr<const Samples> samples;
  std::optional<int64_t> timestamp;
  std::shared_ptr<const Coding> coding;  // Null for a pair of fields.
};

class FrameReader {
 public:
  struct Options {
    // Hears of each hurt or lost picture and of any other damage, a line at a time.
    std::function<void(const std::string&)> on_damage;
    // Gives the container's time for the picture at each offset, in turn. It may be empty.
    std::function<std::optional<int64_t>(uint64_t offset)> timestamp_at;
    bool runs_reference = false;
  };

  FrameReader(Stream& stream, ByteSource source, Options options)
      : stream_(stream),
        units_(std::move(source)),
        options_(std::move(options)),
        decoder_(stream),
        reference_(reference_stream()) {}

  // Nothing at the end of the stream. Fails for a stream that is beyond our limits before its first
  // picture, or if the device does.
  Result<std::optional<Frame>> next();
  // For a stream that comes in packets of whole units. Their end is not the stream's, unless the
  // packet is empty. It must last until next() gives nothing.
  void feed(std::span<const uint8_t> packet);
  // At the end of the stream: whether its last sequence was closed.
  bool is_closed() const { return is_closed_; }

 private:
  // A picture, or without a header the end of a sequence.
  struct Entry {
    std::optional<PictureHeader> header;
    Sequence sequence;
    uint64_t offset = 0;
    std::optional<int64_t> timestamp;
    std::vector<uint8_t> body;
    Result<UnpackedPicture> unpacked = Status();
  };

  Status read_batch();
  Status take_unit(const vc2::Unit& unit);
  Status decode(Entry& entry);
  Status close_sequence();
  Result<std::shared_ptr<Samples>> spare_samples(const PictureFormat& format);
  // A lost picture has no samples.
  Status put_in_order(const PictureHeader& header, Frame picture);
  Status release(size_t most_waiting);
  Status weave(Frame field, int64_t number);
  Status add_frame(const Frame& first, const Frame& second);

  Stream& stream_;
  vc2::UnitReader units_;
  Options options_;
  Decoder decoder_, reference_;
  std::deque<Entry> batch_;
  PictureFormat format_;
  std::vector<std::shared_ptr<Samples>> pool_;
  std::optional<int64_t> due_;  // The next number to show. Unlike a header's, it does not wrap.
  std::map<int64_t, Frame> waiting_;
  // Handed out in order, so that they serve even if a container has them in coding order.
  std::multiset<std::optional<int64_t>> timestamps_;
  Frame first_field_;
  int64_t first_field_number_ = 0;
  std::deque<Frame> ready_;
  bool has_seen_picture_ = false;
  bool has_ended_ = false;
  bool expects_more_ = false;
  bool is_closed_ = true;
};

}  // namespace wavebrook::dirac
