#include "import/torch.h"

#include "base/text.h"

namespace furrow::import {

TorchEvent::TorchEvent(std::string_view full_name, bool is_annotation) : name(full_name) {
  using trace::StoredOperation;
  static const StoredOperation kOperator(Domain::kTorch, Shape::kRange, "operator", "s sequence",
                                         Role::kOperator);
  static const StoredOperation kCompound(Domain::kTorch, Shape::kRange, "compound_operator",
                                         "s sequence", Role::kOperator, Detail::kCompound);
  static const StoredOperation kAnnotation(Domain::kTorch, Shape::kRange, "record_function", "",
                                           Role::kAnnotation);
  static const StoredOperation kStep(Domain::kTorch, Shape::kRange, "step", "u step",
                                     Role::kAnnotation, Detail::kStep);
  constexpr std::string_view kStepName = "ProfilerStep#";
  if (name.starts_with(kStepName) && read_number(name.substr(kStepName.size()), arg)) {
    operation = &kStep;
    name = "ProfilerStep";
  } else if (is_annotation) {
    operation = &kAnnotation;
  } else {
    // Operators on tensors have a namespace, as aten::mm and c10d::allreduce_ do.
    const bool is_compound = name.find("::") == std::string_view::npos ||
                             name.starts_with("autograd::") || name.starts_with("torch::");
    operation = is_compound ? &kCompound : &kOperator;
    depth = kOperatorDepth;
  }
}

}  // namespace furrow::import
