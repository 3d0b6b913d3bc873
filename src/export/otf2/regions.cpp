#include "export/otf2/regions.h"

#include <array>
#include <charconv>

#include "model/domains.h"

namespace furrow::exporting::otf2 {
namespace {

struct RoleRow {
  std::string_view op;    // how it starts
  std::string_view kind;  // the same
  OTF2_RegionRole role;
};

// The first row that fits holds.
constexpr auto kOpenMpRoles = std::to_array<RoleRow>({
    {"parallel", "", OTF2_REGION_ROLE_PARALLEL},
    {"implicit_task", "", OTF2_REGION_ROLE_PARALLEL},
    {"masked", "", OTF2_REGION_ROLE_MASTER},
    {"task", "", OTF2_REGION_ROLE_TASK},
    {"work", "loop", OTF2_REGION_ROLE_LOOP},
    {"work", "distribute", OTF2_REGION_ROLE_LOOP},
    {"work", "taskloop", OTF2_REGION_ROLE_TASK_CREATE},
    {"work", "sections", OTF2_REGION_ROLE_SECTIONS},
    {"work", "single", OTF2_REGION_ROLE_SINGLE},
    {"work", "", OTF2_REGION_ROLE_WORKSHARE},
    {"sync_region_wait", "task", OTF2_REGION_ROLE_TASK_WAIT},
    {"sync_region", "taskwait", OTF2_REGION_ROLE_TASK_WAIT},
    {"sync_region", "taskgroup", OTF2_REGION_ROLE_CODE},
    {"sync_region", "barrier_implicit", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"sync_region", "", OTF2_REGION_ROLE_BARRIER},
    {"mutex_acquired", "critical", OTF2_REGION_ROLE_CRITICAL_SBLOCK},
    {"mutex_acquired", "ordered", OTF2_REGION_ROLE_ORDERED_SBLOCK},
    {"mutex_acquire", "critical", OTF2_REGION_ROLE_CRITICAL},
    {"mutex_acquire", "ordered", OTF2_REGION_ROLE_ORDERED},
    {"mutex_acquire", "atomic", OTF2_REGION_ROLE_ATOMIC},
    {"target_data_op", "transfer", OTF2_REGION_ROLE_DATA_TRANSFER},
    {"target_data_op", "alloc", OTF2_REGION_ROLE_ALLOCATE},
    {"target_data_op", "delete", OTF2_REGION_ROLE_DEALLOCATE},
});

OTF2_RegionRole openmp_role(const trace::OperationInfo& operation) {
  for (const RoleRow& row : kOpenMpRoles) {
    if (operation.op.starts_with(row.op) && operation.kind.starts_with(row.kind)) return row.role;
  }
  return OTF2_REGION_ROLE_CODE;
}

Nature nature_of_range(const trace::Label& label) {
  const trace::OperationInfo& operation = *label.operation;
  const auto is = [&](Domain domain) { return operation.domain == name_of(domain); };
  if (is(Domain::kOpenMp)) return {OTF2_PARADIGM_OPENMP, openmp_role(operation)};
  if (is(Domain::kFurrow)) return {OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_ROLE_ARTIFICIAL};
  if (is(Domain::kHip) || is(Domain::kHsa) || is(Domain::kRccl))
    return {OTF2_PARADIGM_HIP, OTF2_REGION_ROLE_WRAPPER};
  if (is(Domain::kKernel)) return {OTF2_PARADIGM_HIP, OTF2_REGION_ROLE_FUNCTION};
  if (is(Domain::kCopy)) return {OTF2_PARADIGM_HIP, OTF2_REGION_ROLE_DATA_TRANSFER};
  if (is(Domain::kAlloc) && label.name.starts_with("free"))
    return {OTF2_PARADIGM_HIP, OTF2_REGION_ROLE_DEALLOCATE};
  if (is(Domain::kAlloc)) return {OTF2_PARADIGM_HIP, OTF2_REGION_ROLE_ALLOCATE};
  return {OTF2_PARADIGM_USER, OTF2_REGION_ROLE_CODE};
}

}  // namespace

Nature nature_of(const trace::Label& label) {
  Nature nature = nature_of_range(label);
  if (label.shape == Shape::kMark) nature.role = OTF2_REGION_ROLE_ARTIFICIAL;
  return nature;
}

SourceLine source_line_in(std::string_view name) {
  const size_t site = name.find(" @ ");
  if (site == std::string_view::npos) return {};
  name.remove_prefix(site + 3);
  if (name.ends_with(')')) {
    name.remove_suffix(1);
    name.remove_prefix(name.rfind('(') + 1);
  }
  const size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return {};
  uint32_t line = 0;
  const char* const end = name.data() + name.size();
  if (std::from_chars(name.data() + colon + 1, end, line).ptr != end || line == 0) return {};
  return {name.substr(0, colon), line};
}

}  // namespace furrow::exporting::otf2
