// This part of the Session finds what the video is, and sets its filters.
#include <cmath>

#include "codec/filters/settle.h"
#include "ui/session/session.h"

namespace wavebrook::ui {

// The first picture comes first, since both need the cores.
void Session::follow_analysis() {
  if (analysing_) {
    const preview::Task::State state = analysing_->take_state();
    if (state.analysis) analysis = state.analysis;
    if (state.outcome) analysing_.reset();
  }
  const std::optional<preview::Side>& side = query_.sides[preview::kB];
  if (analysing_ || analysis || !painted || !side) return;
  analysing_ = std::make_unique<preview::Task>(
      wake_, [request = side->request](preview::Task& own) -> Result<std::string> {
        own.tell(analyse(request.input, request.hints, own.stop_token()));
        return std::string();
      });
}

// The steps go on deciding for themselves, as they may be used for a folder or the next file.
void Session::take_analysis() {
  const Analysis& taken = analysis.value();
  b.settings.filters = {
      steps_of_restore(taken.restoring.deinterlaces() && !taken.found.has_cadence())};
  b.settings.inspects = false;
}

// The edges suit interlaced 4:2:0, and so any video.
void Session::finish_crop(double left, double top, double right, double bottom) {
  FilterList& list = b.settings.list;
  const preview::Shape& shape = painted->panes[0].shape;
  const Size size = shape.orientation.of(shape.size);
  const auto edge = [](double share, int length, int piece) {
    return piece * std::clamp<double>(std::round(share * length / piece), 0,
                                      std::floor(1.0 * length / piece));
  };
  const double x = edge(left, size.width, 2), y = edge(top, size.height, 4);
  const double numbers[] = {edge(right, size.width, 2) - x, edge(bottom, size.height, 4) - y, x, y};
  if (numbers[0] == 0 || numbers[1] == 0) return;
  list.steps.at(std::exchange(list.dragged_crop, {}).value()).set_numbers(numbers);
  b.settings.filters.chain = list.chain();
}

}  // namespace wavebrook::ui
