// The events of AMD's ROCprofiler-SDK, which its JSON and its databases name alike.
#pragma once

#include <string_view>

#include "import/recording.h"

namespace furrow::import::amd {

// A call of an API, or a marker.
struct Call {
  std::string_view kind;      // as "HIP_RUNTIME_API_EXT"
  std::string_view function;  // as "hipMalloc" or "roctxThreadRangeA"
  std::string_view message;   // of a marker
  uint64_t correlation;
};

[[nodiscard]] bool is_marker(std::string_view kind);

// The end of an instant is its start.
void add_call(Recording& recording, const Thread& thread, const Call& call, Time start, Time end);

void add_memory_change(Recording& recording, const Thread& thread, const MemoryChange& change,
                       Time start, Time end);

// It goes on the copy engines of the GPU that it is to, or else from.
void add_copy(Recording& recording, Process& process, CopyLaunch copy, Time start, Time end,
              uint32_t launcher);

// From what the tool says of its launcher. It says "0 of 1" where there is none.
Rank rank_of(uint64_t number, uint64_t size);

}  // namespace furrow::import::amd
