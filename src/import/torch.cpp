#include "import/torch.h"

#include <vector>

#include "common/model/torch.h"

namespace furrow::import {
namespace {

// Files know an operator's sequence, which a recording does not.
const trace::StoredOperation& stored(Operation row) {
  static const std::vector<trace::StoredOperation> kRows = [] {
    std::vector<trace::StoredOperation> all;
    for (const OperationSpec& spec : rows::kAll) {
      if (spec.role == Role::kOperator) {
        all.emplace_back(spec.domain, spec.shape, spec.op, "s sequence", spec.role, spec.detail);
      } else {
        all.push_back(trace::StoredOperation::of(static_cast<Operation>(all.size())));
      }
    }
    return all;
  }();
  return kRows[static_cast<size_t>(row)];
}

}  // namespace

TorchEvent::TorchEvent(std::string_view full_name, bool is_annotation) : name(full_name) {
  if (const std::optional<uint64_t> step = torch::step_in(name)) {
    operation = &stored(furrow::operation("step"));
    name = torch::kStepName;
    arg = *step;
  } else {
    operation = &stored(torch::operation_of(name, is_annotation));
  }
  if (operation->role == Role::kOperator) depth = kOperatorDepth;
}

}  // namespace furrow::import
