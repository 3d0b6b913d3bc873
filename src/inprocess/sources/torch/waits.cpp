#include "inprocess/sources/torch/waits.h"

#include <unwind.h>

#include <algorithm>

#include "common/ring/current_call.h"
#include "inprocess/recorder/recorder.h"

namespace furrow::torch {
namespace {

constexpr CallSpec in_torch(CallSpec spec, Detail detail = Detail::kNone) {
  spec.domain = Domain::kTorch;
  spec.detail = detail;
  return spec;
}

struct CollectiveKind {
  constexpr CollectiveKind(const char* name, Detail detail)
      : wait(call_named(name)),
        begun(groups::join_mark(Domain::kTorch, detail)),
        done(in_torch(mpi::kCollective, detail)) {}

  CallSpec wait;
  CallSpec begun;
  CallSpec done;
};

constexpr CollectiveKind kBroadcast{"broadcast", Detail::kBroadcast};
constexpr CollectiveKind kAllReduce{"all_reduce", Detail::kAllReduce};
constexpr CollectiveKind kReduce{"reduce", Detail::kReduce};
constexpr CollectiveKind kAllGather{"all_gather", Detail::kAllGather};
constexpr CollectiveKind kGather{"gather", Detail::kGather};
constexpr CollectiveKind kScatter{"scatter", Detail::kScatter};
constexpr CollectiveKind kReduceScatter{"reduce_scatter", Detail::kReduceScatter};
constexpr CollectiveKind kAllToAll{"all_to_all", Detail::kAllToAll};
constexpr CollectiveKind kBarrier{"barrier", Detail::kBarrier};
constexpr CollectiveKind kOtherKind{"collective", Detail::kNone};

// The numbers are those of c10d::OpType.
const CollectiveKind& kind_of(const Collective& collective) {
  switch (collective.type) {
    case 0: return kBroadcast;
    case 1:
    case 2:
    case 18: return kAllReduce;
    case 3: return kReduce;
    case 4:
    case 5:
    case 6:
    case 20: return kAllGather;
    case 7: return kGather;
    case 8: return kScatter;
    case 9:
    case 16:
    case 19: return kReduceScatter;
    case 10:
    case 11: return kAllToAll;
    case 15: return kBarrier;
    default: return kOtherKind;
  }
}

constexpr auto kNoRoot = static_cast<uint64_t>(mpi::kNoRoot);
constexpr auto kAwaitsCollective = static_cast<uint32_t>(mpi::PendingKind::kCollective);

// Null if the thread has no ring, as in the child of a fork.
ring::CurrentCall* current_call() {
  ring::Header* const header = recorder::this_thread->ring.header();
  return header != nullptr ? &ring::CurrentCall::in(*header) : nullptr;
}

// This library has no C++ runtime to run destructors, so the frame of Waits::watch has a
// personality routine of its own.
extern "C" [[gnu::used]] _Unwind_Reason_Code furrow_end_unwound_wait(int /*version*/,
                                                                     _Unwind_Action actions) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) Waits::innermost()->leave(true);
  return _URC_CONTINUE_UNWIND;
}

}  // namespace

void mark_group(uint64_t number, uint64_t size, uint64_t rank) {
  static constexpr CallSpec kGroup = in_torch(mpi::kCommunicator);
  recorder::Recorder recorder(Domain::kTorch);
  recorder.mark_regardless(kGroup, "", recorder.now(), std::array{number, size, rank}.data());
}

void mark_begun(const Collective& collective) {
  const CollectiveKind& kind = kind_of(collective);
  const std::array args = {collective.bytes, collective.group, collective.sequence,
                           collective.size};
  recorder::Recorder(Domain::kTorch).mark(kind.begun, kind.wait.name, args.data());
}

void mark_done(const Collective& collective) {
  const CollectiveKind& kind = kind_of(collective);
  const std::array args = {collective.bytes, collective.received_bytes, kNoRoot,
                           collective.group, collective.sequence,       collective.size};
  recorder::Recorder(Domain::kTorch).mark(kind.done, kind.wait.name, args.data());
}

[[gnu::noinline]] void Waits::watch(void (*function)(void*), void* argument) {
  function(argument);
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
  asm volatile(".cfi_personality 0x1b, furrow_end_unwound_wait");  // 0x1b: a relative address
#endif
}

void Waits::begin(const CallSpec& call) {
  end();
  is_open_ = true;
  is_recorded_ = recorder::Recorder(Domain::kTorch).begin_call(call, 0, nullptr);
}

void Waits::begin(const Collective& awaited) {
  // The return address is PyTorch's, and says nothing of the program.
  constexpr uint32_t kNoSite = UINT32_MAX - 1;
  begin(kind_of(awaited).wait);
  ring::CurrentCall* const current = is_recorded_ ? current_call() : nullptr;
  if (current == nullptr) return;
  awaited_ = awaited;
  const auto bytes = static_cast<uint32_t>(std::min<uint64_t>(awaited.bytes, UINT32_MAX));
  current->pending[0] = {awaited.group, awaited.sequence, mpi::kNoRoot, 0,
                         bytes,         kAwaitsCollective};
  current->state.store(ring::CurrentCall::state_of(kNoSite, 1), std::memory_order_release);
}

void Waits::end(uint64_t result) {
  if (!std::exchange(is_open_, false)) return;
  if (std::exchange(awaited_, {}).group != 0) {
    if (ring::CurrentCall* const current = current_call())
      current->state.store(0, std::memory_order_relaxed);
  }
  recorder::Recorder(Domain::kTorch).end_call(result);
}

void Waits::leave(bool has_failed) {
  static constexpr CallSpec kPending = in_torch(mpi::kPending);
  if (has_failed && awaited_.group != 0) {
    const std::array<uint64_t, kPending.arg_count> args = {
        kAwaitsCollective, kNoRoot, 0, awaited_.group, awaited_.sequence, awaited_.bytes};
    recorder::Recorder(Domain::kTorch).mark(kPending, "", args.data());
  }
  end(has_failed ? 1 : 0);
  innermost_ = outer_;
}

}  // namespace furrow::torch
