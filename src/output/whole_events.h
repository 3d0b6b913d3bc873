#pragma once

#include <optional>

#include "trace/read/null_consumer.h"

namespace furrow::output {

inline const char* type_of(const trace::Label& label) {
  if (label.shape == Shape::kMark) return "mark";
  return label.shape == Shape::kCounter ? "counter" : "range";
}

// A consumer for tables with a row for each event. Once an event has ended, `Derived` gets
// `add(thread, event, ending, depth, self_ns)`. Only ranges that nest have a depth.
template <typename Derived>
struct WholeEvents : trace::NullConsumer {
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth) {
    static_cast<Derived*>(this)->add(thread, range, ending, depth, range.self_ns);
  }
  void span(const trace::Thread& thread, const trace::Event& span, trace::Ending ending) {
    static_cast<Derived*>(this)->add(thread, span, ending, std::nullopt, ending.ns - span.start_ns);
  }
  void mark(const trace::Thread& thread, const trace::Event& mark) {
    span(thread, mark, {mark.start_ns});
  }
  void counter(const trace::Thread& thread, const trace::Event& sample) { mark(thread, sample); }

 private:
  friend Derived;
  WholeEvents() = default;
};

}  // namespace furrow::output
