// An event that may outlast the function that began it, and may be heard by nobody.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "inprocess/sources/amd/consumer.h"
#include "rocprofiler/sdk/event.h"

namespace furrow::sdk {

// It opens its own ToolScopes, so that none lasts over a call to the runtime. Used again, it
// allocates nothing.
class OpenEvent {
 public:
  OpenEvent() = default;
  OpenEvent(OpenEvent&&) = default;
  OpenEvent& operator=(OpenEvent&&) = default;
  ~OpenEvent() = default;

  // Returns whether anybody hears it.
  bool open(const KindSpec& kind, rocprofiler_tracing_operation_t operation) {
    event_.reset();
    const Route& route = route_of(kind, operation);
    if (route.shape() == Route::Shape::kNobody) return false;
    Thread& thread = Thread::current();
    if (thread.depth() >= Thread::kMuted) {
      Event::drop(thread, route);
    } else {
      room_.resize(route.listeners.size());
      if (!event_.emplace(thread, kind, operation, room_.data()).is_heard()) event_.reset();
    }
    return is_heard();
  }

  [[nodiscard]] bool is_heard() const { return event_.has_value(); }

  // Whether the tool of this index, or any, is still to hear of its end.
  [[nodiscard]] bool is_expected_by(std::optional<size_t> tool) const {
    return event_ && std::ranges::any_of(event_->recipients(), [tool](const Recipient& recipient) {
             const Context& context = *recipient.listener->context;
             return (!tool || context.tool->index == *tool) && !context.has(Context::kClosed);
           });
  }

  void correlate(uint64_t id) {
    visit([id](Event& event) { event.correlate(id); });
  }

  // For the later stage of an event whose first was `operation`.
  void follow(uint64_t id, const OpenEvent& first, rocprofiler_tracing_operation_t operation) {
    visit([&](Event& event) {
      event.follow(id, first.event_ ? &*first.event_ : nullptr, operation);
    });
  }

  // Tools still see the thread that began it.
  void continue_here() {
    if (event_) event_->continue_on(Thread::current());
  }

  void move_here() {
    if (event_) event_->move_to(Thread::current());
  }

  // Each tool gets a copy, since it may write to it.
  template <typename Payload>
  void call(rocprofiler_callback_phase_t phase, const Payload& payload) {
    visit([&](Event& event) {
      Payload copy;
      event.call(phase, [&](const Tool& /*tool*/) { return &(copy = payload); });
    });
  }

  // The last callback, and the record.
  template <typename Payload, typename Record>
  void finish(rocprofiler_callback_phase_t phase, const Payload& payload, Record record,
              amd::hsa::Times times) {
    record.start_timestamp = times.start;
    record.end_timestamp = times.end;
    call(phase, payload);
    visit([&](Event& event) { event.store(record); });
  }

 private:
  template <typename Action>
  void visit(Action action) {
    if (!event_) return;
    const Thread::ToolScope in_tools(Thread::current());
    action(*event_);
  }

  std::vector<Recipient> room_;
  std::optional<Event> event_;
};

}  // namespace furrow::sdk
