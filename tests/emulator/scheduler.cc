#include "tests/emulator/scheduler.h"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <mutex>

namespace wavebrook::emulator {
namespace {

namespace context = boost::context;

constexpr int kGroup = 32, kWidestWave = 64, kMaxThreads = 1024;
constexpr size_t kStackBytes = 256 << 10;

enum class State { kReady, kAtExchange, kAtBarrier, kEnded };

struct Thread {
  context::fiber fiber, scheduler;
  State state = State::kEnded;
  uint32_t offered = 0;
};

class Block {
 public:
  // Barriers are missed in both directions, so the order of the threads turns each time.
  void run(int threads, const std::function<void()>& kernel) {
    kernel_ = &kernel;
    const std::span all = std::span(threads_).first(threads);
    for (Thread& thread : all) thread.state = State::kReady;
    runs_backward_ = !runs_backward_;
    for (bool goes_on = true; goes_on; goes_on = release(all, State::kAtBarrier)) {
      const int waves = (threads + wave_size() - 1) / wave_size();
      for (int i = 0; i < waves; ++i) {
        const int first = in_order(i, waves) * wave_size();
        run_wave(all.subspan(first, std::min(wave_size(), threads - first)));
      }
    }
  }

  void wait(State state, uint32_t offered) {
    Thread& thread = threads_[threadIdx.x];
    thread.state = state;
    thread.offered = offered;
    thread.scheduler = std::move(thread.scheduler).resume();
  }

  std::span<const uint32_t> exchanged() const { return std::span(exchanged_).first(wave_size()); }

 private:
  int in_order(int i, int count) const { return runs_backward_ ? count - 1 - i : i; }

  static bool release(std::span<Thread> threads, State from) {
    bool has_any = false;
    for (Thread& thread : threads) {
      has_any |= thread.state == from;
      if (thread.state == from) thread.state = State::kReady;
    }
    return has_any;
  }

  void run_wave(std::span<Thread> wave) {
    const int lanes = static_cast<int>(wave.size());
    do {
      for (int i = 0; i < lanes; ++i) resume(wave[in_order(i, lanes)]);
      exchanged_.fill(0);
      for (int lane = 0; lane < lanes; ++lane) {
        if (wave[lane].state == State::kAtExchange) exchanged_[lane] = wave[lane].offered;
      }
      for (int first = 0; first < lanes; first += kGroup)
        check_agreement(wave.subspan(first, std::min(kGroup, lanes - first)));
    } while (release(wave, State::kAtExchange));
  }

  static void check_agreement(std::span<const Thread> group) {
    const auto has = [&](State state) {
      return std::ranges::count(group, state, &Thread::state) > 0;
    };
    if (has(State::kAtExchange) && has(State::kAtBarrier))
      fail("some lanes of a warp wait at a barrier, and others at a collective");
  }

  void resume(Thread& thread) {
    if (thread.state != State::kReady) return;
    threadIdx = {static_cast<uint32_t>(&thread - threads_.data()), 0, 0};
    if (!thread.fiber) thread.fiber = start(thread);
    thread.fiber = std::move(thread.fiber).resume();
  }

  // It never ends, as that would leave AddressSanitizer's marks on its stack.
  context::fiber start(Thread& thread) {
    return {std::allocator_arg, context::protected_fixedsize_stack(kStackBytes),
            [this, &thread](context::fiber&& scheduler) -> context::fiber {
              for (thread.scheduler = std::move(scheduler);; wait(State::kEnded, 0)) (*kernel_)();
            }};
  }

  const std::function<void()>* kernel_ = nullptr;
  std::array<Thread, kMaxThreads> threads_;
  std::array<uint32_t, kWidestWave> exchanged_{};
  bool runs_backward_ = true;
};

Block* const block = new Block;

}  // namespace

int wave_size() {
  static const char* const text = std::getenv("WAVEBROOK_EMULATED_WAVE");
  static const int lanes = text == nullptr                  ? 0
                           : std::atoi(text) == kWidestWave ? kWidestWave
                                                            : kGroup;
  return lanes;
}

void run_grid(dim3 blocks, int threads, const std::function<void()>& kernel) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (threads < 1 || threads > kMaxThreads || std::min({blocks.x, blocks.y, blocks.z}) == 0)
    fail("a launch has an impossible shape");
  gridDim = blocks;
  blockDim = threads;
  for (blockIdx.z = 0; blockIdx.z < blocks.z; ++blockIdx.z) {
    for (blockIdx.y = 0; blockIdx.y < blocks.y; ++blockIdx.y) {
      for (blockIdx.x = 0; blockIdx.x < blocks.x; ++blockIdx.x) block->run(threads, kernel);
    }
  }
}

void wait_for_block() { block->wait(State::kAtBarrier, 0); }

std::span<const uint32_t> exchange(uint32_t value) {
  block->wait(State::kAtExchange, value);
  return block->exchanged();
}

void fail(const char* cause) {
  std::fprintf(stderr, "emulated GPU: %s (block %u, %u)\n", cause, blockIdx.x, blockIdx.y);
  std::abort();
}

}  // namespace wavebrook::emulator
