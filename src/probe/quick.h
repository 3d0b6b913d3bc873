// The hot path: a range with no arguments, while the domain's gate is exactly kRecorder. Each
// function does all of its work or none, and the caller then falls back on Recorder.
#pragma once

#include "probe/thread.h"
#include "ring/clock.h"

namespace furrow::probe {

// `recall` looks the name up in the thread's cache, and gives its tag or 0.
template <typename Recall>
[[gnu::always_inline]] inline bool quick_begin(Recall recall) {
  const ThreadClaim thread;
  const ring::Word tag = recall(thread->names);
  if (tag == 0 || !thread->ring.has_room(1)) [[unlikely]] {
    return false;
  }
  thread->ring.put_and_commit(ring::record(tag, ring::read_counter()));
  return true;
}

[[gnu::always_inline]] inline bool quick_end(Domain domain) {
  const ThreadClaim thread;
  if (!thread->ring.has_room(1)) [[unlikely]] {
    return false;
  }
  const ring::Word tag = ring::tag(ring::Kind::kEnd, index_of(domain));
  thread->ring.put_and_commit(ring::record(tag, ring::read_counter()));
  return true;
}

}  // namespace furrow::probe
