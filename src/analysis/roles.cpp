#include "analysis/roles.h"

#include <algorithm>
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
    {Domain::kMpi, "MPI_Init", "", Role::kJobStart},
    {Domain::kMpi, "MPI_Init_thread", "", Role::kJobStart},
    {Domain::kMpi, "MPI_Finalize", "", Role::kJobEnd},
    {Domain::kMpi, "MPI_Probe", "", Role::kPoll},
    {Domain::kMpi, "MPI_Iprobe", "", Role::kPoll},
    {Domain::kMpi, "MPI_Mprobe", "", Role::kPoll},
    {Domain::kMpi, "MPI_Improbe", "", Role::kPoll},
    {Domain::kMpi, "MPI_Test", "", Role::kPoll},
    {Domain::kMpi, "MPI_Testall", "", Role::kPoll},
    {Domain::kMpi, "MPI_Testany", "", Role::kPoll},
    {Domain::kMpi, "MPI_Testsome", "", Role::kPoll},
    {Domain::kMpi, "MPI_Request_get_status", "", Role::kPoll},
    {Domain::kMpi, "", "", Role::kMpiCall},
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
         role == Role::kLockWait || role == Role::kOverhead ||
         (is_mpi(role) && operation.shape == Shape::kRange);
}

bool is_programs_own(std::string_view domain) {
  const auto* spec = std::ranges::find(kDomains, domain, &DomainSpec::name);
  return spec != kDomains.end() && is_annotation(static_cast<Domain>(spec - kDomains.begin()));
}

}  // namespace furrow::analysis
