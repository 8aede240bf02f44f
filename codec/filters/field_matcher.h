// Finds from the pictures which fields show the same moment.
//
// Fields count in time, from the first of the measured frame. Each is compared with its neighbours
// in blocks, so that a small moving thing is not lost in the noise of the whole picture.
#pragma once

#include "codec/filters/filter.h"

namespace wavebrook {

class FieldMatcher {
 public:
  explicit FieldMatcher(bool finds_order = false) : finds_order_(finds_order) {}

  // Measures a frame against the one before and the one after. It waits for the stream.
  Status measure(Stream& stream, const FilterInput& from, int frame = 0);

  // Gives the field beside field 0 or 1 that completes its picture. Where nothing moves, no field
  // can be shown to do so, and one is given only if the video is expected to have whole pictures.
  std::optional<int> partner(int field, bool expects_pictures) const;

  // These three compare one of the fields 0 to 3 with the one two before it.
  double change(int field) const { return total(changes(field)); }
  // Noise changes all blocks alike, so this is how much more than the median some have changed.
  double motion(int field) const;
  bool has_moved(int field) const;

  enum class Order {
    kNone,     // The motion suits this order of fields no better than the other.
    kEven,     // The frame's fields are no further from each other than from those beside them.
    kShifted,  // They are further.
  };
  // Takes a measure of the same frame, with its fields in the other order. Both must find orders.
  Order order_beside(const FieldMatcher& other) const;

 private:
  using Blocks = std::span<const uint32_t>;

  // Takes the earlier of two neighbouring fields, from -2 to 2.
  Blocks combing(int field) const { return layer(field + 2); }
  Blocks changes(int field) const { return layer(field + 5); }
  // Gives the combing of the rows of field 0 or 1 with each other.
  Blocks roughness(int field) const { return layer(field + 9); }
  // Gives the difference of the bottom field from the rows above it, or from those below.
  Blocks steps(int side) const { return layer(side + 11); }
  Blocks layer(int i) const { return {sums_.data<uint32_t>() + i * blocks_, blocks_}; }

  bool has(int field) const { return field < 0 ? has_before_ : field < 2 || has_after_; }
  double total(Blocks sums) const;
  double texture(size_t block) const;
  int weight_of_excess(double sum, double usual) const;
  int tolerance() const;
  bool stands_out(int pair) const;
  bool is_one_picture(int pair) const;
  bool has_pulldown_across() const;

  bool finds_order_;
  Buffer sums_;
  size_t blocks_ = 0;
  double level_ = 0;  // A block has this sum if all its samples are an 8-bit step apart.
  bool has_before_ = false, has_after_ = false;
};

// Queues a frame of two neighbouring fields, which count from the cycle's first.
void weave_fields(Stream& stream, const FilterInput& from, int one, int other,
                  const PictureView& to);

// Has a deinterlacer leave progressive frames alone, and weave the fields of film.
FilterPointer with_field_matching(FilterPointer deinterlacer);

}  // namespace wavebrook
