#include "rocprofiler/sdk/ompt/scopes.h"

#include <rocprofiler-sdk/buffer_tracing.h>

#include "common/model/openmp.h"
#include "rocprofiler/sdk/ompt/entry_points.h"
#include "rocprofiler/sdk/ompt/slots.h"

namespace furrow::sdk::ompt {
namespace {

using Args = rocprofiler_ompt_args_t;
using Record = rocprofiler_buffer_tracing_ompt_record_t;

constinit std::atomic<bool> tools_hear_no_more{false};

// Null for an instant. The two ends of a nest lock need not nest, so they count as instants.
ompt_scope_endpoint_t* endpoint_of(int32_t operation, Args& args) {
  ompt_scope_endpoint_t* endpoint = nullptr;
  visit_arguments(operation, args, [&](const char* /*names*/, auto&... values) {
    const auto note = [&]<typename Value>(Value& value) {
      if constexpr (std::is_same_v<Value, ompt_scope_endpoint_t>) endpoint = &value;
    };
    (note(values), ...);
  });
  return operation == ROCPROFILER_OMPT_ID_nest_lock ? nullptr : endpoint;
}

void call_back(Event& event, rocprofiler_callback_phase_t phase, const Args& args) {
  rocprofiler_callback_tracing_ompt_data_t payload;
  event.call(phase, [&](const Tool& tool) {
    payload = {sizeof payload, args};
    replace_data(event.operation(), payload.args,
                 [&](ompt_data_t* row) { return row + slot_of(tool); });
    if (event.operation() == ROCPROFILER_OMPT_ID_callback_functions) {
      payload.args.callback_functions = entry_points_for(tool);
    }
    return &payload;
  });
}

void add_device_details(Record& record, const Args& args, const Tool& tool) {
  const auto value = [&](const ompt_data_t* row) {
    return row != nullptr ? row[slot_of(tool)].value : 0;
  };
  if (record.operation == ROCPROFILER_OMPT_ID_target_emi) {
    const auto& region = args.target_emi;
    record.target = {static_cast<int32_t>(region.kind), region.device_num, value(region.task_data),
                     value(region.target_data), region.codeptr_ra};
  } else if (record.operation == ROCPROFILER_OMPT_ID_target_data_op_emi) {
    const auto& move = args.target_data_op_emi;
    record.target_data_op = {value(move.host_op_id),
                             static_cast<int32_t>(move.optype),
                             move.src_device_num,
                             move.dst_device_num,
                             0,
                             move.bytes,
                             move.codeptr_ra};
  } else if (record.operation == ROCPROFILER_OMPT_ID_target_submit_emi) {
    record.target_kernel.host_op_id = value(args.target_submit_emi.host_op_id);
    record.target_kernel.requested_num_teams = args.target_submit_emi.requested_num_teams;
  }
}

Record record_between(uint64_t start, uint64_t end) {
  return {0, {}, 0, {}, start, end, 0, {.reserved = {}}};
}

// Callbacks are for the event's own thread alone, since tools keep things in thread-local storage.
enum class Audience : uint8_t { kAll, kBuffers };

void tell_of_instant(Thread& thread, int32_t operation, const Args& args,
                     Audience audience = Audience::kAll) {
  const Route& route = route_of(kOmpt, operation);
  if (route.shape() == Route::Shape::kNobody) return;
  Event event(thread, kOmpt, operation, FURROW_ROOM_FOR(route));
  if (!(audience == Audience::kAll ? event.is_heard() : event.is_stored())) return;
  event.correlate();
  if (audience == Audience::kAll) call_back(event, ROCPROFILER_CALLBACK_PHASE_NONE, args);
  if (event.is_stored()) {
    const uint64_t now = thread.clock.now();
    event.store(record_between(now, now));
  }
  event.retire();
}

class Scopes {
 public:
  Scopes(Thread& thread, ThreadState& state, Audience audience = Audience::kAll)
      : thread_(thread), state_(state), audience_(audience) {}

  void begin(int32_t operation, Args& args) {
    if (starts_new_work(operation, args)) end_open_workshare();
    if (state_.depth == state_.scopes.size()) state_.scopes.push_back(std::make_unique<Scope>());
    Scope& scope = *state_.scopes[state_.depth++];
    if (ompt_data_t** host_op = host_op_of(operation, args)) {
      scope.host_op_slots.assign(row_length, {0});
      *host_op = scope.host_op_slots.data();
    }
    scope.operation = operation;
    scope.args = args;
    scope.event.reset();

    const Route& route = route_of(kOmpt, operation);
    if (route.shape() == Route::Shape::kNobody) return;
    scope.recipients.resize(std::max(scope.recipients.size(), route.listeners.size()));
    Event& event = scope.event.emplace(thread_, kOmpt, operation, scope.recipients.data());
    if (!event.is_heard()) return;
    event.correlate();
    call_back(event, ROCPROFILER_CALLBACK_PHASE_ENTER, args);
    if (event.is_stored()) scope.start = thread_.clock.now();
  }

