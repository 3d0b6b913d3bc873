#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "common/model/domains.h"

namespace furrow::recorder {

// Hands out the ids of one domain's start/stop ranges, and remembers what became of the recent
// ones.
class SpanIds {
 public:
  enum class Status : uint8_t { kUnknown, kRecorded, kUnrecorded };

  uint64_t issue() { return last_.fetch_add(1, std::memory_order_relaxed) + 1; }

  void set_status(uint64_t id, Status status) {
    status_of(id).store(status, std::memory_order_relaxed);
  }

  // An id that is too old to tell passes as recorded; the reader finds out if it was not.
  Status retire(uint64_t id) {
    const uint64_t last = last_.load(std::memory_order_relaxed);
    if (id == 0 || id > last) return Status::kUnknown;
    if (is_parents(id)) return Status::kUnrecorded;
    if (last - id >= kRemembered / 2) return Status::kRecorded;
    return status_of(id).exchange(Status::kUnknown, std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_parents(uint64_t id) const { return id <= last_of_parent_; }

  // In the child of a fork. The spans that are open belong to the parent's trace.
  void disown() {
    // Even a write that changes nothing would copy the page.
    const uint64_t last = last_.load(std::memory_order_relaxed);
    if (last != last_of_parent_) last_of_parent_ = last;
  }

 private:
  static constexpr size_t kRemembered = 1 << 20;

  std::atomic_ref<Status> status_of(uint64_t id);

  alignas(64) std::atomic<uint64_t> last_{0};
  uint64_t last_of_parent_ = 0;
};

inline constinit std::array<SpanIds, kAnnotationDomains> all_span_ids;

constexpr SpanIds& span_ids_of(Domain domain) { return all_span_ids[index_of(domain)]; }

}  // namespace furrow::recorder
