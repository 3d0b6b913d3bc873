#include "rocprofiler/sdk/event.h"

#include <rocprofiler-sdk/buffer_tracing.h>

#include "inprocess/support/warning.h"

namespace furrow::sdk {

Event::Event(Thread& thread, const KindSpec& kind, rocprofiler_tracing_operation_t operation,
             Recipient* room)
    : thread_(&thread), thread_id_(thread.id), kind_(&kind), operation_(operation) {
  size_t count = 0;
  for (const Listener& listener : route_of(kind, operation).listeners) {
    if (!listener.context->has(Context::kActive)) continue;
    room[count++] = {&listener, {}, {}};
    is_stored_ = is_stored_ || listener.buffer != nullptr;
    // A callback may yet push the first one.
    has_external_ids_ = has_external_ids_ || listener.callback != nullptr ||
                        listener.context->has(Context::kHasExternalIds);
  }
  recipients_ = {room, count};
}

void Event::drop(const Thread& thread, const Route& route) {
  if (route.shape() == Route::Shape::kNobody) return;
  bool is_missed = false;
  for (const Listener& listener : route.listeners) {
    if (!listener.context->has(Context::kActive)) continue;
    is_missed = true;
    if (listener.buffer != nullptr) listener.buffer->count_drop();
  }

  static constinit std::atomic<bool> warned_of_signal{false};
  static constinit std::atomic<bool> warned_of_recursion{false};
  const bool is_signal = thread.depth() >= Thread::kInBuffer;
  std::atomic<bool>& warned = is_signal ? warned_of_signal : warned_of_recursion;
  if (!is_missed || warned.load(std::memory_order_relaxed) || warned.exchange(true)) return;
  warn({is_signal
            ? "a signal handler made a traced call while its thread was using a tool's buffer"
            : "a tool's callback or a signal handler made a traced call while tools were being "
              "told of another such call, which might never end",
        "; tools are not told of such calls, and buffers count them as drops"});
}

void Event::find_external_id(Recipient& recipient, rocprofiler_tracing_operation_t operation) {
  Context& context = *recipient.listener->context;
  if (!context.has(Context::kHasExternalIds)) return;
  ExternalIds& ids = context.external_ids;
  if (!ids.is_requested(kind_->requested) ||
      ids.request(thread_->id, context.id, kind_->requested, operation, id_, &recipient.external_id,
                  ids.request_data) != 0) {
    recipient.external_id.value = ids.pushed(*thread_, context.index);
  }
}

void Event::correlate(uint64_t id) {
  id_ = id;
  for (Recipient& recipient : recipients_) find_external_id(recipient, operation_);
}

void Event::follow(uint64_t id, const Event* first,
                   rocprofiler_tracing_operation_t first_operation) {
  id_ = id;
  const std::span<Recipient> earlier =
      first != nullptr ? first->recipients_ : std::span<Recipient>();
  for (Recipient& recipient : recipients_) {
    const auto same =
        std::ranges::find(earlier, recipient.listener->context,
                          [](const Recipient& each) { return each.listener->context; });
    if (same == earlier.end()) {
      find_external_id(recipient, first_operation);
    } else {
      recipient = {recipient.listener, same->user_data, same->external_id};
    }
  }
}

// An id that an enter callback pushes applies to the rest of its own event.
void Event::follow_pushes() {
  for (Recipient& recipient : recipients_) {
    Context& context = *recipient.listener->context;
    if (context.has(Context::kHasExternalIds) &&
        !context.external_ids.is_requested(kind_->requested)) {
      recipient.external_id.value = context.external_ids.pushed(*thread_, context.index);
    }
  }
}

void Event::retire(Thread& thread, uint64_t id, std::span<const Recipient> recipients) {
  if (retirement_route.shape() == Route::Shape::kNobody) return;
  const rocprofiler_buffer_tracing_correlation_id_retirement_record_t record{
      sizeof record, ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT, thread.clock.now(), id};
  for (const Listener& listener : retirement_route.listeners) {
    const bool saw_it_begin = std::ranges::any_of(recipients, [&](const Recipient& recipient) {
      return recipient.listener->context == listener.context;
    });
    if (saw_it_begin ? !listener.context->has(Context::kClosed)
                     : listener.context->has(Context::kActive)) {
      listener.buffer->add(thread, record);
    }
  }
}

}  // namespace furrow::sdk
