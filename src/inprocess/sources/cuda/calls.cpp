// CUPTI allows no call of CUDA's in these callbacks.
#include "inprocess/sources/cuda/calls.h"

#include <utility>

#include "common/support/keep_errno.h"
#include "inprocess/sources/cuda/flusher.h"
#include "inprocess/sources/cuda/functions.h"
#include "inprocess/sources/cuda/physical_memory.h"
#include "inprocess/sources/cuda/source.h"

namespace furrow::cuda {
namespace {

// The runtime's calls of the driver are announced too. Only the program's own is recorded, and
// what the others do is put down to it.
struct Caller {
  const Function* outermost;
  IdBlock<> ids;
  uint64_t correlation;
  uint32_t noted_cause;  // by CUPTI's own id
  uint32_t context_id;   // of its last launch
  Ticks memory_call_began;
};

constinit thread_local Caller caller{};
constinit void* subscriber = nullptr;
constinit uint32_t wanted_effects = 0;
constinit bool records_calls = false;

constexpr uint32_t bit_of(Effect effect) { return 1U << static_cast<uint32_t>(effect); }
constexpr uint32_t kWork = bit_of(Effect::kKernel) | bit_of(Effect::kCopy) | bit_of(Effect::kGraph);
constexpr uint32_t kMemory = ~(bit_of(Effect::kAllocate) - 1);

uint32_t effects_of_recorded_domains() {
  constexpr uint32_t kForAnyWork = bit_of(Effect::kGraph) | bit_of(Effect::kReset);
  return (recorder->records(Domain::kKernel) ? bit_of(Effect::kKernel) | kForAnyWork : 0) |
         (recorder->records(Domain::kCopy) ? bit_of(Effect::kCopy) | kForAnyWork : 0) |
         (recorder->records(Domain::kAlloc) ? kMemory : 0);
}

int32_t device_of(void* context) {
  uint32_t device = 0;
  cupti.GetDeviceId(context, &device);
  return id_of(device);
}

void describe_stream(void* context, void* stream) {
  if (uint32_t id = 0; succeeds(cupti.GetStreamIdEx(context, stream, 0, &id)))
    recorder->describe_stream(device_of(context), id, reinterpret_cast<uintptr_t>(stream));
}

void note_cause(Caller& thread, const CallData& call) {
  begin_flushing();
  if (std::exchange(thread.noted_cause, call.correlation) != call.correlation)
    recorder->note_cause(call.correlation, thread.correlation);
  if (call.context == nullptr || thread.context_id == call.context_id) return;
  thread.context_id = call.context_id;
  describe_stream(call.context, nullptr);
}

template <typename Value>
const Value& pointee(uint64_t address) {
  return *reinterpret_cast<const Value*>(address);
}

// Of a call that has succeeded, so its pointers are sound.
void change_memory(const Caller& thread, const Function& function, const CallData& call) {
  Function::Args args{};
  function.read(call.parameters, args);
  if (args[0] == 0) return;
  const auto record = [&](MemoryAction action, uint64_t address, int32_t device, uint64_t bytes) {
    if (address == 0) return;
    recorder->change_memory({action, device, address, bytes, thread.correlation},
                            thread.memory_call_began);
  };
  const auto note_free = [&](uint64_t address) { record(MemoryAction::kFree, address, kHost, 0); };
  const auto note_allocation = [&](int32_t device, uint64_t bytes) {
    record(MemoryAction::kAllocate, pointee<uint64_t>(args[0]), device, bytes);
  };
  switch (function.effect) {
    case Effect::kAllocate: return note_allocation(device_of(call.context), args[1]);
    case Effect::kAllocateRows:
      return note_allocation(device_of(call.context), pointee<size_t>(args[1]) * args[3]);
    case Effect::kAllocateOnHost: return note_allocation(kHost, args[1]);
    case Effect::kFree: return note_free(args[0]);
    case Effect::kAllocatePhysical: {
      const auto& properties = pointee<AllocationProperties>(args[2]);
      physical_memory::create(pointee<uint64_t>(args[0]));
      return note_allocation(properties.location_type == properties.kOnDevice
                                 ? id_of(static_cast<uint32_t>(properties.location))
                                 : kHost,
                             args[1]);
    }
    case Effect::kRetain: return physical_memory::retain(pointee<uint64_t>(args[0]));
    case Effect::kRelease: return note_free(physical_memory::release(args[0]) ? args[0] : 0);
    case Effect::kMap: return physical_memory::map(args[0], {args[3], args[1]});
    case Effect::kUnmap:
      for (uint64_t done = 0; done < args[1];) {
        const auto [handle, bytes] = physical_memory::take_mapping(args[0] + done);
        if (bytes == 0) return;
        if (physical_memory::release(handle)) note_free(handle);
        done += bytes;
      }
      return;
    default: return;
  }
}

void enter(const Function& function, const CallData& call) {
  Caller& thread = caller;
  const uint32_t effect = bit_of(function.effect) & wanted_effects;
  if (thread.outermost == nullptr) {
    if (effect == bit_of(Effect::kReset)) flush_finished_work();
    thread.outermost = &function;
    thread.correlation = thread.ids.next(recorder->correlations);
    if (records_calls) {
      Function::Args args;  // NOLINT(*-member-init)
      function.read(call.parameters, args);
      recorder->begin_call(function.call, thread.correlation, args.data());
    }
  }
  if ((effect & kWork) != 0) note_cause(thread, call);
  if ((effect & kMemory) != 0) thread.memory_call_began = recorder->now();
}

// The call in which Furrow was loaded has an exit and no entry.
void leave(const Function& function, const CallData& call) {
  Caller& thread = caller;
  if (thread.outermost == nullptr) return;
  const bool has_status = function.call.result_type != 0 && call.result != nullptr;
  const int64_t status = has_status ? *static_cast<const int32_t*>(call.result) : 0;
  if ((bit_of(function.effect) & wanted_effects & kMemory) != 0 && status == 0)
    change_memory(thread, function, call);
  if (thread.outermost != &function) return;
  thread.outermost = nullptr;
  if (records_calls) recorder->end_call(function.call, static_cast<uint64_t>(status));
}

void on_callback(void* /*data*/, CallbackDomain domain, uint32_t id, const void* details) {
  const KeepErrno keep;
  if (domain == CallbackDomain::kDriver || domain == CallbackDomain::kRuntime) {
    const auto& call = *static_cast<const CallData*>(details);
    if (const Function* function = function_of(domain, id))
      call.is_exit != 0 ? leave(*function, call) : enter(*function, call);
  } else if (domain == CallbackDomain::kResource && id == kStreamCreated) {
    const auto& resource = *static_cast<const ResourceData*>(details);
    describe_stream(resource.context, resource.stream);
  } else if (domain == CallbackDomain::kState && id == kFatalError) {
    const auto& state = *static_cast<const StateData*>(details);
    give_up_on("CUDA to the end",
               (Text() << "CUPTI stopped: "
                       << (state.message != nullptr ? state.message : cupti.text_of(state.result)))
                   .view());
  }
}

// Each call that is announced costs time in CUPTI.
Result enable_wanted(CallbackDomain domain) {
  if (records_calls) return cupti.EnableDomain(1, subscriber, domain);
  for (uint32_t id = 1; id < kMostFunctions; ++id) {
    const Function* function = function_of(domain, id);
    if (function == nullptr || (bit_of(function->effect) & wanted_effects) == 0) continue;
    if (const Result result = cupti.EnableCallback(1, subscriber, domain, id); !succeeds(result))
      return result;
  }
  return Result::kSuccess;
}

}  // namespace

Result subscribe() {
  records_calls = recorder->records(Domain::kCuda);
  wanted_effects = effects_of_recorded_domains();
  return cupti.Subscribe(&subscriber, on_callback, nullptr);
}

Result enable_calls() {
  cupti.EnableCallback(1, subscriber, CallbackDomain::kState, kFatalError);  // from CUDA 12.2 on
  if ((wanted_effects & kWork) != 0)
    cupti.EnableCallback(1, subscriber, CallbackDomain::kResource, kStreamCreated);
  const Result result = enable_wanted(CallbackDomain::kDriver);
  return succeeds(result) ? enable_wanted(CallbackDomain::kRuntime) : result;
}

void unsubscribe() { cupti.Unsubscribe(subscriber); }

}  // namespace furrow::cuda
