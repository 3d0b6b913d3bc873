// Explicit tasks, task loops, and the waits for them.
//
// libgomp keeps a task as a function and a copy of its data. The trampoline takes the function's
// place, and finds it again in a header that is put before the data.
#include <alloca.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "inprocess/sources/libgomp/dependences.h"
#include "inprocess/sources/libgomp/entry_points.h"
#include "inprocess/sources/libgomp/thread.h"

namespace furrow::libgomp {
namespace {

using wrappers::CopyData;

// GCC's flags for a task or a task loop.
constexpr unsigned kUntied = 1 << 0;
constexpr unsigned kFinal = 1 << 1;
constexpr unsigned kMergeable = 1 << 2;
constexpr unsigned kHasDependences = 1 << 3;
constexpr unsigned kCountsUp = 1 << 8;
constexpr unsigned kMayBeDeferred = 1 << 10;
constexpr unsigned kNoGroup = 1 << 11;
constexpr unsigned kHasReductions = 1 << 12;
constexpr unsigned kDetached = 1 << 13;

struct Header {
  // libgomp takes these for the start of the data. It writes a detached task's event to the first,
  // or a loop's bounds to the first two. It reads a loop's reductions from the third.
  std::array<uint64_t, 3> words;
  Body body;
  ompt_data_t task;
  union {
    Site loop_site;   // a loop's tasks are announced as they begin
    uint64_t serial;  // of a task with dependences, or else 0
  };
  int flags;  // OMPT's
  uint16_t alignment_bits;
  uint8_t written_words;
  bool is_of_loop;

