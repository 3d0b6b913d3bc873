// The figures of a sampled function, for the formats that programs read.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "analysis/summary/function_table.h"

namespace furrow::output {

struct FunctionField {
  std::string_view name;
  uint64_t (*of)(const analysis::FunctionTable::Times&);
};

#define FURROW_FIELD(name, value) \
  {name, [](const analysis::FunctionTable::Times& times) { return value; }}
inline constexpr auto kFunctionFields = std::to_array<FunctionField>({
    FURROW_FIELD("cpu_self_ns", times.self.cpu_ns()),
    FURROW_FIELD("cpu_total_ns", times.total.cpu_ns()),
    FURROW_FIELD("spinning_total_ns", times.total[trace::ThreadState::kSpinning]),
    FURROW_FIELD("ready_total_ns", times.total[trace::ThreadState::kReady]),
    FURROW_FIELD("blocked_total_ns", times.total.blocked_ns() + times.idle.all_ns()),
    FURROW_FIELD("idle_total_ns", times.idle.all_ns()),
});
#undef FURROW_FIELD

// Calls `use` with the name of each thing that a thread can be blocked on, and the time for it.
void for_each_cause(const analysis::StateTimes& times, const auto& use) {
  for (size_t at = 0; at < times.ns.size(); ++at) {
    if (is_blocked(static_cast<trace::ThreadState>(at)))
      use(trace::kThreadStates[at], times.ns[at]);
  }
}

}  // namespace furrow::output
