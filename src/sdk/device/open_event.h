// An event that may outlast the function that began it, and may be heard by nobody.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sdk/event.h"

namespace furrow::sdk::device {

// Whether any context asks for the kind, active or not.
inline bool is_wanted(const KindSpec& kind) {
  return std::ranges::any_of(all_routes[kind.buffered], [](const Route& route) {
    return route.shape() != Route::Shape::kNobody;
  });
}

// It makes its own visits, so that none lasts over a call to the runtime. Used again, it allocates
// nothing.
class OpenEvent {
 public:
  OpenEvent() = default;
  OpenEvent(OpenEvent&&) = default;
  OpenEvent& operator=(OpenEvent&&) = default;
  ~OpenEvent() = default;

  void open(Thread& thread, const KindSpec& kind, rocprofiler_tracing_operation_t operation) {
    close();
    const Route& route = route_of(kind, operation);
    if (route.shape() == Route::Shape::kNobody) return;
    if (thread.depth() >= Thread::kMuted) return Event::drop(thread, route);
    room_.resize(route.listeners.size());
    if (!event_.emplace(thread, kind, operation, room_.data()).is_heard()) close();
  }

  void close() { event_.reset(); }
  [[nodiscard]] bool is_heard() const { return event_.has_value(); }

  // Whether this tool, or any if it is null, is still to hear of its end.
  [[nodiscard]] bool is_expected_by(const Tool* tool) const {
    return event_ && std::ranges::any_of(event_->witnesses(), [tool](const Witness& witness) {
             const Context& context = *witness.listener->context;
             return (tool == nullptr || context.tool == tool) && !context.has(Context::kClosed);
           });
  }

  void correlate(Thread& thread, uint64_t id) {
    visit(thread, [id](Event& event) { event.correlate(id); });
  }

  // For the later stage of an event whose first was `operation`.
  void follow(Thread& thread, uint64_t id, const OpenEvent& first,
              rocprofiler_tracing_operation_t operation) {
    visit(thread, [&](Event& event) {
      event.follow(id, first.event_ ? &*first.event_ : nullptr, operation);
    });
  }

  // Tools still see the thread that began it.
  void continue_on(Thread& thread) {
    if (event_) event_->continue_on(thread);
  }

  void move_to(Thread& thread) {
    if (event_) event_->move_to(thread);
  }

  // Each tool gets a copy, since it may write to it.
  template <typename Payload>
  void call(Thread& thread, rocprofiler_callback_phase_t phase, const Payload& payload) {
    visit(thread, [&](Event& event) {
      Payload copy;
      event.call(phase, [&](const Tool& /*tool*/) { return &(copy = payload); });
    });
  }

  template <typename Record>
  void store(Thread& thread, const Record& record) {
    visit(thread, [&](Event& event) { event.store(record); });
  }

 private:
  template <typename Action>
  void visit(Thread& thread, Action action) {
    if (!event_) return;
    const Thread::Visit visit(thread);
    action(*event_);
  }

  std::vector<Witness> room_;
  std::optional<Event> event_;
};

}  // namespace furrow::sdk::device
