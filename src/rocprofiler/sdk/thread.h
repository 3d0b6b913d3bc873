// What the SDK keeps for each thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "inprocess/support/threads.h"
#include "rocprofiler/sdk/clock.h"

namespace furrow::sdk {

struct Block;
class Buffer;
struct ExternalIdStack;
namespace ompt {
struct ThreadState;
}

// Passes to a new thread once its own has ended.
class alignas(64) Thread {
 public:
  // How far the thread is into tools' code. Tools are told of the calls that their callbacks make,
  // but not of those made while they are being told that: it would never end.
  static constexpr uint32_t kInProgram = 0;
  static constexpr uint32_t kMuted = 2;
  // The thread is at work on a buffer, so only a signal handler can make a call.
  static constexpr uint32_t kInBuffer = 16;

  // Marks a stretch in which the thread may call tools. It raises the depth while it lives.
  class ToolScope {
   public:
    explicit ToolScope(Thread& thread, uint32_t levels = 1)
        : activity_(thread.activity_), before_(activity_.load(std::memory_order_relaxed)) {
      activity_.store(before_ + levels, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    ToolScope(const ToolScope&) = delete;
    ToolScope& operator=(const ToolScope&) = delete;
    ~ToolScope() {
      const bool outermost = (before_ & kDepthMask) == kInProgram;
      activity_.store(before_ + (outermost ? kDepthMask + 1 : 0), std::memory_order_release);
    }

   private:
    std::atomic<uint32_t>& activity_;
    uint32_t before_;
  };

  static Thread& current() { return current_ != nullptr ? *current_ : attach(); }
  static Thread* current_if_known() { return current_; }

  // Returns when every other thread has left the ToolScope that it is in, or after a while. Gives
  // those that have.
  static std::vector<Thread*> wait_for_tool_scopes();
  static void forget_others_after_fork();

  [[nodiscard]] uint32_t depth() const {
    return activity_.load(std::memory_order_relaxed) & kDepthMask;
  }

 private:
  static constexpr uint32_t kDepthMask = 0xff;  // the rest counts outermost scopes

  static Thread& attach();
  static void on_exit(void* thread);

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Thread* current_ =
      nullptr;

  std::atomic<uint32_t> activity_{0};

 public:
  struct KnownStack {
    const ExternalIdStack* stack = nullptr;
    uint64_t generation = 0;
  };

  uint64_t id = 0;
  std::vector<Block*> blocks;  // by buffer
  Clock clock;
  std::vector<KnownStack> external_ids;  // by context
  std::atomic<ompt::ThreadState*> openmp{nullptr};
  bool delivers_buffers = false;
  const Buffer* delivering = nullptr;
  ThreadLink<Thread> link{};
};

}  // namespace furrow::sdk