  // Also ends what the runtime left open inside. An end with no begin on this thread, which an
  // untied task can cause, is not passed on.
  void end(int32_t operation, Args& args) {
    size_t depth = state_.depth;
    for (; depth > 0 && state_.scopes[depth - 1]->operation != operation; --depth) {
      if (state_.scopes[depth - 1]->operation == ROCPROFILER_OMPT_ID_implicit_task) return;
    }
    if (depth == 0) return;
    while (state_.depth > depth) make_up_an_end();
    if (ompt_data_t** host_op = host_op_of(operation, args))
      *host_op = innermost().host_op_slots.data();
    end_innermost(args);
  }

  void end_all_and_the_thread() {
    const Thread::ToolScope in_tools(thread_);
    while (state_.depth != 0) {
      if (auto& event = innermost().event) event->move_to(thread_);
      make_up_an_end();
    }
    if (state_.thread_slots == nullptr) return;
    Args args{};
    args.thread_end.thread_data = state_.thread_slots;
    tell_of_instant(thread_, ROCPROFILER_OMPT_ID_thread_end, args, audience_);
  }

 private:
  Scope& innermost() { return *state_.scopes[state_.depth - 1]; }

  // No end is reported for a cancelled loop, nor for a `single` that GCC compiled. The next barrier
  // or worksharing construct shows that it is over.
  static bool starts_new_work(int32_t operation, const Args& args) {
    return (operation == ROCPROFILER_OMPT_ID_work && is_workshare(args.work.work_type)) ||
           (operation == ROCPROFILER_OMPT_ID_sync_region && is_barrier(args.sync_region.kind));
  }

  void end_open_workshare() {
    if (state_.depth != 0 && innermost().operation == ROCPROFILER_OMPT_ID_work &&
        is_workshare(innermost().args.work.work_type)) {
      make_up_an_end();
    }
  }

  void make_up_an_end() {
    Scope& scope = innermost();
    *endpoint_of(scope.operation, scope.args) = ompt_scope_end;
    end_innermost(scope.args);
  }

  void end_innermost(const Args& args) {
    Scope& scope = innermost();
    if (scope.event && scope.event->is_heard()) {
      Event& event = *scope.event;
      const uint64_t end = event.is_stored() ? thread_.clock.now() : 0;
      if (audience_ == Audience::kAll) call_back(event, ROCPROFILER_CALLBACK_PHASE_EXIT, args);
      Record record = record_between(scope.start, end);
      if (scope.operation == ROCPROFILER_OMPT_ID_target_submit_emi) {
        record.target_kernel.device_num = enclosing_device();
      }
      event.store(record,
                  [&args](Record& own, const Tool& tool) { add_device_details(own, args, tool); });
      event.retire();
    }
    --state_.depth;
  }

  [[nodiscard]] int32_t enclosing_device() const {
    for (size_t depth = state_.depth; depth > 0; --depth) {
      const Scope& scope = *state_.scopes[depth - 1];
      if (scope.operation == ROCPROFILER_OMPT_ID_target_emi)
        return scope.args.target_emi.device_num;
    }
    return 0;
  }

  Thread& thread_;
  ThreadState& state_;
  Audience audience_;
};

}  // namespace

ompt_data_t** host_op_of(int32_t operation, Args& args) {
  if (operation == ROCPROFILER_OMPT_ID_target_data_op_emi)
    return &args.target_data_op_emi.host_op_id;
  return operation == ROCPROFILER_OMPT_ID_target_submit_emi ? &args.target_submit_emi.host_op_id
                                                            : nullptr;
}

void tell_tools(Thread& thread, int32_t operation, Args& args) {
  const ompt_scope_endpoint_t* endpoint = endpoint_of(operation, args);
  if (thread.depth() >= Thread::kMuted) {
    if (endpoint == nullptr || *endpoint != ompt_scope_end)
      Event::drop(thread, route_of(kOmpt, operation));
    return;
  }
  const Thread::ToolScope in_tools(thread);
  if (tools_hear_no_more.load(std::memory_order_relaxed)) return;
  ThreadState& state = ThreadState::of(thread);
  if (operation == ROCPROFILER_OMPT_ID_thread_begin)
    state.thread_slots = args.thread_begin.thread_data;
  if (operation == ROCPROFILER_OMPT_ID_thread_end) state.thread_slots = nullptr;

  if (endpoint == nullptr) {
    tell_of_instant(thread, operation, args);
    return;
  }
  Scopes scopes(thread, state);
  if ((*endpoint & ompt_scope_begin) != 0) scopes.begin(operation, args);
  if ((*endpoint & ompt_scope_end) != 0) scopes.end(operation, args);
}

void end_everything() {
  tools_hear_no_more = true;
  for (const Thread* other : Thread::wait_for_tool_scopes()) {
    ThreadState* state = other->openmp;
    if (state == nullptr || (state->depth == 0 && state->thread_slots == nullptr)) continue;
    Thread stand_in;  // the thread itself may still be making ROCTx records
    stand_in.id = other->id;
    Scopes(stand_in, *state, Audience::kBuffers).end_all_and_the_thread();
  }
  if (Thread& own = Thread::current(); own.depth() == Thread::kInProgram) {
    Scopes(own, ThreadState::of(own)).end_all_and_the_thread();
  }
}

}  // namespace furrow::sdk::ompt
