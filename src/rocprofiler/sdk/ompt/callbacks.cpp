#include "rocprofiler/sdk/ompt/callbacks.h"

#include "common/support/keep_errno.h"
#include "rocprofiler/sdk/ompt/scopes.h"
#include "rocprofiler/sdk/ompt/slots.h"

namespace furrow::sdk::ompt {
namespace {

using Args = rocprofiler_ompt_args_t;

constinit std::array<ompt_callback_t, ompt_callback_error + 1> guest_callbacks{};

// Those that a row's life, or the end of another scope, can depend on.
bool is_always_needed(int32_t operation) {
  return operation <= ROCPROFILER_OMPT_ID_implicit_task ||
         operation == ROCPROFILER_OMPT_ID_sync_region ||
         operation == ROCPROFILER_OMPT_ID_target_emi;
}

// The runtime's word for what this callback announces, if anything.
ompt_data_t* created_by(int32_t operation, const Args& args) {
  switch (operation) {
    case ROCPROFILER_OMPT_ID_thread_begin: return args.thread_begin.thread_data;
    case ROCPROFILER_OMPT_ID_parallel_begin: return args.parallel_begin.parallel_data;
    case ROCPROFILER_OMPT_ID_task_create: return args.task_create.new_task_data;
    case ROCPROFILER_OMPT_ID_implicit_task:
      return args.implicit_task.endpoint != ompt_scope_end ? args.implicit_task.task_data : nullptr;
    case ROCPROFILER_OMPT_ID_target_emi:
      return args.target_emi.endpoint != ompt_scope_end ? args.target_emi.target_data : nullptr;
    default: return nullptr;
  }
}

bool ends_task(ompt_task_status_t status) {
  return status == ompt_task_complete || status == ompt_task_cancel ||
         status == ompt_task_late_fulfill || status == ompt_taskwait_complete;
}

ompt_data_t* ended_by(int32_t operation, const Args& args) {
  switch (operation) {
    case ROCPROFILER_OMPT_ID_thread_end: return args.thread_end.thread_data;
    case ROCPROFILER_OMPT_ID_parallel_end: return args.parallel_end.parallel_data;
    case ROCPROFILER_OMPT_ID_task_schedule:
      return ends_task(args.task_schedule.prior_task_status) ? args.task_schedule.prior_task_data
                                                             : nullptr;
    case ROCPROFILER_OMPT_ID_implicit_task:
      return args.implicit_task.endpoint != ompt_scope_begin ? args.implicit_task.task_data
                                                             : nullptr;
    case ROCPROFILER_OMPT_ID_target_emi:
      return args.target_emi.endpoint != ompt_scope_begin ? args.target_emi.target_data : nullptr;
    default: return nullptr;
  }
}

// Takes the runtime's arguments, and leaves rows of slots in the place of its words.
void handle(int32_t operation, Args& args, ompt_callback_t guest_callback) {
  static_assert(kGuestSlot == 0);
  const KeepErrno keep;
  Thread& thread = Thread::current();
  ThreadState& state = ThreadState::of(thread);

  ompt_data_t* created = created_by(operation, args);
  give_slots(state, created);
  if (operation == ROCPROFILER_OMPT_ID_implicit_task &&
      args.implicit_task.endpoint == ompt_scope_begin) {
    // The region around an initial task has no callback of its own.
    ompt_data_t* region = args.implicit_task.parallel_data;
    if ((static_cast<unsigned>(args.implicit_task.flags) & ompt_task_initial) != 0 &&
        region != nullptr && region->ptr == nullptr) {
      give_slots(state, region);
    }
  }
  ompt_data_t* ended = ended_by(operation, args);
  // libomp uses these two words again, and checks that they are empty.
  const bool is_reused = operation == ROCPROFILER_OMPT_ID_target_emi ||
                         (operation == ROCPROFILER_OMPT_ID_task_schedule &&
                          args.task_schedule.prior_task_status == ompt_taskwait_complete);

  if (ompt_data_t** host_op = host_op_of(operation, args)) *host_op = nullptr;  // holds a number
  replace_data(operation, args,
               [&state](const ompt_data_t* word) { return slots_behind(state, word); });
  if (guest_callback != nullptr) {
    visit_arguments(operation, args,
                    [=]<typename... Values>(const char* /*names*/, Values... values) {
                      reinterpret_cast<void (*)(Values...)>(guest_callback)(values...);
                    });
  }
  tell_tools(thread, operation, args);

  publish_slots(created);
  release_slots(state, ended);
  if (ended != nullptr && is_reused) ended->ptr = nullptr;
}

template <typename... Parameters>
struct Signature {};

template <typename... Parameters>
Signature<Parameters...> signature_of(Parameters... /*values*/) {
  return {};
}

template <int32_t kOperation, ompt_callbacks_t kEvent, auto kMember, typename... Parameters>
ompt_callback_t make_callback(Signature<Parameters...> /*signature*/) {
  return reinterpret_cast<ompt_callback_t>(+[](Parameters... values) {
    Args args{};
    args.*kMember = {values...};
    handle(kOperation, args, guest_callbacks[kEvent]);
  });
}

}  // namespace

void subscribe(ompt_set_callback_t set_callback, bool to_everything) {
  const auto set_if_needed = [&](int32_t operation, ompt_callbacks_t event,
                                 ompt_callback_t callback) {
    if (to_everything || is_always_needed(operation) || guest_callbacks[event] != nullptr ||
        route_of(kOmpt, operation).shape() != Route::Shape::kNobody) {
      set_callback(event, callback);
    }
  };
  const Args example{};
#define FURROW_SUBSCRIBE(name, parameter_names, ...)                                            \
  {                                                                                             \
    const auto& [__VA_ARGS__] = example.name;                                                   \
    set_if_needed(ROCPROFILER_OMPT_ID_##name, ompt_callback_##name,                             \
                  make_callback<ROCPROFILER_OMPT_ID_##name, ompt_callback_##name, &Args::name>( \
                      decltype(signature_of(__VA_ARGS__))()));                                  \
  }
  FURROW_OMPT_CALLS(FURROW_SUBSCRIBE)
#undef FURROW_SUBSCRIBE
}

ompt_set_result_t set_guest_callback(ompt_callbacks_t event, ompt_callback_t callback) {
  if (event >= guest_callbacks.size()) return ompt_set_never;
  guest_callbacks[event] = callback;
  return ompt_set_always;
}

}  // namespace furrow::sdk::ompt
