// The entry points of libgomp that are traced. Any other goes straight through.
#pragma once

#include <rocprofiler-sdk/ompt/omp-tools.h>

#include <cstdarg>
#include <cstddef>

#include "inprocess/sources/libgomp/call.h"

// X(name, wrapper, variant), where the variant is OMPT's number for the kind of construct.
// clang-format off
#define FURROW_GOMP_SCHEDULE(X, name, kind, chunk)                        \
  X(GOMP_loop_##name##_start, SignedLoop::start##chunk, kind)             \
  X(GOMP_loop_ull_##name##_start, UnsignedLoop::start##chunk, kind)       \
  X(GOMP_loop_##name##_next, SignedLoop::next, 0)                         \
  X(GOMP_loop_ull_##name##_next, UnsignedLoop::next, 0)

#define FURROW_GOMP_NONMONOTONIC(X, name, kind, chunk)                    \
  FURROW_GOMP_SCHEDULE(X, name, kind, chunk)                              \
  X(GOMP_parallel_loop_##name, parallel_loop##chunk, kind)

#define FURROW_GOMP_MONOTONIC(X, name, kind, chunk)                       \
  FURROW_GOMP_NONMONOTONIC(X, name, kind, chunk)                          \
  FURROW_GOMP_SCHEDULE(X, ordered_##name, kind, chunk)                    \
  X(GOMP_parallel_loop_##name##_start, start_parallel_loop##chunk, kind)  \
  X(GOMP_loop_doacross_##name##_start, SignedLoop::start_doacross##chunk, kind) \
  X(GOMP_loop_ull_doacross_##name##_start, UnsignedLoop::start_doacross##chunk, kind)

// Fortran's name has an underscore.
#define FURROW_GOMP_LOCK(X, name, wrapper, kind) X(name, wrapper, kind) X(name##_, wrapper, kind)

#define FURROW_GOMP_ENTRY_POINTS(X)                                                  \
  X(GOMP_barrier, barrier<void>, 0)                                                  \
  X(GOMP_barrier_cancel, barrier<bool>, 0)                                           \
  X(GOMP_parallel, parallel, 0)                                                      \
  X(GOMP_parallel_reductions, parallel_with_reductions, 0)                           \
  X(GOMP_parallel_sections, parallel_sections, 0)                                    \
  X(GOMP_parallel_start, start_parallel, 0)                                          \
  X(GOMP_parallel_sections_start, start_parallel_sections, 0)                        \
  X(GOMP_parallel_end, end_parallel, 0)                                              \
  X(GOMP_teams_reg, teams, 0)                                                        \
  FURROW_GOMP_MONOTONIC(X, static, ompt_work_loop_static, _chunked)                  \
  FURROW_GOMP_MONOTONIC(X, dynamic, ompt_work_loop_dynamic, _chunked)                \
  FURROW_GOMP_MONOTONIC(X, guided, ompt_work_loop_guided, _chunked)                  \
  FURROW_GOMP_MONOTONIC(X, runtime, ompt_work_loop, )                                \
  FURROW_GOMP_NONMONOTONIC(X, nonmonotonic_dynamic, ompt_work_loop_dynamic, _chunked) \
  FURROW_GOMP_NONMONOTONIC(X, nonmonotonic_guided, ompt_work_loop_guided, _chunked)  \
  FURROW_GOMP_NONMONOTONIC(X, nonmonotonic_runtime, ompt_work_loop, )                \
  FURROW_GOMP_NONMONOTONIC(X, maybe_nonmonotonic_runtime, ompt_work_loop, )          \
  X(GOMP_loop_start, SignedLoop::start_scheduled, 0)                                 \
  X(GOMP_loop_ordered_start, SignedLoop::start_scheduled, 0)                         \
  X(GOMP_loop_doacross_start, SignedLoop::start_doacross_scheduled, 0)               \
  X(GOMP_loop_ull_start, UnsignedLoop::start_scheduled, 0)                           \
  X(GOMP_loop_ull_ordered_start, UnsignedLoop::start_scheduled, 0)                   \
  X(GOMP_loop_ull_doacross_start, UnsignedLoop::start_doacross_scheduled, 0)         \
  X(GOMP_loop_end, end_work_at_barrier<void>, 0)                                     \
  X(GOMP_loop_end_cancel, end_work_at_barrier<bool>, 0)                              \
  X(GOMP_loop_end_nowait, end_work_at_once, 0)                                       \
  X(GOMP_sections_start, start_sections, 0)                                          \
  X(GOMP_sections2_start, start_sections_with_reductions, 0)                         \
  X(GOMP_sections_next, next_section, 0)                                             \
  X(GOMP_sections_end, end_work_at_barrier<void>, 0)                                 \
  X(GOMP_sections_end_cancel, end_work_at_barrier<bool>, 0)                          \
  X(GOMP_sections_end_nowait, end_work_at_once, 0)                                   \
  X(GOMP_single_start, start_single, 0)                                              \
  X(GOMP_single_copy_start, start_single_with_copy, 0)                               \
  X(GOMP_single_copy_end, end_single_with_copy, 0)                                   \
  X(GOMP_workshare_task_reduction_unregister, end_task_reductions, 0)                \
  X(GOMP_cancel, cancel, 0)                                                          \
  X(GOMP_cancellation_point, cancellation_point, 0)                                  \
  X(GOMP_warning, error, ompt_warning)                                               \
  X(GOMP_error, error, ompt_fatal)                                                   \
  X(GOMP_task, task, 0)                                                              \
  X(GOMP_taskloop, taskloop<int64_t>, 0)                                             \
  X(GOMP_taskloop_ull, taskloop<uint64_t>, 0)                                        \
  X(GOMP_taskwait, taskwait, 0)                                                      \
  X(GOMP_taskwait_depend, taskwait_for_dependences, 0)                               \
  X(GOMP_taskgroup_start, start_taskgroup, 0)                                        \
  X(GOMP_taskgroup_end, end_taskgroup, 0)                                            \
  X(GOMP_critical_start, enter_section, ompt_mutex_critical)                         \
  X(GOMP_critical_end, leave_section, ompt_mutex_critical)                           \
  X(GOMP_atomic_start, enter_section, ompt_mutex_atomic)                             \
  X(GOMP_atomic_end, leave_section, ompt_mutex_atomic)                               \
  X(GOMP_ordered_start, enter_section, ompt_mutex_ordered)                           \
  X(GOMP_ordered_end, leave_section, ompt_mutex_ordered)                             \
  X(GOMP_doacross_wait, wait_for_sink, ompt_mutex_ordered)                           \
  X(GOMP_doacross_ull_wait, wait_for_sink, ompt_mutex_ordered)                       \
  X(GOMP_critical_name_start, set_lock, ompt_mutex_critical)                         \
  X(GOMP_critical_name_end, unset_lock, ompt_mutex_critical)                         \
  FURROW_GOMP_LOCK(X, omp_init_lock, init_lock, ompt_mutex_lock)                     \
  FURROW_GOMP_LOCK(X, omp_destroy_lock, destroy_lock, ompt_mutex_lock)               \
  FURROW_GOMP_LOCK(X, omp_set_lock, set_lock, ompt_mutex_lock)                       \
  FURROW_GOMP_LOCK(X, omp_unset_lock, unset_lock, ompt_mutex_lock)                   \
  FURROW_GOMP_LOCK(X, omp_test_lock, test_lock, ompt_mutex_test_lock)                \
  FURROW_GOMP_LOCK(X, omp_init_nest_lock, init_lock, ompt_mutex_nest_lock)           \
  FURROW_GOMP_LOCK(X, omp_destroy_nest_lock, destroy_lock, ompt_mutex_nest_lock)     \
  FURROW_GOMP_LOCK(X, omp_set_nest_lock, set_lock, ompt_mutex_nest_lock)             \
  FURROW_GOMP_LOCK(X, omp_unset_nest_lock, unset_lock, ompt_mutex_nest_lock)         \
  FURROW_GOMP_LOCK(X, omp_test_nest_lock, test_lock, ompt_mutex_test_nest_lock)      \
  X(GOMP_target_ext, target, 0)                                                      \
  X(GOMP_target_data_ext, start_target_data, 0)                                      \
  X(GOMP_target_end_data, end_target_data, 0)                                        \
  X(GOMP_target_update_ext, move_target_data, ompt_target_update)                    \
  X(GOMP_target_enter_exit_data, move_target_data, ompt_target_enter_data)
// clang-format on

// Each has the parameters of its entry points, after the Call.
namespace furrow::libgomp::wrappers {

// regions.cpp
void parallel(const Call& call, Body body, void* data, unsigned threads, unsigned flags);
unsigned parallel_with_reductions(const Call& call, Body body, void* data, unsigned threads,
                                  unsigned flags);
void parallel_sections(const Call& call, Body body, void* data, unsigned threads, unsigned count,
                       unsigned flags);
void parallel_loop(const Call& call, Body body, void* data, unsigned threads, int64_t start,
                   int64_t end, int64_t step, unsigned flags);
void parallel_loop_chunked(const Call& call, Body body, void* data, unsigned threads, int64_t start,
                           int64_t end, int64_t step, int64_t chunk, unsigned flags);
// Before GCC 4.9, the program ran the primary thread's share between a start and an end.
void start_parallel(const Call& call, Body body, void* data, unsigned threads);
void start_parallel_sections(const Call& call, Body body, void* data, unsigned threads,
                             unsigned count);
void start_parallel_loop(const Call& call, Body body, void* data, unsigned threads, int64_t start,
                         int64_t end, int64_t step);
void start_parallel_loop_chunked(const Call& call, Body body, void* data, unsigned threads,
                                 int64_t start, int64_t end, int64_t step, int64_t chunk);
void end_parallel(const Call& call);
void teams(const Call& call, Body body, void* data, unsigned count, unsigned thread_limit,
           unsigned flags);

// worksharing.cpp. An unsigned loop is told whether it counts up.
template <typename Index, typename... Up>
struct Loop {
  static bool start(const Call& call, Up... up, Index start, Index end, Index step, Index* from,
                    Index* to);
  static bool start_chunked(const Call& call, Up... up, Index start, Index end, Index step,
                            Index chunk, Index* from, Index* to);
  static bool start_scheduled(const Call& call, Up... up, Index start, Index end, Index step,
                              int64_t schedule, Index chunk, Index* from, Index* to,
                              void* reductions, void* memory);
  static bool start_doacross(const Call& call, unsigned depth, Index* counts, Index* from,
                             Index* to);
  static bool start_doacross_chunked(const Call& call, unsigned depth, Index* counts, Index chunk,
                                     Index* from, Index* to);
  static bool start_doacross_scheduled(const Call& call, unsigned depth, Index* counts,
                                       int64_t schedule, Index chunk, Index* from, Index* to,
                                       void* reductions, void* memory);
  static bool next(const Call& call, Index* from, Index* to);
};
using SignedLoop = Loop<int64_t>;
using UnsignedLoop = Loop<uint64_t, bool>;

template <typename Result>
Result barrier(const Call& call);
template <typename Result>
Result end_work_at_barrier(const Call& call);
void end_work_at_once(const Call& call);
unsigned start_sections(const Call& call, unsigned count);
unsigned start_sections_with_reductions(const Call& call, unsigned count, void* reductions,
                                        void* memory);
unsigned next_section(const Call& call);
bool start_single(const Call& call);
void* start_single_with_copy(const Call& call);
void end_single_with_copy(const Call& call, void* data);
void end_task_reductions(const Call& call, bool is_cancelled);
bool cancel(const Call& call, int construct, bool condition);
bool cancellation_point(const Call& call, int construct);
void error(const Call& call, const char* message, size_t length);

// tasks.cpp. Older compilers leave out a task's last arguments, and then no flag asks for them.
using CopyData = void (*)(void* to, void* from);
void task(const Call& call, Body body, void* data, CopyData copy, int64_t bytes, int64_t alignment,
          bool condition, unsigned flags, void** depend, int priority, void* event);
template <typename Index>
void taskloop(const Call& call, Body body, void* data, CopyData copy, int64_t bytes,
              int64_t alignment, unsigned flags, uint64_t tasks, int priority, Index start,
              Index end, Index step);
void taskwait(const Call& call);
void taskwait_for_dependences(const Call& call, void** depend);
void start_taskgroup(const Call& call);
void end_taskgroup(const Call& call);

// mutexes.cpp
void enter_section(const Call& call);
void leave_section(const Call& call);
void wait_for_sink(const Call& call, uint64_t first, va_list rest);
void init_lock(const Call& call, void* lock);
void destroy_lock(const Call& call, void* lock);
void set_lock(const Call& call, void* lock);
void unset_lock(const Call& call, void* lock);
int test_lock(const Call& call, void* lock);

// target.cpp
void target(const Call& call, int device, Body body, size_t maps, void** addresses, size_t* sizes,
            void* kinds, unsigned flags, void** depend, void** arguments);
void start_target_data(const Call& call, int device, size_t maps, void** addresses, size_t* sizes,
                       void* kinds);
void end_target_data(const Call& call);
void move_target_data(const Call& call, int device, size_t maps, void** addresses, size_t* sizes,
                      void* kinds, unsigned flags, void** depend);

}  // namespace furrow::libgomp::wrappers
