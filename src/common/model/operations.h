// Everything that a source can record. Traces carry the rows that they use, so rows may be added
// or reordered without a new format version.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "common/model/domains.h"
#include "common/model/event.h"
#include "common/model/role.h"

namespace furrow {

struct ArgSpec {
  std::string_view name;
  ArgType type = ArgType::kUnsigned;
};

inline constexpr size_t kMaxArgs = 3;
using ArgSpecs = std::array<ArgSpec, kMaxArgs>;

struct OperationSpec {
  Domain domain;
  Shape shape;
  std::string_view op;       // the API's own word
  std::string_view title{};  // how the event's name starts; empty if the caller names it
  ArgSpecs args{};
  std::string_view kind{};  // the API's word for this variant of `op`
  int variant = 0;          // and its number
  Role role = Role::kAnnotation;
  Detail detail = Detail::kNone;

  [[nodiscard]] constexpr OperationSpec as(Role its_role, Detail its_detail = Detail::kNone) const {
    return {domain, shape, op, title, args, kind, variant, its_role, its_detail};
  }

  [[nodiscard]] constexpr size_t arg_count() const {
    return static_cast<size_t>(
        std::ranges::count_if(args, [](const ArgSpec& arg) { return !arg.name.empty(); }));
  }
};

namespace rows {

using enum ArgType;
using enum Shape;
using Text = std::string_view;

constexpr OperationSpec roctx(Shape shape, Text op, ArgSpec arg = {}) {
  return {Domain::kRoctx, shape, op, "", {arg}};
}
constexpr OperationSpec naming(Text op, ArgType type = kAddress) {
  return {Domain::kNvtx, kMark, op, "", {{{"handle", type}}}};
}
constexpr OperationSpec valued(Domain domain, Shape shape, Text op, ArgSpec arg, Value::Type type) {
  return {domain, shape, op, "", {arg}, "", static_cast<int>(type)};
}
// One row for each type of Value.
#define FURROW_VALUED(domain, shape, op, arg)                                  \
  valued(Domain::domain, shape, op, {arg, kUnsigned}, Value::Type::kUnsigned), \
      valued(Domain::domain, shape, op, {arg, kSigned}, Value::Type::kSigned), \
      valued(Domain::domain, shape, op, {arg, kReal}, Value::Type::kReal)
#define FURROW_NVTX(shape, op) \
  {Domain::kNvtx, shape, op}, FURROW_VALUED(kNvtx, shape, op, kPayloadArg)

constexpr OperationSpec own(Domain domain, Shape shape, Text op, Role role, Text title = "",
                            ArgSpecs args = {}) {
  return {domain, shape, op, title, args, "", 0, role};
}
constexpr OperationSpec torch(Text op, Role role, Detail detail = Detail::kNone, ArgSpec arg = {}) {
  return {Domain::kTorch, kRange, op, "", {arg}, "", 0, role, detail};
}
constexpr OperationSpec omp_kind(Shape shape, Text op, int variant, Text kind, Text title,
                                 ArgSpecs args = {}) {
  return {Domain::kOpenMp, shape, op, title, args, kind, variant, Role::kOther};
}
constexpr OperationSpec omp(Shape shape, Text op, Text title, ArgSpecs args = {}) {
  return omp_kind(shape, op, 0, "", title, args);
}
constexpr OperationSpec work(int variant, Text kind, Text title, Detail detail = Detail::kNone,
                             Role role = Role::kWorkshare) {
  return omp_kind(kRange, "work", variant, kind, title, {{{"count"}}}).as(role, detail);
}
constexpr OperationSpec depend(int variant, Text kind, Text title) {
  return omp_kind(kMark, "dependences", variant, kind, title, {{{"task"}, {"address", kAddress}}});
}
inline constexpr ArgSpecs kLock = {{{"wait_id", kAddress}}};
inline constexpr ArgSpec kDevice = {"device", kSigned};

constexpr OperationSpec target(int variant, Text kind, Text title) {
  return omp_kind(kRange, "target", variant, kind, title, {kDevice});
}

constexpr OperationSpec target_data(int variant, Text kind, Text title,
                                    Detail detail = Detail::kNone) {
  return omp_kind(kRange, "target_data_op", variant, kind, title,
                  {{{"bytes"}, {"source_device", kSigned}, {"destination_device", kSigned}}})
      .as(Role::kOther, detail);
}

// Two rows each: the construct, and the part of it that is spent waiting.
#define FURROW_SYNC(variant, kind, title, role, wait_role, detail)                  \
  omp_kind(kRange, "sync_region", variant, kind, title)                             \
      .as(Role::role, Role::role == Role::kOther ? Detail::kNone : Detail::detail), \
      omp_kind(kRange, "sync_region_wait", variant, kind, title " wait")            \
          .as(Role::wait_role, Detail::detail)
#define FURROW_BARRIER(variant, kind, title, detail) \
  FURROW_SYNC(variant, kind, title, kSync, kBarrierWait, detail)
#define FURROW_MUTEX(shape, wait_shape, variant, kind, title, wait_title, detail)       \
  omp_kind(shape, "mutex_acquired", variant, kind, title, kLock)                        \
      .as(Role::kLockHeld, Detail::detail),                                             \
      omp_kind(wait_shape, "mutex_acquire", variant, kind, title " " wait_title, kLock) \
          .as(Role::kLockWait, Detail::detail)

inline constexpr auto kAll = std::to_array<OperationSpec>({
    own(Domain::kFurrow, kRange, "ring_wait", Role::kOverhead, "waiting for the collector"),
    own(Domain::kFurrow, kMark, "variable", Role::kVariable),  // of those in Settings::variables
    own(Domain::kFurrow, kResult, "result", Role::kOverhead, "", {{{"inside"}, {kValueArg}}}),

    // These only name slots of a ring. Their true operations are made by the collector.
    {Domain::kFurrow, kRange, "call"},
    {Domain::kFurrow, kMark, "described_mark"},
    {Domain::kKernel, kMark, "kernel"},
    {Domain::kCopy, kMark, "copy"},
    {Domain::kAlloc, kMark, "memory"},

    own(Domain::kAlloc, kCounter, "memory_in_use", Role::kOther, "", {{{kValueArg}}}),

    // See torch.h.
    torch("operator", Role::kOperator),
    torch("compound_operator", Role::kOperator, Detail::kCompound),
    torch("backward", Role::kOperator, Detail::kBackward),
    torch("compiled_region", Role::kOperator, Detail::kCompiled),
    torch("record_function", Role::kAnnotation),
    torch("loader", Role::kAnnotation, Detail::kLoader),
    torch("optimizer", Role::kAnnotation, Detail::kOptimizer),
    torch("compile", Role::kAnnotation, Detail::kCompile),
    torch("step", Role::kAnnotation, Detail::kStep, {"step"}),
    own(Domain::kTorch, kSpan, "asynchronous", Role::kOther),

    roctx(kRange, "roctxRangePushA"),
    roctx(kSpan, "roctxRangeStartA"),
    roctx(kMark, "roctxMarkA"),
    roctx(kMark, "roctxNameHsaAgent", {"agent", kAddress}),
    roctx(kMark, "roctxNameHipDevice", {"device", kSigned}),
    roctx(kMark, "roctxNameHipStream", {"stream", kAddress}),

    FURROW_NVTX(kRange, "nvtxRangePush"),
    FURROW_NVTX(kSpan, "nvtxRangeStart"),
    FURROW_NVTX(kMark, "nvtxMark"),
    FURROW_VALUED(kNvtx, kCounter, "nvtxCounterSample", kValueArg),
    naming("nvtxDomainResourceCreate"),
    naming("nvtxNameCuDevice", kSigned),
    naming("nvtxNameCuContext"),
    naming("nvtxNameCuStream"),
    naming("nvtxNameCuEvent"),
    naming("nvtxNameCudaDevice", kSigned),
    naming("nvtxNameCudaStream"),
    naming("nvtxNameCudaEvent"),
    naming("nvtxNameClDevice"),
    naming("nvtxNameClContext"),
    naming("nvtxNameClCommandQueue"),
    naming("nvtxNameClMemObject"),
    naming("nvtxNameClSampler"),
    naming("nvtxNameClProgram"),
    naming("nvtxNameClEvent"),

    {Domain::kItt, kRange, "__itt_task_begin"},
    {Domain::kItt, kRange, "__itt_task_begin_fn", "task"},
    {Domain::kItt, kSpan, "__itt_task_begin_overlapped"},
    {Domain::kItt, kSpan, "__itt_region_begin"},
    {Domain::kItt, kSpan, "__itt_frame_begin"},
    {Domain::kItt, kInterval, "__itt_frame_submit"},
    {Domain::kItt, kMark, "__itt_event_start"},
    {Domain::kItt, kInterval, "__itt_event_end"},
    {Domain::kItt, kMark, "__itt_marker"},
    {Domain::kItt, kMark, "__itt_metadata_str_add"},
    FURROW_VALUED(kItt, kMark, "__itt_metadata_add", kValueArg),
    FURROW_VALUED(kItt, kCounter, "__itt_counter", kValueArg),

    {Domain::kUser, kRange, "traceRangeStart"},
    {Domain::kUser, kMark, "traceMark"},
    {Domain::kUser, kCounter, "traceCounter", "", {{{kValueArg, kReal}}}},

    omp_kind(kMark, "thread_begin", 0, "", "thread begin"),
    omp_kind(kMark, "thread_begin", 1, "initial", "initial thread begin"),
    omp_kind(kMark, "thread_begin", 2, "worker", "worker thread begin"),
    omp(kMark, "thread_end", "thread end"),
    omp(kRange, "parallel", "parallel", {{{"region"}, {"requested_threads"}}}).as(Role::kTeam),
    omp(kRange, "implicit_task", "implicit task", {{{"region"}, {"thread_num"}, {"team_size"}}})
        .as(Role::kMember),
    omp(kRange, "masked", "masked").as(Role::kAlone, Detail::kMasked),
    omp(kRange, "reduction", "reduction"),
    omp(kMark, "flush", "flush"),
    omp(kMark, "cancel", "cancel", {{{"flags"}}}),
    omp_kind(kMark, "error", 0, "fatal", "error"),
    omp_kind(kMark, "error", 1, "warning", "warning"),

    omp(kMark, "task_create", "task create", {{{"task", kLink}, {"flags"}}}),
    omp(kRange, "task", "task", {{{"task", kLink}}}).as(Role::kTask),
    omp(kMark, "task_schedule", "task fulfilled", {{{"task"}}}),
    omp(kMark, "task_dependence", "task dependence", {{{"source"}, {"sink"}}}),
    depend(0, "", "depend"),
    depend(1, "in", "depend in"),
    depend(2, "out", "depend out"),
    depend(3, "inout", "depend inout"),
    depend(4, "mutexinoutset", "depend mutexinoutset"),
    depend(5, "source", "depend source"),
    depend(6, "sink", "depend sink"),
    depend(7, "inoutset", "depend inoutset"),

    work(0, "", "worksharing"),
    work(1, "loop", "loop", Detail::kLoop),
    work(2, "sections", "sections", Detail::kSections),
    work(3, "single_executor", "single", Detail::kSingle, Role::kAlone),
    work(4, "single_other", "single skipped", Detail::kSingle, Role::kOther),
    work(5, "workshare", "workshare"),
    work(6, "distribute", "distribute", Detail::kLoop),
    work(7, "taskloop", "taskloop", Detail::kTaskLoop),
    work(8, "scope", "scope"),
    work(10, "loop_static", "static loop", Detail::kLoop),
    work(11, "loop_dynamic", "dynamic loop", Detail::kLoop),
    work(12, "loop_guided", "guided loop", Detail::kLoop),
    work(13, "loop_other", "loop", Detail::kLoop),

    FURROW_BARRIER(0, "", "synchronisation", kBarrier),
    FURROW_BARRIER(1, "barrier", "barrier", kBarrier),
    FURROW_BARRIER(2, "barrier_implicit", "implicit barrier", kImplicitBarrier),
    FURROW_BARRIER(3, "barrier_explicit", "barrier", kBarrier),
    FURROW_BARRIER(4, "barrier_implementation", "barrier", kBarrier),
    FURROW_SYNC(5, "taskwait", "taskwait", kSync, kTaskWait, kChildTasks),
    // A taskgroup holds the program's own code.
    FURROW_SYNC(6, "taskgroup", "taskgroup", kOther, kTaskWait, kChildTasks),
    FURROW_BARRIER(7, "reduction", "reduction barrier", kBarrier),
    FURROW_BARRIER(8, "barrier_implicit_workshare", "implicit barrier", kImplicitBarrier),
    FURROW_BARRIER(9, "barrier_implicit_parallel", "join barrier", kImplicitBarrier),
    FURROW_BARRIER(10, "barrier_teams", "teams barrier", kBarrier),

    // Locks are released in any order, so holding one is a span.
    FURROW_MUTEX(kSpan, kRange, 0, "", "mutex", "wait", kNone),
    FURROW_MUTEX(kSpan, kRange, 1, "lock", "lock", "wait", kNone),
    FURROW_MUTEX(kSpan, kMark, 2, "test_lock", "lock", "test", kNone),
    FURROW_MUTEX(kSpan, kRange, 3, "nest_lock", "nest lock", "wait", kNone),
    FURROW_MUTEX(kSpan, kMark, 4, "test_nest_lock", "nest lock", "test", kNone),
    FURROW_MUTEX(kRange, kRange, 5, "critical", "critical", "wait", kCritical),
    FURROW_MUTEX(kRange, kRange, 6, "atomic", "atomic", "wait", kAtomic),
    FURROW_MUTEX(kRange, kRange, 7, "ordered", "ordered", "wait", kOrdered),
    omp(kMark, "lock_init", "lock init", kLock),
    omp(kMark, "lock_destroy", "lock destroy", kLock),

    omp(kMark, "device_initialize", "device initialize", {kDevice}),
    omp(kMark, "device_finalize", "device finalize", {kDevice}),
    omp(kMark, "device_load", "device load", {{kDevice, {"bytes"}}}),
    omp(kRange, "target_submit", "kernel", {{{"requested_teams"}}}),
    target(0, "", "target"),
    target(1, "target", "target"),
    target(2, "enter_data", "target enter data"),
    target(3, "exit_data", "target exit data"),
    target(4, "update", "target update"),
    target(9, "nowait", "target"),
    target(10, "enter_data_nowait", "target enter data"),
    target(11, "exit_data_nowait", "target exit data"),
    target(12, "update_nowait", "target update"),
    target_data(0, "", "device data"),
    target_data(1, "alloc", "device alloc", Detail::kAllocation),
    target_data(2, "transfer_to_device", "copy to device", Detail::kTransfer),
    target_data(3, "transfer_from_device", "copy from device", Detail::kTransfer),
    target_data(4, "delete", "device free", Detail::kRelease),
    target_data(5, "associate", "device associate"),
    target_data(6, "disassociate", "device disassociate"),
    target_data(17, "alloc_async", "device alloc", Detail::kAllocation),
    target_data(18, "transfer_to_device_async", "copy to device", Detail::kTransfer),
    target_data(19, "transfer_from_device_async", "copy from device", Detail::kTransfer),
    target_data(20, "delete_async", "device free", Detail::kRelease),
});

#undef FURROW_VALUED
#undef FURROW_NVTX
#undef FURROW_SYNC
#undef FURROW_BARRIER
#undef FURROW_MUTEX

}  // namespace rows

// An index into the table above.
enum class Operation : uint16_t {};

inline constexpr size_t kOperationCount = rows::kAll.size();

constexpr const OperationSpec& spec_of(Operation operation) {
  return rows::kAll[static_cast<size_t>(operation)];
}

// The first row of `op`. A misspelt word does not compile.
consteval Operation operation(std::string_view op) {
  size_t row = 0;
  while (rows::kAll.at(row).op != op) ++row;
  return static_cast<Operation>(row);
}

// The rows of one `op` by the API's number for each kind. Kinds that a later version of the API
// adds get the plain row.
class Variants {
 public:
  consteval explicit Variants(std::string_view op) {
    rows_.fill(operation(op));
    for (size_t row = 0; row < kOperationCount; ++row) {
      if (rows::kAll[row].op != op) continue;
      rows_.at(static_cast<size_t>(rows::kAll[row].variant)) = static_cast<Operation>(row);
    }
  }

  constexpr Operation operator[](unsigned variant) const {
    return rows_[variant < rows_.size() ? variant : 0];
  }

  constexpr Operation operator[](Value value) const {
    return (*this)[static_cast<unsigned>(value.type)];
  }

 private:
  std::array<Operation, 24> rows_{};
};

}  // namespace furrow
