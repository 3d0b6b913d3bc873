// Loops, sections, single, barriers and cancellation.
#include <cstring>

#include "inprocess/sources/libgomp/entry_points.h"
#include "inprocess/sources/libgomp/thread.h"

namespace furrow::libgomp {
namespace {

constexpr ompt_sync_region_t kWorkshareBarrier = ompt_sync_region_barrier_implicit_workshare;

ompt_work_t kind_of_schedule(int64_t schedule) {
  constexpr int64_t kWithoutModifiers = 0x7fff'ffff;
  switch (schedule & kWithoutModifiers) {
    case 1: return ompt_work_loop_static;
    case 2: return ompt_work_loop_dynamic;
    case 3: return ompt_work_loop_guided;
    default: return ompt_work_loop;
  }
}

template <typename Index, typename... Up>
Work plain_loop(ompt_work_t kind, Index start, Index end, Index step, Up... up) {
  return Work::loop(kind, sizeof...(Up) != 0 ? (up && ...) : step > 0, start, end, step);
}

template <typename Index>
Work doacross_loop(ompt_work_t kind, unsigned depth, const Index* counts) {
  return {.kind = kind, .count = static_cast<uint64_t>(counts[0]), .depth = depth};
}

template <typename Index>
bool dispatch_chunk(bool has_chunk, const Index* from, const Index* to) {
  Task* task = this_thread->task;
  if (tool.dispatch && has_chunk && from != nullptr && task != nullptr) {
    ompt_dispatch_chunk_t chunk{static_cast<uint64_t>(*from), task->work.iterations(*from, *to)};
    tool.dispatch(task->region_data(), &task->data, ompt_dispatch_ws_loop_chunk, {.ptr = &chunk});
  }
  return has_chunk;
}

unsigned dispatch_section(const Call& call, unsigned section) {
  if (Task* task = this_thread->task; section != 0 && task != nullptr) {
    tool.dispatch(task->region_data(), &task->data, ompt_dispatch_section,
                  {.ptr = const_cast<void*>(call.site())});
  }
  return section;
}

void begin_work_at(const Call& call, const Work& work) {
  Thread::current(call.runtime).begin_work(work, call.site());
}

// GCC calls nothing at the end of a `single`, so the tool takes the next barrier or worksharing
// construct for it. Outside a region there may never be one.
void tell_of_single(const Call& call, bool is_executor) {
  const Instant instant;
  const Thread& thread = Thread::current(call.runtime);
  thread.begin_work(
      {.kind = is_executor ? ompt_work_single_executor : ompt_work_single_other, .count = 1},
      call.site());
  if (!is_executor || thread.task->region == nullptr) thread.end_work(call.site());
  thread.task->work = {};
}

bool tell_of_cancellation(const Call& call, bool is_cancelled, int construct, int how) {
  if (!is_cancelled) return false;
  enum : uint8_t { kParallel = 1, kLoop = 2, kSections = 4, kTaskgroup = 8 };
  const int flags = ((construct & kParallel) != 0 ? ompt_cancel_parallel : 0) |
                    ((construct & kLoop) != 0 ? ompt_cancel_loop : 0) |
                    ((construct & kSections) != 0 ? ompt_cancel_sections : 0) |
                    ((construct & kTaskgroup) != 0 ? ompt_cancel_taskgroup : 0);
  tool.cancel(&Thread::current(call.runtime).task->data, flags | how, call.site());
  return true;
}

}  // namespace

namespace wrappers {

template <typename Index, typename... Up>
bool Loop<Index, Up...>::start(const Call& call, Up... up, Index start, Index end, Index step,
                               Index* from, Index* to) {
  begin_work_at(call, plain_loop(call.kind<ompt_work_t>(), start, end, step, up...));
  return dispatch_chunk(call.forward<bool>(up..., start, end, step, from, to), from, to);
}

template <typename Index, typename... Up>
bool Loop<Index, Up...>::start_chunked(const Call& call, Up... up, Index start, Index end,
                                       Index step, Index chunk, Index* from, Index* to) {
  begin_work_at(call, plain_loop(call.kind<ompt_work_t>(), start, end, step, up...));
  return dispatch_chunk(call.forward<bool>(up..., start, end, step, chunk, from, to), from, to);
}

template <typename Index, typename... Up>
bool Loop<Index, Up...>::start_scheduled(const Call& call, Up... up, Index start, Index end,
                                         Index step, int64_t schedule, Index chunk, Index* from,
                                         Index* to, void* reductions, void* memory) {
  Work work = plain_loop(kind_of_schedule(schedule), start, end, step, up...);
  if (from == nullptr) work.count = 0;  // the program divides it, and gives bounds of no meaning
  begin_work_at(call, work);
  return dispatch_chunk(
      call.forward<bool>(up..., start, end, step, schedule, chunk, from, to, reductions, memory),
      from, to);
}

template <typename Index, typename... Up>
bool Loop<Index, Up...>::start_doacross(const Call& call, unsigned depth, Index* counts,
                                        Index* from, Index* to) {
  begin_work_at(call, doacross_loop(call.kind<ompt_work_t>(), depth, counts));
  return dispatch_chunk(call.forward<bool>(depth, counts, from, to), from, to);
}

template <typename Index, typename... Up>
bool Loop<Index, Up...>::start_doacross_chunked(const Call& call, unsigned depth, Index* counts,
                                                Index chunk, Index* from, Index* to) {
  begin_work_at(call, doacross_loop(call.kind<ompt_work_t>(), depth, counts));
  return dispatch_chunk(call.forward<bool>(depth, counts, chunk, from, to), from, to);
}

template <typename Index, typename... Up>
bool Loop<Index, Up...>::start_doacross_scheduled(const Call& call, unsigned depth, Index* counts,
                                                  int64_t schedule, Index chunk, Index* from,
                                                  Index* to, void* reductions, void* memory) {
  begin_work_at(call, doacross_loop(kind_of_schedule(schedule), depth, counts));
  return dispatch_chunk(
      call.forward<bool>(depth, counts, schedule, chunk, from, to, reductions, memory), from, to);
}

template <typename Index, typename... Up>
bool Loop<Index, Up...>::next(const Call& call, Index* from, Index* to) {
  return dispatch_chunk(call.forward<bool>(from, to), from, to);
}

template struct Loop<int64_t>;
template struct Loop<uint64_t, bool>;

// GCC calls it for the directive, and at the end of a static loop or a `single` alike.
template <typename Result>
Result barrier(const Call& call) {
  const Wait wait(Thread::current(call.runtime), ompt_sync_region_barrier_implementation,
                  call.site());
  return call.forward<Result>();
}
template void barrier(const Call& call);
template bool barrier(const Call& call);

template <typename Result>
Result end_work_at_barrier(const Call& call) {
  Thread& thread = Thread::current(call.runtime);
  thread.end_work(call.site());
  const Wait wait(thread, kWorkshareBarrier, call.site());
  return call.forward<Result>();
}
template void end_work_at_barrier(const Call& call);
template bool end_work_at_barrier(const Call& call);

void end_work_at_once(const Call& call) {
  call.forward();
  Thread::current(call.runtime).end_work(call.site());
}

unsigned start_sections(const Call& call, unsigned count) {
  begin_work_at(call, {.kind = ompt_work_sections, .count = count});
  return dispatch_section(call, call.forward<unsigned>(count));
}

unsigned start_sections_with_reductions(const Call& call, unsigned count, void* reductions,
                                        void* memory) {
  begin_work_at(call, {.kind = ompt_work_sections, .count = count});
  return dispatch_section(call, call.forward<unsigned>(count, reductions, memory));
}

unsigned next_section(const Call& call) { return dispatch_section(call, call.forward<unsigned>()); }

bool start_single(const Call& call) {
  const bool is_executor = call.forward<bool>();
  tell_of_single(call, is_executor);
  return is_executor;
}

// All threads but the executor wait in here for its values. Which one that is shows only
// afterwards.
void* start_single_with_copy(const Call& call) {
  void* values = nullptr;
  {
    const Wait wait(Thread::current(call.runtime), kWorkshareBarrier, call.site());
    values = call.forward<void*>();
  }
  tell_of_single(call, values == nullptr);
  return values;
}

void end_single_with_copy(const Call& call, void* data) {
  const Wait wait(Thread::current(call.runtime), kWorkshareBarrier, call.site());
  call.forward(data);
}

void end_task_reductions(const Call& call, bool is_cancelled) {
  const Wait wait(Thread::current(call.runtime), kWorkshareBarrier, call.site());
  call.forward(is_cancelled);
}

bool cancel(const Call& call, int construct, bool condition) {
  return tell_of_cancellation(call, call.forward<bool>(construct, condition), construct,
                              condition ? ompt_cancel_activated : ompt_cancel_detected);
}

bool cancellation_point(const Call& call, int construct) {
  return tell_of_cancellation(call, call.forward<bool>(construct), construct, ompt_cancel_detected);
}

// C gives a length of -1.
void error(const Call& call, const char* message, size_t length) {
  Thread::current(call.runtime);
  const size_t bytes =
      message == nullptr ? 0 : (length == SIZE_MAX ? std::strlen(message) : length);
  tool.error(call.kind<ompt_severity_t>(), message, bytes, call.site());
  call.forward(message, length);
}

}  // namespace wrappers
}  // namespace furrow::libgomp
