// Applies the user's choice of names, times and capture ranges.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "common/model/domains.h"

namespace furrow::recorder::selection {

// Worked out once for each name, and kept with it in the thread's cache.
enum class Verdict : uint8_t { kWanted, kExcluded, kCapture };

Verdict judge(std::string_view name);

// Before any gate has kSelection.
void begin();
// Each process counts for itself.
void restart_after_fork();

bool is_in_time_window();

// How many chosen occurrences of the capture range are open, or 1 if none was asked for.
alignas(64) inline constinit std::atomic<int64_t> open_captures{1};
inline bool is_capturing() { return open_captures.load(std::memory_order_relaxed) > 0; }

// Counts an occurrence of the capture range. If it is a chosen one, the caller must end it.
bool begin_capture();
void end_capture();

// The same for a span, which is looked for at every stop.
void begin_span_capture(Domain domain, uint64_t id);
void end_span_capture(Domain domain, uint64_t id);

}  // namespace furrow::recorder::selection