  [[nodiscard]] size_t data_offset() const {
    const size_t alignment = size_t{1} << alignment_bits;
    return (sizeof(Header) + alignment - 1) & -alignment;
  }
  char* data() { return reinterpret_cast<char*>(this) + data_offset(); }
};

// For data that the program's own function copies.
struct Uncopied {
  Header header;
  CopyData copy;
  void* data;
};

void copy_task(void* to, void* from) {
  const Uncopied& source = *static_cast<Uncopied*>(from);
  Header& header = *static_cast<Header*>(to) = source.header;
  if (!header.is_of_loop && header.written_words != 0)
    std::memcpy(source.data, header.words.data(), sizeof(uint64_t));
  if (!header.is_of_loop) header.written_words = 0;
  source.copy(header.data(), source.data);
}

// The trampoline.
void run_task(void* argument) {
  Header& header = *static_cast<Header*>(argument);
  std::memcpy(header.data(), header.words.data(), header.written_words * sizeof(uint64_t));

  Thread& thread = Thread::current(this_thread->runtime, ompt_thread_worker);
  Task& outer = *thread.task;
  Task task{header.task, outer.region, nullptr, header.flags, outer.thread_num, outer.team_size};
  const ompt_state_t wait = std::exchange(thread.wait, ompt_state_undefined);
  {
    const Instant instant;
    if (header.is_of_loop)
      tool.task_create(&outer.data, &no_frame, &task.data, task.flags, 0, header.loop_site);
    tool.task_schedule(&outer.data, ompt_task_switch, &task.data);
  }
  thread.push(task);
  header.body(header.data());
  thread.pop();
  if (!header.is_of_loop && header.serial != 0) note_finished(header.serial);
  tool.task_schedule(&task.data, ompt_task_complete, &outer.data);
  thread.wait = wait;
}

Header header_for(Body body, int64_t alignment, unsigned flags, bool may_be_deferred) {
  Header header{};
  header.body = body;
  header.alignment_bits = static_cast<uint16_t>(
      std::countr_zero(std::max(static_cast<size_t>(alignment), alignof(Header))));
  unsigned told = ompt_task_explicit;
  if ((flags & kUntied) != 0) told |= ompt_task_untied;
  if ((flags & kFinal) != 0) told |= ompt_task_final;
  if ((flags & kMergeable) != 0) told |= ompt_task_mergeable;
  if (!may_be_deferred) told |= ompt_task_undeferred;
  header.flags = static_cast<int>(told);
  return header;
}

// libgomp gets a copying function only if the program gave one, since it runs such tasks even
// after they are cancelled.
template <typename... Rest>
void hand_over(const Call& call, const Header& header, void* data, CopyData copy, int64_t bytes,
               Rest... rest) {
  const size_t alignment = size_t{1} << header.alignment_bits;
  const size_t total = header.data_offset() + static_cast<size_t>(bytes);
  if (copy != nullptr) {
    Uncopied source{header, copy, data};
    return call.forward(run_task, &source, copy_task, total, alignment, rest...);
  }
  const auto room = reinterpret_cast<uintptr_t>(alloca(total + alignment - 1));
  Header& block = *reinterpret_cast<Header*>((room + alignment - 1) & -alignment) = header;
  if (bytes > 0) std::memcpy(block.data(), data, static_cast<size_t>(bytes));
  call.forward(run_task, &block, CopyData{}, total, alignment, rest...);
}

void begin_group(const Thread& thread, Site site) {
  tool.sync_region(ompt_sync_region_taskgroup, ompt_scope_begin, thread.task->region_data(),
                   &thread.task->data, site);
}

}  // namespace

namespace wrappers {

void task(const Call& call, Body body, void* data, CopyData copy, int64_t bytes, int64_t alignment,
          bool condition, unsigned flags, void** depend, int priority, void* event) {
  Thread& thread = Thread::current(call.runtime);
  Header header = header_for(body, alignment, flags, condition);
  const bool has_event = (flags & kDetached) != 0 && bytes >= int64_t{sizeof(uint64_t)};
  header.written_words = has_event ? 1 : 0;
  {
    const Instant instant;
    const bool has_dependences = (flags & kHasDependences) != 0;
    tool.task_create(&thread.task->data, &no_frame, &header.task, header.flags,
                     has_dependences ? 1 : 0, call.site());
    if (has_dependences) header.serial = tell_of_dependences(thread, header.task, depend);
  }
  hand_over(call, header, data, copy, bytes, condition, flags, depend, priority, event);
}

// One call makes the tasks and waits for them. The tasks that this thread runs lie inside the wait.
template <typename Index>
void taskloop(const Call& call, Body body, void* data, CopyData copy, int64_t bytes,
              int64_t alignment, unsigned flags, uint64_t tasks, int priority, Index start,
              Index end, Index step) {
  Header header = header_for(body, alignment, flags, (flags & kMayBeDeferred) != 0);
  header.is_of_loop = true;
  header.loop_site = call.site();
  header.written_words = 2;
  if ((flags & kHasReductions) != 0) std::memcpy(header.words.data(), data, sizeof header.words);

  Thread& thread = Thread::current(call.runtime);
  Task& parent = *thread.task;
  const bool counts_up = std::is_signed_v<Index> ? step > 0 : (flags & kCountsUp) != 0;
  const uint64_t count = Work::loop(ompt_work_taskloop, counts_up, start, end, step).count;
  const auto tell_of_loop = [&](ompt_scope_endpoint_t endpoint) {
    tool.work(ompt_work_taskloop, endpoint, parent.region_data(), &parent.data, count, call.site());
  };
  tell_of_loop(ompt_scope_begin);
  std::optional<Wait> wait;
  if ((flags & kNoGroup) == 0) {
    begin_group(thread, call.site());
    wait.emplace(thread, ompt_sync_region_taskgroup, call.site());
  }
  hand_over(call, header, data, copy, bytes, flags, tasks, priority, start, end, step);
  wait.reset();
  tell_of_loop(ompt_scope_end);
}
template decltype(taskloop<int64_t>) taskloop<int64_t>;
template decltype(taskloop<uint64_t>) taskloop<uint64_t>;

void taskwait(const Call& call) {
  const Wait wait(Thread::current(call.runtime), ompt_sync_region_taskwait, call.site());
  call.forward();
}

void taskwait_for_dependences(const Call& call, void** depend) {
  const Wait wait(Thread::current(call.runtime), ompt_sync_region_taskwait, call.site());
  call.forward(depend);
}

void start_taskgroup(const Call& call) {
  begin_group(Thread::current(call.runtime), call.site());
  call.forward();
}

void end_taskgroup(const Call& call) {
  const Wait wait(Thread::current(call.runtime), ompt_sync_region_taskgroup, call.site());
  call.forward();
}

}  // namespace wrappers
}  // namespace furrow::libgomp
