#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rocprofiler/sdk/event.h"

namespace furrow::sdk::ompt {

// A construct that has begun and not ended.
struct Scope {
  int32_t operation = ROCPROFILER_OMPT_ID_NONE;
  std::optional<Event> event;
  std::vector<Recipient> recipients;
  rocprofiler_ompt_args_t args{};
  uint64_t start = 0;
  std::vector<ompt_data_t> host_op_slots;
};

struct ThreadState {
  static ThreadState& of(Thread& thread) {
    ThreadState* state = thread.openmp.load(std::memory_order_relaxed);
    if (state == nullptr) thread.openmp = state = new ThreadState;
    return *state;
  }

  std::vector<std::unique_ptr<Scope>> scopes;  // those past `depth` wait to be used again
  size_t depth = 0;
  ompt_data_t* thread_slots = nullptr;  // from thread_begin to thread_end
  std::vector<ompt_data_t*> fresh_slots;
  std::vector<ompt_data_t*> spent_slots;
  ompt_data_t* scratch_slots = nullptr;
};

}  // namespace furrow::sdk::ompt
