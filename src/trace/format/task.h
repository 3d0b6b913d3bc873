// What a part of a sampled stack is for. A marker frame says so, just outside that part.
#pragma once

#include <optional>

#include "trace/format/place.h"

namespace furrow::trace {

enum class Task : uint8_t {
  kCompilation,        // of a model, as by torch.compile
  kGarbageCollection,  // Python's
  kDataLoader,         // asking for batches, handing them on, and waiting to
  kDataset,            // making a batch
};
inline constexpr auto kTaskMarkers = std::to_array<std::string_view>(
    {"[compilation]", "[garbage collection]", "[data loader]", "[dataset]"});

inline Place marker_of(Task task) {
  return {.function = std::string(kTaskMarkers[static_cast<size_t>(task)]),
          .layer = Layer::kMarker};
}

inline std::optional<Task> task_of(const Place& frame) {
  for (size_t at = 0; frame.layer == Layer::kMarker && at < kTaskMarkers.size(); ++at) {
    if (frame.function == kTaskMarkers[at]) return static_cast<Task>(at);
  }
  return std::nullopt;
}

}  // namespace furrow::trace
