// The records of a call that describes itself, and the quick way to them.
#pragma once

#include "common/model/device.h"
#include "common/ring/clock.h"
#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/thread.h"

namespace furrow::recorder {

[[gnu::always_inline]] inline void put_call(ring::Producer& ring, uint32_t slot, Ticks time,
                                            const CallSpec& call, uint64_t correlation,
                                            const uint64_t* args) {
  ring.put_and_commit(ring::record(ring::tag(ring::Kind::kEvent, slot), time), correlation,
                      {args, call.arg_count});
}

// Most calls give 0, which then takes no word.
[[gnu::always_inline]] inline void put_call_end(ring::Producer& ring, Stack stack, Ticks time,
                                                uint64_t result) {
  if (result == 0) [[likely]] {
    ring.put_and_commit(ring::record(ring::tag(ring::Kind::kEnd, index_of(stack)), time));
  } else {
    ring.put_and_commit(ring::record(ring::tag(ring::Kind::kEndWith, index_of(stack)), time),
                        result, {});
  }
}

inline bool is_only_recorded(Domain domain) {
  return (gate::listeners(domain) & ~gate::kAnyTools) == gate::kRecorder;
}

// Like those of quick.h, these do all of their work or none.
[[gnu::always_inline]] inline bool quick_begin_call(const CallSpec& call, uint64_t correlation,
                                                    const uint64_t* args) {
  if (!is_only_recorded(call.domain)) return false;
  const ThreadClaim thread;
  const uint32_t slot = thread->names.recall_site(operation("call"), &call);
  if (slot == NameCache::kMissing || !thread->ring.has_room(2U + call.arg_count)) [[unlikely]] {
    return false;
  }
  put_call(thread->ring, slot, ring::read_counter(), call, correlation, args);
  return true;
}

// These two are for a source that reads the clock once for several records, and sees to the gate
// itself. The first puts a call's begin or one of its marks, whose arguments `fill` writes. It is
// for a domain with no correlation ids.
template <typename Fill>
[[gnu::always_inline]] inline bool quick_put(Operation operation, const CallSpec& spec, Ticks time,
                                             size_t arg_count, Fill fill) {
  const ThreadClaim thread;
  const uint32_t slot = thread->names.recall_site(operation, &spec);
  if (slot == NameCache::kMissing) [[unlikely]] {
    return false;
  }
  return thread->ring.fill_and_commit(1 + arg_count, [&](ring::Word* words) {
    words[0] = ring::record(ring::tag(ring::Kind::kEvent, slot), time);
    fill(words + 1);
  });
}

[[gnu::always_inline]] inline bool quick_put_end(const CallSpec& call, Ticks time,
                                                 uint64_t result) {
  const ThreadClaim thread;
  if (!thread->ring.has_room(2)) [[unlikely]] {
    return false;
  }
  put_call_end(thread->ring, stack_of(call.domain), time, result);
  return true;
}

[[gnu::always_inline]] inline bool quick_end_call(const CallSpec& call, uint64_t result) {
  return is_only_recorded(call.domain) && quick_put_end(call, ring::read_counter(), result);
}

}  // namespace furrow::recorder
