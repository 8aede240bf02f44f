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
  wait_ =
      run_in_turn(1 + (syntax_.has_residual ? kChains : 0), [this](int part) { read_part(part); });
}

Result<UnpackedPicture> Unpacking::take() {
  start();
  WB_TRY(status_.value());
  wait();
  picture_.is_hurt = is_hurt_;
  return std::move(picture_);
}

Status Unpacking::read_syntax() {
  syntax_ = WB_TRY(read_body(picture_.header, picture_.sequence, body_));
  if (syntax_.has_residual) picture_.transform = syntax_.residual.transform();
  if (!picture_.header.is_intra())
    picture_.rules = WB_TRY(interpret(syntax_.prediction, picture_.sequence.picture_format().size));
  return {};
}

// The motion, and then each chain.
void Unpacking::read_part(int part) {
  if (part == 0) {
    if (!picture_.header.is_intra() && !read_blocks()) is_hurt_ = true;
    return;
  }
  // Neighbours in chains_ share cache lines, so each grows elsewhere.
  std::vector<CodedLevel> levels;
  if (!read_chain(picture_.sequence.picture_format(), picture_.header, syntax_.residual, part - 1,
                  levels))
    is_hurt_ = true;
  chains_[part - 1] = std::move(levels);
  if (--unread_chains_ == 0) join_chains();
}

bool Unpacking::read_blocks() {
  std::vector<Motion>& blocks = picture_.blocks;
  const Size size = picture_.rules.grid.blocks();
  blocks.resize(size.area());
  const bool is_whole = read_motion(syntax_.prediction, picture_.header.reference_count,
                                    {blocks.data(), size, size.width});
  picture_.has_wide_dc = std::ranges::any_of(blocks, has_wide_dc);
  return is_whole;
}

void Unpacking::join_chains() {
  size_t count = 0;
  for (const std::vector<CodedLevel>& chain : chains_) count += chain.size();
  picture_.levels.reserve(count);
  for (std::vector<CodedLevel>& chain : chains_) {
    picture_.levels.insert(picture_.levels.end(), chain.begin(), chain.end());
    chain = std::vector<CodedLevel>();
  }
}

void Unpacking::wait() {
  if (wait_) std::exchange(wait_, {})();
}

}  // namespace wavebrook::dirac
