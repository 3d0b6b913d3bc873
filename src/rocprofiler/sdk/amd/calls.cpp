// Tells tools of the calls to AMD's runtimes.
#include <rocprofiler-sdk/buffer_tracing.h>

#include "inprocess/sources/amd/api/call.h"
#include "rocprofiler/sdk/amd/call_kinds.h"
#include "rocprofiler/sdk/event.h"

namespace furrow::amd::consumer {

using namespace sdk;

namespace {

// All the APIs' records are alike, and HSA's payload is the largest.
using CallRecord = rocprofiler_buffer_tracing_hsa_api_record_t;
using LargestPayload = rocprofiler_callback_tracing_hsa_api_data_t;
static_assert(std::ranges::max(kCallKinds, {}, &CallKind::payload_size).payload_size <=
              sizeof(LargestPayload));

// The usual sizes are spelled out, since a copy of any size takes several times as long.
void copy_value(void* to, const void* from, const ValueType& type) {
  switch (type.size) {
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    default: std::memcpy(to, from, type.size);
  }
}

// As the operation's member of the union of arguments.
void lay_out(const Signature& signature, const void* const* args, char* members) {
  size_t end = 0;
  for (const ValueType* type : signature.parameters) {
    const size_t place = place_after(end, *type);
    copy_value(members + place, *args++, *type);
    end = place + type->size;
  }
}

bool is_active(const Listener& listener) { return listener.context->has(Context::kActive); }

}  // namespace

const Subscription& subscription_to(Table table, size_t id) {
  return route_of(kCallKinds[index_of(table)].kind, static_cast<int32_t>(id));
}

// The thread is in a ToolScope only before and after the call, which may block for ever, and whose
// own calls to other runtimes are to be reported.
void trace_call(const WrappedCall& wrapped, const void* const* args, void* result) {
  const auto& route = static_cast<const Route&>(wrapped.subscription);
  if (!wrapped.is_recorded() && std::ranges::none_of(route.listeners, is_active)) {
    return wrapped.pass_on(args, result);
  }
  Thread& thread = Thread::current();
  CallInProgress call(wrapped.stream_in(args));
  if (thread.depth() >= Thread::kMuted) {
    Event::drop(thread, route);
    return wrapped.record(call, args, result);
  }

  const CallKind& kind = kCallKinds[index_of(wrapped.table)];
  std::optional<Thread::ToolScope> in_tools(thread);
  Event event(thread, kind.kind, static_cast<int32_t>(wrapped.id), FURROW_ROOM_FOR(route));
  event.correlate(call.correlation());

  LargestPayload largest_payload;
  auto* const payload = reinterpret_cast<char*>(&largest_payload);
  const bool is_called = route.shape() != Route::Shape::kOneBuffer;
  const auto same_for_all = [payload](const Tool& /*tool*/) { return payload; };
  if (is_called) {
    std::memset(payload, 0, sizeof largest_payload);
    largest_payload.size = kind.payload_size;
    lay_out(wrapped.signature, args, payload + kArgsOffset);
    event.call(ROCPROFILER_CALLBACK_PHASE_ENTER, same_for_all);
  }
  CallRecord times{};
  if (event.is_stored()) times.start_timestamp = thread.clock.now();
  in_tools.reset();

  wrapped.record(call, args, result);

  in_tools.emplace(thread);
  if (event.is_stored()) times.end_timestamp = thread.clock.now();
  if (is_called) {
    if (const ValueType* type = wrapped.signature.result) {
      copy_value(payload + kind.result_offset, result, *type);
    }
    event.call(ROCPROFILER_CALLBACK_PHASE_EXIT, same_for_all);
  }
  event.store(times);
  if (event.is_heard() && !call.has_refs()) event.retire();
}

}  // namespace furrow::amd::consumer
