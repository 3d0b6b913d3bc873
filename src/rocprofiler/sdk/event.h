// The general way to tell tools of an event, with any number of contexts and services.
#pragma once

#include <span>

#include "rocprofiler/sdk/buffer.h"
#include "rocprofiler/sdk/routes.h"

namespace furrow::sdk {

// A listener that was active when an event began, and so hears all of it.
struct Recipient {
  const Listener* listener;
  rocprofiler_user_data_t user_data;
  rocprofiler_user_data_t external_id;
};

// Every call needs a Thread::ToolScope to be under way.
class Event {
 public:
  // `room` is for as many recipients as the route has listeners, and lasts as long as the event.
  Event(Thread& thread, const KindSpec& kind, rocprofiler_tracing_operation_t operation,
        Recipient* room);

  // In the place of one on a muted thread: counts it in the buffers that want it, and warns once.
  [[gnu::cold]] static void drop(const Thread& thread, const Route& route);

  // Gives it its internal and external ids.
  void correlate() { correlate(amd::new_correlation_id()); }
  void correlate(uint64_t id);
  // The same for a later stage of `first`, whose ids and user data it takes. That may be null.
  void follow(uint64_t id, const Event* first, rocprofiler_tracing_operation_t first_operation);

  // `payload_for` is given each tool that has a callback.
  template <typename PayloadFor>
  void call(rocprofiler_callback_phase_t phase, PayloadFor payload_for) {
    for (Recipient& recipient : recipients_) {
      const Listener& listener = *recipient.listener;
      if (listener.callback == nullptr || listener.context->has(Context::kClosed)) continue;
      listener.call(thread_id_, {id_, recipient.external_id}, kind_->called, operation_, phase,
                    payload_for(*listener.context->tool), &recipient.user_data);
    }
    if (phase != ROCPROFILER_CALLBACK_PHASE_EXIT && has_external_ids_) follow_pushes();
  }

  // Fills in the members that all records have. `complete` may add what depends on the tool.
  template <typename Record, typename Complete>
  void store(Record record, Complete complete) {
    record.size = sizeof record;
    record.kind = kind_->buffered;
    record.operation = static_cast<decltype(record.operation)>(operation_);
    record.thread_id = thread_id_;
    for (const Recipient& recipient : recipients_) {
      const Listener& listener = *recipient.listener;
      if (listener.buffer == nullptr || listener.context->has(Context::kClosed)) continue;
      record.correlation_id = {id_, recipient.external_id};
      complete(record, *listener.context->tool);
      listener.buffer->add(*thread_, record);
    }
  }

  template <typename Record>
  void store(const Record& record) {
    store(record, [](Record& /*record*/, const Tool& /*tool*/) {});
  }

  // For one that is to be ended on behalf of its thread.
  void move_to(Thread& stand_in) {
    thread_ = &stand_in;
    thread_id_ = stand_in.id;
  }

  // For one that another thread ends. It keeps its own thread's id and external ids.
  void continue_on(Thread& other) {
    thread_ = &other;
    has_external_ids_ = false;
  }

  // Says that no more records will have its id.
  void retire() const { retire(*thread_, id_, recipients_); }
  static void retire(Thread& thread, uint64_t id, std::span<const Recipient> recipients);

  [[nodiscard]] bool is_heard() const { return !recipients_.empty(); }
  [[nodiscard]] std::span<const Recipient> recipients() const { return recipients_; }
  [[nodiscard]] bool is_stored() const { return is_stored_; }
  [[nodiscard]] rocprofiler_tracing_operation_t operation() const { return operation_; }

 private:
  void find_external_id(Recipient& recipient, rocprofiler_tracing_operation_t operation);
  void follow_pushes();

  Thread* thread_;
  uint64_t thread_id_;
  const KindSpec* kind_;
  rocprofiler_tracing_operation_t operation_;
  bool is_stored_ = false;
  bool has_external_ids_ = false;
  uint64_t id_ = ROCPROFILER_CORRELATION_ID_INTERNAL_NONE;
  std::span<Recipient> recipients_;
};

// Room for an event that ends before the calling function does.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FURROW_ROOM_FOR(route)            \
  static_cast<::furrow::sdk::Recipient*>( \
      __builtin_alloca((route).listeners.size() * sizeof(::furrow::sdk::Recipient)))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace furrow::sdk
