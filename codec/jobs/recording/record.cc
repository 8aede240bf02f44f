#include "codec/jobs/recording/record.h"

#include "codec/jobs/recording/recorded_file.h"
#include "codec/media/files/numbered_files.h"
#include "codec/pipeline/notices.h"
#include "codec/rtp/receive/receiver.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace {

class Recorder {
 public:
  Recorder(const TranscodeRequest& request, const RecordingOptions& options,
           const Observer& observer)
      : request_(request),
        options_(options),
        observer_(observer),
        link_(*request.hints.link),
        notices_(observer.notify, request.is_strict) {}

  Result<RecordingReport> run() {
    notices_.release();
    Status status = copy_all();
    // Whatever has failed, each file keeps the sound that has come, and gets its end.
    const Status rest = write_sound(INFINITY);
    if (status.ok()) status = rest;
    while (!files_.empty()) status = finish_oldest(status);
    WB_TRY(status);
    return report_;
  }

 private:
  Status copy_all() {
    while (std::optional<rtp::Received> received = WB_TRY(about(request_.input, link_.take()))) {
      WB_TRY(copy(std::move(*received)));
      WB_TRY(check_losses());
      if (report_.frames == request_.frame_limit) return await_last_sound();
    }
    if (files_.empty())
      return request_.hints.unless_stopped(link_.explain_silence()).about(request_.input);
    WB_TRY(files_.back()->end_at(INFINITY));
    return check_losses();
  }

  Status copy(rtp::Received received) {
    auto* frame = std::get_if<rtp::LinkFrame>(&received);
    if (frame != nullptr) WB_TRY(copy_frame(std::move(*frame)));
    if (frame == nullptr) sound_.push_back(std::get<rtp::LinkSound>(std::move(received)));
    // Later sound has to wait, as it may turn out to belong to the next file.
    WB_TRY(write_sound(latest_time_));
    while (files_.size() > 1 && files_.front()->is_complete(latest_time_))
      WB_TRY(finish_oldest({}));
    return {};
  }

  Status check_losses() {
    for (const std::string& line : link_.take_notes()) notices_.notifiers().loss(line);
    return notices_.check().about(request_.input);
  }

  Status copy_frame(rtp::LinkFrame frame) {
    latest_time_ = frame.time();
    latest_end_ = frame.time() + frame.seconds;
    // The margin is for timestamps that were rounded, as Matroska's are.
    const double segment = std::floor((latest_time_ + frame.seconds / 4) /
                                      options_.segment_seconds.value_or(INFINITY));
    const bool starts_file = files_.empty() || segment != segment_ || !files_.back()->suits(frame);
    segment_ = segment;
    WB_TRY(starts_file ? start_file(std::move(frame)) : files_.back()->write(std::move(frame)));
    ++report_.frames;
    report_.seconds = stopwatch_.seconds();
    return observer_.tell({report_.frames, std::nullopt, report_.seconds});
  }

  Status start_file(rtp::LinkFrame frame) {
    const bool is_first = files_.empty();
    media::Destination destination = request_.output;
    if (!is_first || options_.segment_seconds)
      destination.path = next_file_name(request_.output, number_);
    if (is_first && !options_.segment_seconds) number_ = 1;
    if (!is_first && !files_.back()->suits(frame))
      notices_.notifiers().advice(
          fmt::format("the sound tracks change, so the recording goes on in {}", destination.path));
    if (!is_first) WB_TRY(files_.back()->end_at(frame.time()));
    files_.push_back(WB_TRY(RecordedFile::open(destination, std::move(frame),
                                               options_.adds_checksums, notices_.notifiers())));
    report_.files.push_back(destination.path);
    if (!is_first) return {};
    report_.video = files_.back()->video();
    stopwatch_ = {};
    return {};
  }

  // Writes the sound that is over by this time.
  Status write_sound(double time) {
    constexpr size_t kMaxWaiting = 1024;  // Sound must not pile up if the picture stops.
    while (!sound_.empty()) {
      const rtp::LinkSound& sound = sound_.front();
      const bool is_due = static_cast<double>(sound.end()) <= time * sound.format.rate;
      if (!is_due && sound_.size() <= kMaxWaiting) break;
      for (const std::unique_ptr<RecordedFile>& file : files_) WB_TRY(file->write(sound));
      sound_.pop_front();
    }
    return {};
  }

  // The last frame's sound is still on its way. What comes after it is no part of the recording,
  // and its losses do not count.
  Status await_last_sound() {
    const rtp::Time deadline = rtp::Clock::now() + std::chrono::seconds(2);
    WB_TRY(files_.back()->end_at(latest_end_));
    WB_TRY(write_sound(INFINITY));
    while (!files_.back()->is_complete(latest_end_) && rtp::Clock::now() < deadline) {
      std::optional<rtp::Received> received = WB_TRY(about(request_.input, link_.take(deadline)));
      if (!received) break;
      if (auto* sound = std::get_if<rtp::LinkSound>(&*received))
        sound_.push_back(std::move(*sound));
      WB_TRY(write_sound(INFINITY));
    }
    return {};
  }

  Status finish_oldest(const Status& status) {
    Result<int64_t> bytes = files_.front()->finish(status);
    files_.pop_front();
    report_.bytes += WB_TRY(std::move(bytes));
    return {};
  }

  const TranscodeRequest& request_;
  RecordingOptions options_;
  const Observer& observer_;
  rtp::Receiver& link_;
  Notices notices_;
  Stopwatch stopwatch_;  // The stopwatch starts with the first frame.
  // The last file takes the frames. Those before it only wait for the rest of their sound.
  std::deque<std::unique_ptr<RecordedFile>> files_;
  int64_t number_ = 0;  // The latest file has this number.
  double segment_ = 0;
  double latest_time_ = 0, latest_end_ = 0;  // The latest frame lasts from one to the other.
  std::deque<rtp::LinkSound> sound_;
  RecordingReport report_;
};

}  // namespace

std::string next_file_name(const media::Destination& output, int64_t& number) {
  const std::filesystem::path path = output.path;
  const std::string stem = std::filesystem::path(path).replace_extension();
  while (true) {
    ++number;
    const std::string usual = fmt::format("{}-{:04}{}", stem, number, path.extension().string());
    std::string name = media::numbered_name(output.path, number).value_or(usual);
    std::error_code ignored;
    if (output.may_overwrite || !std::filesystem::exists(name, ignored)) return name;
  }
}

Result<RecordingReport> record(const TranscodeRequest& request, const RecordingOptions& options,
                               const Observer& observer) {
  return Recorder(request, options, observer).run();
}

}  // namespace wavebrook
