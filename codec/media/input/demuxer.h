// Opens one of FFmpeg's demuxers on a file or a pipe.
#pragma once

#include "codec/media/ffmpeg.h"
#include "codec/media/input/packet_source.h"
#include "codec/media/input/programme.h"

namespace wavebrook::media {

class Demuxer : Immovable {
 public:
  // With `is_example`, the path is one image of a sequence.
  static Result<std::unique_ptr<Demuxer>> open(const std::string& path, const InputHints& hints,
                                               bool is_example = false);
  ~Demuxer() { avformat_close_input(&context_); }

  AVFormatContext& context() const { return *context_; }
  // Only pipes, and files whose video may be skimmed, are read through a file of ours.
  const std::shared_ptr<InputFile>& file() const { return file_; }
  bool is_file() const { return is_file_; }
  // Goes by the start of FFmpeg's name for the format.
  bool is_format(std::string_view name) const {
    return std::string_view(context_->iformat->name).starts_with(name);
  }
  bool is_bare() const { return is_format(kBareFormat); }
  bool is_bare_samples() const {
    return is_format("yuv4mpegpipe") || is_format("rawvideo") || is_format("v210");
  }
  bool may_hide_tracks() const { return is_format("mpeg") || is_format("flv"); }

  // Probes the streams, and chooses the video and the tracks of its programme.
  Result<InputInfo> describe(Programme& programme) const;
  // Takes the result of the read that ended the input, and fails if the file could not be read.
  Status check_end(int result) const;

 private:
  static constexpr const char* kBareFormat = "dirac";

  Status open_context(const std::string& path, const InputHints& hints);
  int probe(AVStream* video, bool is_cursory) const;

  std::shared_ptr<InputFile> file_;
  AVFormatContext* context_ = nullptr;
  bool is_file_ = false;
  bool is_example_ = false;
  bool is_cursory_ = false;
  bool searches_tracks_ = false;
  int64_t size_ = 0;  // A file had this size when it was opened.
};

OtherTrack track_of(const AVStream& stream);

// A demuxer's packets come through its file, if it has one.
class DemuxedSource : public PacketSource {
 public:
  explicit DemuxedSource(std::unique_ptr<Demuxer> demuxer) : demuxer_(std::move(demuxer)) {}

  bool is_readable() const override { return !demuxer_->file() || demuxer_->file()->is_readable(); }
  void interrupt() override {
    if (demuxer_->file()) demuxer_->file()->interrupt();
  }

 protected:
  std::unique_ptr<Demuxer> demuxer_;
  AVFormatContext& context_ = demuxer_->context();
};

}  // namespace wavebrook::media
