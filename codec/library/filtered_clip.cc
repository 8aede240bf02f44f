#include "codec/library/filtered_clip.h"

#include "codec/filters/analysis/analyser.h"
#include "codec/filters/settle.h"

namespace wavebrook::library {
namespace {

// Several threads ask for frames in roughly their order. Within this many of the latest, a frame
// costs far less than starting the chain anew.
constexpr int64_t kSlack = 16;

}  // namespace

Result<Frame> FilteredClip::load(int64_t number, const ImageAt& image_at) {
  Frame frame = WB_TRY(port_.take_in(WB_TRY(image_at(number)), input_, input_));
  WB_TRY(frame.wait());
  frame.number = frame.pts = number;
  return frame;
}

Result<Findings> FilteredClip::survey(Questions questions, const ImageAt& image_at) {
  Analyser analyser(*stream_, input_.frame_rate, 1, questions);
  const int runs = questions.is_empty() ? 0 : Analyser::runs_for(input_.picture.size);
  int64_t number = 0;
  for (int run = 0; run < runs; ++run) {
    number = std::max(number, input_frames_ * run / runs);
    const int64_t end = std::min(number + Analyser::kRunFrames, input_frames_);
    for (; number < end; ++number) WB_TRY(analyser.add(WB_TRY(load(number, image_at))));
  }
  return analyser.conclude();
}

Status FilteredClip::settle(const Filters& filters, const ImageAt& image_at) {
  const Findings found = WB_TRY(survey(questions_of(filters, input_.scan), image_at));
  filters_ = WB_TRY(wavebrook::settle(filters, input_, {}, found, notes_.notifier()));
  WB_TRY(filters_.check(input_));
  output_ = filters_.output_format(input_, notes_.notifier());
  int64_t number = 0;
  const auto next = [&]() -> Result<std::optional<Frame>> {
    if (number == input_frames_) return std::nullopt;
    return WB_TRY(load(number++, image_at));
  };
  std::optional<int64_t> counted;
  if (filters_.may_give_extras())
    counted = WB_TRY(list_extra_frames(*stream_, filters_, {input_}, next, FrameRange::kEndless));
  frames_ = counted.value_or(filters_.output_at(input_frames_));
  return {};
}

Status FilteredClip::check_number(int64_t number) const {
  if (number >= 0 && number < frames_) return {};
  return bad_usage("there is no frame {} in a clip of {}", number, frames_);
}

FrameRange FilteredClip::inputs_for(int64_t number) const {
  const FrameRange inputs = filters_.input_for({std::max<int64_t>(number - kSlack, 0), number + 1});
  return {inputs.first, std::min(inputs.end, input_frames_)};
}

int64_t FilteredClip::input_during(int64_t number) const {
  return std::min(static_cast<int64_t>(filters_.input_at(number)), input_frames_ - 1);
}

Status FilteredClip::run_to(int64_t number, const ImageAt& image_at) {
  const bool goes_on = chain_ && !recent_.empty() && number >= recent_.front().number &&
                       number <= recent_.back().number + kSlack;
  if (!goes_on) {
    chain_.emplace(*stream_, filters_, ChainInput{input_});
    recent_.clear();
    first_output_ = number;
    next_input_ = filters_.input_for({number}).first;
  }
  while (recent_.empty() || recent_.back().number < number) {
    if (next_input_ > input_frames_) return failure("the filters did not give frame {}", number);
    std::optional<Frame> input;
    if (next_input_ < input_frames_) input = WB_TRY(load(next_input_, image_at));
    ++next_input_;
    for (const Frame& made : WB_TRY(chain_->push(input, {first_output_}))) recent_.push_back(made);
  }
  while (recent_.front().number < number - kSlack) recent_.pop_front();
  return {};
}

Status FilteredClip::fill(int64_t number, const Image& image, const ImageAt& image_at) {
  WB_TRY(check_number(number));
  const Status ran = run_to(number, image_at);
  if (!ran.ok()) recent_.clear();
  WB_TRY(ran);
  WB_TRY(port_.give_out({recent_.at(number - recent_.front().number), output_}, image));
  return stream_->wait();
}

}  // namespace wavebrook::library
