// The ways to begin and end a range whose name the thread knows. Each does all of its work or none,
// and the caller then falls back on the next, and at last on Recorder.
#pragma once

#include "common/ring/clock.h"
#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/thread.h"

namespace furrow::recorder {

// The hot path, while the domain's gate is exactly kRecorder.
[[gnu::always_inline]] inline bool quick_begin(const char* name, Style style = {}) {
  const ThreadClaim thread;
  // First, so that a new process does not fault in a page of the stand-in's cache.
  if (!thread->ring.has_room(1)) [[unlikely]] {
    return false;
  }
  const ring::Word tag = thread->names.recall_short(name, style);
  if (tag == 0) [[unlikely]] {
    return false;
  }
  thread->ring.put_and_commit(ring::record(tag, ring::read_counter()));
  return true;
}

[[gnu::always_inline]] inline bool quick_end(Stack stack) {
  const ThreadClaim thread;
  if (!thread->ring.has_room(1)) [[unlikely]] {
    return false;
  }
  const ring::Word tag = ring::tag(ring::Kind::kEnd, index_of(stack));
  thread->ring.put_and_commit(ring::record(tag, ring::read_counter()));
  return true;
}

constexpr bool allows_care(uint32_t listeners) {
  return (listeners & ~(gate::kPauses | gate::kSelection)) == gate::kRecorder;
}

// Also sees to long names, a payload, pauses and the user's selection. What it leaves out costs no
// reading of the clock. `recall` looks the name up in the thread's cache.
template <typename Recall>
[[gnu::always_inline]] inline bool checked_begin(uint32_t listeners, Stack stack, Recall recall,
                                                 Value payload = {}) {
  using enum selection::Verdict;
  const ThreadClaim thread;
  if (!allows_care(listeners) || thread->tid == 0) return false;

  ring::Word tag = 0;
  std::optional<Notice> refusal = refusal_for_now(listeners, thread->tid);
  if (!refusal) {
    tag = recall(thread->names);
    if (tag == 0 || NameCache::verdict_in(tag) == kCapture) return false;
    refusal = refusal_by(NameCache::verdict_in(tag));
  }
  if (refusal) {
    thread->count(*refusal);
    thread->note_unrecorded(stack);
    thread->guard_quick_path(listeners);
  } else {
    if (!thread->ring.has_room(3)) return false;
    thread->hand_over_unrecorded(stack);
    thread->ring.put(ring::record(tag, ring::read_counter()));
    if (payload.type != Value::Type::kNone) thread->ring.put(payload.bits);
    thread->ring.commit();
  }
  thread->note_begin(stack);
  return true;
}

[[gnu::always_inline]] inline bool checked_end(uint32_t listeners, Stack stack) {
  const ThreadClaim thread;
  if (!allows_care(listeners) || thread->tid == 0) return false;
  if (!thread->end_unrecorded(stack)) {
    if (!thread->ring.has_room(1)) return false;
    const ring::Word tag = ring::tag(ring::Kind::kEnd, index_of(stack));
    thread->ring.put_and_commit(ring::record(tag, ring::read_counter()));
  }
  thread->note_end(stack);
  return true;
}

}  // namespace furrow::recorder
