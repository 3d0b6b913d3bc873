// The names here are those of released versions and of vendors. They do not follow the sources'
// tables.
#include "trace/read/known_names.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <unordered_map>

#include "common/model/operations.h"
#include "common/model/pattern.h"
#include "trace/format/kernel_kind.h"

namespace furrow::trace {
namespace {

struct Rule {
  std::string_view patterns;  // any of these, with | between them
  Role role;
  Detail detail = Detail::kNone;
};

using D = Detail;
using R = Role;

// In each list the first rule that fits holds. These are for "OP KIND".
constexpr auto kOpenMp = std::to_array<Rule>({
    {"parallel ", R::kTeam},
    {"implicit_task ", R::kMember},
    {"masked ", R::kAlone, D::kMasked},
    {"task ", R::kTask},
    {"work single_executor", R::kAlone, D::kSingle},
    {"work single_other", R::kOther, D::kSingle},
    {"work loop*|work distribute", R::kWorkshare, D::kLoop},
    {"work taskloop", R::kWorkshare, D::kTaskLoop},
    {"work sections", R::kWorkshare, D::kSections},
    {"work *", R::kWorkshare},
    {"sync_region taskgroup", R::kOther},
    {"sync_region taskwait", R::kSync, D::kChildTasks},
    {"sync_region barrier_implicit*", R::kSync, D::kImplicitBarrier},
    {"sync_region *", R::kSync, D::kBarrier},
    {"sync_region_wait task*", R::kTaskWait, D::kChildTasks},
    {"sync_region_wait barrier_implicit*", R::kBarrierWait, D::kImplicitBarrier},
    {"sync_region_wait *", R::kBarrierWait, D::kBarrier},
    {"mutex_acquire critical", R::kLockWait, D::kCritical},
    {"mutex_acquire ordered", R::kLockWait, D::kOrdered},
    {"mutex_acquire atomic", R::kLockWait, D::kAtomic},
    {"mutex_acquire *", R::kLockWait},
    {"mutex_acquired critical", R::kLockHeld, D::kCritical},
    {"mutex_acquired ordered", R::kLockHeld, D::kOrdered},
    {"mutex_acquired atomic", R::kLockHeld, D::kAtomic},
    {"mutex_acquired *", R::kLockHeld},
    {"target_data_op transfer*", R::kOther, D::kTransfer},
    {"target_data_op alloc*", R::kOther, D::kAllocation},
    {"target_data_op delete*", R::kOther, D::kRelease},
    {"*", R::kOther},
});

constexpr auto kMpiMarks = std::to_array<Rule>({
    {"send", R::kSend},
    {"receive", R::kReceive},
    {"collective", R::kCollective},
    {"communicator", R::kCommunicator},
    {"put", R::kPut},
    {"get", R::kGet},
    {"unsent", R::kUnsent},
    {"post", R::kPost},
    {"complete", R::kComplete},
    {"join", R::kJoin},
    {"stalled", R::kStalled},
    {"pending", R::kPending},
    {"*", R::kOther},
});

// For a function's name without "MPI_", and without the "_c" of large counts.
constexpr auto kMpiCalls = std::to_array<Rule>({
    {"Init|Init_thread", R::kJobStart},
    {"Finalize", R::kJobEnd},
    {"Abort", R::kJobAbort},
    {"*[Pp]robe", R::kPoll, D::kPointToPoint},
    {"Test*|Request_get_status", R::kPoll},
    {"Wait|Waitall", R::kMpiCall, D::kAwaitAll},
    {"Waitany|Waitsome", R::kMpiCall, D::kAwaitAny},
    {"Barrier|Ibarrier", R::kMpiCall, D::kBarrier},
    {"Bcast|Ibcast", R::kMpiCall, D::kBroadcast},
    {"Scatter|Iscatter", R::kMpiCall, D::kScatter},
    {"Scatterv|Iscatterv", R::kMpiCall, D::kScatterV},
    {"Gather|Igather", R::kMpiCall, D::kGather},
    {"Gatherv|Igatherv", R::kMpiCall, D::kGatherV},
    {"Reduce|Ireduce", R::kMpiCall, D::kReduce},
    {"Allgather|Iallgather", R::kMpiCall, D::kAllGather},
    {"Allgatherv|Iallgatherv", R::kMpiCall, D::kAllGatherV},
    {"Alltoall|Ialltoall", R::kMpiCall, D::kAllToAll},
    {"Alltoallv|Ialltoallv", R::kMpiCall, D::kAllToAllV},
    {"Alltoallw|Ialltoallw", R::kMpiCall, D::kAllToAllW},
    {"Allreduce|Iallreduce", R::kMpiCall, D::kAllReduce},
    {"Reduce_scatter|Ireduce_scatter", R::kMpiCall, D::kReduceScatter},
    {"Reduce_scatter_block|Ireduce_scatter_block", R::kMpiCall, D::kReduceScatterBlock},
    {"Scan|Iscan", R::kMpiCall, D::kScan},
    {"Exscan|Iexscan", R::kMpiCall, D::kExclusiveScan},
    {"Neighbor_*|Ineighbor_*", R::kMpiCall, D::kNeighbors},
    {"Comm_split", R::kMpiCall, D::kSplit},
    {"File_*", R::kMpiCall, D::kFileIo},
    {"*[Ss]end*|*[Rr]ecv*", R::kMpiCall, D::kPointToPoint},
    {"Win_*|Put|Rput|Get|Rget|*[Aa]ccumulate|*_and_*", R::kMpiCall, D::kOneSided},
    {"*", R::kMpiCall},
});

// For the name of a copy or of a change of memory.
constexpr auto kMemoryRules = std::to_array<Rule>({
    {"allocate", R::kAllocate},
    {"allocate scratch", R::kAllocate, D::kScratch},
    {"free", R::kFree},
    {"free scratch", R::kFree, D::kScratch},
    {"host to host", R::kCopy, D::kHostToHost},
    {"host to device", R::kCopy, D::kHostToDevice},
    {"device to host", R::kCopy, D::kDeviceToHost},
    {"device to device", R::kCopy, D::kDeviceToDevice},
    {"fill", R::kCopy, D::kFill},
    {"map", R::kCopy, D::kMap},
    {"unmap", R::kCopy, D::kUnmap},
    {"*", R::kCopy},
});

// For "DOMAIN OP".
constexpr auto kRest = std::to_array<Rule>({
    {"roctx *|nvtx *|itt *|user *", R::kAnnotation},
    {"python function", R::kFunction},
    {"kernel kernel", R::kKernel},
    {"kernel code object loaded", R::kCodeLoad},
    {"kernel kernel symbol", R::kKernelSymbol},
    {"furrow variable", R::kVariable},
    {"furrow *", R::kOverhead},
    {"kernel *|alloc *|torch *", R::kOther},
    {"hip hipLaunch*|hip hipExtLaunch*|hip hipGraphLaunch*|hip hip*ModuleLaunch*", R::kLaunch},
    {"cuda cuLaunch*|cuda cudaLaunch*|cuda cuGraphLaunch*|cuda cudaGraphLaunch*", R::kLaunch},
    {"opencl clEnqueueNDRangeKernel|opencl clEnqueueTask|opencl clEnqueueNativeKernel", R::kLaunch},
    {"rccl ncclAll*|rccl ncclBroadcast|rccl ncclGather|rccl ncclReduce*|rccl ncclScatter",
     R::kLaunch},
    {"rccl ncclSend|rccl ncclRecv|rccl mscclRunAlgo", R::kLaunch},
    {"*Synchronize|*Synchronize_spt|opencl clFinish|opencl clWaitForEvents", R::kDeviceWait},
    {"hsa *_signal_wait_*|hsa hsa_signal_group_wait_*", R::kDeviceWait},
    {"*", R::kCall},
});

const Rule& rule_for(std::span<const Rule> rules, std::string_view text) {
  for (const Rule& rule : rules) {
    for (std::string_view rest = rule.patterns; !rest.empty();) {
      const std::string_view one = rest.substr(0, rest.find('|'));
      if (pattern::matches(one, text)) return rule;
      rest.remove_prefix(std::min(rest.size(), one.size() + 1));
    }
  }
  return rules.back();
}

const Rule& rule_for_mpi_call(std::string_view function) {
  if (function.starts_with("MPI_")) function.remove_prefix(4);
  if (function.ends_with("_c")) function.remove_suffix(2);
  return rule_for(kMpiCalls, function);
}

bool goes_by_name(const OperationInfo& operation) {
  return operation.op == "collective" || operation.op == "copy" || operation.op == "memory" ||
         operation.op == "kernel";
}

Rule rule_for(const Label& label) {
  const OperationInfo& of = *label.operation;
  if (of.domain == name_of(Domain::kTorch)) {
    for (const OperationSpec& row : rows::kAll) {
      if (row.domain == Domain::kTorch && row.op == of.op) return {"", row.role, row.detail};
    }
  }
  if (of.domain == "openmp") return rule_for(kOpenMp, of.op + ' ' + of.kind);
  if (of.domain == "mpi" && of.shape != Shape::kMark) return rule_for_mpi_call(of.op);
  if (of.op == "collective") return {"", R::kCollective, rule_for_mpi_call(label.subject()).detail};
  if (of.domain == "mpi") return rule_for(kMpiMarks, of.op);
  if (of.op == "copy" || of.op == "memory") return rule_for(kMemoryRules, label.name);
  Rule rule = rule_for(kRest, of.domain + ' ' + of.op);
  if (rule.role == R::kKernel) rule.detail = kind_of_kernel(label.name);
  return rule;
}

// Cuts a number, with the `lead` before it, from the end of the text.
bool cut_number(std::string_view& text, std::string_view lead, int base, auto& number) {
  const size_t at = text.rfind(lead);
  if (at == std::string_view::npos) return false;
  const auto [end, error] = std::from_chars(&text[at] + lead.size(), text.end(), number, base);
  if (error != std::errc() || end != text.end()) {
    number = 0;
    return false;
  }
  text = text.substr(0, at);
  return true;
}

void infer_place(Label& label) {
  const OperationInfo& of = *label.operation;
  const bool is_named_by_address = (of.domain == "openmp" && of.op != "error") ||
                                   of.op == "__itt_task_begin_fn" || of.op == "stalled";
  const size_t at = is_named_by_address ? label.name.find(kPlaceJoint) : std::string::npos;
  if (at == std::string::npos) return;
  label.place = std::make_shared<const Place>(place_in(label.name.substr(at + kPlaceJoint.size())));
  label.title_bytes = static_cast<uint32_t>(at);
}

}  // namespace

Place place_in(std::string_view text) {
  Place place;
  std::string_view source = text;
  // The bracket that matches the last, since a file may be named "a (copy).c".
  size_t open = text.rfind(" (");
  const auto count_from = [&](char bracket) {
    return std::ranges::count(text.substr(open), bracket);
  };
  while (open != 0 && open != std::string_view::npos && count_from(')') > count_from('('))
    open = text.rfind(" (", open - 1);
  if (open != std::string_view::npos && text.ends_with(')')) {
    place.function = text.substr(0, open);
    source = text.substr(open + 2, text.size() - open - 3);
  }
  if (cut_number(source, ":", 10, place.line)) {
    place.file = source;
  } else if (cut_number(source, "+0x", 16, place.offset)) {
    place.module = source;
  }
  return place.text() == text ? place : Place{.function = std::string(text)};
}

void infer_role(const Label& label, OperationInfo& operation) {
  const Rule rule = rule_for(label);
  operation.set_role(rule.role, rule.detail);
}

void infer_from_names(std::vector<Label>& labels) {
  std::unordered_map<std::shared_ptr<const OperationInfo>, std::shared_ptr<OperationInfo>> done;
  for (Label& label : labels) {
    infer_place(label);
    std::shared_ptr<OperationInfo>& operation = done[label.operation];
    if (!operation || goes_by_name(*operation)) {
      operation = std::make_shared<OperationInfo>(*label.operation);
      infer_role(label, *operation);
    }
    label.operation = operation;
  }
}

}  // namespace furrow::trace
