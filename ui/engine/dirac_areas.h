// Works out where in a Dirac picture its bits went.
#pragma once

#include "codec/jobs/preview/frame.h"

namespace wavebrook::preview {

// An arithmetic code has no bits that belong to one coefficient. So each band's true size is shared
// among its coefficients by their magnitudes, and that of the motion data among the prediction
// units.
Result<AreaMap> areas_of(const dirac::Coding& coding);

}  // namespace wavebrook::preview
