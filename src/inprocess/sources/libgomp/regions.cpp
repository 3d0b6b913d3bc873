// Parallel regions and teams.
#include <cstdlib>
#include <new>

#include "common/support/keep_errno.h"
#include "inprocess/sources/libgomp/entry_points.h"
#include "inprocess/sources/libgomp/thread.h"

namespace furrow::libgomp {
namespace {

constexpr int kTeamFlags = static_cast<int>(ompt_parallel_team | ompt_parallel_invoker_runtime);
constexpr int kSplitFlags = static_cast<int>(ompt_parallel_team | ompt_parallel_invoker_program);
constexpr int kLeagueFlags = ompt_parallel_league | ompt_parallel_invoker_runtime;

// A region that shares no variable needs nothing of its caller's frame, so GCC may jump to libgomp.
// The body then names the right function, unless the file is stripped. A site stands for the
// instruction before it.
Site site_of_region(const Call& call, Body body, const void* data) {
  if (data != nullptr || call.is_surely_no_jump()) return call.site();
  return reinterpret_cast<const char*>(body) + 1;
}

void begin_share(Thread& thread, Region& region, Task& task, unsigned thread_num) {
  const Instant instant;
  task.region = &region;
  task.flags = ompt_task_implicit;
  task.thread_num = thread_num;
  task.team_size = static_cast<unsigned>(region.runtime->omp_get_num_threads());
  tool.implicit_task(ompt_scope_begin, &region.data, &task.data, task.team_size, thread_num,
                     task.flags);
  if (region.work != nullptr) thread.begin_work(*region.work, region.site);
}

// The trampoline, which libgomp runs on each thread of the team.
[[gnu::flatten]] void run_share(void* argument) {
  Region& region = *static_cast<Region*>(argument);
  const auto thread_num = static_cast<unsigned>(region.runtime->omp_get_thread_num());
  Thread& thread = Thread::current(region.runtime, ompt_thread_worker);
  if (thread_num == 0) {
    thread.push(*region.primary);
  } else {
    thread.end_any_earlier_region();
    thread.outermost = {};
  }
  begin_share(thread, region, *thread.task, thread_num);
  region.body(region.body_data);
  thread.begin_join();
  if (thread_num != 0) thread.is_between_regions = true;
}

// A region, on the thread that meets it.
class Parallel {
 public:
  Parallel(const Call& call, Body body, void* data, unsigned threads, const Work& work = {},
           int flags = kTeamFlags)
      : work_(work), thread_(Thread::current(call.runtime)) {
    region.body = body;
    region.body_data = data;
    region.runtime = call.runtime;
    region.site = site_of_region(call, body, data);
    region.parent = thread_.task;
    region.work = work.kind != ompt_work_t{} ? &work_ : nullptr;
    region.primary = &primary_;
    region.flags = flags;
    if (threads == 0) threads = static_cast<unsigned>(call.runtime->omp_get_max_threads());
    tool.parallel_begin(&region.parent->data, &no_frame, &region.data, threads, flags, region.site);
  }
  Parallel(const Parallel&) = delete;
  Parallel& operator=(const Parallel&) = delete;

  ~Parallel() {
    const Instant instant;
    thread_.end_join_and_task();
    thread_.pop();
    tool.parallel_end(&region.data, &region.parent->data, region.flags, region.site);
  }

  Region region;  // first, for end_parallel

