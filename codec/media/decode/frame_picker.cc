#include "codec/media/decode/frame_picker.h"

#include "codec/media/decode/run_decoder.h"
#include "codec/media/ffmpeg.h"
#include "codec/media/labels.h"

namespace wavebrook::media {
namespace {

// A decoder that gets only the start of each slice must not spend time on making up the rest.
class HeaderReading final : public FrameStore {
 public:
  void attach(AVCodecContext& decoder) override {
    decoder.error_concealment = 0;
    decoder.skip_loop_filter = AVDISCARD_ALL;
    context = &decoder;
  }

  const AVCodecContext* context = nullptr;
};

// A kept decoder may still hold frames of another file, so no two packets ever share a number.
int64_t next_packet_number() {
  static std::atomic<int64_t> latest = 0;
  return ++latest;
}

// Another file may have replaced the parameter sets of a kept decoder with sets in its packets.
AvPacket with_extradata(const AVPacket& packet, const AVCodecParameters& video) {
  AvPacket whole = allocated(av_packet_clone(&packet));
  if (av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr) return whole;
  uint8_t* to =
      av_packet_new_side_data(whole.get(), AV_PKT_DATA_NEW_EXTRADATA, video.extradata_size);
  if (to == nullptr) throw std::bad_alloc();
  std::copy_n(video.extradata, video.extradata_size, to);
  return whole;
}

// An edit list may hide a key frame, which is as good a start as any.
std::optional<EntryPoint> entry_at(EntryFinder& finder, const AVPacket& packet) {
  AvPacket shown = allocated(av_packet_clone(&packet));
  shown->flags &= ~AV_PKT_FLAG_DISCARD;
  return finder.inspect({std::move(shown)});
}

Status cannot_pick() { return failure("the frames cannot be picked out"); }

}  // namespace

bool FramePicker::may_suit(const InputInfo& input) {
  const bool has_codec = input.holds(AV_CODEC_ID_H264) || input.holds(AV_CODEC_ID_HEVC);
  if (!has_codec || !input.is_file || !input.has_timestamps) return false;
  const std::string_view container = input.container->iformat->name;
  return container.starts_with("mov") || container.starts_with("matroska");
}

FramePicker::FramePicker(Input& input, Decoding decoding)
    : input_(input),
      decoding_(std::move(decoding)),
      pool_(*decoding_.pool),
      finder_(*input.info().video),
      video_(make_parameters()) {}

Result<std::unique_ptr<FramePicker>> FramePicker::open(Input& input, const Decoding& decoding) {
  auto picker = std::make_unique<FramePicker>(input, decoding);
  if (!WB_TRY(picker->learn_from_start())) return nullptr;
  if (decoding.choice == DecoderChoice::kGpu)
    WB_TRY(Nvdec::count_engines(*WB_TRY(decoding.device(Wait::kYes)), *picker->video_));
  return picker;
}

// The headers of the first frame give all its labels, for a fraction of the cost of decoding it.
Result<bool> FramePicker::learn_from_start() {
  const std::optional<AvPacket> first = WB_TRY(input_.next());
  const std::optional<AvPacket> second = WB_TRY(input_.next());
  if (!first || (*first)->pts == AV_NOPTS_VALUE) return false;
  const AVPacket& key = **first;
  const std::optional<EntryPoint> entry = entry_at(finder_, key);
  // Only decoding shows whether the frames before a file's first key frame are whole.
  const bool has_leading_frames = second && (*second)->pts < key.pts;
  if (!entry || entry->kind == EntryPoint::Kind::kRecovery || has_leading_frames) return false;
  start_ = {0, key.pts, key.pts};

  WB_TRY(checked(avcodec_parameters_copy(video_.get(), input_.info().video), "cannot decode it"));
  HeaderReading reading;
  FfmpegDecoder decoder =
      WB_TRY(FfmpegDecoder::open(*video_, input_.info().time_base, 1, &reading));
  NumberedPacket headers{finder_.cut_slices(key)};
  const auto read = [&] { return std::exchange(headers, {}); };
  const std::optional<VideoFrame> frame = WB_TRY(decoder.next(read, [] {}));
  take_complaint();
  // Old versions of x264 coded 4:4:4 wrongly, which a decoder learns only from the first packet.
  constexpr int kH264High444 = 244;
  const int profile = reading.context->profile;
  const bool needs_first_packet = (profile & 0xFF) == kH264High444;
  if (!frame || scan_of(*frame->frame) != Scan::kProgressive || needs_first_packet) return false;

  first_ = labels_alone(*frame->frame);
  first_->best_effort_timestamp = (key.flags & AV_PKT_FLAG_DISCARD) == 0 ? key.pts : AV_NOPTS_VALUE;
  video_->format = first_->format;
  video_->width = first_->width;
  video_->height = first_->height;
  video_->profile = profile;
  video_->video_delay = decoder.reorder_delay();
  return true;
}

VideoFrame FramePicker::first_frame() const { return {labels_alone(*first_)}; }

void FramePicker::want(const FrameIndex& index, std::span<const int64_t> frames, int cores) {
  // A decoder with threads would keep them while it is idle.
  if (open_ && !has_failed_ && (open_->card || cores_ == 1)) {
    KeptDecoders& kept = open_->card ? pool_.card : pool_.software;
    kept.keep(*video_, input_.info().time_base, std::move(*open_));
  }
  open_.reset();
  place_on_card_.reset();
  index_ = &index;
  cores_ = cores;
  has_failed_ = false;
  wanted_ = unsent_ = {frames.begin(), frames.end()};
  latest_key_.reset();
  decoded_.clear();
}

// Says whether the card has a decoder to spare. The cores decode beside it otherwise.
Result<bool> FramePicker::take_card_decoder() {
  const bool is_asked_for = decoding_.choice == DecoderChoice::kGpu;
  const Stream* card = decoding_.device ? WB_TRY(decoding_.device(Wait::kYes)) : nullptr;
  const bool pays = int64_t{video_->width} * video_->height >= Nvdec::kMinPixels &&
                    decoding_.choice == DecoderChoice::kAuto && Nvdec::check_trusted(*video_).ok();
  if (card == nullptr || !card->has_own_memory() || !(is_asked_for || pays)) return false;
  // The place is taken first, as many threads may be opening decoders at once.
  const int rank = ++pool_.busy_on_card;
  const std::shared_ptr<DecoderPool> place(&pool_, [](DecoderPool* pool) { --pool->busy_on_card; });
  if (rank > pool_.max_on_card) return false;
  OpenDecoder taken = pool_.card.take(*video_, input_.info().time_base);
  if (!taken.decoder) {
    Result<int> engines = Nvdec::count_engines(*card, *video_);
    if (!engines.ok() || !WB_TRY(RunDecoder::has_room(*card, *video_))) return false;
    // A decoder leaves its engine idle while its thread reads, parses and filters.
    pool_.max_on_card = 2 * engines.value() + 2;
    if (rank > pool_.max_on_card) return false;
    taken.card = WB_TRY(Nvdec::open(*card, false));
    taken.decoder =
        WB_TRY(FfmpegDecoder::open(*video_, input_.info().time_base, 1, taken.card.get()));
  }
  place_on_card_ = place;
  open_ = std::move(taken);
  return true;
}

Status FramePicker::take_decoder() {
  if (open_ || WB_TRY(take_card_decoder())) return {};
  const Rational time_base = input_.info().time_base;
  OpenDecoder taken = cores_ == 1 ? pool_.software.take(*video_, time_base) : OpenDecoder();
  if (!taken.decoder)
    taken.decoder = WB_TRY(FfmpegDecoder::open(*video_, time_base, cores_, nullptr));
  open_ = std::move(taken);
  return {};
}

const SeekPoint& FramePicker::point_for(int64_t frame) const {
  const SeekPoint* point = index_->point_before(frame);
  return point != nullptr ? *point : start_;
}

// Says whether the run has sent all the packets that it is the best way to.
bool FramePicker::needs_seek() const {
  return unsent_.empty() || point_for(*unsent_.begin()).pts > latest_key_;
}

Status FramePicker::start_run() {
  const SeekPoint& point = point_for(*unsent_.begin());
  // These containers seek by the time of display. That of decoding would land a GOP earlier.
  if (!input_.seek({point.frame, point.pts, point.pts}) && !input_.seek(point))
    return cannot_pick();
  const std::optional<AvPacket> key = WB_TRY(input_.next());
  const std::optional<EntryPoint> entry = key ? entry_at(finder_, **key) : std::nullopt;
  if (!entry) return cannot_pick();
  AvPacket whole = with_extradata(*entry->first.packet, *video_);
  whole->flags = (*key)->flags;
  entry_ = std::move(whole);
  entry_pts_ = point.pts;
  latest_key_ = point.pts;
  expects_damage_ = entry->kind != EntryPoint::Kind::kIdr;
  awaited_.clear();

  WB_TRY(take_decoder());
  FfmpegDecoder& decoder = open_.value().decoder.value();
  // The card must not see an end, and at one FFmpeg drops frames that it holds of an open GOP.
  pushes_out_ = open_->card || entry->kind == EntryPoint::Kind::kRecovery;
  // After a flush, FFmpeg would open the card anew for H.264.
  const bool goes_on = open_->card && entry->kind == EntryPoint::Kind::kIdr;
  if (!goes_on || decoder.is_draining()) decoder.flush();
  decoder.end_with(goes_on ? entry->first.packet : nullptr);
  take_complaint();
  return {};
}

std::optional<int64_t> FramePicker::frame_in(const AVPacket& packet) const {
  const std::vector<int64_t>& times = index_->times;
  const auto found = std::ranges::lower_bound(times, packet.pts);
  const bool is_shown = packet.pts >= entry_pts_ && (packet.flags & AV_PKT_FLAG_DISCARD) == 0;
  if (!is_shown || found == times.end() || *found != packet.pts) return std::nullopt;
  return found - times.begin();
}

NumberedPacket FramePicker::next_packet() {
  if (entry_) return hand_over(std::exchange(entry_, nullptr));
  while (!has_failed_ && (pushes_out_ || !needs_seek())) {
    VideoRead read = input_.read_and_accept();
    has_failed_ |= !read.status.ok();
    if (!read.packet) break;
    std::shared_ptr<const AVPacket> packet = std::move(read.packet);
    finder_.inspect({packet});
    const bool is_wanted = unsent_.contains(frame_in(*packet).value_or(-1));
    if (is_wanted || !index_->reorders || !finder_.is_disposable(*packet))
      return hand_over(std::move(packet));
  }
  return {};
}

NumberedPacket FramePicker::hand_over(std::shared_ptr<const AVPacket> packet) {
  const int64_t number = next_packet_number();
  has_failed_ |= (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
  if ((packet->flags & AV_PKT_FLAG_KEY) != 0) latest_key_ = packet->pts;
  if (const std::optional<int64_t> frame = frame_in(*packet)) {
    awaited_[number] = *frame;
    unsent_.erase(*frame);
  }
  ++(open_.value().card ? pool_.packets_on_card : pool_.packets_in_software);
  return {std::move(packet), number};
}

// Takes one frame from the decoder, and keeps it if it is wanted.
Status FramePicker::decode() {
  Nvdec* card = open_.value().card.get();
  FfmpegDecoder& decoder = open_->decoder.value();
  const auto on_damage = [&] { has_failed_ |= !expects_damage_; };
  // With the hardware, FFmpeg parses only headers, and for many faults there it only logs a line.
  const auto heed_log = [&] {
    if (!take_complaint().empty() && card != nullptr) on_damage();
  };
  const auto read = [&] {
    heed_log();
    return next_packet();
  };
  std::optional<VideoFrame> frame = WB_TRY(decoder.next(read, on_damage));
  heed_log();
  // Frames that are reordered against their times are not those that the index means.
  const bool is_mistimed = decoder.reorder_delay() > 0 && !index_->reorders;
  if (!frame || has_failed_ || is_mistimed) return cannot_pick();
  const auto awaited = awaited_.extract(frame->packet);
  if (awaited.empty()) return {};
  expects_damage_ = false;
  const int64_t number = awaited.mapped();
  const bool is_early =
      std::ranges::any_of(awaited_, [&](const auto& other) { return other.second < number; });
  // A decoder that has met another colour would pass it on to the next file that states none.
  const bool has_changed = frame->frame->colorspace != first_->colorspace ||
                           frame->frame->color_range != first_->color_range ||
                           frame->frame->color_trc != first_->color_trc;
  if (is_early || has_changed || frame->is_damaged || (card != nullptr && card->is_damaged(*frame)))
    return cannot_pick();
  if (!wanted_.contains(number)) return {};
  if (card != nullptr) WB_TRY(card->unpack(*frame, pool_.card_frames));
  decoded_.emplace_back(number, std::move(*frame));
  return {};
}

Result<VideoFrame> FramePicker::pick(int64_t frame) {
  if (!wanted_.contains(frame) || index_->times.empty()) return cannot_pick();
  for (std::set<int64_t>* frames : {&wanted_, &unsent_})
    frames->erase(frames->begin(), frames->lower_bound(frame));
  std::erase_if(decoded_, [&](const auto& earlier) { return earlier.first < frame; });
  // Damage shows only as a frame comes out, which may be after those that are predicted from it.
  const auto is_checked = [&](const VideoFrame& decoded) {
    return awaited_.empty() || awaited_.begin()->first > decoded.packet;
  };
  Status status = unsent_.contains(frame) && needs_seek() ? start_run() : Status();
  while (status.ok() && (decoded_.empty() || !is_checked(decoded_.front().second)))
    status = decode();
  has_failed_ = !status.ok() || decoded_.front().first != frame;
  if (has_failed_) return cannot_pick();
  input_.report_wrong_crcs();
  VideoFrame picked = std::move(decoded_.front().second);
  decoded_.pop_front();
  wanted_.erase(frame);
  return picked;
}

}  // namespace wavebrook::media
