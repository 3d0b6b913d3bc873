#include "analysis/summary/parts.h"

#include <algorithm>

#include "analysis/device_work.h"
#include "analysis/summary/nodes.h"

namespace furrow::analysis {
namespace {

Role role_of(const Row* row) { return row->name->operation->role; }

Part::Of part_for(const Row* row, bool has_operators) {
  using enum Part::Of;
  const Role role = role_of(row);
  if (is_device_work(role)) return kDeviceWork;
  if (is_api_call(role) || is_mpi_call(role)) return kCalls;
  if (role != Role::kFunction) return has_operators ? kOperators : kRanges;
  const bool is_aside = has_operators && !static_cast<const Node*>(row)->is_beside_work;
  return is_aside ? kFunctionsAside : kFunctions;
}

}  // namespace

std::vector<Part> parts_of(const std::vector<const Row*>& rows) {
  const bool has_operators = std::ranges::count(rows, Role::kOperator, role_of) != 0;
  if (!has_operators && std::ranges::none_of(rows, is_device_work, role_of)) return {};
  std::vector<Part> parts;
  for (const Row* row : rows) {
    const Part::Of of = part_for(row, has_operators);
    auto part = std::ranges::lower_bound(parts, of, {}, &Part::of);
    if (part == parts.end() || part->of != of) part = parts.insert(part, {of});
    part->rows.push_back(row);
    part->self_ns += row->self_ns;
  }
  return parts;
}

}  // namespace furrow::analysis
