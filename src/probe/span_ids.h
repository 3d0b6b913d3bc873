#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "probe/forks.h"

namespace furrow::probe {

// Hands out the ids of start/stop ranges, and remembers what became of the recent ones.
class SpanIds {
 public:
  enum class Fate : uint8_t { kUnknown, kRecorded, kUnrecorded };
  // Not std::atomic: too many for Clang to construct at compile time.
  using Fates = std::array<Fate, 1 << 20>;

  // The table is apart so that it can be FURROW_SPARSE, while each fork touches the rest.
  constexpr explicit SpanIds(Fates& fates) : fates_(fates) {}

  uint64_t issue() { return last_.fetch_add(1, std::memory_order_relaxed) + 1; }

  void set_fate(uint64_t id, Fate fate) { fate_of(id).store(fate, std::memory_order_relaxed); }

  // An id that is too old to tell passes as recorded; the reader finds out if it was not.
  Fate retire(uint64_t id) {
    const uint64_t last = last_.load(std::memory_order_relaxed);
    if (id == 0 || id > last) return Fate::kUnknown;
    if (is_parents(id)) return Fate::kUnrecorded;
    if (last - id >= fates_.size() / 2) return Fate::kRecorded;
    return fate_of(id).exchange(Fate::kUnknown, std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_parents(uint64_t id) const { return id <= last_of_parent_; }

  // From a constructor. After a fork, the spans that are open belong to the parent's trace.
  void watch_forks() {
    next_watched_ = std::exchange(first_watched, this);
    if (next_watched_ == nullptr) forks::call_in_child(disown_all);
  }

 private:
  static void disown_all() {
    for (SpanIds* ids = first_watched; ids != nullptr; ids = ids->next_watched_) {
      // Even a write that changes nothing would copy the page.
      const uint64_t last = ids->last_.load(std::memory_order_relaxed);
      if (last != ids->last_of_parent_) ids->last_of_parent_ = last;
    }
  }

  std::atomic_ref<Fate> fate_of(uint64_t id) { return std::atomic_ref(fates_[id % fates_.size()]); }

  alignas(64) std::atomic<uint64_t> last_{0};
  uint64_t last_of_parent_ = 0;
  Fates& fates_;
  SpanIds* next_watched_ = nullptr;
  static inline constinit SpanIds* first_watched = nullptr;
};

}  // namespace furrow::probe
