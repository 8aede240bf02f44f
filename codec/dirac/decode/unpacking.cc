#include "codec/dirac/decode/unpacking.h"

#include "codec/dirac/motion_coding.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {
namespace {

bool has_wide_dc(const Motion& motion) {
  return std::any_of(std::begin(motion.dc), std::end(motion.dc),
                     [](int dc) { return dc < INT8_MIN || dc > INT8_MAX; });
}

}  // namespace

Unpacking::~Unpacking() {
  static_cast<void>(without_exceptions([&] {
    wait();
    return Status();
  }));
}

void Unpacking::start() {
  if (status_) return;
  status_ = read_syntax();
  if (!status_->ok()) return;
  constexpr size_t kUsualLevelsPerByte = 2;
  picture_.levels.reserve(std::min<size_t>(kUsualLevelsPerByte * body_.size(),
                                           picture_.sequence.picture_format().samples()));
  wait_ = run_in_turn(1 + (syntax_.has_residual ? kChains : 0), [this](int part) {
    if (part == 0) return read_blocks();
    read_levels(part - 1);
  });
}

Result<UnpackedPicture> Unpacking::take() {
  start();
  WB_TRY(status_.value());
  wait();
  picture_.body = std::move(body_);
  return std::move(picture_);
}

Status Unpacking::read_syntax() {
  syntax_ = WB_TRY(read_body(picture_.header, picture_.sequence, body_));
  if (syntax_.has_residual) picture_.transform = syntax_.residual.transform();
  if (!picture_.header.is_intra())
    picture_.rules = WB_TRY(interpret(syntax_.prediction, picture_.sequence.picture_format().size));
  return {};
}

void Unpacking::read_blocks() {
  if (picture_.header.is_intra()) return;
  std::vector<Motion>& blocks = picture_.blocks;
  const Size size = picture_.rules.grid.blocks();
  blocks.resize(size.area());
  const bool is_whole = read_motion(syntax_.prediction, picture_.header.reference_count,
                                    {blocks.data(), size, size.width});
  picture_.has_wide_dc = std::ranges::any_of(blocks, has_wide_dc);
  const std::lock_guard lock(mutex_);
  picture_.is_hurt |= !is_whole;
}

void Unpacking::read_levels(int chain) {
  // Each thread keeps its vector, as fresh memory takes longer to map than to fill.
  thread_local std::vector<CodedLevel> levels;
  levels.clear();
  const bool is_whole = read_chain(picture_.sequence.picture_format(), picture_.header,
                                   syntax_.residual, chain, levels);
  const std::lock_guard lock(mutex_);
  picture_.levels.insert(picture_.levels.end(), levels.begin(), levels.end());
  picture_.is_hurt |= !is_whole;
}

void Unpacking::wait() {
  const std::function<void()> wait_once = std::exchange(wait_, {});
  if (wait_once) wait_once();
}

}  // namespace wavebrook::dirac
