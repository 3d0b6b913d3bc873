#include "output/export/otf2/regions.h"

#include <algorithm>
#include <array>

#include "common/model/domains.h"

namespace furrow::output::otf2 {
namespace {

struct DetailRow {
  Detail detail;
  OTF2_RegionRole role;
  std::optional<OTF2_CollectiveOp> collective{};
};

constexpr auto kDetails = std::to_array<DetailRow>({
    {Detail::kLoop, OTF2_REGION_ROLE_LOOP},
    {Detail::kTaskLoop, OTF2_REGION_ROLE_TASK_CREATE},
    {Detail::kSections, OTF2_REGION_ROLE_SECTIONS},
    {Detail::kSingle, OTF2_REGION_ROLE_SINGLE},
    {Detail::kMasked, OTF2_REGION_ROLE_MASTER},
    {Detail::kImplicitBarrier, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {Detail::kChildTasks, OTF2_REGION_ROLE_TASK_WAIT},
    {Detail::kCritical, OTF2_REGION_ROLE_CRITICAL},
    {Detail::kOrdered, OTF2_REGION_ROLE_ORDERED},
    {Detail::kAtomic, OTF2_REGION_ROLE_ATOMIC},
    {Detail::kTransfer, OTF2_REGION_ROLE_DATA_TRANSFER},
    {Detail::kAllocation, OTF2_REGION_ROLE_ALLOCATE},
    {Detail::kRelease, OTF2_REGION_ROLE_DEALLOCATE},
    {Detail::kPointToPoint, OTF2_REGION_ROLE_POINT2POINT},
    {Detail::kOneSided, OTF2_REGION_ROLE_RMA},
    {Detail::kFileIo, OTF2_REGION_ROLE_FILE_IO},
    {Detail::kNeighbors, OTF2_REGION_ROLE_COLL_OTHER},
    {Detail::kBarrier, OTF2_REGION_ROLE_BARRIER, OTF2_COLLECTIVE_OP_BARRIER},
    {Detail::kBroadcast, OTF2_REGION_ROLE_COLL_ONE2ALL, OTF2_COLLECTIVE_OP_BCAST},
    {Detail::kScatter, OTF2_REGION_ROLE_COLL_ONE2ALL, OTF2_COLLECTIVE_OP_SCATTER},
    {Detail::kScatterV, OTF2_REGION_ROLE_COLL_ONE2ALL, OTF2_COLLECTIVE_OP_SCATTERV},
    {Detail::kGather, OTF2_REGION_ROLE_COLL_ALL2ONE, OTF2_COLLECTIVE_OP_GATHER},
    {Detail::kGatherV, OTF2_REGION_ROLE_COLL_ALL2ONE, OTF2_COLLECTIVE_OP_GATHERV},
    {Detail::kReduce, OTF2_REGION_ROLE_COLL_ALL2ONE, OTF2_COLLECTIVE_OP_REDUCE},
    {Detail::kAllGather, OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLGATHER},
    {Detail::kAllGatherV, OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLGATHERV},
    {Detail::kAllToAll, OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLTOALL},
    {Detail::kAllToAllV, OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLTOALLV},
    {Detail::kAllToAllW, OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLTOALLW},
    {Detail::kAllReduce, OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_ALLREDUCE},
    {Detail::kReduceScatter, OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
    {Detail::kReduceScatterBlock, OTF2_REGION_ROLE_COLL_ALL2ALL,
     OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
    {Detail::kScan, OTF2_REGION_ROLE_COLL_OTHER, OTF2_COLLECTIVE_OP_SCAN},
    {Detail::kExclusiveScan, OTF2_REGION_ROLE_COLL_OTHER, OTF2_COLLECTIVE_OP_EXSCAN},
});

const DetailRow* row_of(Detail detail) {
  const auto* row = std::ranges::find(kDetails, detail, &DetailRow::detail);
  return row == kDetails.end() ? nullptr : row;
}

OTF2_RegionRole region_role_of(Role role, Detail detail) {
  if (role == Role::kLockHeld && detail == Detail::kCritical)
    return OTF2_REGION_ROLE_CRITICAL_SBLOCK;
  if (role == Role::kLockHeld && detail == Detail::kOrdered) return OTF2_REGION_ROLE_ORDERED_SBLOCK;
  if (const DetailRow* row = row_of(detail)) return row->role;
  switch (role) {
    case Role::kTeam:
    case Role::kMember: return OTF2_REGION_ROLE_PARALLEL;
    case Role::kTask: return OTF2_REGION_ROLE_TASK;
    case Role::kWorkshare: return OTF2_REGION_ROLE_WORKSHARE;
    case Role::kOverhead: return OTF2_REGION_ROLE_ARTIFICIAL;
    case Role::kCopy: return OTF2_REGION_ROLE_DATA_TRANSFER;
    case Role::kAllocate: return OTF2_REGION_ROLE_ALLOCATE;
    case Role::kFree: return OTF2_REGION_ROLE_DEALLOCATE;
    default: break;
  }
  if (role == Role::kKernel || is_mpi_call(role)) return OTF2_REGION_ROLE_FUNCTION;
  return is_api_call(role) ? OTF2_REGION_ROLE_WRAPPER : OTF2_REGION_ROLE_CODE;
}

OTF2_Paradigm paradigm_of(std::string_view domain) {
  using enum Domain;
  const auto is = [&](auto... any) { return ((domain == name_of(any)) || ...); };
  if (is(kOpenMp)) return OTF2_PARADIGM_OPENMP;
  if (is(kMpi)) return OTF2_PARADIGM_MPI;
  if (is(kHip, kHsa, kRccl)) return OTF2_PARADIGM_HIP;
  if (is(kCuda, kNccl)) return OTF2_PARADIGM_CUDA;
  if (is(kOpenCl)) return OTF2_PARADIGM_OPENCL;
  if (is(kKernel, kCopy, kAlloc)) return kOfDevices;
  return is(kFurrow) ? OTF2_PARADIGM_MEASUREMENT_SYSTEM : OTF2_PARADIGM_USER;
}

}  // namespace

RegionKind region_kind_of(const trace::Label& label) {
  RegionKind kind{paradigm_of(label.operation->domain), OTF2_REGION_ROLE_ARTIFICIAL};
  if (label.shape != Shape::kMark) kind.role = region_role_of(label.role(), label.detail());
  return kind;
}

std::optional<OTF2_CollectiveOp> collective_of(Detail detail) {
  const DetailRow* row = row_of(detail);
  return row == nullptr ? std::nullopt : row->collective;
}

}  // namespace furrow::output::otf2
