#include "inprocess/recorder/pause.h"

#include <array>
#include <atomic>

#include "common/ring/session.h"
#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/selection.h"
#include "inprocess/support/system.h"

// NOLINTNEXTLINE(*-reserved-identifier,*-identifier-naming): the linker's name for a library's
// start
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start;

namespace furrow::recorder {
namespace {

constexpr uint64_t kThreadIds = 1 << 22;  // Linux's PID_MAX_LIMIT
constexpr uint64_t kIdsPerWord = 64;
constexpr uint64_t kWordsPerBlock = kThreadIds / kIdsPerWord / 64;

constinit std::atomic<bool> process_paused{false};
constinit std::atomic<bool> paused_for_good{false};
// One bit for each thread that differs from the process. By id, since a thread can be paused
// before it has recorded anything. Untouched pages cost nothing.
FURROW_SPARSE constinit std::array<std::atomic<uint64_t>, kThreadIds / kIdsPerWord> exceptions{};
constinit std::atomic<uint64_t> touched_blocks{0};
constinit std::atomic<int64_t> exception_count{0};

void set_exception(uint64_t tid, bool differs) {
  const uint64_t bit = uint64_t{1} << (tid % kIdsPerWord);
  auto& word = exceptions[tid / kIdsPerWord];
  if (((word.load(std::memory_order_relaxed) & bit) != 0) == differs) return;
  if (differs) {
    if ((word.fetch_or(bit) & bit) == 0) ++exception_count;
    touched_blocks |= uint64_t{1} << (tid / kIdsPerWord / kWordsPerBlock);
  } else if ((word.fetch_and(~bit) & bit) != 0) {
    --exception_count;
  }
}

void clear_exceptions() {
  for (uint64_t blocks = touched_blocks.exchange(0); blocks != 0; blocks &= blocks - 1) {
    const uint64_t first = static_cast<uint64_t>(__builtin_ctzll(blocks)) * kWordsPerBlock;
    for (uint64_t at = first; at < first + kWordsPerBlock; ++at) {
      if (exceptions[at].load(std::memory_order_relaxed) == 0) continue;
      exception_count -= __builtin_popcountll(exceptions[at].exchange(0));
    }
  }
}

bool is_held() { return ring::is_on(hold_followed.load(std::memory_order_relaxed)); }

bool anyone_paused() {
  return process_paused || paused_for_good || is_held() || exception_count != 0;
}

void update_gates() {
  for (size_t index = 0; index < kDomains.size(); ++index) {
    const auto domain = static_cast<Domain>(index);
    // Whoever lowers the bit looks again, so that it ends up raised if two calls race.
    if (!anyone_paused()) gate::lower(domain, gate::kPauses);
    if (anyone_paused()) gate::raise(domain, gate::kPauses);
  }
}

}  // namespace

void tell_where_switches_are() {
  if (switch_offsets == nullptr || switch_offsets->are_known != 0) return;
  const auto offset_of = [](const auto& variable) {
    return reinterpret_cast<uintptr_t>(&variable) - reinterpret_cast<uintptr_t>(&__ehdr_start);
  };
  switch_offsets->process_paused = offset_of(process_paused);
  switch_offsets->exceptions = offset_of(exceptions);
  switch_offsets->hold_followed = offset_of(hold_followed);
  switch_offsets->open_captures = offset_of(selection::open_captures);
  switch_offsets->are_known = 1;
}

bool set_paused(uint64_t tid, bool paused) {
  if (tid >= kThreadIds) return false;
  if (paused) tell_where_switches_are();
  if (tid == 0) {
    process_paused = paused;
    clear_exceptions();
  } else {
    set_exception(tid, paused != process_paused);
  }
  update_gates();
  return true;
}

void pause_for_good() {
  paused_for_good = true;
  update_gates();
}

void follow_hold() {
  hold_followed = hold_switch->load();
  if (is_held()) return update_gates();
  set_paused(0, false);
}

bool is_paused(uint32_t tid) {
  follow_any_new_hold();
  if (paused_for_good.load(std::memory_order_relaxed) || is_held()) return true;
  const uint64_t word = exceptions[tid % kThreadIds / kIdsPerWord].load(std::memory_order_relaxed);
  const bool differs = ((word >> (tid % kIdsPerWord)) & 1) != 0;
  return process_paused.load(std::memory_order_relaxed) != differs;
}

void forget_pause(uint32_t tid) {
  if (exception_count != 0) set_paused(tid, process_paused);
}

}  // namespace furrow::recorder
