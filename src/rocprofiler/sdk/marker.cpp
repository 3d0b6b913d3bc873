#include "rocprofiler/sdk/marker.h"

#include <rocprofiler-sdk/buffer_tracing.h>

#include <type_traits>

#include "generated/api_tables.h"
#include "rocprofiler/sdk/event.h"

namespace furrow::sdk {
namespace {

using MarkerPayload = rocprofiler_callback_tracing_marker_api_data_t;
using MarkerRecord = rocprofiler_buffer_tracing_marker_api_record_t;

template <const KindSpec& kKind, int32_t kOperation, auto kMember, typename Function>
class MarkerCall;

// One function of ROCTx. `kMember` is its member of the union of arguments.
template <const KindSpec& kKind, int32_t kOperation, auto kMember, typename Result,
          typename... Args>
class MarkerCall<kKind, kOperation, kMember, Result (*)(Args...)> {
 public:
  static void wrap(Result (*&entry)(Args...)) {
    const Route::Shape shape = route().shape();
    if (shape == Route::Shape::kNobody || entry == nullptr) return;
    if (next_ == nullptr) next_ = entry;  // later copies of ROCTx lead to the first
    entry = in_general;
    if (shape == Route::Shape::kOneCallback) entry = with_one_callback;
    if (shape == Route::Shape::kOneBuffer) entry = with_one_buffer;
  }

 private:
  // So that functions with no result need no code of their own.
  using Value = std::conditional_t<std::is_void_v<Result>, int, Result>;

  static const Route& route() { return route_of(kKind, kOperation); }

  static Value call_on(Args... args) {
    if constexpr (std::is_void_v<Result>) {
      next_(args...);
      return 0;
    } else {
      return next_(args...);
    }
  }

  static MarkerPayload payload_of(Args... args) {
    MarkerPayload payload{sizeof payload, {}, {.int64_t_retval = 0}};
    payload.args.*kMember = {args...};
    return payload;
  }

  static void set_result(MarkerPayload& payload, Value result) {
    if constexpr (std::is_same_v<Value, int>) {
      payload.retval.int32_t_retval = result;
    } else {
      payload.retval.roctx_range_id_t_retval = result;
    }
  }

  // The call itself is over sooner than the clock can tell, so it is read only once.
  static MarkerRecord record_at(uint64_t time, uint64_t id, uint64_t tid) {
    return {sizeof(MarkerRecord), kKind.buffered, kOperation, {id, {}}, time, time + 1, tid};
  }

  static bool is_plain(const Thread* thread) {
    return thread != nullptr && thread->depth() == Thread::kInProgram;
  }

  static bool is_only_active(const Context& context) {
    return context.state.load(std::memory_order_acquire) == Context::kActive;
  }

  static Result with_one_callback(Args... args) {
    Thread* thread = Thread::current_if_known();
    const Listener& listener = route().first;
    Context& context = *listener.context;
    if (is_plain(thread)) [[likely]] {
      const Thread::ToolScope in_tools(*thread);
      if (is_only_active(context)) [[likely]] {
        const uint64_t id = amd::new_correlation_id();
        MarkerPayload payload = payload_of(args...);
        rocprofiler_user_data_t user_data{};
        listener.call(thread->id, {id, {}}, kKind.called, kOperation,
                      ROCPROFILER_CALLBACK_PHASE_ENTER, &payload, &user_data);
        const Value result = call_on(args...);
        set_result(payload, result);

        uint64_t external_id = 0;
        if (!is_only_active(context)) [[unlikely]] {
          if (context.has(Context::kClosed)) return static_cast<Result>(result);
          external_id = context.external_ids.pushed(*thread, context.index);
        }
        listener.call(thread->id, {id, {external_id}}, kKind.called, kOperation,
                      ROCPROFILER_CALLBACK_PHASE_EXIT, &payload, &user_data);
        return static_cast<Result>(result);
      }
    }
    return in_general(args...);
  }

  static Result with_one_buffer(Args... args) {
    Thread* thread = Thread::current_if_known();
    const Listener& listener = route().first;
    bool is_stored = false;
    if (is_plain(thread)) [[likely]] {
      const Thread::ToolScope in_tools(*thread, Thread::kInBuffer);
      is_stored = is_only_active(*listener.context);
      if (is_stored) [[likely]] {
        const uint64_t id = amd::new_correlation_id();
        const uint64_t time = thread->clock.now();
        listener.buffer->add_while_muted(*thread, [=] { return record_at(time, id, thread->id); });
      }
    }
    return is_stored ? next_(args...) : in_general(args...);
  }

  [[gnu::noinline]] static Result in_general(Args... args) {
    Thread& thread = Thread::current();
    if (thread.depth() >= Thread::kMuted) {
      Event::drop(thread, route());
      return next_(args...);
    }
    const Thread::ToolScope in_tools(thread);
    Event event(thread, kKind, kOperation, FURROW_ROOM_FOR(route()));
    if (!event.is_heard()) return next_(args...);

    event.correlate();
    MarkerPayload payload = payload_of(args...);
    const auto same_for_all = [&payload](const Tool& /*tool*/) { return &payload; };
    event.call(ROCPROFILER_CALLBACK_PHASE_ENTER, same_for_all);
    const uint64_t time = event.is_stored() ? thread.clock.now() : 0;
    const Value result = call_on(args...);
    set_result(payload, result);
    event.call(ROCPROFILER_CALLBACK_PHASE_EXIT, same_for_all);
    event.store(record_at(time, 0, 0));
    event.retire();
    return static_cast<Result>(result);
  }

  static inline Result (*next_)(Args...) = nullptr;
};

}  // namespace

void wrap_marker_tables(roctxCoreApiTable_t& core, roctxControlApiTable_t& control,
                        roctxNameApiTable_t& name) {
  // A table from an older ROCTx may end before a function.
#define FURROW_WRAP(table, kind, id, function)                                             \
  if (offsetof(std::remove_reference_t<decltype(table)>, function##_fn) < (table).size) {  \
    MarkerCall<kind, id, &rocprofiler_marker_api_args_t::function, function##_fn_t>::wrap( \
        (table).function##_fn);                                                            \
  }
#define FURROW_CORE(function) \
  FURROW_WRAP(core, kMarkerCore, ROCPROFILER_MARKER_CORE_API_ID_##function, function)
#define FURROW_CONTROL(function) \
  FURROW_WRAP(control, kMarkerControl, ROCPROFILER_MARKER_CONTROL_API_ID_##function, function)
#define FURROW_NAME(function) \
  FURROW_WRAP(name, kMarkerName, ROCPROFILER_MARKER_NAME_API_ID_##function, function)
  FURROW_MARKER_CORE_NAMES(FURROW_CORE)
  FURROW_MARKER_CONTROL_NAMES(FURROW_CONTROL)
  FURROW_MARKER_NAME_NAMES(FURROW_NAME)
#undef FURROW_CORE
#undef FURROW_CONTROL
#undef FURROW_NAME
#undef FURROW_WRAP
}

}  // namespace furrow::sdk
