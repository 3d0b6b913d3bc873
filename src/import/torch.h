// PyTorch's events, which reach its own profiler and, through NVTX, others.
#pragma once

#include <cstdint>
#include <string_view>

#include "trace/write/stored_operation.h"

namespace furrow::import {

// Of ranges with the same times, which is common in a file that counts whole microseconds.
enum Depth : uint8_t { kPythonDepth, kAnnotationDepth, kOperatorDepth, kCallDepth };

struct TorchEvent {
  // An annotation is a range of `record_function`.
  TorchEvent(std::string_view full_name, bool is_annotation);

  // It pairs a forward operator with its backward one, or numbers a collective.
  void set_sequence(uint64_t sequence) {
    if (operation->detail != Detail::kStep) arg = sequence;
  }

  const trace::StoredOperation* operation;
  std::string_view name;
  uint64_t arg = ~uint64_t{0};  // the sequence, which may be -1, or a step's number
  Depth depth = kAnnotationDepth;
};

}  // namespace furrow::import
