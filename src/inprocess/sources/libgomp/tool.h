// The OMPT tool that is told of libgomp's events.
#pragma once

#include <rocprofiler-sdk/ompt/omp-tools.h>

#include <atomic>
#include <string_view>

namespace furrow::libgomp {

using Data = ompt_data_t*;
using Site = const void*;

// X(name, whether every such event is seen, parameters...). GCC compiles some with no call.
// clang-format off
#define FURROW_GOMP_CALLBACKS(X)                                                                  \
  X(thread_begin, always, ompt_thread_t, Data)                                                    \
  X(thread_end, sometimes, Data)                                                                  \
  X(parallel_begin, always, Data, const ompt_frame_t*, Data, unsigned, int, Site)                 \
  X(parallel_end, always, Data, Data, int, Site)                                                  \
  X(implicit_task, always, ompt_scope_endpoint_t, Data, Data, unsigned, unsigned, int)            \
  X(work, sometimes, ompt_work_t, ompt_scope_endpoint_t, Data, Data, uint64_t, Site)              \
  X(dispatch, sometimes, Data, Data, ompt_dispatch_t, ompt_data_t)                                \
  X(sync_region, always, ompt_sync_region_t, ompt_scope_endpoint_t, Data, Data, Site)             \
  X(sync_region_wait, always, ompt_sync_region_t, ompt_scope_endpoint_t, Data, Data, Site)        \
  X(cancel, sometimes, Data, int, Site)                                                           \
  X(error, always, ompt_severity_t, const char*, size_t, Site)                                    \
  X(task_create, always, Data, const ompt_frame_t*, Data, int, int, Site)                         \
  X(task_schedule, always, Data, ompt_task_status_t, Data)                                        \
  X(dependences, sometimes, Data, const ompt_dependence_t*, int)                                  \
  X(task_dependence, sometimes, Data, Data)                                                       \
  X(lock_init, always, ompt_mutex_t, unsigned, unsigned, ompt_wait_id_t, Site)                    \
  X(lock_destroy, always, ompt_mutex_t, ompt_wait_id_t, Site)                                     \
  X(mutex_acquire, sometimes_paired, ompt_mutex_t, unsigned, unsigned, ompt_wait_id_t, Site)      \
  X(mutex_acquired, sometimes_paired, ompt_mutex_t, ompt_wait_id_t, Site)                         \
  X(mutex_released, sometimes_paired, ompt_mutex_t, ompt_wait_id_t, Site)                         \
  X(nest_lock, always, ompt_scope_endpoint_t, ompt_wait_id_t, Site)                               \
  X(target_emi, always, ompt_target_t, ompt_scope_endpoint_t, int, Data, Data, Data, Site)
// clang-format on

// Does nothing until the tool sets it.
template <typename... Parameters>
class Callback {
 public:
  explicit operator bool() const { return function_.load(std::memory_order_relaxed) != nullptr; }
  void set(ompt_callback_t function) { function_ = function; }

  void operator()(Parameters... arguments) const {
    if (const ompt_callback_t function = function_.load(std::memory_order_acquire))
      reinterpret_cast<void (*)(Parameters...)>(function)(arguments...);
  }

 private:
  std::atomic<ompt_callback_t> function_{nullptr};
};

struct Tool {
#define FURROW_GOMP_CALLBACK(name, coverage, ...) Callback<__VA_ARGS__> name;
  FURROW_GOMP_CALLBACKS(FURROW_GOMP_CALLBACK)
#undef FURROW_GOMP_CALLBACK
};

inline constinit Tool tool;

// Set before any wrapper runs.
using FindTool = ompt_start_tool_result_t* (*)();
inline constinit FindTool find_tool = nullptr;

// No frame's address is known.
inline constinit ompt_frame_t no_frame{};

// Starts the tool, or waits for the thread that is starting it. Returns false to that thread
// itself, if the tool's own start uses OpenMP.
bool start_tool();

// One of the OMPT entry points by which a tool asks about the calling thread, or null.
ompt_interface_fn_t inquiry_function(std::string_view name);

}  // namespace furrow::libgomp
