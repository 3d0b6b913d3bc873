// What PyTorch's ranges mean. It tells only their names, and whether the program opened them.
#pragma once

#include <optional>
#include <string_view>

#include "common/model/operations.h"

namespace furrow::torch {

inline constexpr std::string_view kStepName = "ProfilerStep";

// The number in "ProfilerStep#12", which PyTorch's own profiler puts around each step.
constexpr std::optional<uint64_t> step_in(std::string_view name) {
  if (!name.starts_with(kStepName) || name.size() < kStepName.size() + 2 ||
      name[kStepName.size()] != '#') {
    return std::nullopt;
  }
  uint64_t number = 0;
  for (name.remove_prefix(kStepName.size() + 1); !name.empty(); name.remove_prefix(1)) {
    if (name[0] < '0' || name[0] > '9') return std::nullopt;
    number = 10 * number + static_cast<uint64_t>(name[0] - '0');
  }
  return number;
}

constexpr Operation operation_of(std::string_view name, bool is_annotation) {
  if (!is_annotation && name.starts_with("aten::")) return operation("operator");
  if (name.starts_with("autograd::engine::")) return operation("backward");
  if (name.starts_with("Torch-Compiled Region")) return operation("compiled_region");
  if (name.starts_with("enumerate(DataLoader)#")) return operation("loader");
  if (name.starts_with("Optimizer.step#")) return operation("optimizer");
  if (name.ends_with(" (dynamo_timed)")) return operation("compile");
  if (is_annotation) return operation("record_function");
  if (name == "record_param_comms") return operation("operator");  // it lies inside a collective
  // Operators on tensors have a namespace, as c10d::allreduce_ does.
  const bool is_compound = name.find("::") == std::string_view::npos || name.starts_with("torch::");
  return is_compound ? operation("compound_operator") : operation("operator");
}

}  // namespace furrow::torch
