#include "inprocess/recorder/selection.h"

#include <ctime>

#include "inprocess/recorder/session.h"

namespace furrow::recorder::selection {
namespace {

alignas(64) constinit std::atomic<uint64_t> occurrences{0};
constinit std::array<std::atomic<uint64_t>, 64> capturing_spans{};

const ring::Selection& chosen() { return session::settings().selection; }

bool replace_span(uint64_t old_key, uint64_t new_key) {
  return std::ranges::any_of(capturing_spans, [=](std::atomic<uint64_t>& span) {
    uint64_t expected = old_key;
    return span.load(std::memory_order_relaxed) == old_key &&
           span.compare_exchange_strong(expected, new_key);
  });
}

}  // namespace

Verdict judge(std::string_view name) {
  if (chosen().capture.match(name)) return Verdict::kCapture;
  const bool is_included = chosen().include.is_empty() || chosen().include.match(name);
  return is_included && !chosen().exclude.match(name) ? Verdict::kWanted : Verdict::kExcluded;
}

void begin() { open_captures = chosen().capture.is_empty() ? 1 : 0; }

void restart_after_fork() {
  if (chosen().capture.is_empty()) return;  // a write would copy a page
  begin();
  occurrences = 0;
  for (std::atomic<uint64_t>& span : capturing_spans) span = 0;
}

bool is_in_time_window() {
  if (!chosen().has_window()) return true;
  // The coarse clock is a load from memory, where the exact one would cost as much as recording.
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  const uint64_t ns = ring::to_ns(now);
  return ns >= chosen().from_ns && ns < chosen().until_ns;
}

bool begin_capture() {
  if (occurrences.load(std::memory_order_relaxed) >= chosen().last_occurrence) return false;
  const uint64_t number = ++occurrences;
  if (number < chosen().first_occurrence || number > chosen().last_occurrence) return false;
  ++open_captures;
  return true;
}

void end_capture() { --open_captures; }

void begin_span_capture(Domain domain, uint64_t id) {
  if (!begin_capture() || replace_span(0, span_key(domain, id))) return;
  end_capture();
  session::count(Notice::kTooManyCaptures);
}

void end_span_capture(Domain domain, uint64_t id) {
  if (!chosen().capture.is_empty() && replace_span(span_key(domain, id), 0)) end_capture();
}

}  // namespace furrow::recorder::selection
