#pragma once

#include <string_view>

#include "trace/format/kernel_kind.h"
#include "trace/format/label.h"

namespace furrow::analysis {

inline bool is_device_work(Role role) { return is_any_of(role, Role::kKernel, Role::kCopy); }

// A kernel's kind, or "copy" or "fill". Empty for what is no work of a device.
inline std::string_view kind_of_work(const trace::Label& label) {
  if (label.role() == Role::kKernel) return trace::word_for_kernels(label.detail());
  if (label.role() != Role::kCopy) return {};
  return label.detail() == Detail::kFill ? "fill" : "copy";
}

}  // namespace furrow::analysis
