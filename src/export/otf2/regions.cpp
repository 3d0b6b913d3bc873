#include "export/otf2/regions.h"

#include <algorithm>
#include <array>
#include <cctype>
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

struct CollectiveRow {
  std::string_view function;  // after "MPI_" or "MPI_I"
  OTF2_CollectiveOp op;
  OTF2_RegionRole role;
};

constexpr auto kCollectives = std::to_array<CollectiveRow>({
    {"barrier", OTF2_COLLECTIVE_OP_BARRIER, OTF2_REGION_ROLE_BARRIER},
    {"bcast", OTF2_COLLECTIVE_OP_BCAST, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"scatter", OTF2_COLLECTIVE_OP_SCATTER, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"scatterv", OTF2_COLLECTIVE_OP_SCATTERV, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"gather", OTF2_COLLECTIVE_OP_GATHER, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"gatherv", OTF2_COLLECTIVE_OP_GATHERV, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"reduce", OTF2_COLLECTIVE_OP_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"allgather", OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
     OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"scan", OTF2_COLLECTIVE_OP_SCAN, OTF2_REGION_ROLE_COLL_OTHER},
    {"exscan", OTF2_COLLECTIVE_OP_EXSCAN, OTF2_REGION_ROLE_COLL_OTHER},
});

// In lower case, and without the "MPI_" or anything before it.
std::string mpi_word_in(std::string_view name) {
  constexpr std::string_view kPrefix = "MPI_";
  const size_t at = name.find(kPrefix);
  std::string word(at == std::string_view::npos ? "" : name.substr(at + kPrefix.size()));
  if (!word.empty()) word[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(word[0])));
  return word;
}

const CollectiveRow* collective_row(std::string_view word) {
  if (word.starts_with('i')) word.remove_prefix(1);
  if (word.ends_with("_c")) word.remove_suffix(2);  // with large counts
  const auto* row = std::ranges::find(kCollectives, word, &CollectiveRow::function);
  return row == kCollectives.end() ? nullptr : row;
}

OTF2_RegionRole mpi_role(std::string_view function) {
  const std::string word = mpi_word_in(function);
  const auto has = [&](auto... parts) { return ((word.find(parts) != std::string::npos) || ...); };
  if (const CollectiveRow* row = collective_row(word)) return row->role;
  if (has("file_")) return OTF2_REGION_ROLE_FILE_IO;
  if (has("neighbor_")) return OTF2_REGION_ROLE_COLL_OTHER;
  if (has("send", "recv", "probe")) return OTF2_REGION_ROLE_POINT2POINT;
  if (has("win_", "put", "accumulate", "_and_") || word == "get" || word == "rget")
    return OTF2_REGION_ROLE_RMA;
  return OTF2_REGION_ROLE_FUNCTION;
}

Nature nature_of_range(const trace::Label& label) {
  const trace::OperationInfo& operation = *label.operation;
  const auto is = [&](Domain domain) { return operation.domain == name_of(domain); };
  if (is(Domain::kOpenMp)) return {OTF2_PARADIGM_OPENMP, openmp_role(operation)};
  if (is(Domain::kFurrow)) return {OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_ROLE_ARTIFICIAL};
  if (is(Domain::kHip) || is(Domain::kHsa) || is(Domain::kRccl))
    return {OTF2_PARADIGM_HIP, OTF2_REGION_ROLE_WRAPPER};
  if (is(Domain::kCuda) || is(Domain::kNccl)) return {OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_WRAPPER};
  if (is(Domain::kOpenCl)) return {OTF2_PARADIGM_OPENCL, OTF2_REGION_ROLE_WRAPPER};
  if (is(Domain::kMpi)) return {OTF2_PARADIGM_MPI, mpi_role(operation.op)};
  if (is(Domain::kKernel)) return {kOfDevices, OTF2_REGION_ROLE_FUNCTION};
  if (is(Domain::kCopy)) return {kOfDevices, OTF2_REGION_ROLE_DATA_TRANSFER};
  if (is(Domain::kAlloc) && label.name.starts_with("free"))
    return {kOfDevices, OTF2_REGION_ROLE_DEALLOCATE};
  if (is(Domain::kAlloc)) return {kOfDevices, OTF2_REGION_ROLE_ALLOCATE};
  return {OTF2_PARADIGM_USER, OTF2_REGION_ROLE_CODE};
}

}  // namespace

Nature nature_of(const trace::Label& label) {
  Nature nature = nature_of_range(label);
  if (label.shape == Shape::kMark) nature.role = OTF2_REGION_ROLE_ARTIFICIAL;
  return nature;
}

std::optional<OTF2_CollectiveOp> collective_in(std::string_view name) {
  const CollectiveRow* row = collective_row(mpi_word_in(name));
  return row == nullptr ? std::nullopt : std::optional(row->op);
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
