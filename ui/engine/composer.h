// The composer turns the frames of one moment into the panes that a query asks for.
#pragma once

#include "ui/engine/query.h"

namespace wavebrook::preview {

// Lanes and the frames of a moment are indexed by role. Any but B's may be null.
using Lanes = std::array<std::unique_ptr<Lane>, kRoles>;
using Moment = std::array<SharedFrame, kRoles>;

// Gives the role that `role` is measured against, or nothing if that is its own uncoded frame.
std::optional<Role> reference_of(Role role, const Lanes& lanes);

class Composer {
 public:
  // The stream and the lanes must outlast the composer.
  Composer(const DeviceChoice& device, Stream& stream, const Lanes& lanes)
      : device_(device), stream_(stream), lanes_(lanes), painter_(stream), meter_(stream) {}

  // The caller must fill in the result's stream and times.
  Result<Painted> compose(const Query& query, const Moment& moment);

 private:
  Result<SharedFrame> measure(Role role, const Moment& moment);
  Result<Pane> paint_difference(const Query& query, const Moment& moment);
  Result<Pane> paint(const Query& query, Role role, const SharedFrame& frame, View view);
  Result<Studied> study(const Query& query, const Moment& moment);

  DeviceChoice device_;
  Stream& stream_;
  const Lanes& lanes_;
  Painter painter_;
  QualityMeter meter_;
};

}  // namespace wavebrook::preview
