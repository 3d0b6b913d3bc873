#include "analysis/roles.h"

#include <array>
#include <string_view>

#include "model/domains.h"

namespace furrow::analysis {
namespace {

struct RoleRow {
  Domain domain;
  std::string_view op;    // empty for any
  std::string_view kind;  // the same
  Role role;
  size_t args = 0;  // at least
};

// The first row that fits holds.
constexpr auto kRoles = std::to_array<RoleRow>({
    {Domain::kFurrow, "", "", Role::kOverhead},
    {Domain::kKernel, "", "", Role::kKernel},
    {Domain::kCopy, "", "", Role::kCopy},
    {Domain::kOpenMp, "parallel", "", Role::kTeam, 2},
    {Domain::kOpenMp, "implicit_task", "", Role::kMember, 3},
    {Domain::kOpenMp, "masked", "", Role::kAlone},
    {Domain::kOpenMp, "work", "single_executor", Role::kAlone},
    {Domain::kOpenMp, "work", "single_other", Role::kOther},  // it only passes by
    {Domain::kOpenMp, "work", "", Role::kWorkshare},
    {Domain::kOpenMp, "task", "", Role::kTask},
    {Domain::kOpenMp, "sync_region", "taskgroup", Role::kOther},  // it holds the group's own code
    {Domain::kOpenMp, "sync_region", "", Role::kSync},
    {Domain::kOpenMp, "sync_region_wait", "taskwait", Role::kTaskWait},
    {Domain::kOpenMp, "sync_region_wait", "taskgroup", Role::kTaskWait},
    {Domain::kOpenMp, "sync_region_wait", "", Role::kBarrierWait},
    {Domain::kOpenMp, "mutex_acquire", "", Role::kLockWait},
    {Domain::kOpenMp, "mutex_acquired", "", Role::kLockHeld},
    {Domain::kOpenMp, "", "", Role::kOther},
});

}  // namespace

Role role_of(const trace::OperationInfo& operation) {
  for (const RoleRow& row : kRoles) {
    if (name_of(row.domain) == operation.domain && (row.op.empty() || row.op == operation.op) &&
        (row.kind.empty() || row.kind == operation.kind) && row.args <= operation.args.size()) {
      return row.role;
    }
  }
  return Role::kAnnotation;
}

bool is_wait(const trace::OperationInfo& operation) {
  const Role role = role_of(operation);
  return role == Role::kSync || role == Role::kBarrierWait || role == Role::kTaskWait ||
         role == Role::kLockWait || role == Role::kOverhead;
}

}  // namespace furrow::analysis
