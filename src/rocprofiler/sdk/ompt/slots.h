// A runtime keeps one word for each thread, region and task. The SDK makes it point to a row of
// slots: one for the guest, and then one for each tool.
#pragma once

#include <rocprofiler-sdk/ompt.h>

#include "rocprofiler/sdk/arguments.h"
#include "rocprofiler/sdk/ompt/thread_state.h"

namespace furrow::sdk::ompt {

inline constexpr size_t kGuestSlot = 0;
inline size_t slot_of(const Tool& tool) { return tool.index + 1; }

// Set as the runtime starts, which can be before all tools have been found.
inline constinit size_t row_length = 0;

// Gives a new thread, region or task a row of zeros.
void give_slots(ThreadState& state, ompt_data_t* word);

// After the callbacks that announce it. The runtime orders this before any use on another thread;
// this says so again where ThreadSanitizer can see it.
void publish_slots(const ompt_data_t* word);

// For one that is over. The row stays readable, and keeps its values for a long while: runtimes
// still name a finished task as the source of a dependence, or as a parent.
void release_slots(ThreadState& state, ompt_data_t* word);

// Null for null. Words that the runtime never announced share one row on each thread.
ompt_data_t* slots_behind(ThreadState& state, const ompt_data_t* word);

// Replaces each ompt_data_t* among the arguments.
template <typename Replace>
void replace_data(int32_t operation, rocprofiler_ompt_args_t& args, Replace replace) {
  visit_arguments(operation, args, [&](const char* /*names*/, auto&... values) {
    const auto replace_if_data = [&]<typename Value>(Value& value) {
      if constexpr (std::is_same_v<Value, ompt_data_t*>) {
        if (value != nullptr) value = replace(value);
      }
    };
    (replace_if_data(values), ...);
  });
}

}  // namespace furrow::sdk::ompt
