#include "inprocess/sources/cuda/flusher.h"

#include <pthread.h>

#include <atomic>
#include <csignal>

#include "common/ring/bell.h"
#include "common/ring/clock.h"
#include "inprocess/sources/cuda/source.h"
#include "inprocess/support/mutex.h"
#include "inprocess/support/system.h"
#include "inprocess/support/threads.h"

namespace furrow::cuda {
namespace {

enum class Phase : uint8_t { kAbsent, kRunning, kStopping, kStopped };

constexpr long kPeriodMs = 100;
constexpr uint64_t kTimeoutNs = 5'000'000'000;

constinit std::atomic<Phase> phase{Phase::kAbsent};
constinit std::atomic<bool> has_work{false};
constinit std::atomic<Endless> last_meaning{};
constinit ring::Bell flusher_bell;
constinit ring::Bell stopper_bell;
constinit uint32_t own_pid = 0;
constinit Mutex flush_turn;

// A flush does not see the buffers that another is still delivering, so they take turns.
void flush_in_turn() {
  if (!flush_turn.lock_within(kTimeoutNs / 1'000'000'000)) return;
  cupti.ActivityFlushAll(0);
  flush_turn.unlock();
}

void* run_flusher(void* /*nothing*/) {
  pthread_setname_np(pthread_self(), "furrow-cupti");
  while (phase == Phase::kRunning) {
    if (has_work && has_lent_buffers()) flush_in_turn();
    flusher_bell.sleep(kPeriodMs);
  }
  // Unforced first, since only there is it clear what a record with no end means.
  flush_in_turn();
  take_endless_as(last_meaning);
  const bool has_all = succeeds(cupti.ActivityFlushAll(kForcedFlush));
  count_dropped_records();
  if (has_all && has_work && last_meaning == Endless::kUnfinished) recorder->close_reports();
  phase = Phase::kStopped;
  stopper_bell.ring();
  return nullptr;
}

}  // namespace

bool start_flusher() {
  own_pid = process_id();
  phase = Phase::kRunning;
  const bool has_started = start_own_thread(run_flusher, nullptr);
  if (!has_started) phase = Phase::kAbsent;
  return has_started;
}

void begin_flushing() {
  if (!has_work) has_work = true;
}

void flush_finished_work() {
  if (phase == Phase::kRunning && !is_forked_child()) flush_in_turn();
}

// Not on this thread, which may be exiting from a signal handler with one of CUPTI's locks held.
void stop_flusher(Endless meaning) {
  if (phase != Phase::kRunning || is_forked_child()) return;
  last_meaning = meaning;
  Phase running = Phase::kRunning;
  if (!phase.compare_exchange_strong(running, Phase::kStopping)) return;
  flusher_bell.ring();

  uint64_t seen = buffers_delivered();
  for (uint64_t since_ns = ring::monotonic_ns(); phase != Phase::kStopped;) {
    stopper_bell.sleep(kPeriodMs);
    const uint64_t now_ns = ring::monotonic_ns();
    if (seen != buffers_delivered()) since_ns = now_ns;
    seen = buffers_delivered();
    if (now_ns - since_ns > kTimeoutNs && phase != Phase::kStopped)
      return give_up_on("CUDA's last kernels and copies", "CUPTI did not answer a flush");
  }
}

bool is_forked_child() { return own_pid != 0 && own_pid != process_id(); }

}  // namespace furrow::cuda