 private:
  Work work_;
  Task primary_;
  Thread& thread_;
};

template <typename... Rest>
void run_region(const Call& call, const Work& work, Body body, void* data, unsigned threads,
                Rest... rest) {
  Parallel parallel(call, body, data, threads, work);
  call.forward(run_share, &parallel.region, threads, rest...);
}

template <typename... Rest>
void start_region(const Call& call, const Work& work, Body body, void* data, unsigned threads,
                  Rest... rest) {
  void* memory = nullptr;
  {
    const KeepErrno keep;
    memory = std::aligned_alloc(alignof(Parallel), sizeof(Parallel));
  }
  if (memory == nullptr) return call.forward(body, data, threads, rest...);
  Region& region = (new (memory) Parallel(call, body, data, threads, work, kSplitFlags))->region;
  call.forward(run_share, &region, threads, rest...);
  this_thread->push(*region.primary);
  begin_share(*this_thread, region, *region.primary, 0);
}

Work combined_loop(const Call& call, int64_t start, int64_t end, int64_t step) {
  return Work::loop(call.kind<ompt_work_t>(), step > 0, start, end, step);
}

Work combined_sections(unsigned count) { return {.kind = ompt_work_sections, .count = count}; }

struct League {
  const Call& call;
  Body body;
  void* data;
};

// libgomp runs the teams one after another on the calling thread, so each is a region of one.
void run_team(void* argument) {
  const League& league = *static_cast<League*>(argument);
  Parallel parallel(league.call, league.body, league.data, 1, {}, kLeagueFlags);
  Task& task = *parallel.region.primary;
  task.region = &parallel.region;
  task.flags = ompt_task_initial;
  this_thread->push(task);
  tool.implicit_task(ompt_scope_begin, &parallel.region.data, &task.data, 1, 0, task.flags);
  league.body(league.data);
}

}  // namespace

namespace wrappers {

void parallel(const Call& call, Body body, void* data, unsigned threads, unsigned flags) {
  run_region(call, {}, body, data, threads, flags);
}

unsigned parallel_with_reductions(const Call& call, Body body, void* data, unsigned threads,
                                  unsigned flags) {
  Parallel parallel(call, body, data, threads);
  parallel.region.reductions = *static_cast<uintptr_t*>(data);
  return call.forward<unsigned>(run_share, &parallel.region, threads, flags);
}

void parallel_sections(const Call& call, Body body, void* data, unsigned threads, unsigned count,
                       unsigned flags) {
  run_region(call, combined_sections(count), body, data, threads, count, flags);
}

void parallel_loop(const Call& call, Body body, void* data, unsigned threads, int64_t start,
                   int64_t end, int64_t step, unsigned flags) {
  run_region(call, combined_loop(call, start, end, step), body, data, threads, start, end, step,
             flags);
}

void parallel_loop_chunked(const Call& call, Body body, void* data, unsigned threads, int64_t start,
                           int64_t end, int64_t step, int64_t chunk, unsigned flags) {
  run_region(call, combined_loop(call, start, end, step), body, data, threads, start, end, step,
             chunk, flags);
}

void start_parallel(const Call& call, Body body, void* data, unsigned threads) {
  start_region(call, {}, body, data, threads);
}

void start_parallel_sections(const Call& call, Body body, void* data, unsigned threads,
                             unsigned count) {
  start_region(call, combined_sections(count), body, data, threads, count);
}

void start_parallel_loop(const Call& call, Body body, void* data, unsigned threads, int64_t start,
                         int64_t end, int64_t step) {
  start_region(call, combined_loop(call, start, end, step), body, data, threads, start, end, step);
}

void start_parallel_loop_chunked(const Call& call, Body body, void* data, unsigned threads,
                                 int64_t start, int64_t end, int64_t step, int64_t chunk) {
  start_region(call, combined_loop(call, start, end, step), body, data, threads, start, end, step,
               chunk);
}

void end_parallel(const Call& call) {
  Thread& thread = Thread::current(call.runtime);
  Region* const region = thread.task->region;
  // Its start may have gone straight through. An old libgomp also calls this itself.
  if (region == nullptr || region->flags != kSplitFlags || region->primary != thread.task)
    return call.forward();
  thread.begin_join();
  call.forward();
  reinterpret_cast<Parallel*>(region)->~Parallel();
  std::free(region);
}

void teams(const Call& call, Body body, void* data, unsigned count, unsigned thread_limit,
           unsigned flags) {
  League league{call, body, data};
  call.forward(run_team, &league, count, thread_limit, flags);
}

}  // namespace wrappers
}  // namespace furrow::libgomp
