#pragma once

#include "codec/filters/filter.h"

namespace wavebrook {

// Queues what `deinterlace` makes of one field. Fields are numbered in the order of time, from the
// first of the cycle.
void deinterlace_frame(Stream& stream, const FilterInput& from, int field, const PictureView& to);

}  // namespace wavebrook
