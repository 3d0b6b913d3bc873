// Where each thread is: in which task, of which region, and waiting for what.
#pragma once

#include <array>
#include <cstdint>

#include "inprocess/sources/libgomp/call.h"
#include "inprocess/sources/libgomp/instant.h"
#include "inprocess/sources/libgomp/tool.h"

namespace furrow::libgomp {

struct Task;

// A loop or sections, as one thread sees it.
struct Work {
  template <typename Index>
  static Work loop(ompt_work_t kind, bool counts_up, Index start, Index end, Index step) {
    const auto stride = static_cast<uint64_t>(step);
    Work work{kind, counts_up, counts_up ? stride : -stride};
    work.count = work.iterations(start, end);
    return work;
  }

  template <typename Index>
  [[nodiscard]] uint64_t iterations(Index from, Index to) const {
    if (stride == 0 || (counts_up ? from >= to : from <= to)) return 0;
    const uint64_t distance = static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
    return ((counts_up ? distance : -distance) - 1) / stride + 1;
  }

  ompt_work_t kind{};  // 0: there is none
  bool counts_up = true;
  uint64_t stride = 1;
  uint64_t count = 0;
  unsigned depth = 0;  // of a nest with `ordered(depth)`
};

// A parallel region. It is the trampoline's argument, and the first cache line has all that a
// worker reads.
struct alignas(64) Region {
  uintptr_t reductions = 0;  // libgomp looks for this in the first word of the argument
  Body body = nullptr;
  void* body_data = nullptr;
  const Runtime* runtime = nullptr;
  ompt_data_t data{};
  Site site = nullptr;
  Task* parent = nullptr;
  const Work* work = nullptr;  // of a combined construct
  Task* primary = nullptr;
  int flags = 0;
};

struct Task {
  [[nodiscard]] Data region_data() const { return region != nullptr ? &region->data : nullptr; }

  ompt_data_t data{};
  Region* region = nullptr;
  Task* outer = nullptr;  // the one that it interrupted on this thread
  int flags = 0;
  unsigned thread_num = 0;
  unsigned team_size = 1;
  uint64_t serial = 0;  // given when it first makes a task with dependences
  Work work{};
};

struct DependenceTable;

// The nest locks that a thread holds, once for each time that it took them. libgomp's own count is
// in a layout that is not public.
struct NestLocks {
  size_t count;
  std::array<ompt_wait_id_t, 1 << 16> held;
};

struct Thread {
  // The calling one. A thread that is first seen in a trampoline is a worker.
  static Thread& current(const Runtime* runtime, ompt_thread_t type = ompt_thread_initial);

  void push(Task& inner) {
    inner.outer = task;
    task = &inner;
  }
  void pop() { task = task->outer; }

  void begin_work(const Work& work, Site site) const;
  void end_work(Site site) const;

  void begin_join();
  void end_join_and_task();
  // libgomp runs none of the program's code on a worker between regions. So a worker hears that its
  // last region is over only when it begins the next, or ends.
  void end_any_earlier_region() {
    if (is_between_regions) end_join_and_task();
    is_between_regions = false;
  }

  Task* task = nullptr;
  const Runtime* runtime = nullptr;  // the one that was called last
  ompt_state_t wait = ompt_state_undefined;
  bool is_announced = false;
  bool is_between_regions = false;
  ompt_wait_id_t wait_id = 0;
  ompt_data_t data{};
  Task outermost;  // the initial task, or a worker's implicit one
  DependenceTable* dependences = nullptr;
  NestLocks* nest_locks = nullptr;

 private:
  static void announce(const Runtime* runtime, ompt_thread_t type);
};

// Never written to.
inline constinit Thread unseen_thread;

// Only a pointer, since the loader has little room for the static TLS of a library that is opened
// late, as the SDK is.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* this_thread =
    &unseen_thread;

inline Thread& Thread::current(const Runtime* runtime, ompt_thread_t type) {
  if (!this_thread->is_announced) [[unlikely]] {
    announce(runtime, type);
  }
  Thread& thread = *this_thread;
  thread.runtime = runtime;
  return thread;
}

// A barrier or a taskwait, for its lifetime. The thread may run tasks meanwhile.
class Wait {
 public:
  Wait(Thread& thread, ompt_sync_region_t kind, Site site);
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait();

 private:
  Thread& thread_;
  ompt_sync_region_t kind_;
  Site site_;
};

}  // namespace furrow::libgomp
