// The words that a tool puts into a context's records.
#pragma once

#include <rocprofiler-sdk/external_correlation.h>

#include <atomic>
#include <unordered_map>
#include <vector>

#include "rocprofiler/sdk/thread.h"

namespace furrow::sdk {

// The top is kept apart, so that events can read it with no lock.
struct ExternalIdStack {
  std::atomic<bool> has_top{false};
  std::atomic<uint64_t> top{0};
  std::vector<uint64_t> values;
};

struct ExternalIds {
  void push(uint64_t tid, uint64_t value);
  uint64_t pop(uint64_t tid);
  // The top of the thread's stack, or else of the main thread's, or else 0.
  uint64_t pushed(Thread& thread, size_t context_index);

  [[nodiscard]] bool is_requested(rocprofiler_external_correlation_id_request_kind_t kind) const {
    return (requested_kinds.load(std::memory_order_acquire) >> kind & 1) != 0;
  }

  std::atomic<uint32_t> requested_kinds{0};
  rocprofiler_external_correlation_id_request_cb_t request = nullptr;
  void* request_data = nullptr;

  std::unordered_map<uint64_t, ExternalIdStack> stacks;  // by thread
  std::atomic<uint64_t> generation{1};                   // goes up with each new stack
  std::atomic<const ExternalIdStack*> of_main_thread{nullptr};
};

}  // namespace furrow::sdk
